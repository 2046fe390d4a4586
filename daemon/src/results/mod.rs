//! The result folder of a mining job. `docs/results.md` describes its files.

mod crops;
mod geojson;
mod report;
mod staging;
mod summary;
mod tables;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::Context;
use exine_hw::{Input, MicronsPerPixel};
use exine_mining::{Candidate, EMBEDDING_WIDTH, Exemplar, Mined};
use npyz::WriterBuilder;
pub use staging::{Layout, Staging};
pub use summary::Summary;

use crate::job::MineJob;

const SUMMARY: &str = "summary.json";
const GRAINS: &str = "grains.csv";
const REJECTS: &str = "rejects.csv";
const GEOJSON: &str = "grains.geojson";
const FRAME_GEOJSON: &str = "geojson";
const CROPS: &str = "crops";
const MASKS: &str = "masks";
const EMBEDDINGS: &str = "embeddings.npy";
const REPORT: &str = "report.html";
/// Every name that a result may have. The summary comes last, since its presence says that the rest is whole.
const ENTRIES: [&str; 9] = [GRAINS, REJECTS, GEOJSON, FRAME_GEOJSON, CROPS, MASKS, EMBEDDINGS, REPORT, SUMMARY];

pub struct Findings<'a> {
    pub job: &'a MineJob,
    pub input: &'a Input,
    pub exemplars: &'a [Exemplar],
    pub mined: &'a Mined,
}

/// A candidate with what the files say of it.
#[derive(Clone, Copy)]
struct Entry<'a> {
    /// From 1: the grains, best first, and then the rejects.
    id: usize,
    image: &'a str,
    candidate: &'a Candidate,
    um_per_px: Option<MicronsPerPixel>,
}

/// In pixels or in micrometres.
#[derive(Clone, Copy)]
struct Size {
    diameter: f64,
    major_axis: f64,
    minor_axis: f64,
    area: f64,
}

impl<'a> Findings<'a> {
    fn um_per_px(&self, frame: usize) -> Option<MicronsPerPixel> {
        self.job.um_per_px.or(self.input.frames()[frame].um_per_px)
    }

    /// Whether sizes can be compared in micrometres across the whole input.
    fn has_pixel_size(&self) -> bool {
        (0..self.input.frames().len()).all(|frame| self.um_per_px(frame).is_some())
    }

    fn grains(&self) -> Vec<Entry<'a>> {
        self.entries(&self.mined.grains, 1)
    }

    fn rejects(&self) -> Vec<Entry<'a>> {
        self.entries(&self.mined.rejects, 1 + self.mined.grains.len())
    }

    fn entries(&self, candidates: &'a [Candidate], first_id: usize) -> Vec<Entry<'a>> {
        let entry = |(id, candidate): (usize, &'a Candidate)| Entry {
            id,
            image: &self.input.frames()[candidate.frame].name,
            candidate,
            um_per_px: self.um_per_px(candidate.frame),
        };
        (first_id..).zip(candidates).map(entry).collect()
    }

    /// The diameter of each whole grain, smallest first, with its unit.
    fn diameters(&self) -> (Vec<f64>, &'static str) {
        let in_microns = self.has_pixel_size();
        let size = |grain: Entry| if in_microns { grain.microns() } else { grain.pixels() };
        let mut diameters: Vec<f64> = self.grains().into_iter().filter_map(size).map(|size| size.diameter).collect();
        diameters.sort_by(f64::total_cmp);
        (diameters, if in_microns { "µm" } else { "px" })
    }
}

impl Entry<'_> {
    /// `None` where an edge cuts the object: the size of a part would pass for the whole's.
    fn pixels(&self) -> Option<Size> {
        self.size(1.0)
    }

    fn microns(&self) -> Option<Size> {
        self.size(self.um_per_px?.get())
    }

    fn size(&self, scale: f64) -> Option<Size> {
        let outline = &self.candidate.outline;
        let (measures, length) = (outline.measures(), |pixels: f32| scale * f64::from(pixels));
        (!self.candidate.at_edge).then(|| Size {
            diameter: length(outline.diameter()),
            major_axis: length(measures.major_axis),
            minor_axis: length(measures.minor_axis),
            area: scale * length(measures.area),
        })
    }
}

/// Writes every file into `folder`, and completes the summary's times, which count from `started`.
pub fn write(findings: &Findings, summary: &mut Summary, folder: &Path, started: Instant) -> anyhow::Result<()> {
    let writing = Instant::now();
    let (grains, rejects) = (findings.grains(), findings.rejects());
    let (cropped, map) =
        rayon::join(|| crops::write(findings, &grains, &rejects, folder), || report::Map::draw(findings));
    let cropped = cropped?;
    write_file(&folder.join(GRAINS), |file| {
        tables::write(file, &grains, tables::Label::Taxon(&findings.job.taxon), &cropped)
    })?;
    write_file(&folder.join(REJECTS), |file| tables::write(file, &rejects, tables::Label::Reason, &cropped))?;
    geojson::write(findings, &grains, folder)?;
    write_file(&folder.join(EMBEDDINGS), |file| write_embeddings(file, findings.mined))?;
    let page = report::page(findings, summary, &map?, &cropped, folder)?;
    write_file(&folder.join(REPORT), |file| Ok(file.write_all(page.as_bytes())?))?;

    summary.seconds.write = writing.elapsed().as_secs_f64();
    summary.seconds.total = started.elapsed().as_secs_f64();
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

fn write_embeddings(file: impl Write, mined: &Mined) -> anyhow::Result<()> {
    let shape = [mined.grains.len() as u64, EMBEDDING_WIDTH as u64];
    let mut array = npyz::WriteOptions::<f32>::new().default_dtype().shape(&shape).writer(file).begin_nd()?;
    for grain in &mined.grains {
        array.extend(mined.embedding(grain)?)?;
    }
    Ok(array.finish()?)
}

fn rounded(value: impl Into<f64>, decimals: i32) -> f64 {
    (value.into() * 10f64.powi(decimals)).round() / 10f64.powi(decimals)
}

/// At most `most` of `items`, evenly spaced and in order.
fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(most);
    (0..count).map(move |nth| &items[nth * items.len() / count])
}
