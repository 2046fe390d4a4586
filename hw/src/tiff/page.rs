//! One image of a TIFF file, from its chunks to tiles of RGB.

use std::io::{self, Read};

use super::chunks::{self, Chunks};
use super::codec::{self, Codec};
use super::directory::Directory;
use super::jpeg_chunks::JpegChunks;
use super::strips::Rows;
use super::{colour, tag};
use crate::file::SharedFile;
use crate::samples::{Colour, PixelFormat};
use crate::tiles::Level;
use crate::{Cause, Region, limits};

/// How much of a 16-bit image is looked at to learn the camera's depth.
const SURVEYED_PIXELS: u64 = 16_000_000;

enum Encoding {
    /// Whole rows, which may hold differences from the pixel to the left.
    Rows {
        codec: Codec,
        differences: bool,
    },
    /// YCbCr in blocks of this many luma samples across and down, each followed by one Cb and one Cr.
    Subsampled(Codec, [usize; 2]),
    Jpeg(JpegChunks),
}

pub(super) struct Page {
    pub chunks: Chunks,
    encoding: Encoding,
    format: PixelFormat,
    little_endian: bool,
    /// Present when tiles are cut from rows, because a strip would make a poor tile.
    rows: Option<Rows>,
}

/// Decoded but not yet interpreted: `height` rows of `width` pixels for each plane.
struct RawTile {
    planes: Vec<Vec<u8>>,
    width: u32,
    height: u32,
}

impl Page {
    pub fn read(directory: &Directory) -> Result<Self, Cause> {
        let chunks = Chunks::read(directory)?;
        let mut format = colour::pixel_format(directory, &chunks)?;
        let encoding = encoding(directory, &chunks, &mut format)?;
        let is_raw = matches!(encoding, Encoding::Rows { codec: Codec::None, .. });
        let row_bytes = chunks.row_bytes(chunks.width) as u64;
        let is_short = |index| (1..row_bytes * u64::from(chunks.rows(index))).contains(&chunks.extent(index).1);
        if is_raw && (0..chunks.count()).any(is_short) {
            return Err(Cause::corrupt("it holds fewer pixels than its header claims"));
        }
        if !matches!(encoding, Encoding::Rows { .. }) && row_bytes * u64::from(chunks.height) > limits::TILE_BYTES {
            return Err(chunks::too_large("strip", chunks.width.into(), chunks.height.into()));
        }
        let rows = Rows::for_strips(&chunks, is_raw);
        Ok(Self { chunks, encoding, format, little_endian: directory.dialect.little_endian, rows })
    }

    pub fn bits(&self) -> usize {
        self.chunks.bits
    }

    pub fn level(&self) -> Level {
        let level = self.chunks.level();
        if self.rows.is_some() { Rows::tiled(level) } else { level }
    }

    /// `white` is the 16-bit sample that becomes 255.
    pub fn tile(&self, file: &SharedFile, column: u32, row: u32, white: u16) -> Result<Option<Region>, Cause> {
        let Some(RawTile { planes, width, height }) = self.raw_tile(file, column, row)? else { return Ok(None) };
        let samples = if self.bits() == 8 {
            interleaved(planes)
        } else {
            let most = u16::MAX >> (16 - self.bits());
            let white = if self.bits() == 16 { white } else { most };
            self.format.narrowed(self.unpacked(&planes, width).into_iter(), white, most)
        };
        Ok(Some(self.format.region(samples, width, height)))
    }

    /// The largest colour sample of the image, or of tiles spread over a large one.
    pub fn brightest(&self, file: &SharedFile) -> Result<u16, Cause> {
        let level = self.level();
        let tiles = level.columns() * level.rows();
        let budget = (SURVEYED_PIXELS / (u64::from(level.tile_width) * u64::from(level.tile_height))).max(4) as u32;
        // Steps of the golden ratio never fall into line with the columns, as an even stride can.
        let spread = |n: u32| ((f64::from(n) * 0.618_033_988_75).fract() * f64::from(tiles)) as u32;
        let mut brightest = None;
        for index in (0..tiles.min(budget)).map(|n| if tiles <= budget { n } else { spread(n) }) {
            let (column, row) = (index % level.columns(), index / level.columns());
            let Some(raw) = self.raw_tile(file, column, row)? else { continue };
            // Padding may hold anything.
            let used = level.tile_rect(column, row).width() as usize * self.format.samples;
            let samples = self.unpacked(&raw.planes, raw.width);
            let rows = samples.chunks(raw.width as usize * self.format.samples);
            brightest = brightest.max(rows.map(|row| self.format.brightest(&row[..used])).max());
        }
        Ok(brightest.unwrap_or(u16::MAX))
    }

