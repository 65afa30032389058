//! Searching bytes on the hook's path.
//!
//! `memchr` starts by probing the processor. In a virtual machine that takes longer than all the searches of a call.

use memchr::arch::all::rabinkarp;

/// From this length, the processor's wide instructions are worth the probe.
const LONG_TEXT_BYTES: usize = 1024;

pub fn find(text: &[u8], wanted: &[u8]) -> Option<usize> {
    if text.len() < LONG_TEXT_BYTES {
        rabinkarp::Finder::new(wanted).find(text, wanted)
    } else {
        memchr::memmem::find(text, wanted)
    }
}
