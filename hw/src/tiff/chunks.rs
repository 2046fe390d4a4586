//! Where one image's tiles or strips ("chunks") lie in the file, checked against its length.

use super::directory::Directory;
use super::tag;
use crate::tiles::Level;
use crate::{Cause, limits};

/// RGB with alpha, and room for a few samples that are ignored.
const MOST_SAMPLES: u64 = 8;

pub(super) struct Chunks {
    pub image_width: u32,
    pub image_height: u32,
    pub width: u32,
    pub height: u32,
    pub tiled: bool,
    /// Samples in a pixel.
    pub samples: usize,
    /// 1 if samples are interleaved, or else `samples`.
    pub planes: usize,
    pub bits: usize,
    offsets: Vec<u64>,
    byte_counts: Vec<u64>,
}

impl Chunks {
    pub fn read(directory: &Directory) -> Result<Self, Cause> {
        let (image_width, image_height) = directory.size()?;
        let (image_width, image_height) = limits::check_dimensions(image_width, image_height)?;
        let samples = directory.integer_or(tag::SAMPLES_PER_PIXEL, 1)?;
        let bits = directory.integer_or(tag::BITS_PER_SAMPLE, 1)?;
        if samples > MOST_SAMPLES {
            return Err(Cause::separate_channels(samples));
        }
        if samples == 0 || !(1..=16).contains(&bits) {
            return Err(Cause::unsupported(format!("{samples} samples of {bits} bits; save it with 8 or 16 bits")));
        }
        let planes = if directory.integer_or(tag::PLANAR_CONFIGURATION, 1)? == 2 { samples } else { 1 };

        let tiled = directory.is_tiled();
        let noun = if tiled { "tile" } else { "strip" };
        let (width, height) = if tiled {
            (directory.integer_or(tag::TILE_WIDTH, 0)?, directory.integer_or(tag::TILE_HEIGHT, 0)?)
        } else {
            (image_width.into(), directory.integer_or(tag::ROWS_PER_STRIP, u64::MAX)?.min(image_height.into()))
        };
        if width == 0 || height == 0 {
            return Err(Cause::corrupt(format!("its header claims {noun}s of {width} x {height} pixels")));
        }
        let pixel_bytes = (samples * bits.div_ceil(8)).max(4);
        if tiled && width.saturating_mul(height).saturating_mul(pixel_bytes) > limits::TILE_BYTES {
            return Err(too_large(noun, width, height));
        }
        let count = u64::from(image_width).div_ceil(width) * u64::from(image_height).div_ceil(height) * planes;
        if count > limits::TILES {
            return Err(Cause::TooLarge(format!("its header claims {count} {noun}s; the limit is {}", limits::TILES)));
        }

        // Some writers put tiles under the tags for strips.
        let [offsets, byte_counts] = if directory.has(tag::TILE_OFFSETS) {
            [tag::TILE_OFFSETS, tag::TILE_BYTE_COUNTS]
        } else {
            [tag::STRIP_OFFSETS, tag::STRIP_BYTE_COUNTS]
        };
        let (offsets, byte_counts) = (directory.integers(offsets)?, directory.integers(byte_counts)?);
        if offsets.len() as u64 != count || byte_counts.len() as u64 != count {
            return Err(Cause::corrupt(format!(
                "{image_width} x {image_height} pixels need {count} {noun}s, but it lists {}",
                if offsets.len() as u64 == count { byte_counts.len() } else { offsets.len() }
            )));
        }
        for (index, (&offset, &bytes)) in offsets.iter().zip(&byte_counts).enumerate() {
            // Scanners leave out tiles of empty glass. Nothing leaves out strips but an interrupted write.
            if (bytes == 0 && !tiled) || (bytes > 0 && offset == 0) {
                return Err(Cause::corrupt(format!("{noun} {index} was never written")));
            }
            if bytes > 0 {
                directory.file.require(offset, bytes, format_args!("{noun} {index}"))?;
            }
        }
        if byte_counts.iter().all(|&bytes| bytes == 0) {
            return Err(Cause::corrupt("none of its tiles was written"));
        }
        let [samples, planes, bits] = [samples, planes, bits].map(|value| value as usize);
        let (width, height) = (width as u32, height as u32);
        Ok(Self { image_width, image_height, width, height, tiled, samples, planes, bits, offsets, byte_counts })
    }

    /// The image at full resolution, with a chunk for a tile.
    pub fn level(&self) -> Level {
        let (width, height) = (self.image_width, self.image_height);
        Level { width, height, tile_width: self.width, tile_height: self.height, downsample: [1.0; 2] }
    }

    pub fn count(&self) -> usize {
        self.offsets.len()
    }

    pub fn index(&self, plane: usize, column: u32, row: u32) -> usize {
        plane * (self.count() / self.planes) + row as usize * self.level().columns() as usize + column as usize
    }

    /// Offset and length in the file. The length of an absent tile is zero.
    pub fn extent(&self, index: usize) -> (u64, u64) {
        (self.offsets[index], self.byte_counts[index])
    }

    /// The rows of a chunk that lie in the image.
    pub fn rows(&self, index: usize) -> u32 {
        let level = self.level();
        let row = index % (self.count() / self.planes) / level.columns() as usize;
        level.tile_rect(0, row as u32).height()
    }

    /// Samples of a pixel in one chunk.
    pub fn interleaved(&self) -> usize {
        self.samples / self.planes
    }

    /// Decoded bytes in a row of `pixels` of one plane.
    pub fn row_bytes(&self, pixels: u32) -> usize {
        (pixels as usize * self.interleaved() * self.bits).div_ceil(8)
    }
}

pub(super) fn too_large(noun: &str, width: u64, height: u64) -> Cause {
    let limit = limits::TILE_BYTES >> 20;
    Cause::TooLarge(format!("its header claims {noun}s of {width} x {height} pixels; one may take {limit} MiB"))
}
