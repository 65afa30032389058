//! A git remote as `remote` patterns see it.

/// `host/path` in lower case, for `https://user@host/path.git`, `ssh://host:22/path` and `git@host:path` alike.
/// A local path stays a path.
pub fn of_url(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (authority, path) = match (url.split_once("://"), url.split_once(':')) {
        (Some((_, rest)), _) => rest.split_once('/').unwrap_or((rest, "")),
        (None, Some((authority, path))) if !authority.contains('/') => (authority, path),
        _ => url.split_once('/').unwrap_or((&url, "")),
    };
    let host = authority.rsplit_once('@').map_or(authority, |(_, host)| host);
    let host = host.rsplit_once(':').filter(|(_, port)| !port.contains(']')).map_or(host, |(host, _)| host);
    let path = path.trim_matches('/');
    [host, "/", path.strip_suffix(".git").unwrap_or(path)].concat()
}
