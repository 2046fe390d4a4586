//! Any area at any size, from the tiles of the best level.
//!
//! The result is made in patches, each filtered from a window of bounded size. A shrink so strong that the filter
//! alone would outgrow the window first averages the level in bins, tile by tile.

use std::cell::Cell;
use std::ops::Range;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};

use crate::region::Rect;
use crate::tiles::{TileSource, for_each_tile};
use crate::{Area, Cause, Region, limits};

/// Enlarging a level this much loses little, and saves decoding one with 4 or 16 times the pixels.
const MOST_ENLARGEMENT: f64 = 1.3;
/// The bicubic filter that vision models are trained with, and its radius in result pixels.
const FILTER: FilterType = FilterType::CatmullRom;
const FILTER_RADIUS: f64 = 2.0;
/// Shrinks beyond this are binned first, down to `STEP_AFTER_BINNING`.
const MOST_DIRECT_STEP: f64 = 32.0;
const STEP_AFTER_BINNING: f64 = 4.0;
/// Window sides: 20 MB of pixels, or 10 MB of sums.
const WINDOW_SIDE: f64 = 2560.0;
const BINNED_WINDOW_SIDE: f64 = 512.0;
/// In pixels. Less than this is the caller's rounding, not a wish for a sub-pixel shift.
const NEGLIGIBLE: f64 = 1e-6;

/// Each thread keeps its buffers unless they grew past this.
const MOST_SCRATCH_BYTES: usize = 48 << 20;

/// Buffers this large come fresh from the kernel each time, and faulting them in costs more than the filter.
#[derive(Default)]
struct Scratch {
    window: Vec<u8>,
    resizer: Resizer,
}

thread_local! {
    static SCRATCH: Cell<Scratch> = Cell::default();
}

pub(crate) fn read(source: &dyn TileSource, area: Area, width: u32, height: u32) -> Result<Region, Cause> {
    check_request(area, width, height)?;
    let levels = source.levels();
    let detail = (area.width / f64::from(width)).min(area.height / f64::from(height));
    let level = levels.iter().rposition(|l| l.mean_downsample() <= detail * MOST_ENLARGEMENT).unwrap_or(0);
    let (full, stored) = (levels[0], levels[level]);
    let across = Axis::new(area.x, area.width, width, full.width, stored.width, stored.downsample[0]);
    let down = Axis::new(area.y, area.height, height, full.height, stored.height, stored.downsample[1]);
    let inside = Rect { x: across.inside.clone(), y: down.inside.clone() };
    if inside.is_empty() {
        return Ok(Region::blank(width, height, &Rect::at(0, 0, 0, 0)));
    }
    let reader = Reader { source, level, across, down };

    if let (Some(x), Some(y)) = (reader.across.exact_copy(), reader.down.exact_copy()) {
        let mut result = Region::blank(width, height, &inside);
        reader.copy(&Rect { x, y }, &mut result, inside.x.start, inside.y.start)?;
        return Ok(result.tidied());
    }
    let side = if reader.is_binned() { BINNED_WINDOW_SIDE } else { WINDOW_SIDE };
    let patches: Vec<Rect> = (reader.down.patches(side))
        .flat_map(|y| reader.across.patches(side).map(move |x| Rect { x, y: y.clone() }))
        .collect();
    if patches == [Rect::at(0, 0, width, height)] {
        return reader.patch(&patches[0]);
    }
    let mut result = Region::blank(width, height, &inside);
    for patch in &patches {
        let all = Rect::at(0, 0, patch.width(), patch.height());
        result.paste(&reader.patch(patch)?, &all, patch.x.start, patch.y.start);
    }
    Ok(result)
}

fn check_request(area: Area, width: u32, height: u32) -> Result<(), Cause> {
    // Far beyond any slide, yet small enough for exact arithmetic. NaN is in no range.
    const FAR: f64 = 1e9;
    let placed = [area.x, area.y].iter().all(|start| (-FAR..=FAR).contains(start));
    let sized = [area.width, area.height].iter().all(|length| (1e-3..=FAR).contains(length));
    if placed && sized && (1..=limits::REGION_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        Ok(())
    } else {
        Err(Cause::InvalidRequest(format!("cannot read {area:?} as {width} x {height} pixels")))
    }
}

