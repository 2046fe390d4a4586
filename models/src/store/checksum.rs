//! SHA-256, in lower-case hexadecimal.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use ring::digest::{Context, SHA256};

use crate::{Error, Result};

pub fn sha256(bytes: &[u8]) -> String {
    of_reader(bytes).expect("memory can be read")
}

pub fn of_file(path: &Path) -> io::Result<String> {
    of_reader(BufReader::with_capacity(1 << 18, File::open(path)?))
}

pub fn of_reader(mut reader: impl BufRead) -> io::Result<String> {
    let mut context = Context::new(&SHA256);
    loop {
        let chunk = reader.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return Ok(context.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect());
        }
        context.update(chunk);
        reader.consume(length);
    }
}

/// `what` names the file's origin in the error.
pub fn verify(path: &Path, expected: &str, what: &str) -> Result<()> {
    let found = of_file(path).map_err(Error::file("read", path))?;
    if found == expected {
        Ok(())
    } else {
        Err(Error::Checksum { what: what.to_owned(), expected: expected.to_owned(), found })
    }
}
