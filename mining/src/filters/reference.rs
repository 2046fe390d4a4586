//! What the filters know before they have seen the slide: the embeddings of the exemplars' views.

use exine_models::Dino;
use rayon::prelude::*;

use super::embedding::{Attention, CROP_PX, Foreground, crop_area};
use crate::Error;
use crate::exemplar::{Exemplar, Look, Views};
use crate::geometry::{Placement, Point};
use crate::timing::{Stage, Stopwatch};
use crate::vector::{dot, maximum, mean_direction};

const VIEWS_A_LOOK: usize = 16;

pub(crate) struct Reference {
    pub attention: Attention,
    /// False for unstained grains, and for a monochrome camera.
    pub has_colour: bool,
    /// The views of each look of each exemplar.
    groups: Vec<Vec<Vec<f32>>>,
    centres: Vec<Vec<f32>>,
}

impl Reference {
    pub fn new(exemplars: &[Exemplar], dino: &Dino, stopwatch: &Stopwatch) -> Result<Self, Error> {
        let looks: Vec<_> = exemplars.iter().flat_map(|exemplar| Look::ALL.map(|look| (exemplar, look))).collect();
        let embed = |&(exemplar, look): &(&Exemplar, Look)| {
            let mut views = Views::new(exemplar, 10 + look as u64);
            let draw = |_| {
                let mut pose = views.pose(Point::default(), 1.0);
                // Outlines on the slide are a little off too.
                let area = crop_area(&pose.outline).grown(views.jitter(0.04));
                pose.outline = pose.outline.to_picture(Placement::showing(area, CROP_PX));
                let view = views.draw(CROP_PX, pose, look);
                (view.pixels, view.outline)
            };
            Foreground::of((0..VIEWS_A_LOOK).map(draw).collect(), dino)
        };
        let groups =
            looks.par_iter().map(|look| stopwatch.time(Stage::Views, || embed(look))).collect::<Result<Vec<_>, _>>()?;
        let attention = Attention::new(groups.iter().step_by(Look::ALL.len()).map(|views| &views[0]));
        let groups: Vec<Vec<_>> =
            groups.iter().map(|views| views.iter().map(|view| attention.embed(view)).collect()).collect();
        let centres = groups.iter().map(|views| mean_direction(views.iter().map(Vec::as_slice))).collect();
        Ok(Self { attention, has_colour: exemplars.iter().any(Exemplar::has_colour), groups, centres })
    }

    pub fn views(&self) -> impl Iterator<Item = &[f32]> {
        self.groups.iter().flatten().map(Vec::as_slice)
    }

    /// The views that are stained as the exemplars are.
    pub fn plain_views(&self) -> impl Iterator<Item = &[f32]> {
        self.groups.iter().step_by(Look::ALL.len()).flatten().map(Vec::as_slice)
    }

    /// The cosine to the nearest look of any exemplar.
    pub fn likeness(&self, embedding: &[f32]) -> f32 {
        maximum(self.centres.iter().map(|centre| dot(centre, embedding)))
    }
}
