//! The part of a model that tells taxa apart: fitted to all grains, and calibrated on folds of them.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibration::{Calibration, HeldOut, Taxa, likeliest};
use super::discriminant::Discriminant;
use super::folds::FOLDS;
use super::sizes::{Size, SizeUnit};
use super::validation::Answer;
use super::{Example, Labelled};
use crate::vector::quantile;

/// Below this many held-out grains, the usual calibration is better than a fitted one.
const LEAST_HELD_OUT: usize = 20;

#[derive(Serialize, Deserialize)]
pub(super) struct Namer {
    pub taxa: Taxa,
    pub calibration: Calibration,
}

pub(super) struct Fitted<'a> {
    pub namer: Namer,
    /// Each taxon's grains, less the strays.
    pub kept: Vec<Vec<Labelled<'a>>>,
    pub answers: Vec<Answer>,
    pub is_calibrated: bool,
}

impl Namer {
    /// From each taxon's grains and their folds.
    pub fn fit<'a>(by_taxon: &[Vec<Labelled<'a>>], folds: &[Vec<Option<usize>>], unit: SizeUnit) -> Fitted<'a> {
        let trials: Vec<Trial> =
            (0..FOLDS).into_par_iter().flat_map_iter(|fold| try_fold(by_taxon, folds, fold, unit)).collect();

        let mut is_stray: Vec<_> = by_taxon.iter().map(|grains| vec![false; grains.len()]).collect();
        for (taxon, strays) in is_stray.iter_mut().enumerate() {
            let own = || trials.iter().filter(|trial| trial.held_out.taxon == taxon && trial.is_stray());
            // Many strays are no contamination: the two taxa look alike, and the report shows it.
            if own().count() * 5 <= strays.len() {
                own().for_each(|trial| strays[trial.nth] = by_taxon[taxon][trial.nth].is_mined);
            }
        }
        let kept = select(by_taxon, |taxon, nth| !is_stray[taxon][nth]);
        let taxa = fit(&kept, unit);

        let (strays, sound): (Vec<_>, Vec<_>) = trials.into_iter().partition(|it| is_stray[it.held_out.taxon][it.nth]);
        let shortfalls = shortfalls(&sound);
        let mut held_out: Vec<_> = sound.into_iter().map(|trial| trial.held_out).collect();
        let is_calibrated = held_out.len() >= LEAST_HELD_OUT;
        let mut calibration = Calibration::guessed(&taxa);
        if is_calibrated {
            calibration = calibration.fitted(&held_out);
            calibration.shortfalls = shortfalls;
        }
        tracing::debug!("{calibration:?}");
        held_out.extend(strays.into_iter().map(|trial| trial.held_out));

        let answers: Vec<_> =
            held_out.iter().map(|it| (it.taxon, likeliest(&calibration.probabilities(&it.evidence)))).collect();
        Fitted { namer: Self { taxa, calibration }, kept, answers, is_calibrated }
    }
}

struct Trial {
    held_out: HeldOut,
    /// Among its taxon's grains.
    nth: usize,
    /// From its own taxon, and from the nearest other, with and without its own in the model.
    own_shortfall: f32,
    other_shortfall: f32,
    shortfall_if_unknown: Option<f32>,
}

impl Trial {
    /// As typical of another taxon as that taxon's own grains are, and nothing like its own.
    fn is_stray(&self) -> bool {
        let (known, unknown) = Calibration::USUAL_SHORTFALLS;
        self.other_shortfall < 2.0 * known && self.own_shortfall > unknown
    }
}

fn try_fold(by_taxon: &[Vec<Labelled>], folds: &[Vec<Option<usize>>], fold: usize, unit: SizeUnit) -> Vec<Trial> {
    const BATCH: usize = 256;
    let places = folds.iter().enumerate().flat_map(|(taxon, folds)| (0..folds.len()).map(move |nth| (taxon, nth)));
    let held: Vec<_> = places.filter(|&(taxon, nth)| folds[taxon][nth] == Some(fold)).collect();
    if held.is_empty() {
        return Vec::new();
    }
    let taxa = fit(&select(by_taxon, |taxon, nth| folds[taxon][nth] != Some(fold)), unit);
    let trial = |(&(taxon, nth), whitened): (&(usize, usize), Vec<f32>)| {
        let evidence = taxa.evidence(&whitened, diameter(&by_taxon[taxon][nth], unit));
        let others = (0..by_taxon.len()).filter(|&other| other != taxon);
        let other = others.min_by(|&a, &b| evidence.distances[a].total_cmp(&evidence.distances[b]));
        Trial {
            nth,
            own_shortfall: taxa.shortfall(&evidence, taxon, None),
            other_shortfall: other.map_or(1.0, |other| taxa.shortfall(&evidence, other, None)),
            shortfall_if_unknown: other
                .filter(|_| by_taxon.len() > 2)
                .map(|other| taxa.shortfall(&evidence, other, Some(taxon))),
            held_out: HeldOut { taxon, evidence, weight: 1.0 / by_taxon[taxon].len().max(LEAST_HELD_OUT) as f32 },
        }
    };
    let batch = |held: &[(usize, usize)]| {
        let looks: Vec<_> = held.iter().map(|&(taxon, nth)| by_taxon[taxon][nth].example.look()).collect();
        held.iter().zip(taxa.discriminant.whiten(&looks)).map(trial).collect::<Vec<_>>()
    };
    held.chunks(BATCH).flat_map(batch).collect()
}

/// The median shortfall of held-out grains, and of the same grains with their whole taxon left out.
fn shortfalls(trials: &[Trial]) -> (f32, f32) {
    /// Narrower than this, the two overlap so much that the medians say little.
    const GAPS: (f32, f32) = (0.35, 0.7);
    let (usual_known, usual_unknown) = Calibration::USUAL_SHORTFALLS;
    let known = quantile(trials.iter().map(|trial| trial.own_shortfall), 0.5).unwrap_or(usual_known);
    let unknown = quantile(trials.iter().filter_map(|trial| trial.shortfall_if_unknown), 0.5).unwrap_or(usual_unknown);
    (known, known + (unknown - known).clamp(GAPS.0, GAPS.1))
}

fn fit(by_taxon: &[Vec<Labelled>], unit: SizeUnit) -> Taxa {
    let diameters = |grains: &Vec<Labelled>| grains.iter().filter_map(|grain| diameter(grain, unit)).collect();
    let sizes = Size::of_taxa(&by_taxon.iter().map(diameters).collect::<Vec<_>>());
    Taxa { discriminant: Discriminant::fit(&examples_of(by_taxon)), sizes, unit }
}

pub(super) fn diameter(grain: &Labelled, unit: SizeUnit) -> Option<f32> {
    unit.of(grain.example.diameter, grain.um_per_px)
}

fn select<'a>(by_taxon: &[Vec<Labelled<'a>>], is_kept: impl Fn(usize, usize) -> bool) -> Vec<Vec<Labelled<'a>>> {
    let kept = |(taxon, grains): (usize, &Vec<Labelled<'a>>)| {
        grains.iter().enumerate().filter(|&(nth, _)| is_kept(taxon, nth)).map(|(_, grain)| *grain).collect()
    };
    by_taxon.iter().enumerate().map(kept).collect()
}

pub(super) fn examples_of<'a>(by_taxon: &[Vec<Labelled<'a>>]) -> Vec<Vec<&'a Example>> {
    by_taxon.iter().map(|grains| grains.iter().map(|grain| grain.example).collect()).collect()
}
