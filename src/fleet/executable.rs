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
