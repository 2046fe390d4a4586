//! The deposit's two long sides, on a profile across the tape.

use super::profile::{Edge, Profile, strongest};
use crate::tape::Doubt;

/// A side is soft, over about a millimetre. Densities are compared beyond that, over the window.
const SOFT_MM: f64 = 0.6;
const WINDOW_MM: f64 = 1.25;
/// From this contrast a step is a side. A deposit's own middle is up to twice as dense as its margins.
const CLEAR: f64 = 3.0;
/// A lesser step is still no feature of a deposit if it is abrupt: this contrast between windows so near.
const FAINT: f64 = 1.5;
const ABRUPT_MM: f64 = 0.4;
/// A side runs along at least this share of the scan. A clean corner is no side.
const LEAST_BREADTH: f64 = 0.25;

/// The side towards the profile's start, unless the deposit runs off the scan there.
pub(super) fn first(profile: &Profile) -> Result<Option<Edge>, Doubt> {
    let rises = profile.rises(WINDOW_MM).filter(|&(at, _)| profile.breadth(at) >= LEAST_BREADTH);
    let Some((at, _)) = strongest(rises) else { return Ok(None) };
    let (outside_mm, inside_mm) = (profile.mm(at), profile.mm(profile.len() - at));
    if inside_mm < SOFT_MM + WINDOW_MM / 4.0 {
        return Ok(None);
    }
    let clearance = SOFT_MM.min(outside_mm / 3.0);
    let outside = profile.window(at, -clearance - WINDOW_MM, -clearance);
    let inside = profile.window(at, SOFT_MM, SOFT_MM + WINDOW_MM);
    if inside.contrast_with(outside) >= CLEAR {
        // The strongest rise lies outside a soft side's middle, so the inner level is taken again from there.
        let reach = profile.bins_in(WINDOW_MM);
        let near = at.saturating_sub(reach)..at + reach;
        let middle = profile.crossing(near.clone(), outside.density().midpoint(inside.density()));
        let plateau = profile.window(middle, 1.5 * SOFT_MM, 1.5 * SOFT_MM + WINDOW_MM).density().max(inside.density());
        return Ok(Some(profile.half_height(near, outside.density(), plateau)));
    }
    let step = profile.window(at, 0.0, ABRUPT_MM).density() / profile.window(at, -ABRUPT_MM, 0.0).density();
    let is_faint_side = outside_mm > WINDOW_MM && step >= FAINT && inside.contrast_with(outside) >= FAINT;
    if is_faint_side { Err(Doubt::NoContrast) } else { Ok(None) }
}

/// Whether a lane of glass runs between two parts of what would be one deposit.
pub(super) fn is_split(profile: &Profile) -> bool {
    const LANE_MM: f64 = 1.0;
    let lane = profile.bins_in(LANE_MM);
    (lane..profile.len().saturating_sub(2 * lane)).any(|at| {
        let parts = [profile.sum(0..at), profile.sum(at + lane..profile.len())];
        parts.iter().all(|part| part.contrast_with(profile.sum(at..at + lane)) >= 2.0 * CLEAR)
    })
}
