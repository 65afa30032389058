//! How text is written in KDL.

/// Whether `word` needs quotes, in KDL or to be safe from being taken for a slip.
pub fn is_keyword(word: &str) -> bool {
    ["true", "false", "null", "inf", "nan"].iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
}

/// `text` as a KDL string.
pub fn quote(text: &str) -> String {
    let needs_escape = |c: char| is_forbidden(c) || c.is_control() || (c.is_whitespace() && c != ' ');
    if text.contains(['"', '\\']) && !text.contains(needs_escape) && !text.contains("\"#") && !text.starts_with('"') {
        return format!("#\"{text}\"#");
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\t' => quoted.extend(c.escape_default()),
            _ if needs_escape(c) => quoted.extend(c.escape_unicode()),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// The text after each backslash that is not one of a doubled pair.
pub fn escapes(written: &str) -> impl Iterator<Item = &str> {
    written.split(r"\\").flat_map(|stretch| stretch.split('\\').skip(1))
}

/// The invisible characters that may stand in a file only as escapes.
pub fn is_forbidden(c: char) -> bool {
    matches!(c, '\0'..='\u{8}' | '\u{e}'..='\u{1f}' | '\u{7f}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}
