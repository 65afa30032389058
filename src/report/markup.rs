//! Users' text inside other languages, where it must stay text.

/// For HTML and XML, in an element or a quoted attribute.
pub fn html(text: &str) -> String {
    let escape = |c: char| match c {
        '<' | '>' | '&' | '"' | '\'' => format!("&#{};", u32::from(c)),
        // XML has no spelling for these.
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER.into(),
        other => other.into(),
    };
    text.chars().map(escape).collect()
}

/// Markdown that starts no markup, link, mention or reference.
pub fn markdown(text: &str) -> String {
    const BREAK: &str = "&#8203;";
    let escape = |c: char| match c {
        '@' | '#' => format!("{c}{BREAK}"),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' | '!' => format!("&#{};", u32::from(c)),
        other => other.into(),
    };
    let text: String = text.chars().map(escape).collect();
    text.replace("://", &format!(":{BREAK}//")).replace("www.", &format!("www{BREAK}."))
}
