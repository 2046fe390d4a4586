//! What `summary.json` says of any run on a slide: the input, how much was found, the settings and the times.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use exine_hw::{MicronsPerPixel, SlideInfo};
use exine_mining::{Reason, Stage};
use exine_models::{Description, ModelOptions};
use serde::Serialize;
use serde_json::Value;

use super::{CONCENTRATIONS, EMBEDDINGS, Findings, geojson, rounded};
use crate::config::Config;

/// A kind of result folder.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Format {
    format: &'static str,
    /// Of the whole folder.
    format_version: u32,
    /// The file that only the other kind has.
    #[serde(skip)]
    lacks: &'static str,
}

impl Format {
    pub const MINE: Self = Self { format: "exine-mine", format_version: 1, lacks: CONCENTRATIONS };
    pub const COUNT: Self = Self { format: "exine-count", format_version: 1, lacks: EMBEDDINGS };
}

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    format: Format,
    pub exine_version: &'static str,
    pub simulated: bool,
    pub grains: usize,
    pub grains_at_edge: usize,
    pub rejects: BTreeMap<Reason, usize>,
    pub warnings: Vec<String>,
    settings: Settings,
    pub models: Description,
}

#[derive(Serialize)]
pub(super) struct InputSummary {
    path: String,
    frames: Vec<Frame>,
    skipped: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Frame {
    name: String,
    format: String,
    width: u32,
    height: u32,
    um_per_px: Option<f64>,
    grains: usize,
    geojson: Option<String>,
}

#[derive(Serialize)]
struct Settings {
    um_per_px: Option<f64>,
    #[serde(flatten)]
    models: ModelOptions,
    threads: usize,
}

impl Summary {
    /// Logs the warnings too.
    pub(super) fn new(
        format: Format,
        findings: &Findings,
        simulated: bool,
        warnings: Vec<String>,
        config: &Config,
        models: Description,
    ) -> Self {
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        let mut rejects = BTreeMap::new();
        for reason in findings.rejects.iter().filter_map(|reject| reject.candidate.reject) {
            *rejects.entry(reason).or_default() += 1;
        }
        let um_per_px = findings.given_um_per_px.map(MicronsPerPixel::get);
        Self {
            format,
            exine_version: env!("CARGO_PKG_VERSION"),
            simulated,
            grains: findings.grains.len(),
            grains_at_edge: findings.grains.iter().filter(|grain| grain.candidate.at_edge).count(),
            rejects,
            warnings,
            settings: Settings { um_per_px, models: config.models, threads: config.threads },
            models,
        }
    }

    /// The names of the frames' GeoJSON files, if `path` is the summary of a result. A file beside it that its kind of
    /// result does not have is the user's, so the folder then does not pass for one.
    pub(super) fn frame_files(path: &Path) -> Option<BTreeSet<String>> {
        let summary: Value = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        let format = [Format::MINE, Format::COUNT].into_iter().find(|it| summary["format"] == it.format)?;
        let frames = summary["input"]["frames"].as_array().filter(|_| !path.with_file_name(format.lacks).exists())?;
        Some(frames.iter().filter_map(|frame| frame["geojson"].as_str()).map(str::to_owned).collect())
    }
}

impl InputSummary {
    pub fn new(findings: &Findings) -> Self {
        let input = findings.input;
        let frame = |(index, info): (usize, &SlideInfo)| Frame {
            name: info.name.clone(),
            format: info.format.to_string(),
            width: info.width,
            height: info.height,
            um_per_px: findings.um_per_px(index).map(MicronsPerPixel::get),
            grains: 0,
            geojson: geojson::frame_file(input.frames(), index),
        };
        let mut frames: Vec<_> = input.frames().iter().enumerate().map(frame).collect();
        findings.grains.iter().for_each(|grain| frames[grain.candidate.frame].grains += 1);
        Self {
            path: findings.path.display().to_string(),
            frames,
            skipped: input.skipped().iter().map(|skipped| (skipped.name.clone(), skipped.reason.clone())).collect(),
        }
    }
}

pub(super) fn stage_seconds(times: &BTreeMap<Stage, Duration>) -> BTreeMap<Stage, f64> {
    times.iter().map(|(&stage, time)| (stage, rounded(time.as_secs_f64(), 3))).collect()
}
