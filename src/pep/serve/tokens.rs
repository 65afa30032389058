//! Bearer tokens.

use std::path::Path;

use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};

use crate::host::{Failure, files};

/// Hashes are compared, in constant time, so that timing shows neither a token's content nor its length.
pub struct Tokens(Vec<[u8; 32]>);

impl Tokens {
    /// One token a line. With two, a fleet can move from the old one to the new.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let bytes = files::read(path).map_err(Failure::io("read", path))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let tokens: Vec<&str> = text.lines().map(str::trim).filter(|token| !token.is_empty()).collect();
        if tokens.is_empty() || !tokens.iter().all(|token| token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Failure::Usage(format!(
                "{} must hold one token a line, in ASCII with no spaces; `openssl rand -hex 32` makes one",
                path.display()
            )));
        }
        Ok(Self(tokens.iter().map(|token| Sha256::digest(token).into()).collect()))
    }

    /// `credentials` is the `Authorization` header.
    pub fn admit(&self, credentials: Option<&[u8]>) -> bool {
        const SCHEME: &[u8] = b"bearer ";
        let Some((scheme, token)) = credentials.and_then(|text| text.split_at_checked(SCHEME.len())) else {
            return false;
        };
        let offered: [u8; 32] = Sha256::digest(token.trim_ascii()).into();
        let known = self.0.iter().fold(Choice::from(0), |known, token| known | token.ct_eq(&offered));
        scheme.eq_ignore_ascii_case(SCHEME) && known.into()
    }
}
