//! What the tags say about the meaning of samples.

use super::chunks::Chunks;
use super::directory::Directory;
use super::tag;
use crate::Cause;
use crate::samples::{Alpha, Colour, PixelFormat, YCbCr};

pub(super) fn pixel_format(directory: &Directory, chunks: &Chunks) -> Result<PixelFormat, Cause> {
    let &Chunks { samples, bits, .. } = chunks;
    // 4 is "undefined", which readers take as unsigned.
    if !matches!(directory.integer_or(tag::SAMPLE_FORMAT, 1)?, 1 | 4) {
        return Err(Cause::unsupported("signed or floating-point samples; save it with 8 or 16 unsigned bits"));
    }
    if directory.integers(tag::BITS_PER_SAMPLE)?.iter().any(|&other| other != bits as u64) {
        return Err(Cause::unsupported("samples of different depths in one pixel"));
    }
    if directory.integer_or(tag::FILL_ORDER, 1)? == 2 {
        return Err(Cause::unsupported("bytes with their bits in reverse order"));
    }
    let colour = match directory.integer_or(tag::PHOTOMETRIC, if samples < 3 { 1 } else { 2 })? {
        0 => Colour::InvertedGrey,
        1 => Colour::Grey,
        2 => Colour::Rgb,
        3 if bits <= 8 => palette(&directory.integers(tag::COLOUR_MAP)?, bits)?,
        6 if bits == 8 => Colour::YCbCr(YCbCr {
            luma: reals_or(directory, tag::YCBCR_COEFFICIENTS, [0.299, 0.587, 0.114])?,
            reference: reals_or(directory, tag::REFERENCE_BLACK_WHITE, [0.0, 255.0, 128.0, 255.0, 128.0, 255.0])?,
        }),
        5 => return Err(Cause::unsupported("CMYK colour; save it as RGB")),
        other => return Err(Cause::unsupported(format!("TIFF colour model {other} at {bits} bits; save it as RGB"))),
    };
    let Some(extra) = samples.checked_sub(colour.samples()) else {
        return Err(Cause::corrupt(format!("a colour image claims {samples} samples a pixel")));
    };
    let alpha = match directory.integer(tag::EXTRA_SAMPLES)? {
        _ if extra == 0 => Alpha::None,
        Some(1) => Alpha::Premultiplied,
        Some(2) => Alpha::Straight,
        None if extra == 1 => Alpha::Straight,
        _ => Alpha::None,
    };
    if colour.samples() == 1 && extra > usize::from(alpha != Alpha::None) {
        return Err(Cause::separate_channels(samples as u64));
    }
    Ok(PixelFormat { colour, alpha, samples })
}

fn reals_or<const N: usize>(directory: &Directory, tag: u16, default: [f64; N]) -> Result<[f32; N], Cause> {
    Ok(directory.reals(tag)?.unwrap_or(default).map(|value| value as f32))
}

fn palette(map: &[u64], bits: usize) -> Result<Colour, Cause> {
    let entries = 1 << bits;
    if map.len() != 3 * entries {
        return Err(Cause::corrupt("its palette is missing or of the wrong length"));
    }
    // Entries have 16 bits, but some writers fill in 8.
    let shift = if map.iter().all(|&value| value < 256) { 0 } else { 8 };
    // Indices of fewer than 8 bits arrive stretched to 0..=255, like any other sample.
    let colour = |sample: usize| {
        let index = (sample * (entries - 1) + 127) / 255;
        [0, 1, 2].map(|channel| (map[channel * entries + index] >> shift) as u8)
    };
    Ok(Colour::Palette(Box::new(std::array::from_fn(colour))))
}
