//! Reading a table from disk.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use exine_air::Sheet;

use crate::failure::BadInput;

pub fn read(path: &Path) -> Result<Sheet, BadInput> {
    Sheet::from_csv(&bytes(path)?, None).map_err(|error| BadInput::at(path, error))
}

pub fn bytes(path: &Path) -> Result<Vec<u8>, BadInput> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(Sheet::MOST_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| BadInput::at(path, error))? as u64 > Sheet::MOST_BYTES {
        return Err(BadInput::at(path, format!("larger than the {} MB that a table may be", Sheet::MOST_BYTES >> 20)));
    }
    Ok(bytes)
}
