//! The crate through its public interface.

mod concentrations;
mod levels;
mod series;
mod support;
mod taxa;
mod time;
