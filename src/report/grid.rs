//! Rows and columns, for a terminal, Markdown, a spreadsheet or a web page. A cell stays text in each.

use super::markup::{html, markdown};
use super::style::STRONG;
use crate::source::printable;
use crate::source::secrecy::hidden;

pub struct Grid {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Grid {
    pub fn new(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        Self {
            headings: headings.iter().map(|heading| heading.to_string()).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.headings.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.headings.remove(column);
                for row in &mut self.rows {
                    row.remove(column);
                }
            }
        }
        self
    }

    pub fn human(&self) -> String {
        let lines = self.lines(str::to_owned);
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let columns: Vec<_> = (0..self.headings.len()).map(|column| (width(column), self.is_numeric(column))).collect();
        let padded = |(cell, &(width, is_numeric)): (&String, &(usize, bool))| match is_numeric {
            true => format!("{cell:>width$}"),
            false => format!("{cell:width$}"),
        };
        let mut text = String::new();
        for (at, line) in lines.iter().enumerate() {
            let line = line.iter().zip(&columns).map(padded).collect::<Vec<_>>().join("  ");
            let line = line.trim_end();
            text += &if at == 0 { format!("{STRONG}{line}{STRONG:#}\n") } else { format!("{line}\n") };
        }
        text
    }

    pub fn markdown(&self) -> String {
        let mut lines: Vec<String> =
            self.lines(markdown).iter().map(|line| format!("| {} |\n", line.join(" | "))).collect();
        lines.insert(1, format!("{}|\n", "|---".repeat(self.headings.len())));
        lines.concat()
    }

    pub fn csv(&self) -> String {
        // A spreadsheet would take these for the start of a formula.
        let inert =
            |cell: &str| if cell.starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell.to_owned() };
        let mut writer = csv::Writer::from_writer(Vec::new());
        self.lines(inert).iter().try_for_each(|line| writer.write_record(line)).expect("all lines are equally long");
        String::from_utf8(writer.into_inner().expect("memory takes any text")).expect("the cells are text")
    }

    pub fn html(&self) -> String {
        let class = |column| if self.is_numeric(column) { " class=\"number\"" } else { "" };
        let classes: Vec<&str> = (0..self.headings.len()).map(class).collect();
        let mut text = String::from("<table>\n");
        for (at, line) in self.lines(html).iter().enumerate() {
            let cell = |(cell, class): (&String, &&str)| match at {
                0 => format!("<th{class}><button>{cell}</button></th>"),
                _ => format!("<td{class}>{cell}</td>"),
            };
            let row = format!("<tr>{}</tr>", line.iter().zip(&classes).map(cell).collect::<String>());
            text += &if at == 0 { format!("<thead>{row}</thead>\n<tbody>\n") } else { row + "\n" };
        }
        text + "</tbody>\n</table>\n"
    }

    /// The headings and the rows, each cell on one line and without credentials.
    fn lines(&self, escape: impl Fn(&str) -> String) -> Vec<Vec<String>> {
        let line = |cells: &Vec<String>| cells.iter().map(|cell| escape(&printable(&hidden(cell)))).collect();
        [&self.headings].into_iter().chain(&self.rows).map(line).collect()
    }

    fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| row[column].parse::<u64>().is_ok())
    }
}
