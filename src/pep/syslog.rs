//! The system log, which the user cannot alter: syslog, the unified log of macOS, or Windows' Application event log.

use std::borrow::Cow;
use std::io;

use crate::audit::Record;
use crate::client::wire::json_line;

/// rsyslog cuts a message at 8,096 bytes, its header included, and macOS at 1,024.
const MAX_RECORD_BYTES: usize = if cfg!(target_os = "macos") { 1_000 } else { 8_000 };

/// It does not allocate for a line that is [`shortened`] already, so a signal handler can send one.
pub fn send(line: &[u8]) -> io::Result<()> {
    send_whole(shortened(line).trim_ascii_end())
}

/// Without its content, if it is too long.
pub fn shortened(line: &[u8]) -> Cow<'_, [u8]> {
    if line.len() > MAX_RECORD_BYTES
        && let Some(record) = Record::parse(line)
    {
        return json_line(&Record { reason: None, ..record.without_content() }).into();
    }
    line.into()
}

/// Since macOS 12 nothing listens on a socket. `notice` is the least level that is kept on disk.
#[cfg(target_os = "macos")]
fn send_whole(record: &[u8]) -> io::Result<()> {
    use nix::libc;

    let length = libc::c_int::try_from(record.len()).map_err(io::Error::other)?;
    // SAFETY: the format reads just `length` bytes of the record, which outlives the call.
    unsafe { libc::syslog(libc::LOG_AUTHPRIV | libc::LOG_NOTICE, c"%.*s".as_ptr(), length, record.as_ptr()) };
    Ok(())
}

#[cfg(all(unix, not(target_os = "macos")))]
fn send_whole(record: &[u8]) -> io::Result<()> {
    use std::io::Write;

    const SOCKET: &str = "/dev/log";
    /// The facility `authpriv`, which only administrators read, at the level `info`.
    const HEADER: &str = "<86>pepc: ";

    let mut buffer = [0; HEADER.len() + MAX_RECORD_BYTES];
    let mut message = io::Cursor::new(&mut buffer[..]);
    message.write_all(HEADER.as_bytes()).and_then(|()| message.write_all(record))?;
    let socket = std::os::unix::net::UnixDatagram::unbound()?;
    socket.set_write_timeout(Some(std::time::Duration::from_millis(100)))?;
    socket.send_to(buffer.get(..HEADER.len() + record.len()).unwrap_or_default(), SOCKET).map(drop)
}

#[cfg(windows)]
fn send_whole(record: &[u8]) -> io::Result<()> {
    use std::ffi::c_void;
    use std::ptr::null;

    #[link(name = "advapi32")]
    unsafe extern "system" {
        fn RegisterEventSourceW(server: *const u16, source: *const u16) -> *mut c_void;
        fn DeregisterEventSource(log: *mut c_void) -> i32;
        fn ReportEventW(
            log: *mut c_void,
            kind: u16,
            category: u16,
            id: u32,
            user: *const c_void,
            text_count: u16,
            data_bytes: u32,
            texts: *const *const u16,
            data: *const c_void,
        ) -> i32;
    }
    const INFORMATION: u16 = 4;

    let wide = |text: &str| text.encode_utf16().chain([0]).collect::<Vec<u16>>();
    let (source, text) = (wide("pepc"), wide(&String::from_utf8_lossy(record)));
    // SAFETY: both texts end in NUL and outlive the calls, and the handle is used only between its opening and closing.
    unsafe {
        let log = RegisterEventSourceW(null(), source.as_ptr());
        if log.is_null() {
            return Err(io::Error::last_os_error());
        }
        let is_sent = ReportEventW(log, INFORMATION, 0, 1, null(), 1, 0, &text.as_ptr(), null()) != 0;
        let result = if is_sent { Ok(()) } else { Err(io::Error::last_os_error()) };
        DeregisterEventSource(log);
        result
    }
}
