//! What an outline alone says against an object being one grain of the taxon.

use crate::Reason;
use crate::exemplar::Sought;
use crate::geometry::Outline;

/// Of the exemplar's diameter. Aborted grains shrink to about 0.6.
const SIZES: (f32, f32) = (0.52, 1.9);
/// Below the exemplar's solidity. Two touching discs lose 0.12.
const MOST_HOLLOWS: f32 = 0.1;
/// A grain seen from its equator, or collapsed, can be twice as long as it is wide.
const MOST_ELONGATION: f32 = 2.3;

pub(crate) fn objection(outline: &Outline, sought: Sought) -> Option<Reason> {
    let diameter = outline.diameter();
    if diameter < SIZES.0 * sought.smallest {
        Some(Reason::TooSmall)
    } else if diameter > SIZES.1 * sought.largest {
        Some(Reason::TooLarge)
    } else if hollows(outline, sought) > MOST_HOLLOWS
        || outline.elongation() > MOST_ELONGATION * sought.elongation.sqrt()
    {
        Some(if diameter > sought.largest { Reason::Clump } else { Reason::Fragment })
    } else {
        None
    }
}

/// Whether nothing more can be hiding within an outline, as a second grain does in one that is dented or long.
pub(crate) fn is_one_object(outline: &Outline, sought: Sought) -> bool {
    let could_be_a_pair = outline.diameter() > 1.25 * sought.largest && outline.elongation() > 1.3 * sought.elongation;
    hollows(outline, sought) < 0.03 && !could_be_a_pair
}

/// How much less solid than the exemplar an outline is.
pub(crate) fn hollows(outline: &Outline, sought: Sought) -> f32 {
    (sought.solidity - outline.solidity()).max(0.0)
}

/// What an outline adds to an object's rank: up to a half for a wall all round, less what it has of hollows.
pub(crate) fn quality(outline: &Outline, wall: f32, sought: Sought) -> f32 {
    0.5 * wall - 2.0 * hollows(outline, sought)
}
