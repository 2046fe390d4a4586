//! SAM 2.1: an image to an embedding, and prompts on windows of that embedding to masks.

mod decoder;
mod hiera;
mod layout;
mod prompt;

use std::fmt;

use decoder::{FINE_WIDTH, MASKS, MEDIUM_WIDTH, NOT_A_POINT, WIDTH};
use hiera::{Hiera, PATCH_KERNEL, PATCH_STRIDE};
use image::RgbImage;
use layout::CELL;
pub use prompt::{Masks, Point, PointKind, Prompt};

use crate::network::{Input, Network};
use crate::runtime::Runtime;
use crate::store::Checkpoint;
use crate::{Error, ModelOptions, Result, Store, bicubic, pixels};

/// The side, in pixels, of the images that SAM was trained on.
const CANVAS: usize = 1024;
const TOKEN: usize = Sam::TOKEN as usize;
/// Prompts are decoded in runs of about this many window tokens, which bounds a session's memory.
const TOKENS_PER_RUN: usize = 512;

pub struct Sam {
    runtime: &'static Runtime,
    hiera: Hiera,
    stem: Network,
    trunk: Network,
    decoder: Network,
}

/// An encoded image: 4 kB for each token.
#[derive(Clone, PartialEq)]
pub struct SamEmbedding {
    side: usize,
    coarse: Vec<f32>,
    medium: Vec<f32>,
    fine: Vec<f32>,
}

impl SamEmbedding {
    /// Tokens across, which is the largest window.
    pub fn side(&self) -> u32 {
        self.side as u32
    }
}

impl fmt::Debug for SamEmbedding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SamEmbedding").field("side", &self.side).finish_non_exhaustive()
    }
}

/// Stem, trunk and decoder.
pub fn networks(store: &Store, ModelOptions { precision, sam }: ModelOptions) -> [Network; 3] {
    let (checkpoint, hiera) = (Checkpoint::sam(sam), Hiera::of(sam));
    [
        Network::new(store, checkpoint, "stem", precision, move |graph, weights| hiera.build_stem(graph, weights)),
        Network::new(store, checkpoint, "trunk", precision, move |graph, weights| hiera.build_trunk(graph, weights)),
        Network::new(store, checkpoint, "decoder", precision, decoder::build),
    ]
}

impl Sam {
    /// The side of a token, in pixels.
    pub const TOKEN: u32 = 16;

    pub(crate) fn new(store: &Store, runtime: &'static Runtime, options: ModelOptions) -> Self {
        let [stem, trunk, decoder] = networks(store, options);
        Self { runtime, hiera: Hiera::of(options.sam), stem, trunk, decoder }
    }

    /// Encodes a square image whose side is a multiple of 32 px, up to 1024, on the calling thread.
    ///
    /// The image is not resized. It takes the positions of the top-left corner of a 1024 px canvas.
    pub fn encode(&self, image: &RgbImage) -> Result<SamEmbedding> {
        let (side, height) = (image.width() as usize, image.height() as usize);
        if side != height || !(CELL..=CANVAS).contains(&side) || !side.is_multiple_of(CELL) {
            return Err(Error::Input(format!(
                "SAM needs a square whose side is a multiple of {CELL} px up to {CANVAS}, not {side} x {height}"
            )));
        }
        let (cells, patches_per_cell) = (side / CELL, CELL / PATCH_STRIDE);
        let positions = |patches| bicubic::matrix(self.hiera.position_grid, CANVAS / PATCH_STRIDE, patches);
        let columns = positions(0..side / PATCH_STRIDE);
        let order = layout::strip_order(side / PATCH_STRIDE, patches_per_cell);
        let mut stem_outputs = [const { Vec::new() }; 3];
        for strip in 0..cells {
            let rows = positions(strip * patches_per_cell..(strip + 1) * patches_per_cell);
            let inputs = vec![strip_planes(image, strip), rows, columns.clone(), order.clone()];
            for (whole, part) in stem_outputs.iter_mut().zip(self.stem.run::<3>(inputs, self.runtime)?) {
                whole.reserve_exact(part.len() * (cells - strip));
                whole.extend(part);
            }
        }
        let [fine, medium, tokens] = stem_outputs;

        let side = side / TOKEN;
        let mut inputs = vec![Input::Floats(vec![side * side, self.hiera.trunk_width()], tokens)];
        inputs.extend(layout::windows(side, CELL / TOKEN, self.hiera.window));
        inputs.extend(layout::windows(cells, 1, self.hiera.window / 2));
        let [coarse] = self.trunk.run(inputs, self.runtime)?;
        Ok(SamEmbedding { side, coarse, medium, fine })
    }

