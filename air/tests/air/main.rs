//! The crate through its public interface.

mod comparison;
mod concentrations;
mod export;
mod import;
mod levels;
mod seasons;
mod series;
mod support;
mod taxa;
mod time;
