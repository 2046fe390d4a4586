//! The specks of a scan added up along one axis, and the statistics that compare two parts of it.

use std::iter::Sum;
use std::ops::{Add, Range, Sub};

use crate::tape::axes::Span;

/// The log-likelihood ratio from which two densities differ: over six standard deviations, since specks come in
/// clumps and a great many places are tried.
pub(super) const SIGNIFICANT: f64 = 20.0;
/// A gap in the scan that hides where an edge lies: ten minutes of tape.
const HIDING_GAP_MM: f64 = 0.33;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub specks: f64,
    pub speckled_mm2: f64,
    /// The area in which specks could be counted.
    pub clear_mm2: f64,
    /// The scanned area in which they could not.
    pub solid_mm2: f64,
}

impl Tally {
    /// Specks in a mm².
    pub fn density(self) -> f64 {
        if self.clear_mm2 > 0.0 { self.specks / self.clear_mm2 } else { 0.0 }
    }

    pub fn solid_share(self) -> f64 {
        if self.solid_mm2 > 0.0 { self.solid_mm2 / (self.solid_mm2 + self.clear_mm2) } else { 0.0 }
    }

    /// The Poisson log-likelihood ratio for its being denser than `other`; negative if it is sparser.
    pub fn evidence_over(self, other: Self) -> f64 {
        let pooled = (self + other).density();
        let term = |part: Self| if part.specks > 0.0 { part.specks * (part.density() / pooled).ln() } else { 0.0 };
        (term(self) + term(other)).copysign(self.density() - other.density())
    }

    /// How many times denser it is than `other`; 1 unless that is significant. Blur merges and erases specks but
    /// keeps most of their area, so the area must fall too, or blurred tape would pass for glass.
    pub fn contrast_with(self, other: Self) -> f64 {
        if self.evidence_over(other) < SIGNIFICANT {
            return 1.0;
        }
        let cover = |part: Self| part.speckled_mm2 / part.clear_mm2;
        (self.density() / other.density()).min((cover(self) / cover(other)).powi(2))
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            specks: self.specks + other.specks,
            speckled_mm2: self.speckled_mm2 + other.speckled_mm2,
            clear_mm2: self.clear_mm2 + other.clear_mm2,
            solid_mm2: self.solid_mm2 + other.solid_mm2,
        }
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            specks: self.specks - other.specks,
            speckled_mm2: self.speckled_mm2 - other.speckled_mm2,
            clear_mm2: self.clear_mm2 - other.clear_mm2,
            solid_mm2: self.solid_mm2 - other.solid_mm2,
        }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}

/// Tallies in bins of one width, which cover a span from its start.
#[derive(Clone)]
pub(super) struct Bins {
    pub from: f64,
    pub bin_mm: f64,
    pub tallies: Vec<Tally>,
}

impl Bins {
    pub fn new(span: Span, bin_mm: f64, samples: impl Iterator<Item = (f64, Tally)>) -> Self {
        let mut tallies = vec![Tally::default(); (span.length() / bin_mm) as usize + 1];
        for (position, tally) in samples {
            if let Some(bin) = tallies.get_mut(((position - span.from) / bin_mm) as usize) {
                *bin = *bin + tally;
            }
        }
        Self { from: span.from, bin_mm, tallies }
    }

    pub fn total(&self) -> Tally {
        self.tallies.iter().copied().sum()
    }

    /// With nothing in the bins outside `span`.
    pub fn cut_to(mut self, span: Span) -> Self {
        for index in 0..self.tallies.len() {
            if !span.contains(self.middle(index)) {
                self.tallies[index] = Tally::default();
            }
        }
        self
    }

    fn middle(&self, index: usize) -> f64 {
        self.from + (index as f64 + 0.5) * self.bin_mm
    }

    /// The bins whose middles lie within `reach_mm` of `position`.
    pub fn near(&self, position: f64, reach_mm: f64) -> Tally {
        let bin = |position: f64| (((position - self.from) / self.bin_mm).round() as usize).min(self.tallies.len());
        self.tallies[bin(position - reach_mm)..bin(position + reach_mm)].iter().copied().sum()
    }
}

/// The bins in which specks could be counted, closed up, so that the gaps between sweeps are not in the way.
///
/// Edges are only ever looked for as rises. A falling edge is a rise of the [`Self::reversed`] profile.
pub(super) struct Profile {
    /// Of each bin's middle.
    positions: Vec<f64>,
    /// The sum of the bins before each index.
    before: Vec<Tally>,
    /// From one bin's middle to the next; negative when reversed.
    pitch: f64,
}

