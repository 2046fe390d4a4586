//! The parts of `report.html`: one page that needs no other file, no script and no network.

pub mod figure;
mod map;
pub mod sheets;

pub use map::Map;
use maud::{Markup, Render, html};

use super::{Findings, Summary};

/// `body` between the title and warnings, and the line that says what made it.
pub fn page(subject: &str, findings: &Findings, summary: &Summary, body: Markup) -> Markup {
    let body = html! {
        h1 { (subject) " " small { "in " (findings.name()) } }
        @if summary.simulated {
            p.notice { "Simulated slide: Exine drew these grains. The figures say nothing about real pollen." }
        }
        @for warning in &summary.warnings { p.notice { "Warning: " (warning) "." } }
        (body)
        footer {
            @let models = &summary.models;
            "Exine " (summary.exine_version) " with " (models.dino.repo) " and " (models.sam_encoder.repo) ", "
            (models.dino.precision) " on " (models.provider) ". No person has checked these grains."
        }
    };
    crate::page::page(&format!("{subject} in {}", findings.name()), body)
}

/// One of the large figures in a `dl.figures`.
pub fn headline(value: impl Render, meaning: impl Render) -> Markup {
    html! { div { dt { (value) } dd { (meaning) } } }
}

pub fn square_mm(area: f64) -> String {
    format!("{area:.*} mm²", if area < 1.0 { 3 } else { 1 })
}

pub fn grains(count: usize) -> String {
    format!("{count} {}", if count == 1 { "grain" } else { "grains" })
}
