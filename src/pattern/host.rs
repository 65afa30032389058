//! `fetch` patterns: a host, `*.` and a domain for its subdomains, or `*` for every host.

use url::{Host, Url};

use super::{Flaw, PatternError, validate_text};

/// Hosts are spelt as [`of_url`] gives them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostPattern {
    Any,
    Exact(String),
    /// Not the domain itself.
    Subdomains(String),
}

impl std::fmt::Display for HostPattern {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Any => f.write_str("*"),
            Self::Exact(host) => f.write_str(host),
            Self::Subdomains(domain) => write!(f, "*.{domain}"),
        }
    }
}

/// `host` comes from [`of_url`].
pub fn matches(pattern: &str, host: &str) -> bool {
    let last_letter = |text: &str| text.bytes().last().filter(u8::is_ascii_alphabetic).map(|b| b.to_ascii_lowercase());
    if pattern.is_ascii() && last_letter(pattern).zip(last_letter(host)).is_some_and(|(ours, theirs)| ours != theirs) {
        return false;
    }
    match parse(pattern) {
        Ok(HostPattern::Any) => true,
        Ok(HostPattern::Exact(exact)) => exact == host,
        Ok(HostPattern::Subdomains(domain)) => host.strip_suffix(&domain).is_some_and(|labels| labels.ends_with('.')),
        Err(_) => false,
    }
}

/// The host that a URL reaches: in lower case and punycode, with no final dot, an address in its usual form.
pub fn of_url(url: &str) -> Option<String> {
    let parsed = match Url::parse(url) {
        Ok(parsed) if parsed.has_host() || url.contains("://") => parsed,
        _ if url.contains("://") => return None,
        _ => Url::parse(&format!("https://{}", url.trim())).ok()?,
    };
    // The parser leaves the host of an unfamiliar scheme as written.
    canonical(parsed.host_str()?)
}

fn canonical(host: &str) -> Option<String> {
    let spelt = match Host::parse(host).ok()? {
        Host::Domain(domain) => domain.trim_end_matches('.').to_owned(),
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or_else(|| format!("[{address}]"), |v4| v4.to_string()),
        Host::Ipv4(address) => address.to_string(),
    };
    Some(spelt).filter(|spelt| !spelt.is_empty())
}

pub fn validate(pattern: &str) -> Result<(), PatternError> {
    parse(pattern).map(drop)
}

pub fn parse(pattern: &str) -> Result<HostPattern, PatternError> {
    validate_text(pattern)?;
    if pattern == "*" {
        return Ok(HostPattern::Any);
    }
    let domain = pattern.strip_prefix("*.");
    let host = domain.unwrap_or(pattern);
    let bare = host.trim_start_matches(['*', '.']);
    let Some(spelt) = canonical(host) else {
        let help = match of_url(pattern.strip_prefix("domain:").unwrap_or(pattern)) {
            Some(host) => format!("write {host:?}: a host has no scheme, port or path"),
            None => "write a host, such as \"docs.rs\" or \"*.github.com\"".to_owned(),
        };
        return Flaw::Malformed.refuse("this is not a host", help);
    };
    if host.contains('*') {
        let example = if bare.is_empty() || bare.contains('*') { "example.com" } else { bare };
        let help = format!("write \"*.{example}\" for subdomains at any depth, and {example:?} for the domain itself");
        return Flaw::MisplacedWildcard.refuse("in a host, `*` can only be the whole first label", help);
    }
    if spelt.split('.').any(str::is_empty) {
        return Flaw::Dead.refuse("the host has an empty label", "write \"*.example.com\" for subdomains");
    }
    Ok(if domain.is_some() { HostPattern::Subdomains(spelt) } else { HostPattern::Exact(spelt) })
}
