//! JPEG decoding that fails on damage, where a viewer would fill in grey.

use std::ops::Range;

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::{ZByteReaderTrait, ZCursor};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::{Cause, limits};

pub(crate) const START_OF_IMAGE: [u8; 2] = [0xFF, 0xD8];
pub(crate) const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
pub(crate) const HUFFMAN_TABLE: u8 = 0xC4;

/// Appends a marker segment to a stream.
pub(crate) fn push_segment(stream: &mut Vec<u8>, marker: u8, body: &[u8]) {
    stream.extend([0xFF, marker]);
    stream.extend((body.len() as u16 + 2).to_be_bytes());
    stream.extend(body);
}

pub(crate) struct Header {
    pub width: u32,
    pub height: u32,
    pub components: usize,
    pub exif: Option<Vec<u8>>,
    /// A progressive image keeps every coefficient until its last scan.
    pub bytes_to_decode: u64,
}

/// Reads no further than the header.
pub(crate) fn header(stream: impl ZByteReaderTrait) -> Result<Header, Cause> {
    Ok(start(stream)?.1)
}

fn start<R: ZByteReaderTrait>(stream: R) -> Result<(JpegDecoder<R>, Header), Cause> {
    let side = usize::from(u16::MAX);
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(side).set_max_height(side);
    let mut decoder = JpegDecoder::new_with_options(stream, options);
    decoder.decode_headers().map_err(cause)?;
    let info = decoder.info().ok_or_else(|| Cause::corrupt("the JPEG data has no header"))?;
    let (width, height) = limits::check_dimensions(info.width.into(), info.height.into())?;
    let components = usize::from(info.components);
    let coefficients = if decoder.buffers_all_coefficients() == Some(true) { 4 * components as u64 } else { 0 };
    let bytes_to_decode = u64::from(width) * u64::from(height) * (3 + coefficients);
    Ok((decoder, Header { width, height, components, exif: info.exif_data, bytes_to_decode }))
}

/// A JPEG stream in memory whose header has been read.
pub(crate) struct Decoder<'a> {
    bytes: &'a [u8],
    inner: JpegDecoder<ZCursor<&'a [u8]>>,
    pub header: Header,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, Cause> {
        let (inner, header) = start(ZCursor::new(bytes))?;
        Ok(Self { bytes, inner, header })
    }

    /// Packed samples: grey for one, RGB for three, and four components as they are stored.
    pub fn decode(mut self, samples: usize) -> Result<Vec<u8>, Cause> {
        let first_scan = self.inner.inner_reader().position().map_err(|error| cause(error.into()))? as usize;
        let decoded = self.run(samples)?;
        // JPEG has no checksum and zeros are valid codes, so a zeroed disk block may decode without an error.
        if let Some(tail) = tail_of_scan_with_zeros(self.bytes, first_scan) {
            let has_one_scan = self.inner.buffers_all_coefficients() == Some(false);
            let zeros_are_impossible = has_one_scan && has_standard_luma_codes(&self.bytes[..first_scan]);
            // With codes fitted to the image, flat areas are zeros too. But damage throws the count of blocks off.
            // Too few is an error already; with too many, the end of the scan no longer matters.
            let shortened = [&self.bytes[..tail.start], &self.bytes[tail.end..]].concat();
            if zeros_are_impossible || Decoder::new(&shortened)?.run(samples).is_ok_and(|again| again == decoded) {
                return Err(Cause::corrupt("part of the JPEG data is zeroed"));
            }
        }
        Ok(decoded)
    }

    fn run(&mut self, samples: usize) -> Result<Vec<u8>, Cause> {
        let space = match samples {
            1 => ColorSpace::Luma,
            3 => ColorSpace::RGB,
            _ => ColorSpace::CMYK,
        };
        self.inner.set_options(self.inner.options().jpeg_set_out_colorspace(space));
        let decoded = self.inner.decode().map_err(cause)?;
        if decoded.len() != self.header.width as usize * self.header.height as usize * samples {
            return Err(Cause::unsupported("JPEG data that is not 8-bit grey or colour"));
        }
        Ok(decoded)
    }
}

/// Whether luma's AC table is the one of ITU-T T.81, table K.5, as in most scanners' tiles. A run of zeros then
/// spells block after block with every coefficient at -1, which no image gives.
fn has_standard_luma_codes(header: &[u8]) -> bool {
    const LUMA_AC: u8 = 0x10;
    const TABLE_START: [u8; 20] = [0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125, 1, 2, 3, 0];
    // Segment by segment, since a thumbnail inside one has tables of its own.
    let (mut rest, mut is_standard) = (&header[2..], false);
    while let [0xFF, marker, high, low, ..] = *rest
        && let Some(mut body) = rest.get(4..2 + usize::from(u16::from_be_bytes([high, low])))
    {
        rest = &rest[4 + body.len()..];
        while marker == HUFFMAN_TABLE && body.len() > 16 {
            if body[0] == LUMA_AC {
                is_standard = body[1..].starts_with(&TABLE_START);
            }
            let symbols: usize = body[1..17].iter().map(|&count| usize::from(count)).sum();
            body = body.get(17 + symbols..).unwrap_or_default();
        }
    }
    is_standard && rest.is_empty()
}

/// The last bytes before the marker that follows the longest run of zeros in the image data, if there is a long
/// run and those bytes are not zeros themselves.
fn tail_of_scan_with_zeros(bytes: &[u8], first_scan: usize) -> Option<Range<usize>> {
    const PIECE: usize = 32;
    const TAIL: usize = 8;
    let data = bytes.get(first_scan..)?;
    if !data.as_chunks().0.contains(&[0; PIECE]) {
        return None;
    }
    // Anything may follow the image.
    let data = &data[..data.windows(2).position(|pair| pair == END_OF_IMAGE)? + 2];
    let runs = data.as_chunks().0.iter().scan(0, |run, piece| {
        *run = if *piece == [0; PIECE] { *run + 1 } else { 0 };
        Some(*run)
    });
    let (piece, _) = runs.enumerate().filter(|(_, run)| *run > 0).max_by_key(|(_, run)| *run)?;
    let zeros = first_scan + piece * PIECE;
    let end = zeros + bytes[zeros..].windows(2).position(|pair| pair[0] == 0xFF && pair[1] != 0)?;
    // A data byte of 0xFF and the zero that follows it go together.
    let start = end - TAIL - usize::from(bytes[end - TAIL - 1] == 0xFF);
    // The last byte is padded with ones.
    bytes[start..end - 2].iter().any(|&byte| byte != 0).then_some(start..end)
}

fn cause(error: DecodeErrors) -> Cause {
    if error.is_recoverable_eof() {
        Cause::Truncated("the JPEG data ends early".into())
    } else {
        Cause::corrupt(format!("bad JPEG data ({})", error.to_string().trim().trim_matches('"')))
    }
}
