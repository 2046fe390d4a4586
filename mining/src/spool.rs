//! Embeddings wait on disk for the last phase, so that memory does not grow with the slide.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use crate::packed::Packed;

/// A mined object's two embeddings.
#[derive(Clone, Copy)]
pub(crate) enum Pooling {
    /// Weighted by the exemplar's attention, for the filters.
    Attention,
    /// The plain mean within the outline, which does not depend on the exemplar, for later steps.
    Mean,
}

impl Pooling {
    pub fn row(self, slot: usize) -> usize {
        2 * slot + self as usize
    }
}

/// Rows of one width. A shorter one is read back with zeros at its end.
pub(crate) struct Spool {
    file: File,
    row_bytes: usize,
}

impl Spool {
    pub fn new(file: File, width: usize) -> Self {
        Self { file, row_bytes: width * Packed::BYTES_A_VALUE }
    }

    pub fn write(&self, row: usize, embedding: &[f32]) -> io::Result<()> {
        let mut bytes = Packed::new(embedding).0;
        bytes.resize(self.row_bytes, 0);
        self.file.write_all_at(&bytes, row as u64 * self.row_bytes as u64)
    }

    pub fn read(&self, row: usize) -> io::Result<Vec<f32>> {
        let mut packed = Packed(vec![0; self.row_bytes]);
        self.file.read_exact_at(&mut packed.0, row as u64 * self.row_bytes as u64)?;
        Ok(packed.unpack())
    }
}
