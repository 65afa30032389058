//! The content of a WebFetch rule.

use super::Dead;
use crate::pattern::name;

/// Compared with a host in lower case and punycode, less a final dot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DomainPattern {
    /// A leading `*.` or `.`: one or more labels come before `labels`.
    pub subdomains: bool,
    /// In each, `*` is any text without a dot. `domain:*` has none, and `subdomains` set.
    pub labels: Vec<String>,
}

impl DomainPattern {
    pub(super) fn parse(host: &str) -> Result<Self, Dead> {
        if host == "*" {
            return Ok(Self { subdomains: true, labels: Vec::new() });
        }
        let host = host.trim_end_matches('.');
        let below = host.strip_prefix("*.").or_else(|| host.strip_prefix('.'));
        let name = below.unwrap_or(host);
        let is_ipv6 = name.starts_with('[') && name.ends_with(']');
        let is_foreign = |c: char| c.is_whitespace() || "/?#@\\".contains(c) || (c == ':' && !is_ipv6);
        if name.is_empty() || name.contains(is_foreign) {
            return Err(Dead::NotAHost);
        }
        let name = match name.is_ascii() {
            false if name.split('.').any(|label| label.contains('*') && !label.is_ascii()) => {
                return Err(Dead::NotAHost);
            }
            true => name.to_ascii_lowercase(),
            false => url::Host::parse(name).map_err(|_| Dead::NotAHost)?.to_string(),
        };
        Ok(Self { subdomains: below.is_some(), labels: name.split('.').map(str::to_owned).collect() })
    }

    /// The labels with which every match ends.
    pub(super) fn literal_end(&self) -> String {
        self.labels.rsplit(|label| label.contains('*')).next().unwrap_or_default().join(".")
    }

    pub fn matches(&self, host: &str) -> bool {
        let mut found = host.rsplit('.');
        self.labels.iter().rev().all(|label| found.next().is_some_and(|text| name::matches(label, text)))
            && found.next().is_some() == self.subdomains
    }
}
