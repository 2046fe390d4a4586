//! What the amount of deposit along the tape says about the trap: a pump that was off, a clock that stalled, overload.

use std::ops::{AddAssign, Range};

use super::Fault;
use crate::tape::deposit::SMEAR_MM;
use crate::tape::locate::exceeds_glass;
use crate::tape::specks::Cell;
use crate::vector::quantile;

/// A pixel darker than this share of clear tape hides what lies under it.
const DARK: f32 = 0.6;
/// The dark share of the tape from which grains are lost. Ten times a usual day's debris darkens a tenth.
const OVERLOAD: f64 = 0.3;
const OVERLOAD_MM: f64 = 1.0;
/// With no glass to compare with, blank tape has under this share of the usual specks, and under so many in a mm²:
/// one in two litres of air.
const BLANK: (f64, f64) = (0.03, 10.0);
/// Specks in a mm². On tape that usually has fewer, their absence says nothing about the pump.
const LEAST_USUAL_DENSITY: f64 = 30.0;
/// So many mm² with under so many specks in each have seen no air at all.
const BARE_THROUGHOUT: (f64, f64) = (5.0, 1.0);
/// A band is this many times as loaded as the tape on each side: a stall of two hours.
const BAND_CONTRAST: f64 = 3.0;
/// The widths tried: the slit's, and less, since the jet is strongest in its middle.
const BAND_MM: [f64; 2] = [SMEAR_MM, 0.7 * SMEAR_MM];
/// Left out between a band and its sides, for its soft edges.
const BAND_EDGE_MM: f64 = 0.3;
/// The share of its load that a band loses across that edge. What the slit has smeared loses 0.4 at most.
const BAND_DROP: f64 = 0.55;
/// The least in a band for its load to mean anything: in specks, and as its dark share.
const LEAST_BAND: (f64, f64) = (600.0, 0.15);

/// What lies on part of the tape.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::tape) struct Load {
    /// The specks on the examined area in which they could be counted.
    specks: f64,
    clear_mm2: f64,
    examined_mm2: f64,
    examined_dark_mm2: f64,
    /// These include what is left out for being opaque.
    seen_mm2: f64,
    seen_dark_mm2: f64,
}

impl Load {
    /// Of `share` of a cell of `cell_mm2`.
    pub fn of(cell: &Cell, cell_mm2: f64, share: f64, left_out: Option<Fault>, clear_grey: f32) -> Self {
        let area = share * cell_mm2 * f64::from(cell.scanned);
        let dark = cell.greys.iter().filter(|&&grey| f32::from(grey) < DARK * clear_grey).count() as f64 / 8.0;
        let only_if = |condition: bool, value: f64| if condition { value } else { 0.0 };
        let (is_examined, is_seen) = (left_out.is_none(), matches!(left_out, None | Some(Fault::Obscured)));
        Self {
            specks: only_if(is_examined && !cell.is_solid(), share * f64::from(cell.specks)),
            clear_mm2: only_if(is_examined && !cell.is_solid(), area),
            examined_mm2: only_if(is_examined, area),
            examined_dark_mm2: only_if(is_examined, dark * area),
            seen_mm2: only_if(is_seen, area),
            seen_dark_mm2: only_if(is_seen, dark * area),
        }
    }

    pub fn examined_mm2(self) -> f64 {
        self.examined_mm2
    }

    fn density(self) -> Option<f64> {
        (self.clear_mm2 > 0.0).then(|| self.specks / self.clear_mm2)
    }

    fn darkness(self) -> Option<f64> {
        (self.seen_mm2 > 0.0).then(|| self.seen_dark_mm2 / self.seen_mm2)
    }
}

impl AddAssign for Load {
    fn add_assign(&mut self, other: Self) {
        self.specks += other.specks;
        self.clear_mm2 += other.clear_mm2;
        self.examined_mm2 += other.examined_mm2;
        self.examined_dark_mm2 += other.examined_dark_mm2;
        self.seen_mm2 += other.seen_mm2;
        self.seen_dark_mm2 += other.seen_dark_mm2;
    }
}

/// The loads of equal strips, from the early end.
pub(in crate::tape) struct Loads {
    pub strips: Vec<Load>,
    pub strip_mm: f64,
}

