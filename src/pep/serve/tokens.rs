//! Bearer tokens.

use std::path::Path;

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::host::{Failure, files};

pub struct Tokens(Vec<Token>);

pub struct Token {
    /// Who holds it, for the log.
    pub name: Option<String>,
    /// Hashes are compared, in constant time, so that timing shows neither a token's content nor its length.
    hash: [u8; 32],
}

impl Tokens {
    /// Each line is a token, or a name and a token. With two, a fleet can move from the old one to the new.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let bytes = files::read(path).map_err(Failure::io("read", path))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        match lines.map(Token::parse).collect::<Option<Vec<_>>>() {
            Some(tokens) if !tokens.is_empty() => Ok(Self(tokens)),
            _ => Err(Failure::Usage(format!(
                "{} must hold one token a line, in ASCII, each perhaps after a name and a space\n\
                 `openssl rand -hex 32` makes one. The file takes no comments.",
                path.display()
            ))),
        }
    }

    /// `credentials` is the `Authorization` header.
    pub fn find(&self, credentials: Option<&[u8]>) -> Option<&Token> {
        const SCHEME: &[u8] = b"bearer ";
        let (scheme, token) = credentials?.split_at_checked(SCHEME.len())?;
        if !scheme.eq_ignore_ascii_case(SCHEME) {
            return None;
        }
        let offered: [u8; 32] = Sha256::digest(token.trim_ascii()).into();
        self.0.iter().find(|token| token.hash.ct_eq(&offered).into())
    }
}

impl Token {
    fn parse(line: &str) -> Option<Self> {
        let (name, token) = match line.split_whitespace().collect::<Vec<_>>()[..] {
            [token] => (None, token),
            // A comment's second word must not become a token.
            [name, token] if name.starts_with(char::is_alphanumeric) => (Some(name.to_owned()), token),
            _ => return None,
        };
        if token.is_ascii() { Some(Self { name, hash: Sha256::digest(token).into() }) } else { None }
    }
}
