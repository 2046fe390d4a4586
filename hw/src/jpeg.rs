//! JPEG decoding that fails on damage, where a viewer would fill in grey.

use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::{ZByteReaderTrait, ZCursor};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::Cause;

pub(crate) const START_OF_IMAGE: [u8; 2] = [0xFF, 0xD8];
pub(crate) const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];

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

pub(crate) struct Decoder<R: ZByteReaderTrait> {
    inner: JpegDecoder<R>,
    pub header: Header,
}

impl<R: ZByteReaderTrait> Decoder<R> {
    /// Reads no further than the header.
    pub fn new(stream: R) -> Result<Self, Cause> {
        let side = usize::from(u16::MAX);
        let options = DecoderOptions::default().set_strict_mode(true).set_max_width(side).set_max_height(side);
        let mut inner = JpegDecoder::new_with_options(stream, options);
        inner.decode_headers().map_err(cause)?;
        let info = inner.info().ok_or_else(|| Cause::corrupt("the JPEG data has no header"))?;
        let (width, height) = crate::limits::check_dimensions(info.width.into(), info.height.into())?;
        let components = usize::from(info.components);
        let coefficients = if inner.buffers_all_coefficients() == Some(true) { 4 * components as u64 } else { 0 };
        let bytes_to_decode = u64::from(width) * u64::from(height) * (3 + coefficients);
        Ok(Self { inner, header: Header { width, height, components, exif: info.exif_data, bytes_to_decode } })
    }
}

impl Decoder<ZCursor<&[u8]>> {
    /// Packed samples: grey for one, RGB for three, and four components as they are stored.
    pub fn decode(mut self, samples: usize) -> Result<Vec<u8>, Cause> {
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

pub(crate) fn decoder(bytes: &[u8]) -> Result<Decoder<ZCursor<&[u8]>>, Cause> {
    Decoder::new(ZCursor::new(bytes))
}

fn cause(error: DecodeErrors) -> Cause {
    if error.is_recoverable_eof() {
        Cause::Truncated("the JPEG data ends early".into())
    } else {
        Cause::corrupt(format!("bad JPEG data ({})", error.to_string().trim().trim_matches('"')))
    }
}
