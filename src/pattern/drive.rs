//! Windows drive letters, and the paths that have none.

/// For `C:`, `C:/…` and `C:\…`: the letter in lower case, and what follows the colon.
pub fn split(path: &str) -> Option<(char, &str)> {
    let (drive, rest) = path.split_at_checked(2)?;
    let letter = drive.strip_suffix(':')?.chars().find(char::is_ascii_alphabetic)?;
    if rest.is_empty() || rest.starts_with(['/', '\\']) { Some((letter.to_ascii_lowercase(), rest)) } else { None }
}

/// Whether `path` starts at the root of a drive. A bare `C:` is that drive's working folder.
pub fn is_rooted(path: &str) -> bool {
    split(path).is_some_and(|(_, rest)| !rest.is_empty())
}

/// Whether Windows would look for it on another machine, as for `\\host\share`. That can send the user's credentials there.
pub fn is_network(path: &str) -> bool {
    let start: String = path.chars().take(7).map(|c| if c == '\\' { '/' } else { c }).collect();
    match ["//?/", "//./", "/??/"].iter().find_map(|prefix| start.strip_prefix(prefix)) {
        Some(device) => split(device).is_none(),
        None => start.starts_with("//"),
    }
}
