//! The scanner formats that only OpenSlide reads, and the checks that OpenSlide does not make.

pub(crate) mod dicom;
pub(crate) mod index_file;
mod library;

use std::path::Path;
use std::sync::Arc;

use self::library::Handle;
pub(crate) use self::library::Library;
use crate::samples::{Alpha, Colour, PixelFormat};
use crate::tiles::{Level, Tile, TileSource};
use crate::{Cause, MicronsPerPixel, limits, pixel_size};

const TILE: u32 = 512;

pub(crate) struct OpenSlideSource {
    handle: Handle,
    levels: Vec<Level>,
    /// Where the scanned bounds start, in OpenSlide's full-resolution pixels.
    origin: [i64; 2],
}

impl OpenSlideSource {
    pub fn open(library: &Arc<Library>, path: &Path) -> Result<Self, Cause> {
        let handle = Handle::open(library, path)?;
        // Some formats span the whole glass. QuPath crops them to these bounds, so its coordinates start there too.
        let bounds =
            [c"openslide.bounds-x", c"openslide.bounds-y", c"openslide.bounds-width", c"openslide.bounds-height"];
        let [x, y, bounds_width, bounds_height] = bounds.map(|property| handle.number(property));
        let level = |(width, height, downsample): (i64, i64, f64)| {
            let cropped = |whole: i64, bounds: Option<f64>| {
                bounds.map_or(whole, |side| whole.min((side / downsample).ceil() as i64)).max(0) as u64
            };
            let (width, height) =
                limits::check_dimensions(cropped(width, bounds_width), cropped(height, bounds_height))?;
            if !(1.0..=limits::SLIDE_SIDE as f64).contains(&downsample) {
                return Err(Cause::corrupt(format!("a level claims to be {downsample} times smaller")));
            }
            Ok(Level { width, height, tile_width: TILE, tile_height: TILE, downsample: [downsample; 2] })
        };
        let levels: Vec<Level> = handle.levels().into_iter().map(level).collect::<Result<_, _>>()?;
        if levels.is_empty() {
            return Err(Cause::OpenSlide("it has no levels".into()));
        }
        Ok(Self { handle, levels, origin: [x, y].map(|start| start.unwrap_or(0.0) as i64) })
    }

    pub fn um_per_px(&self) -> Option<MicronsPerPixel> {
        pixel_size::stated(self.handle.number(c"openslide.mpp-x")?, self.handle.number(c"openslide.mpp-y")?)
    }
}

impl TileSource for OpenSlideSource {
    fn levels(&self) -> &[Level] {
        &self.levels
    }

    fn tile(&self, level: usize, column: u32, row: u32) -> Result<Tile, Cause> {
        let rect = self.levels[level].tile_rect(column, row);
        let downsample = self.levels[level].mean_downsample();
        let [x, y] = [rect.x.start, rect.y.start].map(|start| (f64::from(start) * downsample).round() as i64);
        let argb = self.handle.read(level, self.origin[0] + x, self.origin[1] + y, rect.width(), rect.height())?;
        if argb.iter().all(|&pixel| pixel == 0) {
            return Ok(None);
        }
        let rgba = argb.iter().flat_map(|pixel| pixel.rotate_left(8).to_be_bytes()).collect();
        let format = PixelFormat { colour: Colour::Rgb, alpha: Alpha::Premultiplied, samples: 4 };
        Ok(Some(Arc::new(format.region(rgba, rect.width(), rect.height()))))
    }
}
