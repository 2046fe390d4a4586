//! A slide held whole in memory.

use std::sync::Arc;

use crate::orientation::Orientation;
use crate::tiles::{Level, Tile, TileSource, TiledSlide};
use crate::{Area, Cause, Format, MicronsPerPixel, Region, Result, Slide, SlideInfo};

pub struct MemorySlide(TiledSlide);

impl MemorySlide {
    /// `image` is an `RgbImage`, or a [`Region`] if parts of it are unscanned.
    pub fn new(name: impl Into<String>, image: impl Into<Region>, um_per_px: Option<MicronsPerPixel>) -> Self {
        let (name, region): (String, Region) = (name.into(), image.into());
        let (width, height) = region.pixels.dimensions();
        Self(TiledSlide {
            path: name.clone().into(),
            info: SlideInfo { name, width, height, um_per_px, format: Format::Memory, downsamples: vec![1.0] },
            orientation: Orientation::default(),
            source: Box::new(OneTile::new(region)),
        })
    }
}

impl Slide for MemorySlide {
    fn info(&self) -> &SlideInfo {
        self.0.info()
    }

    fn read(&self, area: Area, width: u32, height: u32) -> Result<Region> {
        self.0.read(area, width, height)
    }
}

pub(crate) struct OneTile {
    level: [Level; 1],
    region: Arc<Region>,
}

impl OneTile {
    pub fn new(region: Region) -> Self {
        let (width, height) = region.pixels.dimensions();
        let level = Level { width, height, tile_width: width, tile_height: height, downsample: [1.0; 2] };
        Self { level: [level], region: Arc::new(region) }
    }
}

impl TileSource for OneTile {
    fn levels(&self) -> &[Level] {
        &self.level
    }

    fn tile(&self, _level: usize, _column: u32, _row: u32) -> Result<Tile, Cause> {
        Ok(Some(self.region.clone()))
    }
}
