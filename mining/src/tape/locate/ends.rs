//! The deposit's two ends, on a profile along the tape.
//!
//! The air can be a hundred times cleaner at night than by day, so an end is not where the density is lowest or falls
//! most. It is where the tape stops being any denser than bare glass.

use std::ops::Range;

use super::profile::{Bins, Edge, Profile, SIGNIFICANT, Tally, strongest};
use crate::tape::deposit::SMEAR_MM;
use crate::tape::{Doubt, Mounting};

/// Tape is this much denser than glass, and three standard deviations more. Dust is not quite even.
const OVER_GLASS: f64 = 1.3;
/// The window in which tape is told from glass, and the shortest run of such windows that is not a line of dirt.
const WINDOW_MM: f64 = 1.0;
const SHORTEST_RUN_MM: f64 = 1.6;
/// The distances within which an end may reach its full density: from a cut to the slit's smear, and a little more.
const RISES_MM: [f64; 4] = [0.4, 0.8, 1.6, 3.0];
/// It has, if the second half of that distance holds this share of what follows. A straight ramp holds a half.
const LEVELLED: f64 = 0.7;
/// With no glass to compare with, an abrupt step of less than the first contrast is ignored, and one of more than the
/// second is a cut with glass beyond it.
const CUT_CONTRAST: (f64, f64) = (4.0, 15.0);
/// Such a step runs across at least this share of the scan. A clean corner is no end.
const LEAST_BREADTH: f64 = 0.5;
/// How exactly a day is cut from the drum's tape.
const CUTTING_MM: f64 = 0.6;

/// What bare glass looks like.
pub(super) struct Glass<'a> {
    pub overall: Tally,
    /// Beside the deposit, along its length.
    pub flanks: Option<&'a Bins>,
}

impl Glass<'_> {
    /// Dirt that covers the flanks as well is not deposit.
    fn density_at(&self, position: f64) -> f64 {
        let beside = self.flanks.map_or(0.0, |flanks| flanks.near(position, WINDOW_MM).density());
        beside.max((self.overall.specks + 1.0) / self.overall.clear_mm2)
    }

    fn is_exceeded(&self, position: f64, tally: Tally) -> bool {
        exceeds_glass(tally.specks, self.density_at(position) * tally.clear_mm2)
    }
}

/// Whether so many specks are more than glass would show, which has `expected` on average.
pub(in crate::tape) fn exceeds_glass(specks: f64, expected: f64) -> bool {
    specks > OVER_GLASS * expected + 3.0 * expected.max(1.0).sqrt()
}

/// The end towards the profile's start, unless the deposit runs off the scan there. `lanes` are the same profile in
/// several parts across the tape.
pub(super) fn first(profile: &Profile, lanes: &[Bins], glass: &Glass) -> Result<Option<Edge>, Doubt> {
    let start = first_run(profile, lanes, glass).ok_or(Doubt::NoContrast)?;
    let bare = glass.density_at(profile.position(start));
    let reach = profile.bins_in(WINDOW_MM);
    // Where the first trace of deposit is. The run's windows reach half their length past it.
    let faintest = profile.window(start, 0.0, WINDOW_MM).density().min(4.0 * bare + 10.0).midpoint(bare);
    let foot = profile.crossing(start.saturating_sub(reach)..start + 2 * reach, faintest);
    if profile.window(foot, 0.0, WINDOW_MM).evidence_over(profile.sum(0..foot)) < SIGNIFICANT / 2.0 {
        // Too little lies before it to matter, or else too little sets it apart.
        return if profile.mm(foot) < WINDOW_MM / 2.0 { Ok(None) } else { Err(Doubt::UnclearEnd) };
    }
    // Tape too faint for a run shows over a longer stretch; in both halves of it, unlike a line of dirt.
    let (far, near) = (foot.saturating_sub(profile.bins_in(4.0 * SMEAR_MM)), foot.saturating_sub(reach));
    let is_tape =
        |bins: Range<usize>| glass.is_exceeded(profile.position(bins.start.midpoint(bins.end)), profile.sum(bins));
    if is_tape(far..far.midpoint(near)) && is_tape(far.midpoint(near)..near) {
        return Err(Doubt::UnclearEnd);
    }

    let excess = |from_mm, to_mm| profile.window(foot, from_mm, to_mm).density() - bare;
    let has_levelled = |&rise: &f64| {
        let second_half = profile.window(foot, rise / 2.0, rise);
        let noise = second_half.specks.sqrt() / second_half.clear_mm2;
        excess(rise / 2.0, rise) - 2.0 * noise > LEVELLED * excess(rise, 2.0 * rise).max(0.0)
    };
    let rise = RISES_MM.into_iter().find(has_levelled).ok_or(Doubt::UnclearEnd)?;
    let inside = bare + excess(0.75 * rise, 1.75 * rise);
    Ok(Some(profile.half_height(foot.saturating_sub(reach / 2)..foot + profile.bins_in(rise), bare, inside)))
}

