//! Lengths on the glass, kept apart from lengths in pixels by their types.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// A length in micrometres.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Microns(pub f64);

/// The side of one square, full-resolution pixel on the glass.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct MicronsPerPixel(f64);

/// A value that no light microscope gives, or text that is not a number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0} is not a pixel size: expected {least} to {most} µm per pixel",
    least = MicronsPerPixel::PLAUSIBLE.start(),
    most = MicronsPerPixel::PLAUSIBLE.end()
)]
pub struct ImplausiblePixelSize(String);

impl MicronsPerPixel {
    /// From well past a 100x objective to a pixel as large as a whole grain.
    pub const PLAUSIBLE: RangeInclusive<f64> = 0.01..=50.0;

    pub fn new(value: f64) -> Result<Self, ImplausiblePixelSize> {
        if Self::PLAUSIBLE.contains(&value) { Ok(Self(value)) } else { Err(ImplausiblePixelSize(value.to_string())) }
    }

    pub fn get(self) -> f64 {
        self.0
    }

    /// The length that `pixels` cover.
    pub fn microns(self, pixels: f64) -> Microns {
        Microns(pixels * self.0)
    }

    /// How many pixels cover `length`.
    pub fn pixels(self, length: Microns) -> f64 {
        length.0 / self.0
    }
}

impl FromStr for MicronsPerPixel {
    type Err = ImplausiblePixelSize;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::new(text.trim().parse().map_err(|_| ImplausiblePixelSize(format!("{text:?}")))?)
    }
}

impl fmt::Display for Microns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)?;
        f.write_str(" µm")
    }
}

impl fmt::Display for MicronsPerPixel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)?;
        f.write_str(" µm/px")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plausible_numbers_are_pixel_sizes() {
        assert_eq!(" 0.25".parse::<MicronsPerPixel>().unwrap().microns(100.0), Microns(25.0));
        for text in ["0", "-0.25", "NaN", "inf", "352.8", "0.000243", "", "0.25um"] {
            assert!(text.parse::<MicronsPerPixel>().is_err(), "{text}");
        }
    }
}
