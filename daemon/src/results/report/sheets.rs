//! Contact sheets.

use exine_mining::{Point, Reason, spread};
use image::imageops::FilterType;
use maud::{Markup, html};
use rayon::prelude::*;

use super::figure::{figure, polygon};
use crate::results::crops::{Crop, Cropped};
use crate::results::findings::Entry;
use crate::results::{Findings, Summary};

const THUMBNAIL_PX: u32 = 128;
const SHEET_OF_A_REASON: usize = 20;

/// The number under an object's picture.
pub type Score<'a> = &'a (dyn Fn(&Entry) -> f32 + Sync);

pub fn gate(entry: &Entry) -> f32 {
    entry.candidate.gate
}

pub fn sheet(entries: Vec<&Entry>, cropped: &Cropped, score: Score) -> anyhow::Result<Markup> {
    let cards = entries.into_par_iter().filter_map(|entry| Some(card(entry, cropped.get(entry.id)?, cropped, score)));
    let cards: Vec<Markup> = cards.collect::<anyhow::Result<_>>()?;
    Ok(html! { div.sheet { @for card in cards { (card) } } })
}

/// A sample for each reason.
pub fn rejects(findings: &Findings, summary: &Summary, cropped: &Cropped) -> anyhow::Result<Markup> {
    let rejected_as = |reason: Reason| -> Vec<&Entry> {
        let is_shown = |entry: &&Entry| entry.candidate.reject == Some(reason) && cropped.get(entry.id).is_some();
        findings.rejects.iter().filter(is_shown).collect()
    };
    Ok(html! {
        h2 { "Rejected" }
        p { "Only what the search thought worth outlining is listed. Most debris never gets that far." }
        @for (&reason, count) in &summary.rejects {
            h3 { (meaning(reason)) " " small { (count) } }
            (sheet(spread(&rejected_as(reason), SHEET_OF_A_REASON).copied().collect(), cropped, &gate)?)
        }
    })
}

fn card(entry: &Entry, crop: Crop, cropped: &Cropped, score: Score) -> anyhow::Result<Markup> {
    let side = crop.side.min(THUMBNAIL_PX);
    let picture = cropped.open(crop)?.resize_exact(side, side, FilterType::Triangle).into_rgb8();
    let class = match entry.candidate.reject {
        None => "grain",
        Some(Reason::Doubtful) => "doubtful",
        Some(_) => "reject",
    };
    let outline = polygon(&entry.candidate.outline, Point::new(crop.x as f32, crop.y as f32), class);
    Ok(html! {
        figure title={ (entry.image) " at " (crop.x) ", " (crop.y) } {
            (figure(&picture, (crop.side, crop.side), outline)?)
            figcaption { "#" (entry.id) " · " (format!("{:.2}", score(entry))) }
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
