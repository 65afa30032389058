//! Which system a program was built for.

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
