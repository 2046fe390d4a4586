//! Where the time goes.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Views,
    Screen,
    Search,
    Glance,
    Outline,
    Embed,
    Decide,
}

/// Adds up the time that all threads spend in each stage, reading the slide included.
#[derive(Default)]
pub(crate) struct Stopwatch(Mutex<BTreeMap<Stage, Duration>>);

impl Stopwatch {
    pub fn time<T>(&self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        *self.0.lock().expect("adding cannot panic").entry(stage).or_default() += started.elapsed();
        result
    }

    pub fn totals(&self) -> BTreeMap<Stage, Duration> {
        self.0.lock().expect("adding cannot panic").clone()
    }
}
