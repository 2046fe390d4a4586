//! `grains.csv` and `rejects.csv`.

use std::io::Write;

use exine_air::as_text;

use super::crops::Cropped;
use super::findings::{Entry, Size};

/// What one kind of result adds at the end of each row.
pub struct MoreColumns<'a> {
    pub titles: &'a [&'a str],
    pub fields: &'a dyn Fn(&Entry) -> Vec<String>,
}

impl MoreColumns<'_> {
    pub const NONE: Self = Self { titles: &[], fields: &|_| Vec::new() };
}

/// `label_title` heads the seventh column, which holds a grain's taxon or a reject's reason.
pub fn write(
    file: impl Write,
    entries: &[Entry],
    label_title: &str,
    more: &MoreColumns,
    cropped: &Cropped,
) -> anyhow::Result<()> {
    let mut table = csv::Writer::from_writer(file);
    let sizes = |unit: &str| {
        [
            format!("diameter_{unit}"),
            format!("major_axis_{unit}"),
            format!("minor_axis_{unit}"),
            format!("area_{unit}2"),
        ]
    };

    let first = ["image", "x0", "y0", "x1", "y1", "score", label_title, "id"];
    table.serialize((
        first,
        sizes("um"),
        sizes("px"),
        ["at_edge", "gate", "similarity", "crop", "crop_x", "crop_y"],
        more.titles,
    ))?;

    for entry in entries {
        let (candidate, bounds) = (entry.candidate, entry.candidate.outline.bounds());
        let label = entry.taxon.map(as_text).or(candidate.reject.map(|reason| reason.to_string()));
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
            (more.fields)(entry),
        ))?;
    }
    Ok(table.flush()?)
}

/// Empty where the size is unknown.
fn size_fields(size: Option<Size>) -> [String; 4] {
    size.map(|size| [size.diameter, size.major_axis, size.minor_axis, size.area].map(|value| format!("{value:.2}")))
        .unwrap_or_default()
}