    fn raw_tile(&self, file: &SharedFile, column: u32, row: u32) -> Result<Option<RawTile>, Cause> {
        let rect = self.level().tile_rect(column, row);
        let planes = 0..self.chunks.planes;
        if let Some(rows) = &self.rows {
            let planes = planes.map(|plane| rows.read(self, file, plane, &rect)).collect::<Result<_, _>>()?;
            return Ok(Some(RawTile { planes, width: rect.width(), height: rect.height() }));
        }
        let indices = planes.map(|plane| self.chunks.index(plane, column, row));
        if indices.clone().any(|index| self.chunks.extent(index).1 == 0) {
            return Ok(None);
        }
        let planes = indices.map(|index| self.chunk(file, index)).collect::<Result<_, _>>()?;
        Ok(Some(RawTile { planes, width: self.chunks.width, height: rect.height() }))
    }

    /// The rows of a chunk that lie in the image.
    fn chunk(&self, file: &SharedFile, index: usize) -> Result<Vec<u8>, Cause> {
        let (width, height) = (self.chunks.width as usize, self.chunks.rows(index) as usize);
        let length = self.chunks.row_bytes(self.chunks.width) * height;
        let mut decoded = Vec::new();
        match &self.encoding {
            Encoding::Jpeg(jpeg) => decoded = jpeg.decode(file, &self.chunks, index)?,
            Encoding::Rows { .. } => {
                decoded.reserve_exact(length);
                self.for_each_row(file, index, &mut |row| {
                    decoded.extend_from_slice(row);
                    Ok(())
                })?;
            }
            &Encoding::Subsampled(codec, [across, down]) => {
                let (block, columns) = (across * down + 2, width.div_ceil(across));
                let mut blocks = vec![0; block * columns * height.div_ceil(down)];
                let mut stream = self.stream(file, index, codec)?;
                stream.read_exact(&mut blocks).map_err(codec::cause)?;
                self.finish(stream, codec)?;
                decoded.extend((0..height).flat_map(|y| (0..width).map(move |x| (x, y))).flat_map(|(x, y)| {
                    let samples = &blocks[(y / down * columns + x / across) * block..][..block];
                    [samples[y % down * across + x % across], samples[block - 2], samples[block - 1]]
                }));
            }
        }
        decoded.truncate(length);
        Ok(decoded)
    }

    /// Decodes a chunk from top to bottom, holding one row at a time where the codec allows.
    pub fn for_each_row(
        &self,
        file: &SharedFile,
        index: usize,
        visit: &mut dyn FnMut(&[u8]) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let row_bytes = self.chunks.row_bytes(self.chunks.width);
        let Encoding::Rows { codec, differences } = self.encoding else {
            return self.chunk(file, index)?.chunks(row_bytes).try_for_each(visit);
        };
        let mut stream = self.stream(file, index, codec)?;
        let mut row = vec![0; row_bytes];
        for _ in 0..self.chunks.rows(index) {
            stream.read_exact(&mut row).map_err(codec::cause)?;
            if differences {
                codec::undo_differences(&mut row, self.chunks.interleaved(), self.bits(), self.little_endian);
            }
            visit(&row)?;
        }
        self.finish(stream, codec)
    }

