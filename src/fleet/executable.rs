//! Which system a program was built for, and how it was linked.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::client::Platform;

/// `None` for anything but an ELF, Mach-O or PE file.
pub fn platform_of(program: &Path) -> Option<Platform> {
    let mut start = [0; 4];
    File::open(program).ok()?.read_exact(&mut start).ok()?;
    match &start {
        b"\x7fELF" => Some(Platform::Linux),
        b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe" => Some(Platform::Macos),
        [b'M', b'Z', ..] => Some(Platform::Windows),
        _ => None,
    }
}

/// Whether it is a 64-bit ELF file that names a loader, which obeys `LD_PRELOAD`.
pub fn is_dynamic(program: &Path) -> bool {
    const PT_INTERP: usize = 3;
    let mut head = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(4096).read_to_end(&mut head));
    let number = |at: usize| Some(usize::from(u16::from_le_bytes(*head.get(at..)?.first_chunk()?)));
    let (Some(segments), Some(size), Some(count)) = (number(0x20), number(0x36), number(0x38)) else { return false };
    head.starts_with(b"\x7fELF\x02\x01") && (0..count).any(|index| number(segments + index * size) == Some(PT_INTERP))
}

/// Whether it is a 64-bit ELF file that ends before its segments do, as after a broken download.
pub fn is_cut_short(program: &[u8]) -> bool {
    let short = |at: usize| Some(usize::from(u16::from_le_bytes(*program.get(at..)?.first_chunk()?)));
    let long = |at: usize| usize::try_from(u64::from_le_bytes(*program.get(at..)?.first_chunk()?)).ok();
    let last_byte = || {
        let (segments, size) = (long(0x20)?.min(program.len()), short(0x36)?);
        let end_of = |header: usize| long(header + 0x08)?.checked_add(long(header + 0x20)?);
        (0..short(0x38)?).try_fold(0, |last, index| Some(end_of(segments + index * size)?.max(last)))
    };
    program.starts_with(b"\x7fELF\x02\x01") && last_byte().is_none_or(|last| last > program.len())
}
