//! `summary.json`: what was mined, how, and how long it took.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use exine_hw::MicronsPerPixel;
use exine_mining::{EMBEDDING_RECIPE, EMBEDDING_WIDTH, Effort, Reason, Stage, Thresholds};
use exine_models::{Description, ModelOptions};
use serde::Serialize;
use serde_json::Value;

use super::{Entry, Findings, geojson, rounded};
use crate::config::Config;

const FORMAT: &str = "exine-mine";
/// Of the whole result folder.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Summary {
    format: &'static str,
    format_version: u32,
    pub exine_version: &'static str,
    pub simulated: bool,
    pub taxon: String,
    pub grains: usize,
    pub grains_at_edge: usize,
    pub rejects: BTreeMap<Reason, usize>,
    pub diameter: Option<Diameter>,
    pub warnings: Vec<String>,
    pub input: InputSummary,
    exemplars: Vec<ExemplarSummary>,
    settings: Settings,
    pub thresholds: Thresholds,
    pub models: Description,
    embedding: Embedding,
    effort: Effort,
    pub seconds: Seconds,
}

#[derive(Serialize)]
pub struct Diameter {
    pub unit: &'static str,
    pub p5: f64,
    pub median: f64,
    pub p95: f64,
}

#[derive(Serialize)]
pub struct InputSummary {
    pub path: String,
    pub scanned_px: f64,
    pub scanned_mm2: Option<f64>,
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
struct ExemplarSummary {
    path: String,
    diameter_px: f64,
}

#[derive(Serialize)]
struct Settings {
    um_per_px: Option<f64>,
    #[serde(flatten)]
    models: ModelOptions,
    threads: usize,
}

#[derive(Serialize)]
struct Embedding {
    /// Embeddings with different ids cannot be compared.
    id: String,
    width: usize,
}

/// By the clock, but for `stages`, which divides `mine` and is summed over threads.
#[derive(Default, Serialize)]
pub struct Seconds {
    pub total: f64,
    pub prepare: f64,
    pub mine: f64,
    pub write: f64,
    stages: BTreeMap<Stage, f64>,
}

impl Summary {
    pub fn new(findings: &Findings, config: &Config, models: Description) -> Self {
        let Findings { job, exemplars, mined, .. } = *findings;
        let mut rejects = BTreeMap::new();
        mined
            .rejects
            .iter()
            .filter_map(|reject| reject.reject)
            .for_each(|reason| *rejects.entry(reason).or_default() += 1);
        let (diameters, unit) = findings.diameters();
        let percentile = |percent: f64| rounded(quantile(&diameters, percent / 100.0), 2);
        Self {
            format: FORMAT,
            format_version: FORMAT_VERSION,
            exine_version: env!("CARGO_PKG_VERSION"),
            simulated: job.is_simulated,
            taxon: job.taxon.clone(),
            grains: mined.grains.len(),
            grains_at_edge: mined.grains.iter().filter(|grain| grain.at_edge).count(),
            rejects,
            diameter: (!diameters.is_empty()).then(|| Diameter {
                unit,
                p5: percentile(5.0),
                median: percentile(50.0),
                p95: percentile(95.0),
            }),
            warnings: warnings(findings),
            input: InputSummary::new(findings),
            exemplars: exemplars
                .iter()
                .map(|it| ExemplarSummary { path: it.name().to_owned(), diameter_px: rounded(it.diameter(), 1) })
                .collect(),
            settings: Settings {
                um_per_px: job.um_per_px.map(MicronsPerPixel::get),
                models: config.models,
                threads: config.threads,
            },
            thresholds: mined.thresholds,
            embedding: Embedding {
                id: format!(
                    "{}@{}-{}-{EMBEDDING_RECIPE}",
                    models.dino.repo,
                    &models.dino.sha256[..12],
                    models.dino.precision
                ),
                width: EMBEDDING_WIDTH,
            },
            models,
            effort: mined.effort,
            seconds: Seconds {
                stages: mined
                    .stage_times
                    .iter()
                    .map(|(&stage, time)| (stage, rounded(time.as_secs_f64(), 3)))
                    .collect(),
                ..Seconds::default()
            },
        }
    }

