//! From a file's samples to 8-bit RGB and scanned flags.

use crate::Region;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Colour {
    Grey,
    /// Grey in which zero is white.
    InvertedGrey,
    Rgb,
    /// Indexed by an 8-bit sample.
    Palette(Box<[[u8; 3]; 256]>),
    YCbCr(YCbCr),
}

/// TIFF 6.0, section 21.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct YCbCr {
    /// The shares of red, green and blue in luma.
    pub luma: [f32; 3],
    /// The codes of black and of white, for Y, Cb and Cr in turn.
    pub reference: [f32; 6],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Alpha {
    None,
    Straight,
    Premultiplied,
}

/// What the interleaved samples of a pixel mean: colour, then any alpha, then any that are ignored.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PixelFormat {
    pub colour: Colour,
    pub alpha: Alpha,
    pub samples: usize,
}

impl Colour {
    pub fn samples(&self) -> usize {
        match self {
            Self::Grey | Self::InvertedGrey | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr(_) => 3,
        }
    }

    fn rgb(&self, pixel: &[u8]) -> [u8; 3] {
        match self {
            Self::Grey => [pixel[0]; 3],
            Self::InvertedGrey => [255 - pixel[0]; 3],
            Self::Rgb => [pixel[0], pixel[1], pixel[2]],
            Self::Palette(colours) => colours[usize::from(pixel[0])],
            Self::YCbCr(YCbCr { luma, reference }) => {
                let [y, cb, cr] = [(0, 255.0), (1, 127.0), (2, 127.0)].map(|(i, range)| {
                    (f32::from(pixel[i]) - reference[2 * i]) * range / (reference[2 * i + 1] - reference[2 * i])
                });
                let (red, blue) = (y + cr * (2.0 - 2.0 * luma[0]), y + cb * (2.0 - 2.0 * luma[2]));
                let green = (y - luma[0] * red - luma[2] * blue) / luma[1];
                [red, green, blue].map(|value| (value + 0.5) as u8)
            }
        }
    }
}

impl PixelFormat {
    pub fn region(&self, samples: Vec<u8>, width: u32, height: u32) -> Region {
        if self.colour == Colour::Rgb && self.samples == 3 {
            return Region::new(width, height, samples, None);
        }
        let pixels = || samples.chunks_exact(self.samples);
        let alphas = || pixels().map(|pixel| u32::from(pixel[self.colour.samples()]));
        let mut rgb: Vec<[u8; 3]> = pixels().map(|pixel| self.colour.rgb(pixel)).collect();
        if self.alpha == Alpha::Premultiplied {
            for (colour, alpha) in rgb.iter_mut().zip(alphas()).filter(|(_, alpha)| (1..255).contains(alpha)) {
                *colour = colour.map(|value| ((u32::from(value) * 255 + alpha / 2) / alpha).min(255) as u8);
            }
        }
        let scanned = (self.alpha != Alpha::None).then(|| alphas().map(|alpha| alpha >= 128).collect());
        Region::new(width, height, rgb.into_flattened(), scanned)
    }

    /// The largest colour sample; alpha says nothing about the camera's range.
    pub fn brightest(&self, samples: &[u16]) -> u16 {
        let colours = samples.chunks_exact(self.samples).flat_map(|pixel| &pixel[..self.colour.samples()]);
        colours.copied().max().unwrap_or(0)
    }

    /// Scales to 8 bits, so that a colour of `white` and an alpha of `opaque` become 255.
    pub fn narrowed(&self, samples: impl Iterator<Item = u16>, white: u16, opaque: u16) -> Vec<u8> {
        let scale = |sample| 255.0 / f32::from(if sample < self.colour.samples() { white } else { opaque });
        let scales: Vec<f32> = (0..self.samples).map(scale).collect();
        samples.zip(scales.iter().cycle()).map(|(sample, scale)| (f32::from(sample) * scale + 0.5) as u8).collect()
    }
}

/// The full scale of the camera that gave `brightest` in a 16-bit container.
///
/// Files seldom state their real depth. The background of a bright-field image is near full scale, so the smallest
/// common depth that holds it is the camera's. Stepping by depth, not stretching, keeps a folder's frames alike.
pub(crate) fn full_scale(brightest: u16) -> u16 {
    [8, 10, 12, 14].map(|bits| (1 << bits) - 1).into_iter().find(|&scale| brightest <= scale).unwrap_or(u16::MAX)
}
