//! Plots of concentrations, as inline SVG that needs no style sheet and no script.

mod agreement;
mod curve;
mod frame;

pub use agreement::{both_by_day, scatter};
pub use curve::curve;
