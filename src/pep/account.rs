//! The running account's name and home folder, from a source that the environment cannot change.

pub fn home() -> Option<String> {
    Some(account()?.home)
}

pub fn name() -> Option<String> {
    Some(account()?.name)
}

/// For the log, which is not worth a program's start on every event. So a directory account's comes from the environment.
pub fn quick_name() -> Option<String> {
    #[cfg(target_os = "linux")]
    return local_account().map(|account| account.name).or_else(|| std::env::var("USER").ok()).or_else(name);
    // A service or an SSH session on Windows has no sign-in to ask.
    #[cfg(not(target_os = "linux"))]
    name().or_else(|| std::env::var("USERNAME").ok())
}

pub fn host_name() -> Option<String> {
    #[cfg(unix)]
    return nix::unistd::gethostname().ok()?.into_string().ok();
    #[cfg(windows)]
    windows_registry::LOCAL_MACHINE
        .open(r"SYSTEM\CurrentControlSet\Control\ComputerName\ActiveComputerName")
        .and_then(|key| key.get_string("ComputerName"))
        .ok()
}

#[derive(Clone)]
struct Account {
    name: String,
    home: String,
}

/// A static binary cannot load the C library's name-service modules, so this reads the local file and
/// leaves directory accounts (LDAP, SSSD) to the system's `getent`.
#[cfg(target_os = "linux")]
fn account() -> Option<Account> {
    local_account().or_else(|| {
        let uid = nix::unistd::getuid().to_string();
        let output = std::process::Command::new("/usr/bin/getent").args(["passwd", &uid]).env_clear().output().ok()?;
        account_in(&output.stdout, &uid)
    })
}

#[cfg(target_os = "linux")]
fn local_account() -> Option<Account> {
    static ACCOUNT: std::sync::LazyLock<Option<Account>> = std::sync::LazyLock::new(|| {
        account_in(&std::fs::read("/etc/passwd").ok()?, &nix::unistd::getuid().to_string())
    });
    ACCOUNT.clone()
}

#[cfg(target_os = "linux")]
fn account_in(accounts: &[u8], uid: &str) -> Option<Account> {
    accounts.split(|byte| *byte == b'\n').map(String::from_utf8_lossy).find_map(|line| {
        let mut fields = line.split(':');
        let (name, line_uid, home) = (fields.next()?, fields.nth(1)?, fields.nth(2)?);
        if line_uid == uid { Some(Account { name: name.into(), home: home.into() }) } else { None }
    })
}

#[cfg(all(unix, not(target_os = "linux")))]
fn account() -> Option<Account> {
    let account = nix::unistd::User::from_uid(nix::unistd::getuid()).ok()??;
    Some(Account { name: account.name, home: account.dir.to_string_lossy().into_owned() })
}

/// Windows writes this key at sign-in.
#[cfg(windows)]
fn account() -> Option<Account> {
    let session = windows_registry::CURRENT_USER.open("Volatile Environment").ok()?;
    Some(Account { name: session.get_string("USERNAME").ok()?, home: session.get_string("USERPROFILE").ok()? })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    #[test]
    fn finds_the_home_by_user_id_and_not_by_group_id() {
        let accounts = b"root:x:0:1000::/root:/bin/sh\n\nbroken\ndev:x:1000:5:D\xe9v:/home/dev:/bin/sh\n";
        let account = super::account_in(accounts, "1000").unwrap();
        assert_eq!((&*account.name, &*account.home), ("dev", "/home/dev"));
        assert!(super::account_in(accounts, "100").is_none());
    }
}
