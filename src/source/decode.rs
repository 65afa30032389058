//! From bytes to text.

use std::sync::Arc;

use super::{Diagnostic, Encoding, Source};

impl Source {
    /// Decodes UTF-8, or UTF-16 with a byte-order mark. Anything else is a `syntax` error.
    pub fn decode(name: impl Into<String>, bytes: &[u8]) -> Result<Arc<Self>, Diagnostic> {
        let (text, detected, malformed) = encoding_rs::UTF_8.decode(bytes);
        let encoding = match encoding_rs::Encoding::for_bom(bytes) {
            None => Encoding::Utf8,
            Some(_) if detected == encoding_rs::UTF_16LE => Encoding::Utf16Le,
            Some(_) if detected == encoding_rs::UTF_16BE => Encoding::Utf16Be,
            Some(_) => Encoding::Utf8Bom,
        };
        let source = Self::stored_as(name.into(), text.into_owned(), encoding);
        let fault =
            if malformed { source.text.find(['\0', char::REPLACEMENT_CHARACTER]) } else { source.text.find('\0') };
        let Some((at, fault)) = fault.and_then(|at| Some((at, source.text[at..].chars().next()?))) else {
            return Ok(source);
        };
        let message = match fault {
            '\0' => "this file holds a NUL byte: it is binary, or UTF-16 without a byte-order mark",
            _ => "this file is not valid UTF-8",
        };
        let span = source.span(at..at + fault.len_utf8());
        Err(Diagnostic::syntax(span, message, "save the file as UTF-8"))
    }
}
