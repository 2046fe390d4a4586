//! What was examined, along the tape.

use std::ops::Range;

use super::{Flag, Flags, TapeMm, Trap};
use crate::Error;

/// Lengths that differ by less are the same, but for rounding.
const HAIR_MM: f64 = 1e-6;
/// The centre of a large grain that is cut by the scan's edge may lie this far beyond it.
const OVERHANG_MM: f64 = 0.2;
/// Twelve transverse sweeps, one in every two hours, are an accepted way to read a whole day.
const LONGEST_SAMPLING_GAP_HOURS: f64 = 2.0;
const LONGEST_TAPE_HOURS: f64 = 31.0 * 24.0;

/// A slice across the tape. It should be thin, about 0.1 mm, since its area is taken to be even along it.
#[derive(Clone, Debug, PartialEq)]
pub struct Strip {
    pub from: TapeMm,
    pub to: TapeMm,
    /// What was really examined: without unscanned, blurred or hidden parts. More than the deposit's width counts as
    /// that width, because grains that strayed past it came with the same air.
    pub area_mm2: f64,
    pub flags: Flags,
}

impl Strip {
    fn is_counted(&self) -> bool {
        self.area_mm2 > 0.0 && !self.flags.contains(Flag::Blank)
    }

    fn mm(&self) -> Range<f64> {
        self.from.0..self.to.0
    }
}

/// Checked strips, in order.
pub(super) struct Tape {
    strips: Vec<Strip>,
    /// The stretches that the counted strips stand for.
    covered: Vec<Range<f64>>,
    width_mm: f64,
    pub length: TapeMm,
}

/// What was examined of one stretch.
pub(super) struct Stretch {
    pub area_mm2: f64,
    pub covered_mm: f64,
    pub flags: Flags,
}

impl Tape {
    pub fn new(strips: &[Strip], trap: &Trap) -> Result<Self, Error> {
        let mut strips = strips.to_vec();
        strips.sort_by(|a, b| a.from.0.total_cmp(&b.from.0));
        let mut length = 0.0;
        for Strip { from: TapeMm(from), to: TapeMm(to), area_mm2, .. } in &strips {
            if !(*from >= length - HAIR_MM && to > from && *area_mm2 >= 0.0) {
                let strip = format!("the strip from {from} to {to} mm, of {area_mm2} mm²,");
                return Err(Error::invalid(format!("{strip} is impossible or overlaps another")));
            }
            length = *to;
        }
        check_length(TapeMm(length), trap)?;
        let covered = covered(&strips, length, LONGEST_SAMPLING_GAP_HOURS * trap.tape_speed_mm_h);
        Ok(Self { strips, covered, width_mm: trap.deposit_width_mm, length: TapeMm(length) })
    }

    pub fn stretch(&self, mm: &Range<f64>) -> Stretch {
        let (mut area_mm2, mut flags) = (0.0, Flags::NONE);
        for strip in &self.strips {
            let shared = shared_mm(&strip.mm(), mm);
            if shared > HAIR_MM {
                flags |= strip.flags;
                if strip.is_counted() {
                    area_mm2 += shared * (strip.area_mm2 / (strip.to.0 - strip.from.0)).min(self.width_mm);
                }
            }
        }
        let covered_mm = self.covered.iter().fold(0.0, |sum, covered| sum + shared_mm(covered, mm));
        Stretch { area_mm2, covered_mm, flags }
    }

    /// Where a grain counts. It does not where its strip gives no air.
    pub fn place(&self, TapeMm(mm): TapeMm) -> Result<Option<f64>, Error> {
        let after = self.strips.partition_point(|strip| strip.to.0 <= mm);
        let distance = |strip: &Strip| (strip.from.0 - mm).max(mm - strip.to.0).max(0.0);
        // The later strip comes first, to win a tie on the edge between two.
        let beside = self.strips.get(after).into_iter().chain(after.checked_sub(1).map(|at| &self.strips[at]));
        let nearest = beside.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let strip = nearest
            .filter(|strip| mm.is_finite() && distance(strip) <= OVERHANG_MM)
            .ok_or_else(|| Error::invalid(format!("a grain at {mm} mm lies outside the examined tape")))?;
        Ok(strip.is_counted().then(|| mm.min(strip.to.0 - 2.0 * HAIR_MM).max(strip.from.0)))
    }
}

pub(super) fn check_length(TapeMm(mm): TapeMm, trap: &Trap) -> Result<(), Error> {
    if (1.0 / 3600.0..=LONGEST_TAPE_HOURS).contains(&(mm / trap.tape_speed_mm_h)) {
        return Ok(());
    }
    Err(Error::invalid(format!("{mm} mm of tape is under a second or over a month; check the pixel size")))
}

/// Joins counted strips across the short gaps between sweeps. A gap with a flag in it is a loss, and stays a gap.
fn covered(strips: &[Strip], length: f64, longest_gap: f64) -> Vec<Range<f64>> {
    let mut covered: Vec<Range<f64>> = Vec::new();
    let mut is_lost = false;
    for strip in strips {
        if !strip.is_counted() {
            is_lost |= !strip.flags.is_empty();
            continue;
        }
        match covered.last_mut() {
            Some(last) if !is_lost && strip.from.0 - last.end < longest_gap => last.end = strip.to.0,
            None if !is_lost && strip.from.0 < longest_gap / 2.0 => covered.push(0.0..strip.to.0),
            _ => covered.push(strip.mm()),
        }
        is_lost = false;
    }
    if let Some(last) = covered.last_mut().filter(|last| !is_lost && length - last.end < longest_gap / 2.0) {
        last.end = length;
    }
    covered
}

fn shared_mm(a: &Range<f64>, b: &Range<f64>) -> f64 {
    (a.end.min(b.end) - a.start.max(b.start)).max(0.0)
}
