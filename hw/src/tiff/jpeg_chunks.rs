//! JPEG inside TIFF, where the tags hold what a chunk's own stream leaves out.

use super::chunks::Chunks;
use super::directory::Directory;
use super::tag;
use crate::file::SharedFile;
use crate::jpeg::{self, END_OF_IMAGE, HUFFMAN_TABLE, START_OF_IMAGE, push_segment};
use crate::{Cause, limits};

const FRAME: u8 = 0xC0;
const SCAN: u8 = 0xDA;
const QUANTISATION_TABLE: u8 = 0xDB;
const RESTART_INTERVAL: u8 = 0xDD;
const ADOBE: u8 = 0xEE;

pub(super) struct JpegChunks {
    /// What goes before a chunk's bytes: the start marker, the colour transform and the shared tables.
    prefix: Vec<u8>,
    /// For old-style chunks, which are bare scan data: the frame header's list of components, and the scan header.
    bare: Option<(Vec<u8>, Vec<u8>)>,
}

/// The start of a stream, with Adobe's marker to tell the decoder whether to turn YCbCr into RGB. Aperio's RGB
/// tiles look like YCbCr without it. Markers in the chunk itself come later and win, as they do in other readers.
fn start(transform: bool) -> Vec<u8> {
    let mut stream = START_OF_IMAGE.to_vec();
    push_segment(&mut stream, ADOBE, &[b"Adobe\0\x64\0\0\0\0".as_slice(), &[transform.into()]].concat());
    stream
}

impl JpegChunks {
    /// Compression 7. With `is_ycbcr`, chunks decode to RGB.
    pub fn new(directory: &Directory, is_ycbcr: bool) -> Result<Self, Cause> {
        let tables = directory.bytes(tag::JPEG_TABLES, 1 << 16)?;
        let tables = tables.strip_prefix(&START_OF_IMAGE).unwrap_or_default();
        let end = tables.windows(2).rposition(|bytes| bytes == END_OF_IMAGE).unwrap_or(tables.len());
        Ok(Self { prefix: [&start(is_ycbcr), &tables[..end]].concat(), bare: None })
    }

    /// Compression 6, as TIFF 6.0 section 22 defines it. Chunks decode to their components, since the tags and
    /// not JFIF give the range of YCbCr.
    pub fn old_style(directory: &Directory, chunks: &Chunks, subsampling: [usize; 2]) -> Result<Self, Cause> {
        let (file, count) = (directory.file, chunks.samples);
        let offsets = |tag| match directory.integers(tag)? {
            offsets if offsets.len() == count && count <= 3 && chunks.planes == 1 => Ok(offsets),
            _ => Err(Cause::unsupported("this kind of old-style JPEG in TIFF; save it again as TIFF")),
        };
        let mut prefix = start(false);
        for (offset, id) in offsets(tag::OLD_JPEG_QUANTISATION_TABLES)?.into_iter().zip(0..) {
            push_segment(&mut prefix, QUANTISATION_TABLE, &[vec![id], file.read(offset, 64, "a JPEG table")?].concat());
        }
        for (tag, class) in [(tag::OLD_JPEG_DC_TABLES, 0), (tag::OLD_JPEG_AC_TABLES, 0x10)] {
            for (offset, id) in offsets(tag)?.into_iter().zip(class..) {
                let codes: u64 = file.read(offset, 16, "a JPEG table")?.into_iter().map(u64::from).sum();
                let table = file.read(offset, 16 + codes, "a JPEG table")?;
                push_segment(&mut prefix, HUFFMAN_TABLE, &[vec![id], table].concat());
            }
        }
        if let Some(interval) = directory.integer(tag::OLD_JPEG_RESTART_INTERVAL)? {
            push_segment(&mut prefix, RESTART_INTERVAL, &(interval as u16).to_be_bytes());
        }
        let (mut components, mut scan) = (vec![count as u8], vec![count as u8]);
        for id in 0..count as u8 {
            components.extend([id, if id == 0 { (subsampling[0] << 4 | subsampling[1]) as u8 } else { 0x11 }, id]);
            scan.extend([id, id << 4 | id]);
        }
        scan.extend([0, 63, 0]);
        Ok(Self { prefix, bare: Some((components, scan)) })
    }

    /// At least the rows of the chunk that lie in the image, each as wide as a chunk.
    pub fn decode(&self, file: &SharedFile, chunks: &Chunks, index: usize) -> Result<Vec<u8>, Cause> {
        let (rows, samples) = (chunks.rows(index), chunks.interleaved());
        let stream = self.stream(file, chunks, index)?;
        let decoder = jpeg::Decoder::new(&stream)?;
        let jpeg::Header { width, height, components, .. } = decoder.header;
        // Writers differ on whether chunks at the edges are padded to full size.
        let columns = chunks.level().tile_rect((index % chunks.level().columns() as usize) as u32, 0).width();
        let fits = (columns..=chunks.width).contains(&width) && (rows..=chunks.height.max(16)).contains(&height);
        if !fits || components != samples {
            return Err(Cause::corrupt(format!(
                "the JPEG data is {width} x {height} x {components}, not {} x {} x {samples}",
                chunks.width, chunks.height
            )));
        }
        let decoded = decoder.decode(samples)?;
        if width == chunks.width {
            return Ok(decoded);
        }
        let padding = vec![0; (chunks.width - width) as usize * samples];
        Ok(decoded.chunks(width as usize * samples).flat_map(|row| [row, &padding]).collect::<Vec<_>>().concat())
    }

    fn stream(&self, file: &SharedFile, chunks: &Chunks, index: usize) -> Result<Vec<u8>, Cause> {
        let (offset, count) = chunks.extent(index);
        if count > limits::TILE_BYTES {
            return Err(Cause::corrupt(format!("the JPEG data claims {count} bytes")));
        }
        let mut data = file.read(offset, count, "the JPEG data")?;
        let mut stream = self.prefix.clone();
        match &self.bare {
            None if data.starts_with(&START_OF_IMAGE) => stream.extend(&data[2..]),
            None => return Err(Cause::corrupt("the JPEG data has no start marker")),
            Some((components, scan)) => {
                let rows = if chunks.tiled { chunks.height } else { chunks.rows(index) };
                let [height, width] = [rows, chunks.width].map(|side| (side as u16).to_be_bytes());
                push_segment(&mut stream, FRAME, &[&[8], &height[..], &width, components].concat());
                push_segment(&mut stream, SCAN, scan);
                stream.append(&mut data);
                stream.extend(END_OF_IMAGE);
            }
        }
        Ok(stream)
    }
}