/// The first bin of the first stretch that is denser than glass in most lanes.
fn first_run(profile: &Profile, lanes: &[Bins], glass: &Glass) -> Option<usize> {
    let is_dense = |at| glass.is_exceeded(profile.position(at), profile.window(at, -WINDOW_MM / 2.0, WINDOW_MM / 2.0));
    let bins: Vec<(usize, bool)> = (0..profile.len()).map(|at| (at, is_dense(at))).collect();
    let shortest = profile.bins_in(SHORTEST_RUN_MM).min(profile.len());
    let runs = bins.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1 && run.len() >= shortest);
    let fills_width = |&(first, last): &(usize, usize)| {
        let (from, to) = (profile.position(first), profile.position(last));
        let middle = from.midpoint(to);
        let tallies = lanes.iter().map(|lane| lane.near(middle, (to - from).abs() / 2.0));
        let votes = tallies.filter(|tally| tally.clear_mm2 > 0.0).map(|tally| glass.is_exceeded(middle, tally));
        votes.map(|is_dense| if is_dense { 1 } else { -1 }).sum::<i32>() >= 0
    };
    runs.map(|run| (run[0].0, run[run.len() - 1].0)).find(fills_width).map(|(first, _)| first)
}

/// The glass at the profile's start, for a scan that shows none beside the deposit. `None` if that is tape.
pub(super) fn glass_before(profile: &Profile, scan_mm: f64, mounting: &Mounting) -> Result<Option<Tally>, Doubt> {
    let spare_mm = scan_mm - mounting.day.0;
    if spare_mm.abs() < CUTTING_MM {
        return Ok(None);
    }
    let outermost = profile.window(0, 0.0, WINDOW_MM);
    if spare_mm > 0.0 && profile.sum(0..profile.len()).contrast_with(outermost) >= CUT_CONTRAST.0 {
        return Ok(Some(outermost));
    }
    // The lesser of what follows at once and further on, so that the band of a stalled clock is not taken for an end.
    let contrast = |at: usize| {
        let (before, further) = (profile.sum(0..at), profile.window(at, 1.25 * SMEAR_MM, 2.5 * SMEAR_MM));
        let at_once = profile.window(at, 0.0, WINDOW_MM).contrast_with(before);
        match further.clear_mm2 > 0.0 {
            true => at_once.min(further.contrast_with(before)),
            false if scan_mm < 2.5 * SMEAR_MM && profile.mm(profile.len() - at) > 0.75 * WINDOW_MM => at_once,
            false => 1.0,
        }
    };
    let steps = profile
        .rises(WINDOW_MM / 2.0)
        .filter(|&(at, _)| profile.breadth(at) >= LEAST_BREADTH && contrast(at) >= CUT_CONTRAST.0);
    let Some((at, _)) = strongest(steps) else { return Ok(None) };
    let density = |from_mm, to_mm| profile.window(at, from_mm, to_mm).density();
    let is_abrupt =
        density(0.05, 0.4) > LEVELLED * density(0.4, 1.6) && density(-0.4, -0.05) < density(0.05, 0.4) / 3.0;
    if is_abrupt && contrast(at) >= CUT_CONTRAST.1 {
        Ok(Some(profile.sum(0..at)))
    } else if is_abrupt || is_quicker_than_air(profile, at) {
        Err(Doubt::UnclearEnd)
    } else {
        Ok(None)
    }
}

/// Whether the rise near a bin lacks the long foot that the slit gives to even a sudden change in the air.
fn is_quicker_than_air(profile: &Profile, near: usize) -> bool {
    // On a ramp as long as the smear, this window before its middle has risen this share of the way.
    const FOOT_MM: (f64, f64) = (-0.9, -0.45);
    const RISEN: f64 = 0.16;
    let reach = profile.bins_in(WINDOW_MM);
    let low = profile.sum(0..near.saturating_sub(reach / 2).max(1)).density();
    let high = profile.window(near, WINDOW_MM, SMEAR_MM).density();
    let middle = profile.crossing(near.saturating_sub(reach)..near + reach, low.midpoint(high));
    let foot = profile.window(middle, FOOT_MM.0, FOOT_MM.1);
    let expected = |risen: f64| (low + risen * (high - low)) * foot.clear_mm2;
    foot.specks < expected(RISEN / 3.0).min(expected(RISEN) - 3.0 * expected(RISEN).sqrt())
}
