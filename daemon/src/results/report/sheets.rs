//! Contact sheets: the exemplars, the best grains, the borderline ones, and the rejects.

use std::path::Path;

use exine_mining::{Point, Reason};
use image::imageops::FilterType;
use maud::{Markup, html};

use super::figure::{figure, polygon};
use crate::results::crops::{Crop, Cropped};
use crate::results::{Entry, Findings, Summary, spread};

const THUMBNAIL_PX: u32 = 128;
const SHEET: usize = 30;
const SHEET_OF_A_REASON: usize = 20;

pub fn sheets(findings: &Findings, summary: &Summary, cropped: &Cropped, folder: &Path) -> anyhow::Result<Markup> {
    let sheet = |entries: Vec<&Entry>| {
        let cards = entries.into_iter().filter_map(|entry| Some(card(entry, cropped.get(entry.id)?, folder)));
        Ok::<_, anyhow::Error>(html! { div.sheet { @for card in cards { (card?) } } })
    };
    let (grains, mut rejects) = (findings.grains(), findings.rejects());
    rejects.retain(|reject| cropped.get(reject.id).is_some());
    let rejected_as = |reason: Reason| rejects.iter().filter(move |reject| reject.candidate.reject == Some(reason));
    let mut weakest: Vec<_> = grains.iter().collect();
    weakest.sort_by(|a, b| a.candidate.gate.total_cmp(&b.candidate.gate));
    weakest.truncate(SHEET);

    Ok(html! {
        h2 { @if findings.exemplars.len() == 1 { "Exemplar" } @else { "Exemplars" } }
        p { "If an outline here is not the whole grain and nothing else, crop it again." }
        div.sheet {
            @for exemplar in findings.exemplars {
                @let (picture, outline) = exemplar.portrait();
                figure {
                    (figure(picture, picture.dimensions(), polygon(outline, Point::default(), "grain"))?)
                    figcaption { (format!("{:.0} px", exemplar.diameter())) }
                }
            }
        }
        @if !grains.is_empty() {
            h2 { "Best grains" }
            (sheet(grains.iter().take(SHEET).collect())?)
            h2 { "Borderline grains" }
            p {
                "Counted, but nearest to the gate, which let through scores from "
                (format!("{:.2}", summary.thresholds.gate)) ". Look here first for mistakes."
            }
            (sheet(weakest)?)
        }
        h2 { "Rejected" }
        p { "Only what the search thought worth outlining is listed. Most debris never gets that far." }
        @for (&reason, count) in &summary.rejects {
            h3 { (meaning(reason)) " " small { (count) } }
            (sheet(spread(&rejected_as(reason).collect::<Vec<_>>(), SHEET_OF_A_REASON).copied().collect())?)
        }
    })
}

fn card(entry: &Entry, crop: Crop, folder: &Path) -> anyhow::Result<Markup> {
    let side = crop.side.min(THUMBNAIL_PX);
    let picture = image::open(folder.join(crop.path()))?.resize_exact(side, side, FilterType::Triangle).into_rgb8();
    let class = match entry.candidate.reject {
        None => "grain",
        Some(Reason::Doubtful) => "doubtful",
        Some(_) => "reject",
    };
    let outline = polygon(&entry.candidate.outline, Point::new(crop.x as f32, crop.y as f32), class);
    Ok(html! {
        figure title={ (entry.image) " at " (crop.x) ", " (crop.y) } {
            (figure(&picture, (crop.side, crop.side), outline)?)
            figcaption { "#" (entry.id) " · " (format!("{:.2}", entry.candidate.gate)) }
        }
    })
}

fn meaning(reason: Reason) -> &'static str {
    match reason {
        Reason::Doubtful => "Doubtful: neither like the grains nor clearly debris",
        Reason::Debris => "Debris",
        Reason::Clump => "Clumps: more than one thing in an outline",
        Reason::Fragment => "Fragments",
        Reason::Duplicate => "Second outlines of counted grains",
        Reason::TooSmall => "Too small",
        Reason::TooLarge => "Too large",
    }
}