    /// The names of the frames' GeoJSON files, if `path` is the summary of a result.
    pub(super) fn frame_files(path: &Path) -> Option<BTreeSet<String>> {
        let summary: Value = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        let frames = summary["input"]["frames"].as_array().filter(|_| summary["format"] == FORMAT)?;
        Some(frames.iter().filter_map(|frame| frame["geojson"].as_str()).map(str::to_owned).collect())
    }
}

impl InputSummary {
    fn new(findings: &Findings) -> Self {
        let Findings { job, input, mined, .. } = *findings;
        let frame = |(index, info): (usize, &exine_hw::SlideInfo)| Frame {
            name: info.name.clone(),
            format: info.format.to_string(),
            width: info.width,
            height: info.height,
            um_per_px: findings.um_per_px(index).map(MicronsPerPixel::get),
            grains: 0,
            geojson: geojson::frame_file(input.frames(), index),
        };
        let mut frames: Vec<_> = input.frames().iter().enumerate().map(frame).collect();
        mined.grains.iter().for_each(|grain| frames[grain.frame].grains += 1);
        let square_mm = frames
            .iter()
            .zip(&mined.scanned_areas)
            .map(|(frame, area)| Some(area * (frame.um_per_px? / 1000.0).powi(2)));
        Self {
            path: job.input.display().to_string(),
            scanned_px: mined.scanned_areas.iter().sum::<f64>().round(),
            scanned_mm2: square_mm.sum::<Option<f64>>().map(|area| rounded(area, 6)),
            frames,
            skipped: input.skipped().iter().map(|skipped| (skipped.name.clone(), skipped.reason.clone())).collect(),
        }
    }
}

/// Of sorted `values`, of which there is at least one, interpolating as R and NumPy do by default.
fn quantile(values: &[f64], share: f64) -> f64 {
    let rank = (values.len() - 1) as f64 * share;
    let (below, above) = (values[rank.floor() as usize], values[rank.ceil() as usize]);
    below + rank.fract() * (above - below)
}

/// Signs that the exemplar does not suit the slide.
fn warnings(findings: &Findings) -> Vec<String> {
    /// The median grain of the slides measured lay within a fifth of a typical exemplar.
    const USUAL_SIZES: std::ops::Range<f64> = 0.7..1.35;
    let Findings { exemplars, mined, .. } = *findings;
    let mut warnings = Vec::new();
    if mined.grains.is_empty() {
        warnings.push(
            "no grains were found; if there are some, check that the exemplar was cropped at full resolution"
                .to_owned(),
        );
    }

    let mut sizes: Vec<_> = findings.grains().iter().filter_map(Entry::pixels).map(|size| size.diameter).collect();
    sizes.sort_by(f64::total_cmp);
    if let Some(median) = (!sizes.is_empty()).then(|| quantile(&sizes, 0.5))
        && !exemplars.iter().any(|exemplar| USUAL_SIZES.contains(&(median / f64::from(exemplar.diameter()))))
    {
        let sizes =
            format!("the median grain is {median:.0} px across and the exemplar {:.0} px", exemplars[0].diameter());
        warnings.push(format!("{sizes}; a typical grain, cropped at full resolution, would find more"));
    }

    let doubtful = mined.rejects.iter().filter(|reject| reject.reject == Some(Reason::Doubtful)).count();
    if doubtful >= 5 && doubtful * 10 > mined.grains.len() {
        warnings.push(format!(
            "{doubtful} objects are doubtful and not counted; if some are grains, give one as a further exemplar"
        ));
    }
    warnings
}

#[cfg(test)]
mod tests {
    #[test]
    fn quantiles_interpolate() {
        assert_eq!([0.0, 0.5, 0.95].map(|share| super::quantile(&[40.0, 60.0], share)), [40.0, 50.0, 59.0]);
        assert_eq!(super::quantile(&[7.0], 0.95), 7.0);
    }
}
