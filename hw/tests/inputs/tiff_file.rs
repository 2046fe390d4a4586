//! A TIFF writer that shares no code with the reader, and will write anything, valid or not.

use std::collections::BTreeMap;
use std::io::Write;

use image::RgbImage;

use crate::support::jpeg;

pub const SUBFILE_TYPE: u16 = 254;
pub const WIDTH: u16 = 256;
pub const HEIGHT: u16 = 257;
pub const BITS: u16 = 258;
pub const COMPRESSION: u16 = 259;
pub const PHOTOMETRIC: u16 = 262;
pub const DESCRIPTION: u16 = 270;
pub const ORIENTATION: u16 = 274;
pub const ROWS_PER_STRIP: u16 = 278;
pub const TILE_WIDTH: u16 = 322;
pub const TILE_HEIGHT: u16 = 323;
pub const EXTRA_SAMPLES: u16 = 338;

pub const RAW: u64 = 1;
pub const LZW: u64 = 5;
pub const JPEG: u64 = 7;
pub const DEFLATE: u64 = 8;
pub const PACKBITS: u64 = 32773;

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// `None` for strips.
    pub tile_width: Option<usize>,
    pub rows: usize,
    pub compression: u64,
    pub planar: bool,
    pub differences: bool,
}

pub fn tiles(compression: u64) -> Layout {
    Layout { tile_width: Some(64), rows: 32, compression, planar: false, differences: false }
}

pub fn strips(compression: u64) -> Layout {
    Layout { tile_width: None, rows: 16, ..tiles(compression) }
}

#[derive(Clone)]
pub struct Page {
    /// Type and items. A rational is two items.
    tags: BTreeMap<u16, (u16, Vec<u64>)>,
    pub chunks: Vec<Vec<u8>>,
    pub children: Vec<Page>,
}

impl Page {
    pub fn rgb(image: &RgbImage, layout: Layout) -> Self {
        let samples: Vec<u16> = image.iter().map(|&sample| sample.into()).collect();
        let page = Self::new(image.width() as usize, 3, 8, &samples, layout);
        if layout.compression == JPEG { page.with(PHOTOMETRIC, &[6]).with(530, &[1, 1]) } else { page }
    }

    /// Samples are packed from the top bit, so 16-bit ones suit a big-endian file.
    pub fn new(width: usize, channels: usize, bits: usize, samples: &[u16], layout: Layout) -> Self {
        let height = samples.len() / channels / width;
        let (planes, in_pixel) = if layout.planar { (channels, 1) } else { (1, channels) };
        let columns = layout.tile_width.unwrap_or(width);
        let mut chunks = Vec::new();
        for plane in 0..planes {
            for top in (0..height).step_by(layout.rows) {
                let rows = if layout.tile_width.is_some() { layout.rows } else { layout.rows.min(height - top) };
                for left in (0..width).step_by(columns) {
                    let sample = |y: usize, n: usize| {
                        let (x, y) = ((left + n / in_pixel).min(width - 1), y.min(height - 1));
                        samples[(y * width + x) * channels + plane + n % in_pixel]
                    };
                    let stored = |y, n| match layout.differences && n >= in_pixel {
                        true => sample(y, n).wrapping_sub(sample(y, n - in_pixel)),
                        false => sample(y, n),
                    };
                    let row = |y| packed((0..columns * in_pixel).map(|n| stored(y, n)), bits);
                    chunks.push(compressed((top..top + rows).flat_map(row).collect(), columns, layout.compression));
                }
            }
        }
        let page = Self { tags: BTreeMap::new(), chunks, children: Vec::new() }
            .with(WIDTH, &[width as u64])
            .with(HEIGHT, &[height as u64])
            .with(BITS, &vec![bits as u64; channels])
            .with(COMPRESSION, &[layout.compression])
            .with(PHOTOMETRIC, &[if channels < 3 { 1 } else { 2 }])
            .with(277, &[channels as u64])
            .with(284, &[1 + u64::from(layout.planar)])
            .with(317, &[1 + u64::from(layout.differences)]);
        match layout.tile_width {
            Some(width) => page.with(TILE_WIDTH, &[width as u64]).with(TILE_HEIGHT, &[layout.rows as u64]),
            None => page.with(ROWS_PER_STRIP, &[layout.rows as u64]),
        }
    }

    pub fn with(self, tag: u16, values: &[u64]) -> Self {
        self.typed(tag, if values.iter().all(|&value| value < 65536) { 3 } else { 4 }, values)
    }

    pub fn typed(mut self, tag: u16, kind: u16, items: &[u64]) -> Self {
        self.tags.insert(tag, (kind, items.into()));
        self
    }

