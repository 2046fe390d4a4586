//! A mining job, from paths to a result folder.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;
use exine_hw::{Input, MicronsPerPixel, OpenOptions, Region, SlideInfo};
use exine_mining::Exemplar;
use exine_models::Models;

use crate::config::Config;
use crate::failure::BadInput;
use crate::results::{self, Findings, Staging, Summary};

/// Each exemplar costs a second before the search starts, and more than a few add nothing.
const MOST_EXEMPLARS: usize = 32;
/// Pixel sizes nearer than this are of one magnification.
const SAME_SCALE: f64 = 1.1;

pub struct MineJob {
    pub input: PathBuf,
    pub exemplars: Vec<PathBuf>,
    pub taxon: String,
    /// Overrides what the input's files state.
    pub um_per_px: Option<MicronsPerPixel>,
    pub out: PathBuf,
    pub is_simulated: bool,
}

impl MineJob {
    /// `progress` is told the share that is done.
    pub fn run(&self, config: &Config, progress: &(dyn Fn(f32) + Sync)) -> anyhow::Result<Summary> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(config.threads).build()?;
        pool.install(|| self.run_on_pool(config, progress))
    }

    /// The user's files are checked first, so that a mistake in them costs no download and no wait.
    fn run_on_pool(&self, config: &Config, progress: &(dyn Fn(f32) + Sync)) -> anyhow::Result<Summary> {
        let started = Instant::now();
        let store = config.store.clone();
        let openslide = Box::new(move || store.openslide_library().map_err(|error| error.to_string()));
        let input = Input::open(&self.input, &OpenOptions { openslide })?;
        for skipped in input.skipped() {
            tracing::info!("skipping {}: {}", skipped.name, skipped.reason);
        }
        let crops = self.read_exemplars(self.stated_pixel_size(input.frames())?)?;
        let sources: Vec<_> = self.exemplars.iter().chain([&self.input]).map(PathBuf::as_path).collect();
        let staging = Staging::begin(&self.out, &sources)?;

        let models = Models::load(&config.store, config.models)?;
        let outline = |(path, (crop, scale)): (&PathBuf, (Region, f32))| {
            Exemplar::new(&path.display().to_string(), &crop, scale, models.sam())
        };
        let exemplars = self.exemplars.iter().zip(crops).map(outline).collect::<Result<Vec<_>, _>>()?;
        let prepared = Instant::now();

        let cannot_write = || format!("cannot write the result to {}", self.out.display());
        let scratch = tempfile::tempfile_in(staging.folder()).with_context(cannot_write)?;
        let mined = match exine_mining::mine(&input, &exemplars, &models, scratch, progress) {
            Err(error @ exine_mining::Error::NothingScanned) => Err(BadInput::at(&self.input, error))?,
            other => other?,
        };
        let findings = Findings { job: self, input: &input, exemplars: &exemplars, mined: &mined };
        let mut summary = Summary::new(&findings, config, models.describe());
        summary.seconds.prepare = (prepared - started).as_secs_f64();
        summary.seconds.mine = prepared.elapsed().as_secs_f64();
        summary.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));

        results::write(&findings, &mut summary, staging.folder(), started)?;
        staging.commit().with_context(cannot_write)?;
        Ok(summary)
    }

    /// The pixel size that the files state. One exemplar has one size in pixels, so they must agree.
    fn stated_pixel_size(&self, frames: &[SlideInfo]) -> Result<Option<MicronsPerPixel>, BadInput> {
        let stated = || frames.iter().filter_map(|frame| Some((frame.um_per_px?, &frame.name)));
        let by_size = |a: &(MicronsPerPixel, _), b: &(MicronsPerPixel, _)| a.0.get().total_cmp(&b.0.get());
        let Some((finest, coarsest)) = stated().min_by(by_size).zip(stated().max_by(by_size)) else { return Ok(None) };
        if let Some(given) = self.um_per_px
            && let Some((size, name)) = [finest, coarsest].into_iter().find(|(size, _)| !is_same_scale(given, *size))
        {
            tracing::warn!("using {given} as given, though {name} states {size}");
            return Ok(None);
        }
        if self.um_per_px.is_none() && !is_same_scale(finest.0, coarsest.0) {
            let sizes = format!("{} has {} and {} has {}", finest.1, finest.0, coarsest.1, coarsest.0);
            return Err(BadInput::at(&self.input, format!("{sizes}; mine each magnification on its own")));
        }
        Ok(Some(finest.0))
    }

    /// Each crop with the number of slide pixels to one of its own. That is 1 unless both files state a pixel size.
    fn read_exemplars(&self, slide: Option<MicronsPerPixel>) -> anyhow::Result<Vec<(Region, f32)>> {
        if let Some(surplus) = self.exemplars.get(MOST_EXEMPLARS) {
            Err(BadInput::at(surplus, format!("too many exemplars; give at most {MOST_EXEMPLARS}")))?;
        }
        let read = |path: &Path| {
            let (crop, own) = exine_hw::read_image(path)?;
            if let Some((own, used)) =
                own.zip(slide.or(self.um_per_px)).filter(|&(own, used)| !is_same_scale(own, used))
            {
                let action = if slide.is_some() { "rescaling it" } else { "taking it to be at the slide's scale" };
                tracing::warn!("{} states {own} and the slide has {used}; {action}", path.display());
            }
            Ok((crop, own.zip(slide).map_or(1.0, |(own, slide)| (own.get() / slide.get()) as f32)))
        };
        self.exemplars.iter().map(PathBuf::as_path).map(read).collect()
    }
}

fn is_same_scale(a: MicronsPerPixel, b: MicronsPerPixel) -> bool {
    (1.0 / SAME_SCALE..SAME_SCALE).contains(&(a.get() / b.get()))
}
