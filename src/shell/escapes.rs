//! Backslash escapes, as `$'…'`, `printf` and `echo -e` read them.

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    /// `$'…'`: a NUL ends the text.
    Quote,
    /// A `printf` format.
    Format,
    /// `echo -e` and `%b`: an octal escape starts with a zero, and `\c` ends the text.
    Echo,
}

pub fn decode(text: &str, reader: Reader) -> String {
    let mut decoded = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.extend(before.bytes());
        let mut chars = after.chars();
        let letter = chars.next();
        rest = chars.as_str();
        let code = match letter {
            Some('0') if reader == Reader::Echo => number(&mut rest, 8, 3).or(Some(0)),
            Some('0'..='7') => {
                rest = after;
                number(&mut rest, 8, 3)
            }
            Some('x') => number(&mut rest, 16, 2),
            Some('u') => number(&mut rest, 16, 4),
            Some('U') => number(&mut rest, 16, 8),
            Some('c') if reader == Reader::Echo => return String::from_utf8_lossy(&decoded).into_owned(),
            Some('c') if reader == Reader::Quote => {
                let code = chars.next().map(|c| u32::from(c) & 0x1f);
                rest = chars.as_str();
                code
            }
            Some(quote @ ('\'' | '"' | '?')) if reader != Reader::Echo => Some(quote.into()),
            Some(letter) => "\\aeEbfnrtv"
                .find(letter)
                .and_then(|at| b"\\\x07\x1b\x1b\x08\x0c\n\r\t\x0b".get(at))
                .map(|b| (*b).into()),
            None => None,
        };
        let is_wide = matches!(letter, Some('u' | 'U'));
        match code.map(|code| if is_wide { code } else { code & 0xff }) {
            Some(0) if reader == Reader::Quote => return String::from_utf8_lossy(&decoded).into_owned(),
            // Only `xargs -0` and its like read a NUL, and they are taken to read lines.
            Some(0) => decoded.push(b'\n'),
            Some(code) if is_wide => decoded.extend(char::from_u32(code).unwrap_or('\u{fffd}').to_string().bytes()),
            Some(code) => decoded.push(code as u8),
            None => {
                decoded.push(b'\\');
                rest = after;
            }
        }
    }
    decoded.extend(rest.bytes());
    String::from_utf8_lossy(&decoded).into_owned()
}

fn number(text: &mut &str, radix: u32, max_digits: usize) -> Option<u32> {
    let length = text.chars().take(max_digits).take_while(|c| c.is_digit(radix)).count();
    let (digits, rest) = text.split_at_checked(length)?;
    *text = rest;
    u32::from_str_radix(digits, radix).ok()
}
