//! The running account's home folder, from a source that the environment cannot change.

/// A static binary cannot load the C library's name-service modules, so this reads the local file and
/// leaves directory accounts (LDAP, SSSD) to the system's `getent`.
#[cfg(target_os = "linux")]
pub fn home() -> Option<String> {
    let uid = nix::unistd::getuid().to_string();
    let from_directory = || {
        let output = std::process::Command::new("/usr/bin/getent").args(["passwd", &uid]).env_clear().output().ok()?;
        home_in(&output.stdout, &uid)
    };
    std::fs::read("/etc/passwd").ok().and_then(|accounts| home_in(&accounts, &uid)).or_else(from_directory)
}

#[cfg(target_os = "linux")]
fn home_in(accounts: &[u8], uid: &str) -> Option<String> {
    accounts.split(|&byte| byte == b'\n').find_map(|line| {
        let mut fields = line.split(|&byte| byte == b':');
        let (line_uid, home) = (fields.nth(2)?, fields.nth(2)?);
        (line_uid == uid.as_bytes()).then(|| String::from_utf8_lossy(home).into_owned())
    })
}

#[cfg(all(unix, not(target_os = "linux")))]
pub fn home() -> Option<String> {
    let account = nix::unistd::User::from_uid(nix::unistd::getuid()).ok()??;
    Some(account.dir.to_string_lossy().into_owned())
}

/// Windows writes this key at sign-in.
#[cfg(windows)]
pub fn home() -> Option<String> {
    windows_registry::CURRENT_USER.open("Volatile Environment").ok()?.get_string("USERPROFILE").ok()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn finds_the_home_by_user_id_and_not_by_group_id() {
        let accounts = b"root:x:0:1000::/root:/bin/sh\n\nbroken\ndev:x:1000:5:D\xe9v:/home/dev:/bin/sh\n";
        assert_eq!(super::home_in(accounts, "1000").as_deref(), Some("/home/dev"));
        assert_eq!(super::home_in(accounts, "100"), None);
    }
}
