//! Dividing the input into blocks, and the blocks into waves.
//!
//! A wave is searched and outlined together, and what it teaches applies to the next. Both follow from the frames'
//! sizes alone, never from timing or the number of cores, so two runs make the same batches.

use std::collections::BTreeMap;
use std::sync::Arc;

use exine_hw::{Input, Region, Slide, SlideInfo};
use rayon::prelude::*;

use crate::Error;
use crate::geometry::{Bounds, Placement, Point};

/// A block's side in grain diameters: large beside its margin, and small enough that its tiles stay cached.
const BLOCK_DIAMETERS: f32 = 64.0;
/// Blocks are taken in columns this tall, so that the tiles which neighbours share are still cached.
const BAND_BLOCKS: usize = 4;
/// A wave's area in whole blocks doubles from the first to the largest. The first is searched before anything has
/// been learnt. The largest bounds the peaks held in memory, and gives a server's cores work to share.
const WAVE_BLOCKS: (f32, f32) = (4.0, 32.0);
/// A wave's frames are all open at once, and photographs are held decoded, so it ends at this many frames or pixels.
const WAVE_FRAMES: (usize, u64) = (256, 60_000_000);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Block {
    pub frame: usize,
    pub area: Bounds,
}

/// The frames of the current wave.
#[derive(Default)]
pub(crate) struct OpenFrames(BTreeMap<usize, Arc<dyn Slide>>);

impl OpenFrames {
    /// Closes the frames that `wave` does not need, and opens those that it does.
    pub fn open(&mut self, input: &Input, wave: &[Block]) -> Result<(), Error> {
        let mut needed: Vec<usize> = wave.iter().map(|block| block.frame).collect();
        needed.dedup();
        self.0.retain(|frame, _| needed.contains(frame));
        needed.retain(|frame| !self.0.contains_key(frame));
        let open = |frame| Ok((frame, input.open_frame(frame)?));
        self.0.extend(needed.into_par_iter().map(open).collect::<Result<Vec<_>, Error>>()?);
        Ok(())
    }

    pub fn get(&self, frame: usize) -> &dyn Slide {
        &*self.0[&frame]
    }
}

impl Block {
    /// The block and `margin` around it, with `step` of the frame's pixels to one of the picture's.
    pub fn read(self, slide: &dyn Slide, step: f32, margin: f32) -> Result<(Region, Placement), Error> {
        let whole = Bounds::of_size(slide.info().width as f32, slide.info().height as f32);
        let seen = self.area.grown((margin / step).ceil() * step).intersection(whole).unwrap_or(self.area);
        let [width, height] = [seen.width(), seen.height()].map(|length| (length / step).round().max(1.0) as u32);
        let placement = Placement { origin: Point::new(seen.x0, seen.y0), step };
        let area = placement.bounds_to_frame(Bounds::of_size(width as f32, height as f32));
        Ok((slide.read(area.into(), width, height)?, placement))
    }
}

/// `grid` gives the step to which the corners of a frame's blocks are rounded, in its pixels.
pub(crate) fn waves(frames: &[SlideInfo], diameter: f32, grid: impl Fn(&SlideInfo) -> f32) -> Vec<Vec<Block>> {
    let (mut waves, mut wave) = (Vec::new(), Vec::new());
    let (mut allowed, mut area, mut closed_frames, mut closed_pixels) = (WAVE_BLOCKS.0, 0.0, 0, 0);
    for (frame, info) in frames.iter().enumerate() {
        let side = (BLOCK_DIAMETERS * diameter / grid(info)).round() * grid(info);
        for block in tiling(info, side) {
            if area >= allowed || closed_frames >= WAVE_FRAMES.0 || closed_pixels >= WAVE_FRAMES.1 {
                waves.push(std::mem::take(&mut wave));
                (allowed, area, closed_frames, closed_pixels) = (WAVE_BLOCKS.1.min(2.0 * allowed), 0.0, 0, 0);
            }
            area += block.width() / side * block.height() / side;
            wave.push(Block { frame, area: block });
        }
        closed_frames += 1;
        closed_pixels += u64::from(info.width) * u64::from(info.height);
    }
    waves.push(wave);
    waves
}

fn tiling(info: &SlideInfo, side: f32) -> Vec<Bounds> {
    let spans = |length: f32| -> Vec<_> {
        let starts = (0u32..).map(|step| step as f32 * side).take_while(|&start| start < length);
        let starts: Vec<f32> = starts.collect();
        starts.iter().copied().zip(starts.iter().copied().skip(1).chain([length])).collect()
    };
    let (columns, rows) = (spans(info.width as f32), spans(info.height as f32));
    let mut blocks = Vec::new();
    for band in rows.chunks(BAND_BLOCKS) {
        for &(x0, x1) in &columns {
            blocks.extend(band.iter().map(|&(y0, y1)| Bounds { x0, y0, x1, y1 }));
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use exine_hw::Format;
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn blocks_cover_each_frame_once_and_waves_stay_bounded() {
        let mut rng = ChaCha8Rng::seed_from_u64(6);
        for _ in 0..50 {
            let (count, most) = if rng.random() { (600, 90) } else { (3, 60_000) };
            let frame = |_| SlideInfo {
                name: String::new(),
                width: rng.random_range(1..most),
                height: rng.random_range(1..most),
                um_per_px: None,
                format: Format::Memory,
                downsamples: vec![1.0],
            };
            let frames: Vec<_> = (0..count).map(frame).collect();
            let diameter = rng.random_range(20.0..300.0);
            let waves = waves(&frames, diameter, |_| diameter / 12.0);
            let mut areas = vec![0.0; count];
            for wave in &waves {
                let area = |block: &Block| f64::from(block.area.width()) * f64::from(block.area.height());
                wave.iter().for_each(|block| areas[block.frame] += area(block));
                assert!(wave.iter().map(area).sum::<f64>() < 33.1 * f64::from(BLOCK_DIAMETERS * diameter).powi(2));
                assert!(wave[wave.len() - 1].frame - wave[0].frame < WAVE_FRAMES.0);
            }
            for (area, frame) in areas.iter().zip(&frames) {
                assert!((area / f64::from(frame.width) / f64::from(frame.height) - 1.0).abs() < 1e-6);
            }
        }
    }
}
