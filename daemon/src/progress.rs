//! A progress bar, shown where stderr is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Runs `work`, which reports the share that is done.
pub fn with_bar<T>(doing: &str, work: impl FnOnce(&(dyn Fn(f32) + Sync)) -> anyhow::Result<T>) -> anyhow::Result<T> {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template(&format!("{doing} {{wide_bar}} {{percent:>3}}%  {{elapsed}}"))?;
    let bar = ProgressBar::new(STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
    work(&|share| bar.set_position(bar.position().max((share * STEPS as f32) as u64)))
}
