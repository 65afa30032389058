//! The text of many logs, plain or gzipped, in blocks of whole lines.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use walkdir::WalkDir;

use crate::analysis::replay::Unusable;
use crate::host::files::expand_wildcards;
use crate::host::{Failure, Shown};
use crate::report::unusable::UnusableLines;

const BLOCK_BYTES: u64 = 512 << 10;
const MAX_LINE_BYTES: u64 = 16 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

type Stream = Box<dyn BufRead + Send>;

pub struct Blocks {
    /// The last is read first.
    waiting: Vec<PathBuf>,
    open: Option<(PathBuf, Stream)>,
    /// The lines that no block holds.
    pub lost: UnusableLines,
}

impl Blocks {
    /// A folder stands for the logs below it, and `-` for standard input. A file that is named twice is read once.
    pub fn of(paths: &[PathBuf]) -> Result<Self, Failure> {
        let mut files = Vec::new();
        for path in &expand_wildcards(paths) {
            let before = files.len();
            if path.is_dir() {
                for entry in WalkDir::new(path).sort_by_file_name() {
                    let entry = entry.map_err(|error| Failure::io("read", path)(error.into()))?;
                    if entry.file_name().to_string_lossy().contains(".jsonl") && !entry.path().is_dir() {
                        files.push(entry.into_path());
                    }
                }
            } else {
                files.push(path.clone());
            }
            if files.len() == before {
                return Err(Failure::Usage(format!(
                    "{} holds no *.jsonl file\nName the logs themselves.",
                    path.shown()
                )));
            }
        }
        let mut seen = BTreeSet::new();
        files.retain(|file| seen.insert(fs::canonicalize(file).unwrap_or(file.clone())));
        files.reverse();
        Ok(Self { waiting: files, open: None, lost: UnusableLines::default() })
    }

    /// Replaces what is in `block`. False at the end.
    pub fn read(&mut self, block: &mut Vec<u8>) -> Result<bool, Failure> {
        block.clear();
        while block.is_empty() {
            let Some((path, stream)) = &mut self.open else {
                let Some(path) = self.waiting.pop() else { return Ok(false) };
                match open(&path) {
                    Ok(stream) => self.open = Some((path, stream)),
                    Err(error) if is_damage(&error) => self.lost.add(Unusable::Cut, 1),
                    Err(error) => return Err(Failure::io("read", &path)(error)),
                }
                continue;
            };
            match fill(stream, block) {
                Ok(Filled::Whole) => {}
                Ok(Filled::Empty) => self.open = None,
                Ok(Filled::PastLimit) => self.drop_last_line(block, Unusable::TooLong),
                // What a damaged gzip stream held up to here is good.
                Err(error) if is_damage(&error) => {
                    self.drop_last_line(block, Unusable::Cut);
                    self.open = None;
                }
                Err(error) => return Err(Failure::io("read", path)(error)),
            }
        }
        Ok(true)
    }

    fn drop_last_line(&mut self, block: &mut Vec<u8>, cause: Unusable) {
        block.truncate(memchr::memrchr(b'\n', block).map_or(0, |at| at + 1));
        self.lost.add(cause, 1);
    }
}

/// Of a gzip stream.
fn is_damage(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::InvalidInput)
}

enum Filled {
    Whole,
    Empty,
    /// The last line is too long, and the rest of it has been skipped.
    PastLimit,
}

fn fill(stream: &mut Stream, block: &mut Vec<u8>) -> io::Result<Filled> {
    if stream.take(BLOCK_BYTES).read_to_end(block)? == 0 {
        return Ok(Filled::Empty);
    }
    let begun = block.len() - memchr::memrchr(b'\n', block).map_or(0, |at| at + 1);
    let room = MAX_LINE_BYTES + 1 - begun as u64;
    if stream.take(room).read_until(b'\n', block)? as u64 == room && !block.ends_with(b"\n") {
        stream.skip_until(b'\n')?;
        return Ok(Filled::PastLimit);
    }
    Ok(Filled::Whole)
}

fn open(path: &Path) -> io::Result<Stream> {
    let mut stream: Stream = match path == Path::new("-") {
        true => Box::new(BufReader::new(io::stdin())),
        false => Box::new(BufReader::new(File::open(path)?)),
    };
    if stream.fill_buf()?.starts_with(&GZIP_MAGIC) {
        stream = Box::new(BufReader::with_capacity(1 << 16, MultiGzDecoder::new(stream)));
    }
    match encoding_rs::Encoding::for_bom(stream.fill_buf()?) {
        Some((encoding, length)) if encoding == encoding_rs::UTF_8 => stream.consume(length),
        Some(_) => return Err(io::Error::other("it is UTF-16; save it as UTF-8, as logs are written")),
        None => {}
    }
    Ok(stream)
}

/// The lines of a block that are not blank, each without the header that the system log gives a record.
pub fn lines(block: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let all = memchr::memchr_iter(b'\n', block).chain([block.len()]).map(move |end| {
        let line = block[start..end].trim_ascii();
        start = (end + 1).min(block.len());
        match memchr::memchr(b'{', line) {
            Some(at @ 1..) if memchr::memmem::find(&line[..at], b"pepc").is_some() => &line[at..],
            _ => line,
        }
    });
    all.filter(|line| !line.is_empty())
}
