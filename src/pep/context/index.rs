//! The files that git tracks, read from its index. gitformat-index(5) describes versions 2 to 4.

/// An entry starts with the file's times, mode, owner and size.
const STAT_BYTES: usize = 40;
const ASSUME_UNCHANGED: u16 = 0x8000;
const HAS_MORE_FLAGS: u16 = 0x4000;
/// Among the further flags.
const SKIP_WORKTREE: u16 = 0x4000;

/// The paths whose absence git would take for a deletion. `None` if this is no index of a known version.
pub fn paths(index: &[u8], hash_bytes: usize) -> Option<Vec<String>> {
    let mut rest = index.strip_prefix(b"DIRC")?;
    let version = u32::from_be_bytes(take(&mut rest)?);
    let count = u32::from_be_bytes(take(&mut rest)?);
    if !(2..=4).contains(&version) {
        return None;
    }
    let (mut found, mut path) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let left_before = rest.len();
        rest.split_off(..STAT_BYTES + hash_bytes)?;
        let flags = u16::from_be_bytes(take(&mut rest)?);
        let more_flags = if flags & HAS_MORE_FLAGS == 0 { 0 } else { u16::from_be_bytes(take(&mut rest)?) };
        // Version 4 gives only how a path differs from the one before.
        let kept = if version == 4 { path.len().checked_sub(number(&mut rest)?)? } else { 0 };
        path.truncate(kept);
        path.extend_from_slice(rest.split_off(..memchr::memchr(0, rest)?)?);
        let padding = if version == 4 { 1 } else { 8 - (left_before - rest.len()) % 8 };
        rest.split_off(..padding)?;
        if flags & ASSUME_UNCHANGED == 0 && more_flags & SKIP_WORKTREE == 0 {
            found.push(String::from_utf8_lossy(&path).into_owned());
        }
    }
    Some(found)
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

/// Seven bits a byte, the highest first. Each further byte also adds one.
fn number(rest: &mut &[u8]) -> Option<usize> {
    let mut value: usize = 0;
    loop {
        let [byte] = take(rest)?;
        value = value.checked_add(usize::from(byte & 0x7f))?;
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(128)?;
    }
}
