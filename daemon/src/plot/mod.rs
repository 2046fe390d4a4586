//! Plots of concentrations, as inline SVG that needs no style sheet and no script.

mod curve;
mod frame;

pub use curve::curve;
