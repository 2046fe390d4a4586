//! The angle at which the deposit lies: the one at which its edges are sharpest.

use rayon::prelude::*;

use super::profile::{Profile, SIGNIFICANT};
use super::scan::Scan;
use crate::tape::EarlyEnd;
use crate::tape::axes::Axes;
use crate::vector::maximum;

/// Beyond it, another side of the image is the early one.
const MOST_DEGREES: f64 = 45.0;
/// Each search's step in degrees, and its window in mm. A step moves the end of a day's edge by under half a window.
const COARSE: (f64, f64) = (0.5, 1.0);
const FINE: (f64, f64) = (0.05, 0.5);
/// The coarse search can miss by this much on a short piece, whose edges hardly move within its window.
const FINE_REACH_DEGREES: f64 = 2.0;
/// An edge shorter than this says too little about its direction.
const SHORTEST_EDGE_MM: f64 = 3.0;
/// A scanned area is taken to be turned if that shrinks the rectangle around it to this share.
const TIGHTER: f64 = 0.97;

/// In radians. `coarse` is `fine` with fewer, larger samples.
pub(super) fn of_edges(coarse: &Scan, fine: &Scan) -> f64 {
    let (along, across) = coarse.scanned(axes(0.0));
    if along.length().min(across.length()) < SHORTEST_EDGE_MM {
        return 0.0;
    }
    let rough = best(0.0, MOST_DEGREES, COARSE.0, |degrees| sharpness(coarse, degrees, COARSE.1));
    let degrees = best(rough, FINE_REACH_DEGREES, FINE.0, |degrees| sharpness(fine, degrees, FINE.1));
    let is_askew = sharpness(fine, degrees, FINE.1) > sharpness(fine, 0.0, FINE.1) + SIGNIFICANT;
    if is_askew { degrees.to_radians() } else { 0.0 }
}

/// In radians, for a scanner that followed the deposit's outline and left out all the glass.
pub(super) fn of_scanned_area(coarse: &Scan) -> f64 {
    let area = |degrees| {
        let (along, across) = coarse.scanned(axes(degrees));
        along.length() * across.length()
    };
    let rough = best(0.0, MOST_DEGREES, COARSE.0, |degrees| -area(degrees));
    let degrees = best(rough, COARSE.0, FINE.0, |degrees| -area(degrees));
    if area(degrees) < TIGHTER * area(0.0) { degrees.to_radians() } else { 0.0 }
}

/// A rectangle's skew is the same from any end.
fn axes(degrees: f64) -> Axes {
    Axes::new(EarlyEnd::Left, degrees.to_radians())
}

fn best(around: f64, reach: f64, step: f64, score: impl Fn(f64) -> f64 + Sync) -> f64 {
    let steps = (reach / step).round() as i32;
    let angles = (-steps..=steps).into_par_iter().map(|nth| around + f64::from(nth) * step);
    let scored: Vec<_> = angles.map(|degrees| (degrees, score(degrees))).collect();
    scored.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(around, |(degrees, _)| degrees)
}

/// The evidence for the strongest rise and the strongest fall on both axes.
fn sharpness(scan: &Scan, degrees: f64, window_mm: f64) -> f64 {
    let axes = axes(degrees);
    let steps = |bins| {
        let rises = tapered_rises(&Profile::new(&bins), window_mm);
        f64::from(maximum(rises.iter().copied()).max(0.0) + maximum(rises.iter().map(|rise| -rise)).max(0.0))
    };
    steps(scan.along(axes, |_| true)) + steps(scan.across(axes))
}

/// The mean over windows of several lengths. With one, the specks that cross its far end as the angle changes would
/// drown what those at the edge say.
fn tapered_rises(profile: &Profile, window_mm: f64) -> Vec<f32> {
    const LENGTHS: [f64; 6] = [0.5, 0.75, 1.0, 1.25, 1.5, 1.75];
    let mut rises = vec![0.0; profile.len()];
    for (at, evidence) in LENGTHS.iter().flat_map(|share| profile.rises(share * window_mm)) {
        rises[at] += evidence as f32 / LENGTHS.len() as f32;
    }
    rises
}
