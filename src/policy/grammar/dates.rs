//! Dates as people type them. A spelling that could mean two days is refused.

use jiff::civil::Date;

/// Year first, or with the month's name.
const FORMATS: [&str; 5] = ["%Y %m %d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"];

pub fn parse(text: &str) -> Result<Date, String> {
    let words: Vec<&str> = text.split(['-', '/', '.', ',', ' ']).filter(|word| !word.is_empty()).collect();
    if !words.iter().any(|word| word.len() == 4 && word.parse::<u16>().is_ok()) {
        return Err(format!("`{text}` is not a date with a four-digit year"));
    }
    let spaced = words.join(" ");
    let is_numeric = words.iter().all(|word| word.parse::<u16>().is_ok());
    if is_numeric && words[0].len() != 4 {
        return Err(format!("`{text}` may have its day or its month first, so it is ambiguous"));
    }
    FORMATS
        .iter()
        .find_map(|format| Date::strptime(format, &spaced).ok())
        .ok_or_else(|| format!("`{text}` is not a day in the calendar"))
}
