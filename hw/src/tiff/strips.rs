//! Tiles cut from an image that is stored in strips.
//!
//! Uncompressed rows are read where they lie. A compressed strip has to be decoded from its start, and in a wide
//! image the strips under one block would outgrow the cache and be decoded again for every read. So each is decoded
//! once, on first use, into a nameless temporary file, and its rows are read from there.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::chunks::Chunks;
use super::page::Page;
use crate::file::SharedFile;
use crate::region::Rect;
use crate::tiles::Level;
use crate::{Cause, limits};

/// Wide, since each row costs a system call. A multiple of 8, so that a tile starts on a byte at any depth.
const TILE_WIDTH: u32 = 1024;
const TILE_HEIGHT: u32 = 256;
/// The rows that a worker's block spans.
const BLOCK_ROWS: u64 = 4096;

pub(super) enum Rows {
    InPlace,
    Spooled { spool: OnceLock<File>, is_decoded: Vec<Mutex<bool>> },
}

impl Rows {
    /// `None` if the chunks serve as tiles themselves.
    pub fn for_strips(chunks: &Chunks, is_uncompressed: bool) -> Option<Self> {
        let rows = u64::from(chunks.image_height).min(BLOCK_ROWS.max(2 * u64::from(chunks.height)));
        let bytes_in_use = 4 * u64::from(chunks.width) * rows;
        if chunks.tiled {
            None
        } else if is_uncompressed {
            Some(Self::InPlace)
        } else if bytes_in_use > limits::TILE_BYTES {
            let is_decoded = (0..chunks.count()).map(|_| Mutex::new(false)).collect();
            Some(Self::Spooled { spool: OnceLock::new(), is_decoded })
        } else {
            None
        }
    }

    pub fn tiled(level: Level) -> Level {
        Level { tile_width: TILE_WIDTH, tile_height: TILE_HEIGHT, ..level }
    }

    /// The decoded rows of `rect` in one plane.
    pub fn read(&self, page: &Page, file: &SharedFile, plane: usize, rect: &Rect) -> Result<Vec<u8>, Cause> {
        let chunks = &page.chunks;
        let [stride, left] = [chunks.width, rect.x.start].map(|pixels| chunks.row_bytes(pixels) as u64);
        let row_bytes = chunks.row_bytes(rect.width());
        let mut rows = vec![0; row_bytes * rect.y.len()];
        for (y, row) in rect.y.clone().zip(rows.chunks_mut(row_bytes)) {
            let strip = chunks.index(plane, 0, y / chunks.height);
            let in_strip = u64::from(y % chunks.height) * stride + left;
            let Self::Spooled { spool, is_decoded } = self else {
                file.read_into(chunks.extent(strip).0 + in_strip, row)?;
                continue;
            };
            let spool = match spool.get() {
                Some(spool) => spool,
                None => tempfile::tempfile().map(|new| spool.get_or_init(|| new)).map_err(spool_failure)?,
            };
            let start = strip as u64 * u64::from(chunks.height) * stride;
            // Only threads that need this very strip wait here.
            let mut is_decoded = is_decoded[strip].lock().unwrap_or_else(PoisonError::into_inner);
            if !*is_decoded {
                let mut end = start;
                page.for_each_row(file, strip, &mut |decoded| {
                    spool.write_all_at(decoded, end).map_err(spool_failure)?;
                    end += stride;
                    Ok(())
                })?;
                *is_decoded = true;
            }
            drop(is_decoded);
            spool.read_exact_at(row, start + in_strip).map_err(spool_failure)?;
        }
        Ok(rows)
    }
}

fn spool_failure(error: io::Error) -> Cause {
    let folder = std::env::temp_dir();
    let message = format!("cannot unpack its strips in {} (TMPDIR names another folder): {error}", folder.display());
    Cause::Io(io::Error::new(error.kind(), message))
}
