//! Why a slide's tape could not be surveyed, worded for the operator.

use super::EarlyEnd;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Slide(#[from] exine_hw::Error),
    #[error("nothing to count: the whole image is transparent or was never scanned")]
    NothingScanned,
    #[error(transparent)]
    Unsure(#[from] Doubt),
}

/// A reason not to trust any outline of the deposit, and so any number that would follow from it.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    #[error("the deposit cannot be told from the glass around it")]
    NoContrast,
    #[error("there seems to be more than one deposit")]
    TwoDeposits,
    #[error("the deposit has no clear end: a stretch could be clean tape or bare glass")]
    UnclearEnd,
    #[error("the deposit is {found_mm:.1} mm wide, but the trap's slit is {slit_mm} mm; check the pixel size")]
    Width { found_mm: f64, slit_mm: f64 },
    #[error("the deposit is {found_mm:.1} mm long, but a day of tape is {day_mm} mm; check the pixel size")]
    Length { found_mm: f64, day_mm: f64 },
    #[error(
        "the early end cannot be at the {early_end}: the tape would be {width_mm:.1} mm wide and {length_mm:.1} mm \
         long, so it runs the other way"
    )]
    Across { early_end: EarlyEnd, width_mm: f64, length_mm: f64 },
    #[error("the corners do not make a rectangle")]
    NotARectangle,
    #[error("nothing between the corners was scanned; give them in full-resolution pixels")]
    OffTheScan,
}

impl Doubt {
    /// Whether the operator can settle it by giving the deposit's corners.
    pub fn corners_would_help(self) -> bool {
        matches!(
            self,
            Self::NoContrast | Self::TwoDeposits | Self::UnclearEnd | Self::Width { .. } | Self::Length { .. }
        )
    }
}
