//! The outlined objects of a run, numbered and measured as the files give them.

use std::borrow::Cow;
use std::path::Path;

use exine_hw::{Input, MicronsPerPixel};
use exine_mining::Candidate;

pub struct Findings<'a> {
    pub(super) path: &'a Path,
    pub(super) input: &'a Input,
    /// As the user gave it.
    pub(super) given_um_per_px: Option<MicronsPerPixel>,
    /// Each best first.
    pub(super) grains: Vec<Entry<'a>>,
    pub(super) rejects: Vec<Entry<'a>>,
}

/// A candidate with what the files say of it.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    /// From 1: the grains, and then the rejects.
    pub id: usize,
    pub image: &'a str,
    pub candidate: &'a Candidate,
    /// `None` for a reject.
    pub taxon: Option<&'a str>,
    um_per_px: Option<MicronsPerPixel>,
}

/// In pixels or in micrometres.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub diameter: f64,
    pub major_axis: f64,
    pub minor_axis: f64,
    pub area: f64,
}

impl<'a> Findings<'a> {
    /// `input` was opened from `path`. Each grain comes with its taxon.
    pub fn new(
        path: &'a Path,
        input: &'a Input,
        given_um_per_px: Option<MicronsPerPixel>,
        grains: impl Iterator<Item = (&'a Candidate, &'a str)>,
        rejects: &'a [Candidate],
    ) -> Self {
        let empty = Self { path, input, given_um_per_px, grains: Vec::new(), rejects: Vec::new() };
        let entry = |id, candidate: &'a Candidate, taxon| Entry {
            id,
            image: &input.frames()[candidate.frame].name,
            candidate,
            taxon,
            um_per_px: empty.um_per_px(candidate.frame),
        };
        let grains: Vec<_> = (1..).zip(grains).map(|(id, (grain, taxon))| entry(id, grain, Some(taxon))).collect();
        let rejects = (1 + grains.len()..).zip(rejects).map(|(id, reject)| entry(id, reject, None)).collect();
        Self { grains, rejects, ..empty }
    }

    /// The input's name, without its folder.
    pub(super) fn name(&self) -> Cow<'a, str> {
        self.path.file_name().unwrap_or(self.path.as_os_str()).to_string_lossy()
    }

    pub(super) fn um_per_px(&self, frame: usize) -> Option<MicronsPerPixel> {
        self.given_um_per_px.or(self.input.frames()[frame].um_per_px)
    }
}

impl Entry<'_> {
    /// `None` where an edge cuts the object: the size of a part would pass for the whole's.
    pub fn pixels(&self) -> Option<Size> {
        self.size(1.0)
    }

    pub fn microns(&self) -> Option<Size> {
        self.size(self.um_per_px?.get())
    }

    fn size(&self, scale: f64) -> Option<Size> {
        let outline = &self.candidate.outline;
        let (measures, length) = (outline.measures(), |pixels: f32| scale * f64::from(pixels));
        (!self.candidate.at_edge).then(|| Size {
            diameter: length(outline.diameter()),
            major_axis: length(measures.major_axis),
            minor_axis: length(measures.minor_axis),
            area: scale * length(measures.area),
        })
    }
}