/// How the result lies on the level along one axis. Lengths are in bins, which are level pixels unless `bin` > 1.
struct Axis {
    /// Where the result's first pixel starts.
    origin: f64,
    /// The length of a result pixel.
    step: f64,
    /// Level pixels in a bin.
    bin: u32,
    level_pixels: u32,
    /// The result's pixels whose centres lie on the slide.
    inside: Range<u32>,
}

/// The bins that one patch needs along one axis.
struct Span {
    /// May start or end off the level, as a pixel whose centre is on the slide may overhang it.
    bins: Range<i64>,
    /// The bins that are on the level, counted from `bins.start`.
    held: Range<u32>,
    /// The level pixels in those.
    pixels: Range<u32>,
    /// The patch's own extent, counted from `bins.start`.
    start: f64,
    length: f64,
}

impl Axis {
    fn new(start: f64, length: f64, result_pixels: u32, full_pixels: u32, level_pixels: u32, downsample: f64) -> Self {
        let count = f64::from(result_pixels);
        let full_step = length / count;
        let first_past = |edge: f64| ((edge - start) / full_step - 0.5).ceil().clamp(0.0, count) as u32;
        let (mut origin, mut step) = (start / downsample, full_step / downsample);
        if (step - 1.0).abs() * count < NEGLIGIBLE && (origin - origin.round()).abs() < NEGLIGIBLE {
            (origin, step) = (origin.round(), 1.0);
        }
        let bin = if step > MOST_DIRECT_STEP { (step / STEP_AFTER_BINNING).floor() } else { 1.0 };
        let inside = first_past(0.0)..first_past(full_pixels.into());
        Self { origin: origin / bin, step: step / bin, bin: bin as u32, level_pixels, inside }
    }

    fn edge(&self, result_pixel: u32) -> f64 {
        self.origin + f64::from(result_pixel) * self.step
    }

    /// The level pixels that `inside` equals, if it lies 1:1 on them.
    fn exact_copy(&self) -> Option<Range<u32>> {
        let (start, end) = (self.edge(self.inside.start), self.edge(self.inside.end));
        (self.step == 1.0 && start.fract() == 0.0 && start >= 0.0 && end <= self.level_pixels.into())
            .then_some(start as u32..end as u32)
    }

    fn patches(&self, window_side: f64) -> impl Iterator<Item = Range<u32>> {
        let length = (window_side / self.step).min(self.inside.len() as f64) as u32;
        let end = self.inside.end;
        self.inside.clone().step_by(length as usize).map(move |start| start..end.min(start + length))
    }

    fn span(&self, patch: &Range<u32>) -> Span {
        let (start, end) = (self.edge(patch.start), self.edge(patch.end));
        let reach = FILTER_RADIUS * self.step.max(1.0) - self.step / 2.0;
        let level_bins = i64::from(self.level_pixels.div_ceil(self.bin));
        let first = ((start - reach).floor() as i64).clamp(0, level_bins - 1);
        let last = ((end + reach).ceil() as i64).clamp(first + 1, level_bins);
        let bins = first.min(start.floor() as i64)..last.max(end.ceil() as i64);
        let pixel = |bin: i64| (bin * i64::from(self.bin)).min(self.level_pixels.into()) as u32;
        let offset = start - bins.start as f64;
        Span {
            held: (first - bins.start) as u32..(last - bins.start) as u32,
            pixels: pixel(first)..pixel(last),
            start: offset,
            length: (end - start).min((bins.end - bins.start) as f64 - offset),
            bins,
        }
    }
}

impl Span {
    fn side(&self) -> u32 {
        (self.bins.end - self.bins.start) as u32
    }

    /// The bin under the centre of each of the patch's `count` pixels.
    fn centres(&self, count: u32) -> Vec<u32> {
        let step = self.length / f64::from(count);
        let centre = |pixel: u32| (self.start + (f64::from(pixel) + 0.5) * step) as u32;
        (0..count).map(|pixel| centre(pixel).clamp(self.held.start, self.held.end - 1)).collect()
    }
}

struct Reader<'a> {
    source: &'a dyn TileSource,
    level: usize,
    across: Axis,
    down: Axis,
}

