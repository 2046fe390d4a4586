//! A file read by position, which many threads can share without a lock.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::Cause;

pub(crate) struct SharedFile {
    file: File,
    len: u64,
}

impl SharedFile {
    pub fn open(path: &Path) -> Result<Self, Cause> {
        // Asked first, because opening a named pipe would wait for ever.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(Cause::NotAnImage);
        }
        Ok(Self { file: File::open(path)?, len: metadata.len() })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// Fails as a truncation, naming `what`, unless the file holds those bytes.
    pub fn require(&self, offset: u64, count: u64, what: impl std::fmt::Display) -> Result<(), Cause> {
        match offset.saturating_add(count) {
            end if end <= self.len => Ok(()),
            end => Err(Cause::Truncated(format!("{what} ends at byte {end}, but the file has {} bytes", self.len))),
        }
    }

    pub fn read_into(&self, offset: u64, buffer: &mut [u8]) -> Result<(), Cause> {
        Ok(self.file.read_exact_at(buffer, offset)?)
    }

    /// The caller bounds `count`.
    pub fn read(&self, offset: u64, count: u64, what: &str) -> Result<Vec<u8>, Cause> {
        self.require(offset, count, what)?;
        let mut bytes = vec![0; count as usize];
        self.read_into(offset, &mut bytes)?;
        Ok(bytes)
    }

    /// The first `count` bytes, or all of a shorter file.
    pub fn head(&self, count: u64) -> Result<Vec<u8>, Cause> {
        self.read(0, count.min(self.len), "the header")
    }

    /// Whether `marker` occurs in the last kilobyte.
    pub fn ends_near(&self, marker: &[u8]) -> Result<bool, Cause> {
        let count = self.len.min(1024);
        Ok(self.read(self.len - count, count, "the end")?.windows(marker.len()).any(|bytes| bytes == marker))
    }

    /// A stream of `count` bytes from `offset`.
    pub fn section(&self, offset: u64, count: u64) -> BufReader<impl Read> {
        BufReader::with_capacity(count.clamp(1, 1 << 18) as usize, Cursor { file: &self.file, offset }.take(count))
    }

    /// A stream of the whole file, for decoders that seek. Only one may be in use at a time.
    pub fn stream(&self) -> Result<BufReader<&File>, Cause> {
        io::Seek::rewind(&mut &self.file)?;
        Ok(BufReader::new(&self.file))
    }
}

struct Cursor<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}
