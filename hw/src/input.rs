//! What the user names on the command line: a slide file, an image, or a folder of unrelated frames.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::frame::{Frame, LazyLibrary};
use crate::{Cause, MicronsPerPixel, Region, Result, Skipped, Slide, SlideInfo, folder, limits};

pub struct OpenOptions {
    /// Finds OpenSlide's shared library, or says why not. Called only when a file needs it.
    pub openslide: Box<dyn Fn() -> Result<PathBuf, String> + Send + Sync>,
}

impl Default for OpenOptions {
    /// Without OpenSlide: the formats that need it are refused.
    fn default() -> Self {
        Self { openslide: Box::new(|| Err("only TIFF, PNG and JPEG are read here".into())) }
    }
}

pub struct Input {
    path: PathBuf,
    frames: Vec<Frame>,
    infos: Vec<SlideInfo>,
    skipped: Vec<Skipped>,
}

impl Input {
    /// Reads and checks headers only. Fails on the first image that is damaged or refused.
    pub fn open(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let path = path.as_ref();
        let (files, skipped) = if path.is_dir() { folder::list(path)? } else { (vec![path.into()], Vec::new()) };
        let library = LazyLibrary::new(options);
        let frames: Vec<Frame> = files.iter().map(|file| Frame::probe(file, &library)).collect::<Result<_>>()?;
        Ok(Self { path: path.into(), infos: frames.iter().map(Frame::info).collect(), frames, skipped })
    }

    /// At least one, sorted by name.
    pub fn frames(&self) -> &[SlideInfo] {
        &self.infos
    }

    /// Opens one of [`Self::frames`]. A PNG or JPEG is decoded now, and held until the slide is dropped.
    pub fn open_frame(&self, index: usize) -> Result<Arc<dyn Slide>> {
        let missing = || Cause::InvalidRequest(format!("there is no frame {index}")).at(&self.path);
        Ok(Arc::new(self.frames.get(index).ok_or_else(missing)?.open()?))
    }

    /// The entries of a folder that are not images, sorted by name.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }
}

/// All of a small PNG, JPEG or TIFF image, such as an exemplar, and its pixel size if it states one.
pub fn read_image(path: impl AsRef<Path>) -> Result<(Region, Option<MicronsPerPixel>)> {
    let path = path.as_ref();
    let frame = Frame::probe(path, &LazyLibrary::new(&OpenOptions::default()))?;
    let info @ SlideInfo { width, height, .. } = frame.info();
    if u64::from(width) * u64::from(height) > limits::REGION_PIXELS {
        return Err(Cause::TooLarge(format!("{width} x {height} pixels is a slide, not a small image")).at(path));
    }
    Ok((frame.open()?.read(info.area(), width, height)?, info.um_per_px))
}
