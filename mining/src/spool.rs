//! Embeddings wait on disk for the last phase, so that memory does not grow with the slide.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use half::f16;

use crate::EMBEDDING_WIDTH;

const BYTES: usize = EMBEDDING_WIDTH * size_of::<f16>();

/// An object's two embeddings.
#[derive(Clone, Copy)]
pub(crate) enum Pooling {
    /// Weighted by the exemplar's attention, for the filters.
    Attention,
    /// The plain mean within the outline, which does not depend on the exemplar, for later steps.
    Mean,
}

pub(crate) struct Spool(pub File);

impl Spool {
    pub fn write(&self, slot: usize, pooling: Pooling, embedding: &[f32]) -> io::Result<()> {
        let bytes: Vec<u8> = embedding.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect();
        self.0.write_all_at(&bytes, offset(slot, pooling))
    }

    pub fn read(&self, slot: usize, pooling: Pooling) -> io::Result<Vec<f32>> {
        let mut bytes = [0; BYTES];
        self.0.read_exact_at(&mut bytes, offset(slot, pooling))?;
        Ok(bytes.as_chunks().0.iter().map(|&value| f16::from_le_bytes(value).to_f32()).collect())
    }
}

fn offset(slot: usize, pooling: Pooling) -> u64 {
    (2 * slot + pooling as usize) as u64 * BYTES as u64
}
