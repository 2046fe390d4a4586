//! The census as samples on the glass, which can be added up along any axis.

use super::profile::{Bins, Tally};
use crate::tape::axes::{Axes, OnGlass, Span};
use crate::tape::census::Census;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub place: OnGlass,
    pub tally: Tally,
}

pub(super) struct Scan {
    pub samples: Vec<Sample>,
    sample_mm: f64,
    image: [OnGlass; 4],
}

impl Scan {
    /// With samples of about `side_mm`, or single cells if those are larger.
    pub fn new(census: &Census, side_mm: f64) -> Self {
        let Census { lattice, cells } = census;
        let side = lattice.cells_in(side_mm);
        let sample = |tile| {
            let (mut place, mut tally) = (OnGlass::default(), Tally::default());
            for at in cells.tile(tile, side) {
                let (cell, centre) = (&cells[at], lattice.centre(at));
                let area = f64::from(cell.scanned) * lattice.area_mm2(at);
                place = OnGlass { x: place.x + area * centre.x, y: place.y + area * centre.y };
                if cell.is_solid() {
                    tally.solid_mm2 += area;
                } else {
                    tally.specks += f64::from(cell.specks);
                    tally.speckled_mm2 += f64::from(cell.speckled) * lattice.cell_mm().powi(2);
                    tally.clear_mm2 += area;
                }
            }
            let area = tally.clear_mm2 + tally.solid_mm2;
            (area > 0.0).then(|| Sample { place: OnGlass { x: place.x / area, y: place.y / area }, tally })
        };
        let samples = cells.tiles(side, |_| ()).places().filter_map(sample).collect();
        Self { samples, sample_mm: side as f64 * lattice.cell_mm(), image: lattice.image_corners() }
    }

    /// Along the tape, and across it.
    pub fn whole_image(&self, axes: Axes) -> (Span, Span) {
        (Span::covering(self.image.map(|at| axes.along(at))), Span::covering(self.image.map(|at| axes.across(at))))
    }

    /// What was scanned, along the tape and across it.
    pub fn scanned(&self, axes: Axes) -> (Span, Span) {
        let span = |position: fn(Axes, OnGlass) -> f64, image: Span| {
            let span = Span::covering(self.samples.iter().map(|sample| position(axes, sample.place)));
            let span = span.grown(self.sample_mm / 2.0);
            Span { from: span.from.max(image.from), to: span.to.min(image.to) }
        };
        let (along, across) = self.whole_image(axes);
        (span(Axes::along, along), span(Axes::across, across))
    }

    /// The samples whose position across the tape is wanted, binned along it.
    pub fn along(&self, axes: Axes, wanted: impl Fn(f64) -> bool) -> Bins {
        let samples = self.samples.iter().filter(|sample| wanted(axes.across(sample.place)));
        Bins::new(self.whole_image(axes).0, self.sample_mm, samples.map(|at| (axes.along(at.place), at.tally)))
    }

    pub fn across(&self, axes: Axes) -> Bins {
        Bins::new(
            self.whole_image(axes).1,
            self.sample_mm,
            self.samples.iter().map(|at| (axes.across(at.place), at.tally)),
        )
    }

    /// The samples within `along`, binned across the tape, with each area weighted by how dense its hour is. A bin at
    /// the border of a turned image holds only a few hours, and would look like glass if those were the night.
    pub fn across_levelled(&self, axes: Axes, along: Span) -> Bins {
        const SMOOTHING_MM: f64 = 0.25;
        let hours = self.along(axes, |_| true);
        let mean = hours.total().density();
        let samples = self.samples.iter().filter(|sample| along.contains(axes.along(sample.place)));
        let levelled = samples.map(|&Sample { place, tally }| {
            let weight = (hours.near(axes.along(place), SMOOTHING_MM).density() + 1.0) / (mean + 1.0);
            (axes.across(place), Tally { clear_mm2: weight * tally.clear_mm2, ..tally })
        });
        Bins::new(self.whole_image(axes).1, self.sample_mm, levelled)
    }
}