    pub fn text(self, tag: u16, text: &str) -> Self {
        self.typed(tag, 2, &text.bytes().chain([0]).map(u64::from).collect::<Vec<_>>())
    }

    pub fn resolution(self, across: u64, down: u64, unit: u64) -> Self {
        self.typed(282, 5, &[across, 1]).typed(283, 5, &[down, 1]).with(296, &[unit])
    }

    pub fn reduced(self) -> Self {
        self.typed(SUBFILE_TYPE, 4, &[1])
    }

    pub fn file(self) -> Vec<u8> {
        tiff(&[self])
    }
}

fn packed(samples: impl Iterator<Item = u16>, bits: usize) -> Vec<u8> {
    let (mut bytes, mut pending, mut count) = (Vec::new(), 0u32, 0);
    for sample in samples {
        (pending, count) = (pending << bits | u32::from(sample) & ((1 << bits) - 1), count + bits);
        while count >= 8 {
            count -= 8;
            bytes.push((pending >> count) as u8);
        }
    }
    bytes.extend((count > 0).then(|| (pending << (8 - count)) as u8));
    bytes
}

pub fn compressed(raw: Vec<u8>, width: usize, compression: u64) -> Vec<u8> {
    match compression {
        LZW => weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(&raw).unwrap(),
        JPEG => jpeg(&RgbImage::from_raw(width as u32, (raw.len() / 3 / width) as u32, raw).unwrap()),
        DEFLATE => {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(&raw).unwrap();
            encoder.finish().unwrap()
        }
        PACKBITS => (raw.chunks(2))
            .flat_map(|pair| match pair {
                [a, b] if a == b => vec![255, *a],
                _ => [&[pair.len() as u8 - 1], pair].concat(),
            })
            .collect(),
        _ => raw,
    }
}

/// Classic and big-endian.
pub fn tiff(pages: &[Page]) -> Vec<u8> {
    write(pages, 4, false)
}

/// `word` is 8 for BigTIFF. The first page's directory is the last thing in the file.
pub fn write(pages: &[Page], word: usize, little_endian: bool) -> Vec<u8> {
    let mut file = Output { bytes: if little_endian { b"II" } else { b"MM" }.to_vec(), word, little_endian };
    file.append(&file.numbers(if word == 8 { &[43, 8, 0] } else { &[42] }, 2));
    file.bytes.resize(16, 0);
    let first = pages.iter().rev().fold(0, |next, page| file.page(page, next));
    let link = file.numbers(&[first], word);
    file.bytes[word..2 * word].copy_from_slice(&link);
    file.bytes
}

struct Output {
    bytes: Vec<u8>,
    word: usize,
    little_endian: bool,
}

impl Output {
    fn numbers(&self, values: &[u64], size: usize) -> Vec<u8> {
        let byte = |value: u64, n: usize| (value >> (8 * if self.little_endian { n } else { size - 1 - n })) as u8;
        values.iter().flat_map(|&value| (0..size).map(move |n| byte(value, n))).collect()
    }

    fn append(&mut self, bytes: &[u8]) -> u64 {
        self.bytes.extend(bytes);
        (self.bytes.len() - bytes.len()) as u64
    }

    fn page(&mut self, page: &Page, next: u64) -> u64 {
        let offsets = page.chunks.iter().map(|chunk| if chunk.is_empty() { 0 } else { self.append(chunk) }).collect();
        let counts = page.chunks.iter().map(|chunk| chunk.len() as u64).collect();
        let mut tags = page.tags.clone();
        let (offsets_tag, counts_tag) = if tags.contains_key(&TILE_WIDTH) { (324, 325) } else { (273, 279) };
        tags.entry(offsets_tag).or_insert((4, offsets));
        tags.entry(counts_tag).or_insert((4, counts));
        if !page.children.is_empty() {
            tags.insert(330, (4, page.children.iter().map(|child| self.page(child, 0)).collect()));
        }
        let mut directory = self.numbers(&[tags.len() as u64], if self.word == 8 { 8 } else { 2 });
        for (tag, (kind, items)) in tags {
            let mut value = self.numbers(&items, [0, 1, 1, 2, 4, 4, 1, 1, 2, 4, 4, 4][usize::from(kind)]);
            if value.len() > self.word {
                let offset = self.append(&value);
                value = self.numbers(&[offset], self.word);
            }
            value.resize(self.word, 0);
            let count = items.len() as u64 / if kind == 5 { 2 } else { 1 };
            directory.extend(
                [self.numbers(&[tag.into(), kind.into()], 2), self.numbers(&[count], self.word), value].concat(),
            );
        }
        // Eight bytes even in classic TIFF, which makes a little-endian file a valid NDPI chain too.
        directory.extend(self.numbers(&[next], self.word).into_iter().chain([0; 4]).take(8));
        self.append(&directory)
    }
}
