//! A running `pepc serve` and a client for it, shared by the tests and the benchmark.
#![allow(dead_code, reason = "each uses its own part")]

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;

pub struct Server {
    pub process: Child,
    pub address: String,
    news: BufReader<ChildStderr>,
}

impl Server {
    /// `command` is `pepc serve` without `--listen`.
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.args(["--listen", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn().unwrap();
        let news = BufReader::new(process.stderr.take().unwrap());
        let mut server = Self { process, address: String::new(), news };
        server.address = server.wait_for("listening on http://");
        server
    }

    /// Reads standard error as far as `words`, and gives the rest of that line.
    pub fn wait_for(&mut self, words: &str) -> String {
        let mut lines = self.news.by_ref().lines().map(Result::unwrap);
        lines.find_map(|line| Some(line.split_once(words)?.1.to_owned())).expect("the server ended")
    }

    pub fn connect(&self) -> Connection {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        Connection(BufReader::new(stream))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// `start` is the method and the path. Each of `headers` ends in CRLF.
pub fn request(start: &str, headers: &str, body: &str) -> String {
    format!("{start} HTTP/1.1\r\nHost: pepc\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}

pub struct Connection(BufReader<TcpStream>);

impl Connection {
    pub fn send(&mut self, text: &str) -> &mut Self {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
        self
    }

    /// The status and the body.
    pub fn receive(&mut self) -> io::Result<(u16, String)> {
        let mut head = String::with_capacity(256);
        while !head.ends_with("\r\n\r\n") {
            if self.0.read_line(&mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        self.0.read_exact(&mut body)?;
        Ok((head.split(' ').nth(1).unwrap().parse().unwrap(), String::from_utf8(body).unwrap()))
    }
}