/// Where a deposit begins on a profile.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub position: f64,
    /// False where it lies somewhere in a gap of the scan. `position` is then the gap's inner side.
    pub is_seen: bool,
}

impl Profile {
    pub fn new(bins: &Bins) -> Self {
        let kept = bins.tallies.iter().enumerate().filter(|(_, tally)| tally.clear_mm2 > 0.0);
        Self::of(kept.map(|(index, &tally)| (bins.middle(index), tally)), bins.bin_mm)
    }

    pub fn reversed(&self) -> Self {
        Self::of((0..self.len()).rev().map(|index| (self.positions[index], self.sum(index..index + 1))), -self.pitch)
    }

    fn of(bins: impl Iterator<Item = (f64, Tally)>, pitch: f64) -> Self {
        let mut profile = Self { positions: Vec::new(), before: vec![Tally::default()], pitch };
        for (position, tally) in bins {
            profile.before.push(profile.before[profile.len()] + tally);
            profile.positions.push(position);
        }
        profile
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn position(&self, index: usize) -> f64 {
        self.positions[index]
    }

    /// How many bins come nearest to a length; at least one.
    pub fn bins_in(&self, mm: f64) -> usize {
        (mm / self.pitch.abs()).round().max(1.0) as usize
    }

    /// The length of so many bins.
    pub fn mm(&self, bins: usize) -> f64 {
        bins as f64 * self.pitch.abs()
    }

    pub fn sum(&self, bins: Range<usize>) -> Tally {
        let end = bins.end.min(self.len());
        self.before[end] - self.before[bins.start.min(end)]
    }

    /// From `from_mm` to `to_mm` past the start of a bin, as far as the profile goes. Either may be negative.
    pub fn window(&self, index: usize, from_mm: f64, to_mm: f64) -> Tally {
        let bin = |mm: f64| index.saturating_add_signed((mm / self.pitch.abs()).round() as isize);
        self.sum(bin(from_mm)..bin(to_mm))
    }

    /// The area of a bin as a share of the mean. It is small where a bin only clips a corner of the image.
    pub fn breadth(&self, index: usize) -> f64 {
        self.sum(index..index + 1).clear_mm2 * self.len() as f64 / self.sum(0..self.len()).clear_mm2
    }

    /// The evidence for a rise at the start of each bin, between windows of `reach_mm`.
    pub fn rises(&self, reach_mm: f64) -> impl Iterator<Item = (usize, f64)> {
        let reach = self.bins_in(reach_mm);
        (1..self.len())
            .map(move |at| (at, self.sum(at..at + reach).evidence_over(self.sum(at.saturating_sub(reach)..at))))
    }

    /// The bin among `bins` from which the density stays above `level`, on balance, up to their end.
    pub fn crossing(&self, bins: Range<usize>, level: f64) -> usize {
        let excess = |&index: &usize| self.before[index].specks - level * self.before[index].clear_mm2;
        (bins.start..bins.end.min(self.len())).min_by(|a, b| excess(a).total_cmp(&excess(b))).unwrap_or(bins.start)
    }

    /// Where the density among `bins` passes half way from `outside` to `inside`. A soft edge loses as many specks
    /// within that point as it gains beyond it.
    pub fn half_height(&self, bins: Range<usize>, outside: f64, inside: f64) -> Edge {
        let first = self.crossing(bins, outside.midpoint(inside));
        let border = self.positions[first] - self.pitch / 2.0;
        let Some(last_outside) = first.checked_sub(1) else { return Edge { position: border, is_seen: true } };
        // The two bins that meet there say where within them it lies.
        let filled =
            |index: usize| ((self.sum(index..index + 1).density() - outside) / (inside - outside)).clamp(0.0, 1.0);
        let gap = (self.positions[first] - self.positions[last_outside] - self.pitch).abs();
        if gap > HIDING_GAP_MM {
            return Edge { position: border, is_seen: false };
        }
        let shift = self.pitch * (1.0 - filled(first) - filled(last_outside)) - gap.copysign(self.pitch) / 2.0;
        Edge { position: border + shift, is_seen: true }
    }
}

pub(super) fn strongest(scored: impl Iterator<Item = (usize, f64)>) -> Option<(usize, f64)> {
    scored.max_by(|a, b| a.1.total_cmp(&b.1))
}
