//! `report.html`: one page that needs no other file, no script and no network.

mod figure;
mod histogram;
mod map;
mod sheets;

use std::path::Path;

pub use map::Map;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::crops::Cropped;
use super::{Findings, Summary};

pub fn page(
    findings: &Findings,
    summary: &Summary,
    map: &Map,
    cropped: &Cropped,
    folder: &Path,
) -> anyhow::Result<String> {
    let (diameters, unit) = findings.diameters();
    let input =
        findings.job.input.file_name().map_or(summary.input.path.as_str().into(), |name| name.to_string_lossy());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (summary.taxon) " in " (input) " · Exine" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (summary.taxon) " " small { "in " (input) } }
                @if summary.simulated {
                    p.notice { "Simulated slide: Exine drew these grains. The figures say nothing about real pollen." }
                }
                @for warning in &summary.warnings { p.notice { "Warning: " (warning) "." } }
                (figures(summary))
                h2 { "Where they lie" }
                (map.markup())
                @if !diameters.is_empty() {
                    h2 { "Sizes" }
                    p { "The diameter of the circle with each grain's area. Grains cut by an edge are not measured." }
                    (histogram::histogram(&diameters, unit))
                }
                (sheets::sheets(findings, summary, cropped, folder)?)
                footer {
                    @let models = &summary.models;
                    "Exine " (summary.exine_version) " with " (models.dino.repo) " and " (models.sam_encoder.repo) ", "
                    (models.dino.precision) " on " (models.provider) ". No person has checked these grains."
                }
            }
        }
    };
    Ok(page.into_string())
}

fn figures(summary: &Summary) -> Markup {
    let figure = |value: String, meaning: String| html! { div { dt { (value) } dd { (meaning) } } };
    let cut = if summary.grains_at_edge > 0 {
        format!(", {} of them cut by an edge", summary.grains_at_edge)
    } else {
        String::new()
    };
    html! {
        dl.figures {
            (figure(summary.grains.to_string(), format!("grains{cut}")))
            @if let Some(size) = &summary.diameter {
                @let range = format!("median diameter; nine in ten are {:.1} to {:.1}", size.p5, size.p95);
                (figure(format!("{:.1} {}", size.median, size.unit), range))
            }
            @match summary.input.scanned_mm2 {
                Some(area) => (figure(format!("{area:.*} mm²", if area < 1.0 { 3 } else { 1 }), "examined".into())),
                None => {
                    @let area = format!("{:.1} Mpx", summary.input.scanned_px / 1e6);
                    (figure(area, "examined; the pixel size is unknown".into()))
                }
            }
            (figure(format!("{:.1} s", summary.seconds.mine), "to mine".into()))
        }
    }
}