impl Reader<'_> {
    fn is_binned(&self) -> bool {
        self.across.bin > 1 || self.down.bin > 1
    }

    fn patch(&self, patch: &Rect) -> Result<Region, Cause> {
        let (across, down) = (self.across.span(&patch.x), self.down.span(&patch.y));
        let held = Rect { x: across.held.clone(), y: down.held.clone() };
        let pixels = Rect { x: across.pixels.clone(), y: down.pixels.clone() };
        let Scratch { window, mut resizer } = SCRATCH.take();
        // Stale pixels do no harm: all that the filter reaches from a scanned pixel is overwritten below.
        let mut window = Region::reusing(window, across.side(), down.side(), &held);
        if self.is_binned() {
            let all = Rect::at(0, 0, held.width(), held.height());
            window.paste(&self.binned(&pixels)?, &all, held.x.start, held.y.start);
        } else {
            self.copy(&pixels, &mut window, held.x.start, held.y.start)?;
        }
        window.extend_scanned_colours();

        let (width, height) = (patch.width(), patch.height());
        let scanned = window.scanned.is_some().then(|| {
            let columns = across.centres(width);
            let mut flags = Vec::with_capacity(width as usize * height as usize);
            for y in down.centres(height) {
                flags.extend(columns.iter().map(|&x| window.is_scanned(x, y)));
            }
            flags
        });
        let mut rgb = vec![0; 3 * width as usize * height as usize];
        let from = TypedImageRef::<U8x3>::from_buffer(across.side(), down.side(), &window.pixels);
        let to = TypedImage::<U8x3>::from_buffer(width, height, &mut rgb);
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FILTER));
        let options = options.crop(across.start, down.start, across.length, down.length);
        resizer
            .resize_typed(&from.expect("sized above"), &mut to.expect("sized above"), &options)
            .map_err(|error| Cause::InvalidRequest(error.to_string()))?;
        let window = window.pixels.into_raw();
        if window.capacity() + resizer.size_of_internal_buffers() <= MOST_SCRATCH_BYTES {
            SCRATCH.set(Scratch { window, resizer });
        }
        Ok(Region::new(width, height, rgb, scanned))
    }

    /// Copies `pixels` of the level to `x`, `y` of `target`.
    fn copy(&self, pixels: &Rect, target: &mut Region, x: u32, y: u32) -> Result<(), Cause> {
        for_each_tile(self.source, self.level, pixels, |tile, part, left, top| match tile {
            Some(tile) => target.paste(tile, part, x + left, y + top),
            None => target.mark(&Rect::at(x + left, y + top, part.width(), part.height()), false),
        })
    }

    /// The mean of each bin's scanned pixels. A bin counts as scanned if at least half of it was.
    fn binned(&self, pixels: &Rect) -> Result<Region, Cause> {
        #[derive(Clone, Default)]
        struct Sum {
            rgb: [u64; 3],
            scanned: u64,
            all: u64,
        }
        let (bin_width, bin_height) = (self.across.bin, self.down.bin);
        let (width, height) = (pixels.width().div_ceil(bin_width), pixels.height().div_ceil(bin_height));
        let mut sums = vec![Sum::default(); width as usize * height as usize];
        for_each_tile(self.source, self.level, pixels, |tile, part, left, top| {
            for (y, row) in part.y.clone().zip(top..) {
                let mut done = 0;
                while done < part.width() {
                    let run = (bin_width - (left + done) % bin_width).min(part.width() - done);
                    let sum = &mut sums[(row / bin_height * width + (left + done) / bin_width) as usize];
                    sum.all += u64::from(run);
                    if let Some(tile) = tile {
                        let start = y as usize * tile.pixels.width() as usize + (part.x.start + done) as usize;
                        let colours = &tile.pixels.as_chunks::<3>().0[start..start + run as usize];
                        let flags = tile.scanned.as_ref().map(|flags| &flags[start..]);
                        for (_, rgb) in colours.iter().enumerate().filter(|(i, _)| flags.is_none_or(|f| f[*i])) {
                            sum.rgb = [0, 1, 2].map(|channel| sum.rgb[channel] + u64::from(rgb[channel]));
                            sum.scanned += 1;
                        }
                    }
                    done += run;
                }
            }
        })?;
        let mean = |sum: &Sum| sum.rgb.map(|total| ((total + sum.scanned / 2) / sum.scanned.max(1)) as u8);
        let scanned = sums.iter().map(|sum| 2 * sum.scanned >= sum.all).collect();
        Ok(Region::new(width, height, sums.iter().flat_map(mean).collect(), Some(scanned)))
    }
}