    fn stream<'a>(&self, file: &'a SharedFile, index: usize, codec: Codec) -> Result<Box<dyn Read + 'a>, Cause> {
        let (offset, count) = self.chunks.extent(index);
        codec.reader(file.section(offset, count)).map_err(codec::cause)
    }

    /// Deflate has a checksum, which lies behind any rows of padding.
    fn finish(&self, stream: impl Read, codec: Codec) -> Result<(), Cause> {
        if codec == Codec::Deflate {
            let most = self.chunks.row_bytes(self.chunks.width) as u64 * u64::from(self.chunks.height);
            if io::copy(&mut stream.take(most), &mut io::sink()).map_err(codec::cause)? == most {
                return Err(Cause::corrupt("the pixel data is longer than its header claims"));
            }
        }
        Ok(())
    }

    /// Interleaved samples of any depth. Rows start on a byte, and bits fill it from the top.
    fn unpacked(&self, planes: &[Vec<u8>], width: u32) -> Vec<u16> {
        let (bits, in_row) = (self.bits(), width as usize * self.chunks.interleaved());
        let unpack = |plane: &Vec<u8>| -> Vec<u16> {
            if bits == 16 {
                return plane.as_chunks().0.iter().map(|&bytes| codec::word(bytes, self.little_endian)).collect();
            }
            let sample = |row: &[u8], start: usize| {
                (start..start + bits).fold(0, |value, bit| value << 1 | u16::from(row[bit / 8] >> (7 - bit % 8) & 1))
            };
            let rows = plane.chunks(self.chunks.row_bytes(width));
            rows.flat_map(|row| (0..in_row).map(move |n| sample(row, n * bits))).collect()
        };
        interleaved(planes.iter().map(unpack).collect())
    }
}

fn interleaved<T: Copy + Default>(mut planes: Vec<Vec<T>>) -> Vec<T> {
    if planes.len() == 1 {
        return planes.remove(0);
    }
    let mut samples = vec![T::default(); planes.len() * planes[0].len()];
    for (offset, plane) in planes.iter().enumerate() {
        samples.chunks_exact_mut(planes.len()).zip(plane).for_each(|(pixel, &sample)| pixel[offset] = sample);
    }
    samples
}

/// Also corrects `format` where the codec itself converts colour.
fn encoding(directory: &Directory, chunks: &Chunks, format: &mut PixelFormat) -> Result<Encoding, Cause> {
    let is_ycbcr = matches!(format.colour, Colour::YCbCr(_));
    let stated = directory.reals(tag::YCBCR_SUBSAMPLING)?.unwrap_or([2.0; 2]).map(|factor| factor as usize);
    let subsampling = if is_ycbcr { stated } else { [1; 2] };
    let is_subsampled = subsampling != [1; 2];
    if !subsampling.iter().all(|factor| matches!(factor, 1 | 2 | 4)) {
        return Err(Cause::corrupt(format!("its header claims chroma subsampling of {subsampling:?}")));
    }
    if is_ycbcr && (chunks.samples != 3 || (is_subsampled && chunks.planes > 1)) {
        return Err(Cause::unsupported("YCbCr with alpha, or subsampled in separate planes"));
    }
    let compression = directory.integer_or(tag::COMPRESSION, 1)?;
    if matches!(compression, 6 | 7) && (chunks.bits != 8 || !matches!(chunks.interleaved(), 1 | 3 | 4)) {
        return Err(Cause::unsupported(format!("JPEG with {} samples of {} bits", chunks.samples, chunks.bits)));
    }
    Ok(match compression {
        6 => Encoding::Jpeg(JpegChunks::old_style(directory, chunks, subsampling)?),
        7 => {
            let converts = is_ycbcr && chunks.planes == 1;
            if converts {
                format.colour = Colour::Rgb;
            }
            Encoding::Jpeg(JpegChunks::new(directory, converts)?)
        }
        _ => {
            let codec = Codec::from_tag(compression)?;
            // The predictor belongs to LZW and Deflate; other codecs ignore the tag.
            let has_predictor = matches!(codec, Codec::Lzw | Codec::Deflate);
            match if has_predictor { directory.integer_or(tag::PREDICTOR, 1)? } else { 1 } {
                1 if is_subsampled => Encoding::Subsampled(codec, subsampling),
                1 => Encoding::Rows { codec, differences: false },
                2 if !is_subsampled && matches!(chunks.bits, 8 | 16) => Encoding::Rows { codec, differences: true },
                other => return Err(Cause::unsupported(format!("TIFF predictor {other} with these samples"))),
            }
        }
    })
}
