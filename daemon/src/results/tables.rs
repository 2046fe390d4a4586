//! `grains.csv` and `rejects.csv`.

use std::io::Write;

use exine_air::as_text;

use super::crops::Cropped;
use super::{Entry, Size};

/// What the seventh column holds.
#[derive(Clone, Copy)]
pub enum Label<'a> {
    Taxon(&'a str),
    Reason,
}

pub fn write(file: impl Write, entries: &[Entry], label: Label, cropped: &Cropped) -> anyhow::Result<()> {
    let mut table = csv::Writer::from_writer(file);
    let sizes = |unit: &str| {
        [
            format!("diameter_{unit}"),
            format!("major_axis_{unit}"),
            format!("minor_axis_{unit}"),
            format!("area_{unit}2"),
        ]
    };
    let label_title = if matches!(label, Label::Reason) { "reason" } else { "taxon" };
    let first = ["image", "x0", "y0", "x1", "y1", "score", label_title, "id"];
    table.serialize((
        first,
        sizes("um"),
        sizes("px"),
        ["at_edge", "gate", "similarity", "crop", "crop_x", "crop_y"],
    ))?;

    for entry in entries {
        let (candidate, bounds) = (entry.candidate, entry.candidate.outline.bounds());
        let label = match label {
            Label::Taxon(taxon) => as_text(taxon),
            Label::Reason => candidate.reject.map(|reason| reason.to_string()).unwrap_or_default(),
        };
        // Rounding can leave an outline that was cut at the frame a hair beyond it.
        let corners = [bounds.x0, bounds.y0, bounds.x1, bounds.y1].map(|edge| format!("{:.1}", edge.max(0.0)));
        let [score, gate, similarity] =
            [candidate.score, candidate.gate, candidate.similarity].map(|value| format!("{value:.4}"));
        let crop = cropped.get(entry.id);
        let crop = (crop.map(|crop| crop.path()), crop.map(|crop| crop.x), crop.map(|crop| crop.y));
        let sizes = [entry.microns(), entry.pixels()].map(size_fields);
        table.serialize((
            as_text(entry.image),
            corners,
            score,
            label,
            entry.id,
            sizes,
            candidate.at_edge,
            gate,
            similarity,
            crop,
        ))?;
    }
    Ok(table.flush()?)
}

/// Empty where the size is unknown.
fn size_fields(size: Option<Size>) -> [String; 4] {
    size.map(|size| [size.diameter, size.major_axis, size.minor_axis, size.area].map(|value| format!("{value:.2}")))
        .unwrap_or_default()
}