impl Loads {
    /// Each fault with the strips that have it. The ranges may overlap.
    pub fn faults(&self, glass_density: Option<f64>) -> Vec<(Fault, Range<usize>)> {
        let is_overloaded = |load: Load| load.examined_dark_mm2 > OVERLOAD * load.examined_mm2;
        let overloaded = self.windows(OVERLOAD_MM).filter(|window| is_overloaded(self.sum(window.clone())));
        let bands = BAND_MM.into_iter().filter_map(|mm| self.windows(mm).find(|window| self.is_band(window)));
        let stalled = bands.map(|band| band.start..self.strips.len());
        (self.blank(glass_density).into_iter().map(|strips| (Fault::Blank, strips)))
            .chain(overloaded.map(|strips| (Fault::Overloaded, strips)))
            .chain(stalled.map(|strips| (Fault::Stalled, strips)))
            .collect()
    }

    fn blank(&self, glass_density: Option<f64>) -> Vec<Range<usize>> {
        let densities = self.windows(SMEAR_MM).filter_map(|window| self.sum(window).density());
        let usual = f64::from(quantile(densities.map(|density| density as f32), 0.95).unwrap_or(0.0));
        let whole = self.sum(0..self.strips.len());
        if whole.clear_mm2 >= BARE_THROUGHOUT.0 && usual < BARE_THROUGHOUT.1 {
            return std::iter::once(0..self.strips.len()).collect();
        }
        let is_bare = |load: Load| match glass_density {
            Some(glass) => usual > 4.0 * glass && !exceeds_glass(load.specks, glass * load.clear_mm2),
            None => load.specks < (BLANK.0 * usual).min(BLANK.1) * load.clear_mm2,
        };
        // Only where the usual density would have left enough specks to miss.
        let is_blank = |load: Load| usual >= LEAST_USUAL_DENSITY && usual * load.clear_mm2 >= 50.0 && is_bare(load);
        self.windows(SMEAR_MM).filter(|window| is_blank(self.sum(window.clone()))).collect()
    }

    /// A stall leaves an even band with abrupt edges. A peak in the air is smeared, and rises over the slit's width.
    fn is_band(&self, window: &Range<usize>) -> bool {
        let (edge, start, end) = (self.strips_in(BAND_EDGE_MM), window.start, window.end);
        let side = self.strips_in(SMEAR_MM / 2.0);
        let before = |width: usize| start.saturating_sub(edge + width)..start.saturating_sub(edge);
        let after = |width: usize| end + edge..end + edge + width;
        // At each edge: the band's own rim, what lies just beyond it, and the tape further out.
        let edges = [
            [start..start + edge, before(edge), before(side)],
            [end.saturating_sub(edge)..end, after(edge), after(side)],
        ];
        let quarter = |nth: usize| start + nth * window.len() / 4..start + (nth + 1) * window.len() / 4;
        let stands_out = |measure: fn(Load) -> Option<f64>| {
            let of = |strips: &Range<usize>| measure(self.sum(strips.clone()));
            let Some(band) = of(window) else { return false };
            let is_step = |[rim, beyond, further]: &[Range<usize>; 3]| {
                Some(of(rim)? - of(beyond)? >= BAND_DROP * band && band >= BAND_CONTRAST * of(further)?)
            };
            let steps: Vec<bool> = edges.iter().filter_map(is_step).collect();
            let is_even = (0..4).all(|nth| of(&quarter(nth)).is_some_and(|quarter| quarter > 0.7 * band));
            is_even && !steps.is_empty() && !steps.contains(&false)
        };
        let band = self.sum(window.clone());
        band.specks >= LEAST_BAND.0 && stands_out(Load::density)
            || band.darkness().is_some_and(|darkness| darkness >= LEAST_BAND.1) && stands_out(Load::darkness)
    }

    fn strips_in(&self, mm: f64) -> usize {
        (mm / self.strip_mm).round().max(1.0) as usize
    }

    /// Every run of strips of that length, or all of a shorter tape.
    fn windows(&self, mm: f64) -> impl Iterator<Item = Range<usize>> + use<> {
        let length = self.strips_in(mm).min(self.strips.len());
        (0..=self.strips.len() - length).map(move |start| start..start + length)
    }

    fn sum(&self, strips: Range<usize>) -> Load {
        let mut sum = Load::default();
        self.strips.iter().take(strips.end).skip(strips.start).for_each(|&load| sum += load);
        sum
    }
}