    /// Answers each prompt from its own window of the embedding, `window` tokens across, on the calling thread.
    /// The prompts of one call have the same number of points. In int8, neighbouring prompts share quantisation
    /// steps, and so affect each other slightly.
    pub fn decode(&self, embedding: &SamEmbedding, window: u32, prompts: &[Prompt]) -> Result<Vec<Masks>> {
        check_prompts(embedding, window, prompts)?;
        let window = window as usize;
        let mut masks = Vec::with_capacity(prompts.len());
        for run in prompts.chunks(TOKENS_PER_RUN.div_ceil(window * window)) {
            let mut inputs = Vec::from(window_inputs(embedding, window, run));
            inputs.extend(point_inputs(run));
            let [logits, ious] = self.decoder.run(inputs, self.runtime)?;
            let per_prompt = logits.chunks(logits.len() / run.len()).zip(ious.as_chunks::<MASKS>().0);
            masks.extend(per_prompt.map(|(logits, &iou)| row_major_masks(logits, iou, window)));
        }
        Ok(masks)
    }
}

/// One row of cells as colour planes, with the margin that the patch convolution reads above and to the left.
/// Its stride leaves the margin below and to the right unread.
fn strip_planes(image: &RgbImage, strip: usize) -> Input {
    const MARGIN: usize = PATCH_KERNEL / 2;
    let side = image.width() as usize;
    let (height, width) = (MARGIN + CELL, MARGIN + side);
    let mut planes = vec![0.0; 3 * height * width];
    for (index, line) in planes.chunks_mut(width).enumerate() {
        let (channel, row) = (index / height, index % height);
        let Some(y) = (strip * CELL + row).checked_sub(MARGIN) else { continue };
        for (value, pixel) in line[MARGIN..].iter_mut().zip(image.as_raw()[y * side * 3..].as_chunks::<3>().0) {
            *value = pixels::normalise(pixel[channel], channel);
        }
    }
    Input::Floats(vec![1, 3, height, width], planes)
}

fn check_prompts(embedding: &SamEmbedding, window: u32, prompts: &[Prompt]) -> Result<()> {
    let side = embedding.side();
    if !(1..=side).contains(&window) {
        return Err(Error::Input(format!("SAM needs a window of 1 to {side} tokens on this embedding, not {window}")));
    }
    for Prompt { window_origin, points } in prompts {
        let problem = if window_origin.iter().any(|&origin| origin > side - window) {
            format!("a window of {window} tokens at {window_origin:?} leaves an embedding {side} across")
        } else if points.is_empty() || points.len() != prompts[0].points.len() {
            "the prompts of one call need the same number of points, and at least one".to_owned()
        } else if points.iter().any(|point| !(point.x.is_finite() && point.y.is_finite())) {
            "a point is not finite".to_owned()
        } else {
            continue;
        };
        return Err(Error::Input(format!("bad SAM prompt: {problem}")));
    }
    Ok(())
}

/// Pixels from the canvas's edge, to the decoder's range of -1 to 1.
fn canvas_coordinate(pixels: f32) -> f32 {
    2.0 * pixels / CANVAS as f32 - 1.0
}

fn window_inputs(embedding: &SamEmbedding, window: usize, prompts: &[Prompt]) -> [Input; 4] {
    let area = window * window;
    let window_tokens = |prompt: &Prompt| {
        let [left, top] = prompt.window_origin.map(|origin| origin as usize);
        (0..area).map(move |index| [left + index % window, top + index / window])
    };
    let tokens: Vec<[usize; 2]> = prompts.iter().flat_map(window_tokens).collect();
    let crop = |features: &[f32], per_token: usize, width: usize| {
        let length = per_token * width;
        let of_token =
            |&[x, y]: &[usize; 2]| &features[layout::place(x, y, embedding.side, CELL / TOKEN) * length..][..length];
        Input::Floats(
            vec![prompts.len(), area * per_token, width],
            tokens.iter().map(of_token).collect::<Vec<_>>().concat(),
        )
    };
    let centres = tokens.as_flattened().iter().map(|&token| canvas_coordinate((token * TOKEN + TOKEN / 2) as f32));
    [
        crop(&embedding.coarse, 1, WIDTH),
        crop(&embedding.medium, 4, MEDIUM_WIDTH),
        crop(&embedding.fine, 16, FINE_WIDTH),
        Input::Floats(vec![prompts.len(), area, 2], centres.collect()),
    ]
}

fn point_inputs(prompts: &[Prompt]) -> [Input; 2] {
    let (mut coordinates, mut labels) = (Vec::new(), Vec::new());
    for Prompt { points, .. } in prompts {
        let centres = points.iter().flat_map(|point| [point.x, point.y]).map(|pixel| canvas_coordinate(pixel + 0.5));
        coordinates.extend(centres.chain([0.0; 2]));
        labels.extend(points.iter().map(|point| point.kind as i64).chain([NOT_A_POINT]));
    }
    let points = labels.len() / prompts.len();
    [Input::Floats(vec![prompts.len(), points, 2], coordinates), Input::Indices(vec![prompts.len(), points], labels)]
}

fn row_major_masks(by_token: &[f32], iou: [f32; MASKS], window: usize) -> Masks {
    const PER_TOKEN: usize = TOKEN / PATCH_STRIDE;
    let side = window * PER_TOKEN;
    // The masks follow each other, so they can be read as one tall grid.
    let rows = (0..MASKS * side).flat_map(|y| (0..side).map(move |x| by_token[layout::place(x, y, side, PER_TOKEN)]));
    Masks { side, iou, logits: rows.collect() }
}
