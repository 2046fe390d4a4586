//! The result folders of mining and of counting. `docs/results.md` describes their files.
//!
//! What both write is made from [`Findings`]; `mined` and `counted` add their own.

pub mod counted;
mod crops;
mod findings;
mod geojson;
pub mod mined;
mod report;
mod staging;
mod summary;
mod tables;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Context;
pub use findings::Findings;
use maud::Markup;
pub use report::grains;
pub use staging::{Layout, Staging};
use summary::Summary;

use self::crops::Cropped;
use self::report::Map;
use self::tables::MoreColumns;

pub const SUMMARY: &str = "summary.json";
pub const GRAINS: &str = "grains.csv";
pub const REJECTS: &str = "rejects.csv";
const GEOJSON: &str = "grains.geojson";
const FRAME_GEOJSON: &str = "geojson";
const CROPS: &str = "crops";
pub const MASKS: &str = "masks";
const EMBEDDINGS: &str = "embeddings.npy";
pub const CONCENTRATIONS: &str = "concentrations.csv";
pub const REPORT: &str = "report.html";
/// Every name that either kind may have, so that one replaces the other whole. The summary comes last, since its
/// presence says that the rest is whole.
const ENTRIES: [&str; 10] =
    [CONCENTRATIONS, EMBEDDINGS, GRAINS, REJECTS, GEOJSON, FRAME_GEOJSON, CROPS, MASKS, REPORT, SUMMARY];

/// Writes the crops, tables and outlines, and draws the map with `overlay` on each frame.
fn write_objects(
    findings: &Findings,
    more: &MoreColumns,
    overlay: &(dyn Fn(f32) -> Markup + Sync),
    folder: &Path,
) -> anyhow::Result<(Cropped, Map)> {
    let (cropped, map) = rayon::join(|| crops::write(findings, folder), || Map::draw(findings, overlay));
    let cropped = cropped?;
    write_file(&folder.join(GRAINS), |file| tables::write(file, &findings.grains, "taxon", more, &cropped))?;
    write_file(&folder.join(REJECTS), |file| tables::write(file, &findings.rejects, "reason", more, &cropped))?;
    geojson::write(findings, folder)?;
    Ok((cropped, map?))
}

fn write_report(folder: &Path, page: Markup) -> anyhow::Result<()> {
    write_file(&folder.join(REPORT), |file| Ok(file.write_all(page.into_string().as_bytes())?))
}

fn write_summary(folder: &Path, summary: &impl serde::Serialize) -> anyhow::Result<()> {
    write_file(&folder.join(SUMMARY), |file| Ok(serde_json::to_writer_pretty(file, summary)?))
}

/// Flushes by hand, since a buffer that is dropped hides a full disk.
fn write_file(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let written = File::create(path).map(BufWriter::new).map_err(anyhow::Error::from).and_then(|mut file| {
        write(&mut file)?;
        Ok(file.flush()?)
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn rounded(value: impl Into<f64>, decimals: i32) -> f64 {
    (value.into() * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}
