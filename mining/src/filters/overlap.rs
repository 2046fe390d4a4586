//! Overlap suppression, by outlines: the boxes of touching grains overlap, but their outlines do not.

use crate::Reason;
use crate::geometry::{Neighbours, Outline};

/// Two outlines are of one object when they share this much of the smaller one.
const MOST_SHARED: f32 = 0.5;

/// What an outline is to the grains that it overlaps, if there are any.
pub(crate) fn overlap_reason(outline: &Outline, grains: &[&Outline]) -> Option<Reason> {
    /// Outlines of one object differ in area by less than this factor.
    const SAME_AREA: f32 = 1.5;
    match grains {
        [] => None,
        [grain] if outline.area() * SAME_AREA < grain.area() => Some(Reason::Fragment),
        [grain] if outline.area() < SAME_AREA * grain.area() => Some(Reason::Duplicate),
        _ => Some(Reason::Clump),
    }
}

/// Outlines that stand, no two of them of one object.
pub(crate) struct Standing<'a>(Neighbours<&'a Outline>);

impl<'a> Standing<'a> {
    /// No outline is larger than `reach` across.
    pub fn new(reach: f32) -> Self {
        Self(Neighbours::new(reach))
    }

    /// The standing outlines that are of the same object as `outline`.
    pub fn rivals(&self, frame: usize, outline: &Outline) -> Vec<&'a Outline> {
        let is_rival = |other: &&Outline| outline.shared_area(other) > MOST_SHARED * outline.area().min(other.area());
        self.0.near(frame, outline.centre()).copied().filter(is_rival).collect()
    }

    /// Lets `outline` stand unless it has a rival, and says whether it does. Offer the best first.
    pub fn offer(&mut self, frame: usize, outline: &'a Outline) -> bool {
        let stands = self.rivals(frame, outline).is_empty();
        if stands {
            self.0.insert(frame, outline.centre(), outline);
        }
        stands
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Point;

    #[test]
    fn touching_grains_stand_and_copies_parts_and_clumps_do_not() {
        let disc = |x: f32, radius: f32| Outline::from_radii(Point::new(x, 59.0), |_| radius);
        let [left, right, copy, part, clump] =
            [disc(59.0, 10.0), disc(77.0, 10.0), disc(61.0, 10.0), disc(55.0, 4.0), disc(68.0, 20.0)];
        let mut standing = Standing::new(60.0);
        let stood = [&left, &right, &copy, &part, &clump].map(|outline| standing.offer(0, outline));
        assert_eq!(stood, [true, true, false, false, false]);
        assert_eq!(standing.rivals(0, &clump).len(), 2);
        assert!(standing.offer(1, &copy), "another frame is another place");
    }
}
