//! Fitting a classifier to examples, and trying it on those that were held out.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::calibration::{Calibration, HeldOut, Taxa, likeliest};
use super::discriminant::Discriminant;
use super::folds::{self, FOLDS, FoldKind};
use super::pollen_gate::PollenGate;
use super::sizes::{Size, SizeUnit};
use super::{Classifier, Example};
use crate::picture::median_colour;
use crate::vector::{quantile, spread};

/// Below this many held-out grains, the usual calibration is better than a fitted one.
const LEAST_HELD_OUT: usize = 20;
const MOST_GLANCES: usize = 480;

#[derive(Clone, Copy)]
pub struct Labelled<'a> {
    pub example: &'a Example,
    /// Its index among the taxa. `None` is debris.
    pub taxon: Option<usize>,
    /// Grains of one slide have one number.
    pub slide: usize,
    pub um_per_px: Option<f32>,
    /// Mining labelled it, and mining does not tell one taxon from another.
    pub is_mined: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Validation {
    pub taxa: Vec<TaxonValidation>,
    /// For each taxon, how many of its held-out grains were given each name.
    pub confusion: Vec<Vec<usize>>,
    pub accuracy: Option<f32>,
    /// The mean gap between the probability given and the share that was right, over ten bands of probability.
    pub calibration_error: Option<f32>,
    /// Whether enough grains were held out to calibrate on.
    pub is_calibrated: bool,
    pub size_unit: SizeUnit,
    pub debris: usize,
    /// Rejects of mining that look like pollen, and were not learnt as debris.
    pub debris_set_aside: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaxonValidation {
    pub taxon: String,
    pub grains: usize,
    pub folds: FoldKind,
    pub precision: Option<f32>,
    pub recall: Option<f32>,
    /// Mined grains that are plainly of another taxon. They were not learnt from, and count as mistakes above.
    pub set_aside: usize,
    pub median_diameter: Option<f32>,
}

/// Every one of `names` has at least one grain among `examples`.
pub fn learn(names: &[String], examples: &[Labelled], decoys: &[Example]) -> (Classifier, Validation) {
    let mut by_taxon = vec![Vec::new(); names.len()];
    examples.iter().filter_map(|it| Some((it.taxon?, *it))).for_each(|(taxon, grain)| by_taxon[taxon].push(grain));
    let is_measured = by_taxon.iter().flatten().any(|grain| grain.um_per_px.is_some());
    let unit = if is_measured { SizeUnit::Microns } else { SizeUnit::Pixels };
    let assign = |(taxon, grains): (usize, &Vec<Labelled>)| {
        folds::assign(&grains.iter().map(|grain| (grain.example, grain.slide)).collect::<Vec<_>>(), taxon)
    };
    let (kinds, folds): (Vec<_>, Vec<_>) = by_taxon.par_iter().enumerate().map(assign).unzip();
    let trials: Vec<Trial> =
        (0..FOLDS).into_par_iter().flat_map_iter(|fold| try_fold(&by_taxon, &folds, fold, unit)).collect();

    let mut is_stray: Vec<_> = by_taxon.iter().map(|grains| vec![false; grains.len()]).collect();
    for (taxon, strays) in is_stray.iter_mut().enumerate() {
        let own = || trials.iter().filter(|trial| trial.held_out.taxon == taxon && trial.is_stray());
        // Many strays are no contamination: the two taxa look alike, and the report shows it.
        if own().count() * 5 <= strays.len() {
            own().for_each(|trial| strays[trial.nth] = by_taxon[taxon][trial.nth].is_mined);
        }
    }
    let kept = select(&by_taxon, |taxon, nth| !is_stray[taxon][nth]);
    let debris: Vec<_> = examples.iter().filter(|it| it.taxon.is_none()).map(|it| it.example).collect();
    let (taxa, (gate, debris_set_aside)) =
        rayon::join(|| fit(&kept, unit), || PollenGate::fit(&examples_of(&kept), &debris, decoys));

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
    let mut confusion = vec![vec![0; names.len()]; names.len()];
    answers.iter().for_each(|&(taxon, (named, _))| confusion[taxon][named] += 1);
    // With one taxon there is no mistake to make, so nothing was tested.
    let share = |part: usize, whole: usize| (whole > 0 && names.len() > 1).then(|| part as f32 / whole as f32);
    let of_taxon = |taxon: usize| TaxonValidation {
        taxon: names[taxon].clone(),
        grains: by_taxon[taxon].len(),
        folds: kinds[taxon],
        precision: share(confusion[taxon][taxon], confusion.iter().map(|row| row[taxon]).sum())
            .filter(|_| kinds[taxon] != FoldKind::None),
        recall: share(confusion[taxon][taxon], confusion[taxon].iter().sum()),
        set_aside: by_taxon[taxon].len() - kept[taxon].len(),
        median_diameter: quantile(kept[taxon].iter().filter_map(|grain| diameter(grain, unit)), 0.5),
    };
    let accuracy = share((0..names.len()).map(|taxon| confusion[taxon][taxon]).sum(), answers.len());
    let validation = Validation {
        taxa: (0..names.len()).map(of_taxon).collect(),
        accuracy,
        calibration_error: accuracy.map(|_| calibration_error(&answers)),
        confusion,
        is_calibrated,
        size_unit: unit,
        debris: debris.len() - debris_set_aside,
        debris_set_aside,
    };

    let glances = kept.iter().flat_map(|grains| {
        let glanced: Vec<_> = grains.iter().map(|grain| grain.example.glances()).filter(|it| !it.is_empty()).collect();
        spread(&glanced, (MOST_GLANCES / 2 / names.len()).max(1)).flat_map(|it| it.to_vec()).collect::<Vec<_>>()
    });
    let mut grains: Vec<_> = kept.iter().flatten().collect();
    grains.sort_by_key(|grain| grain.slide);
    let slides = grains.chunk_by(|a, b| a.slide == b.slide);
    let classifier = Classifier {
        names: names.to_vec(),
        glances: glances.collect(),
        grounds: slides.clone().filter_map(|grains| median_colour(grains.iter().map(|it| it.example.ground))).collect(),
        pixel_sizes: slides.filter_map(|grains| grains[0].um_per_px).collect(),
        taxa,
        calibration,
        gate,
    };
    (classifier, validation)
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

fn diameter(grain: &Labelled, unit: SizeUnit) -> Option<f32> {
    unit.of(grain.example.diameter, grain.um_per_px)
}

fn select<'a>(by_taxon: &[Vec<Labelled<'a>>], is_kept: impl Fn(usize, usize) -> bool) -> Vec<Vec<Labelled<'a>>> {
    let kept = |(taxon, grains): (usize, &Vec<Labelled<'a>>)| {
        grains.iter().enumerate().filter(|&(nth, _)| is_kept(taxon, nth)).map(|(_, grain)| *grain).collect()
    };
    by_taxon.iter().enumerate().map(kept).collect()
}

fn examples_of<'a>(by_taxon: &[Vec<Labelled<'a>>]) -> Vec<Vec<&'a Example>> {
    by_taxon.iter().map(|grains| grains.iter().map(|grain| grain.example).collect()).collect()
}

/// From each grain's taxon, and the name that it was given with its probability.
fn calibration_error(answers: &[(usize, (usize, f32))]) -> f32 {
    let mut gaps = [0.0; 10];
    for &(taxon, (named, probability)) in answers {
        gaps[((10.0 * probability) as usize).min(9)] += probability - f32::from(u8::from(named == taxon));
    }
    gaps.iter().map(|gap: &f32| gap.abs()).sum::<f32>() / answers.len() as f32
}
