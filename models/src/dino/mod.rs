//! DINOv2 ViT-S/14: images to tokens.

mod architecture;

use architecture::POSITION_GRID;
use image::RgbImage;

use crate::network::{Input, Network};
use crate::runtime::Runtime;
use crate::store::Checkpoint;
use crate::{Error, Precision, Result, Store, bicubic, pixels};

/// A call is cut into runs of at least this many tokens. That is enough for matrix products to come near full speed,
/// and few enough that an image of 112 px or more has its run, and its quantisation steps, to itself.
const TOKENS_PER_RUN: usize = 64;

pub struct Dino {
    runtime: &'static Runtime,
    early: Network,
    whole: Network,
}

/// One image's tokens, after the final layer norm.
#[derive(Clone, Debug, PartialEq)]
pub struct Tokens {
    pub columns: usize,
    pub rows: usize,
    values: Vec<f32>,
}

impl Tokens {
    pub const WIDTH: usize = 384;

    pub fn cls(&self) -> &[f32] {
        &self.values[..Self::WIDTH]
    }

    /// # Panics
    /// If the patch is outside the grid.
    pub fn patch(&self, column: usize, row: usize) -> &[f32] {
        assert!(column < self.columns && row < self.rows, "patch ({column}, {row}) is outside the grid");
        &self.patches()[(row * self.columns + column) * Self::WIDTH..][..Self::WIDTH]
    }

    /// Every patch token, row by row.
    pub fn patches(&self) -> &[f32] {
        &self.values[Self::WIDTH..]
    }
}

/// The network cut off after its first tap, and the whole of it with every tap.
pub fn networks(store: &Store, precision: Precision) -> [Network; 2] {
    [("early", &Dino::TAPS[..1]), ("whole", &Dino::TAPS[..])].map(|(part, depths)| {
        Network::new(store, Checkpoint::dino(), part, precision, move |graph, weights| {
            architecture::build(graph, weights, depths);
        })
    })
}

impl Dino {
    /// The side of a patch, in pixels.
    pub const PATCH: u32 = 14;
    /// The blocks after which tokens are read. The last is the network's own output.
    pub const TAPS: [usize; 3] = [4, 8, 12];

    pub(crate) fn new(store: &Store, runtime: &'static Runtime, precision: Precision) -> Self {
        let [early, whole] = networks(store, precision);
        Self { runtime, early, whole }
    }

    /// Each image's tokens at every one of [`Self::TAPS`], computed on the calling thread. The images are of one
    /// size, with sides that are multiples of [`Self::PATCH`].
    ///
    /// In int8, images of under 63 patches share quantisation steps with their neighbours, and so affect each other
    /// slightly. The same call always gives the same tokens.
    pub fn embed(&self, images: &[RgbImage]) -> Result<Vec<[Tokens; 3]>> {
        self.run(&self.whole, images)
    }

    /// As [`Self::embed`], but only as far as the first tap, at a third of the cost.
    pub fn embed_early(&self, images: &[RgbImage]) -> Result<Vec<Tokens>> {
        Ok(self.run(&self.early, images)?.into_iter().map(|[tokens]| tokens).collect())
    }

    fn run<const TAPS: usize>(&self, network: &Network, images: &[RgbImage]) -> Result<Vec<[Tokens; TAPS]>> {
        let Some((columns, rows)) = patch_grid(images)? else { return Ok(Vec::new()) };
        let tokens_per_image = 1 + rows * columns;
        let length = tokens_per_image * Tokens::WIDTH;
        let mut embedded = Vec::with_capacity(images.len());
        for run in images.chunks(TOKENS_PER_RUN.div_ceil(tokens_per_image)) {
            let [row_matrix, column_matrix] = [rows, columns].map(|to| bicubic::matrix(POSITION_GRID, to, 0..to));
            let taps =
                network.run::<TAPS>(vec![patches(run, columns, rows), row_matrix, column_matrix], self.runtime)?;
            embedded.extend((0..run.len()).map(|image| {
                taps.each_ref().map(|tap| Tokens { columns, rows, values: tap[image * length..][..length].to_vec() })
            }));
        }
        Ok(embedded)
    }
}

/// The columns and rows of patches that all the images have, if there are any images.
fn patch_grid(images: &[RgbImage]) -> Result<Option<(usize, usize)>> {
    let Some((width, height)) = images.first().map(RgbImage::dimensions) else { return Ok(None) };
    if [width, height].iter().any(|&side| side == 0 || !side.is_multiple_of(Dino::PATCH)) {
        return Err(Error::Input(format!("DINOv2 needs sides that are multiples of 14 px, not {width} x {height}")));
    }
    if images.iter().any(|image| image.dimensions() != (width, height)) {
        return Err(Error::Input("DINOv2 needs the images of one call to be of one size".to_owned()));
    }
    Ok(Some(((width / Dino::PATCH) as usize, (height / Dino::PATCH) as usize)))
}

fn patches(images: &[RgbImage], columns: usize, rows: usize) -> Input {
    const SIDE: usize = Dino::PATCH as usize;
    let mut values = Vec::with_capacity(images.len() * rows * columns * SIDE * SIDE * 3);
    for image in images {
        let (lines, _) = image.as_raw().as_chunks::<{ SIDE * 3 }>();
        for patch in 0..rows * columns {
            let top_line = patch / columns * columns * SIDE + patch % columns;
            for line in lines[top_line..].iter().step_by(columns).take(SIDE) {
                let normalised: [f32; SIDE * 3] = std::array::from_fn(|at| pixels::normalise(line[at], at % 3));
                values.extend_from_slice(&normalised);
            }
        }
    }
    Input::Floats(vec![images.len(), rows * columns, SIDE * SIDE * 3], values)
}
