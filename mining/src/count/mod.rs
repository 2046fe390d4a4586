//! Every grain on an air slide, of any taxon and size, found and named in one pass.
//!
//! 1. `marks`, `discs` and `proposal` find the places that could hold a grain, without a network.
//! 2. `triage` glances at each, and passes over what is like the debris that this slide has shown.
//! 3. `verdict` outlines the rest with SAM 2, and asks the model about each.
//! 4. `settle` keeps one outline for each grain, and names it.

mod discs;
mod marks;
mod proposal;
mod settle;
mod triage;
mod verdict;

use std::collections::BTreeMap;
use std::fs::File;
use std::time::Duration;

use exine_hw::{Input, MemorySlide, MicronsPerPixel};
use exine_models::Models;
use proposal::{Kind, Proposal, Screen};
use rayon::prelude::*;
use serde::Serialize;
pub use settle::Unlike;
use triage::Triage;
use verdict::{Inspector, Verdict};

use crate::blocks::{self, Block, OpenFrames};
use crate::geometry::{Neighbours, Outline, Point};
use crate::naming::{self, Classifier, GLANCE_PX, Name};
use crate::picture::{Colour, Picture, median_colour};
use crate::spool::Spool;
use crate::timing::{Stage, Stopwatch};
use crate::{Candidate, Error, Reason, search, segment};

/// In µm: the grain that blocks are sized by, the margin that holds the rest of the largest one, and its length.
const USUAL_DIAMETER: f32 = 24.0;
const MARGIN: f32 = 100.0;
const REACH: f32 = 260.0;
/// The triage is learnt when this many places have been inspected, and again as they grow by this factor.
const FIRST_LESSON: usize = 200;
const LESSON_GROWTH: f32 = 1.3;
/// One place in this many is inspected whatever its glance, so that the triage can learn of its own mistakes.
const AUDIT_EVERY: u64 = 150;

pub struct CountJob<'a> {
    pub input: &'a Input,
    /// Of every frame.
    pub um_per_px: MicronsPerPixel,
    /// Whether a grain at this point of this frame counts. Nothing is outlined far from where one would.
    pub is_counted: &'a (dyn Fn(usize, Point) -> bool + Sync),
    pub classifier: &'a Classifier,
    /// The ancestry of each of the classifier's taxa, itself first.
    pub lineages: &'a [Vec<String>],
}

pub struct Counted {
    /// Best first. Each has its centre where grains count.
    pub grains: Vec<Found>,
    /// Best first, each with its reason. Most debris is never outlined, and is not here.
    pub rejects: Vec<Candidate>,
    /// Empty for a slide like those that the model learnt from.
    pub unlike: Vec<Unlike>,
    pub effort: CountEffort,
    /// Summed over threads.
    pub stage_times: BTreeMap<Stage, Duration>,
}

#[derive(Clone, Debug)]
pub struct Found {
    /// Its `gate` is its score as pollen, and its `similarity` how typical it is of the nearest known taxon.
    pub candidate: Candidate,
    pub name: Name,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct CountEffort {
    pub blocks: usize,
    /// Places that could hold a grain.
    pub glanced: usize,
    /// Given to SAM.
    pub outlined: usize,
}

/// Runs on the current rayon pool. `scratch` is an empty file, which will hold 4.6 kB for each grain. `progress` is
/// told the share that is done.
pub fn count(job: &CountJob, models: &Models, scratch: File, progress: &dyn Fn(f32)) -> Result<Counted, Error> {
    let (um_per_px, stopwatch) = (job.um_per_px.get() as f32, Stopwatch::default());
    let mut run = Run {
        job,
        inspector: Inspector { models, classifier: job.classifier, um_per_px, stopwatch: &stopwatch },
        frames: OpenFrames::default(),
        triage: Triage::new(job.classifier),
        next_lesson: FIRST_LESSON,
        verdicts: Vec::new(),
        sure_grains: Neighbours::new(REACH / um_per_px),
        places: Spool::new(scratch, Classifier::PLACE_WIDTH),
        spooled: 0,
        grounds: Vec::new(),
        effort: CountEffort::default(),
    };
    let step = |info: &_| proposal::screen_step(info, um_per_px);
    let waves = blocks::waves(job.input.frames(), USUAL_DIAMETER / um_per_px, step);
    let total = waves.iter().map(Vec::len).sum::<usize>() as f32;
    for wave in &waves {
        let before = run.effort.blocks as f32;
        stopwatch.time(Stage::Screen, || run.frames.open(job.input, wave))?;
        let places = run.glance(wave)?;
        run.inspect(places, &|share| progress((before + share * wave.len() as f32) / total))?;
    }

    let Run { mut verdicts, places, grounds, effort, .. } = run;
    let (grains, rejects, unlike) = stopwatch.time(Stage::Decide, || {
        settle::drop_overlaps(&mut verdicts, REACH / um_per_px);
        verdicts.retain(|it| (job.is_counted)(it.candidate.frame, it.candidate.outline.centre()));
        let (grains, rejects): (Vec<_>, Vec<_>) = verdicts.into_iter().partition(|it| it.candidate.reject.is_none());
        let found = settle::name(&grains, &places, job.classifier, job.lineages)?;
        let unlike = settle::unlike(&grains, &found, median_colour(grounds), um_per_px, job.classifier);
        Ok::<_, Error>((found, rejects.into_iter().map(|it| it.candidate).collect(), unlike))
    })?;
    Ok(Counted { grains, rejects, unlike, effort, stage_times: stopwatch.totals() })
}

struct Place {
    proposal: Proposal,
    glance: Vec<f32>,
    /// Random from place to place, and the same on every run.
    lot: u64,
}

struct Run<'a> {
    job: &'a CountJob<'a>,
    inspector: Inspector<'a>,
    frames: OpenFrames,
    triage: Triage,
    /// The count of outlined places at which the triage is next learnt.
    next_lesson: usize,
    verdicts: Vec<Verdict>,
    /// With whether each is plainly of a known taxon.
    sure_grains: Neighbours<(Outline, bool)>,
    /// Each grain's place in the whitened space.
    places: Spool,
    spooled: usize,
    /// Of each block.
    grounds: Vec<Colour>,
    effort: CountEffort,
}

impl Run<'_> {
    fn is_wanted(&self, place: &Place) -> bool {
        place.lot.is_multiple_of(AUDIT_EVERY) || self.triage.is_worth_a_look(&place.glance)
    }

    /// The wave's places that are worth a look, as far as is known yet.
    fn glance(&mut self, wave: &[Block]) -> Result<Vec<Place>, Error> {
        let blocks = wave.par_iter().with_max_len(1).map(|&block| self.glance_at(block));
        let mut places = Vec::new();
        for (wanted, glanced, ground) in blocks.collect::<Result<Vec<_>, _>>()? {
            self.effort.blocks += 1;
            self.effort.glanced += glanced;
            self.grounds.extend((glanced > 0).then_some(ground));
            places.extend(wanted);
        }
        Ok(places)
    }

    /// The block's places that are wanted, the number that it had, and its ground.
    fn glance_at(&self, block: Block) -> Result<(Vec<Place>, usize, Colour), Error> {
        const BATCH: usize = 64;
        let Inspector { models, um_per_px, stopwatch, .. } = self.inspector;
        let (screen, (mut proposals, ground)) = stopwatch.time(Stage::Screen, || {
            let slide = self.frames.get(block.frame);
            let (region, placement) =
                block.read(slide, proposal::screen_step(slide.info(), um_per_px), MARGIN / um_per_px)?;
            let screen = Screen { frame: block.frame, region, placement, um_per_px };
            let proposals = screen.proposals(block.area);
            Ok::<_, Error>((screen, proposals))
        })?;
        proposals.retain(|proposal| (self.job.is_counted)(block.frame, proposal.at));

        stopwatch.time(Stage::Glance, || {
            // From the screen's own pixels, so that a tile is decoded in full only where a grain may lie.
            let coarse = MemorySlide::new("block", screen.region, None);
            let picture = |proposal: &Proposal| {
                let area = screen.placement.bounds_to_picture(naming::glance_area(proposal.at, proposal.diameter));
                Ok(naming::on_white(&Picture::cut(&coarse, area, GLANCE_PX, proposal.ground)?.pixels, proposal.ground))
            };
            let mut wanted = Vec::new();
            for batch in proposals.chunks(BATCH) {
                let pictures = batch.iter().map(picture).collect::<Result<Vec<_>, Error>>()?;
                let place = |(&proposal, glance): (&Proposal, _)| Place {
                    proposal,
                    glance,
                    lot: search::lot(proposal.frame, proposal.at),
                };
                let places = batch.iter().zip(naming::glances(&pictures, models.dino())?).map(place);
                wanted.extend(places.filter(|place| self.is_wanted(place)));
            }
            Ok((wanted, proposals.len(), ground))
        })
    }

    /// Round by round, until the places left lie on a grain or are not worth it.
    fn inspect(&mut self, mut places: Vec<Place>, progress: &dyn Fn(f32)) -> Result<(), Error> {
        let mut done = 0;
        while !places.is_empty() {
            progress(done as f32 / (done + places.len()) as f32);
            let round = self.next_round(&mut places);
            done += round.len();
            self.inspect_round(round)?;
            if self.effort.outlined >= self.next_lesson {
                self.inspector.stopwatch.time(Stage::Decide, || self.triage.learn());
                self.next_lesson = (self.effort.outlined as f32 * LESSON_GROWTH) as usize;
            }
            places.retain(|place| self.is_wanted(place) && !self.is_settled(&place.proposal));
        }
        Ok(())
    }

    fn is_settled(&self, proposal: &Proposal) -> bool {
        self.sure_grains.near(proposal.frame, proposal.at).any(|(grain, is_plain)| {
            let is_within = grain.contains(proposal.at) && proposal.diameter < 1.2 * grain.diameter();
            is_within || *is_plain && proposal.kind == Kind::Whole && proposal.island.contains(grain.centre())
        })
    }

    /// Takes places that do not overlap, larger first and whole islands last, in an order that reads tiles once.
    fn next_round(&self, places: &mut Vec<Place>) -> Vec<Place> {
        /// Bounds the places in the whitened space that are held in memory.
        const LARGEST: usize = 2400;
        let order =
            |place: &Place| (place.proposal.kind == Kind::Whole, std::cmp::Reverse(place.proposal.diameter as u32));
        places.sort_by_key(order);
        let mut taken = Neighbours::<Proposal>::new(REACH / self.inspector.um_per_px);
        let is_free = |Place { proposal, .. }: &mut Place| {
            let is_apart =
                |other: &Proposal| other.at.distance(proposal.at) > 0.55 * other.diameter.max(proposal.diameter);
            let is_free = taken.near(proposal.frame, proposal.at).all(is_apart);
            taken.insert(proposal.frame, proposal.at, *proposal);
            is_free
        };
        let mut round: Vec<_> = places.extract_if(.., is_free).collect();
        // By lot, so that a lesson sees every kind of thing.
        round.sort_by_key(|place| place.lot);
        let size = (self.next_lesson - self.effort.outlined).clamp(FIRST_LESSON, LARGEST).min(round.len());
        places.extend(round.drain(size..));
        let patch = |position: f32| (position * self.inspector.um_per_px / 500.0) as u32;
        round.sort_by_key(|Place { proposal, .. }| (proposal.frame, patch(proposal.at.x), patch(proposal.at.y)));
        round
    }

    fn inspect_round(&mut self, round: Vec<Place>) -> Result<(), Error> {
        let mosaics = segment::mosaics(&round, |place| place.proposal.cue().cell);
        let inspect = |places: &Vec<&Place>| {
            let placed = places.iter().map(|place| (self.frames.get(place.proposal.frame), place.proposal));
            self.inspector.inspect(&placed.collect::<Vec<_>>())
        };
        let verdicts = mosaics.par_iter().with_max_len(1).map(inspect).collect::<Result<Vec<_>, _>>()?;
        self.effort.outlined += round.len();
        for (Place { proposal, glance, .. }, inspected) in
            mosaics.into_iter().flatten().zip(verdicts.into_iter().flatten())
        {
            let Some((mut verdict, place)) = inspected else {
                self.triage.remember(glance.clone(), false);
                continue;
            };
            let candidate = &mut verdict.candidate;
            // A place teaches as pollen only if the grain is what the glance showed, and not its neighbour.
            let is_as_glanced = candidate.outline.reach_of(proposal.at) < 0.6;
            match candidate.reject {
                None if is_as_glanced => self.triage.remember(glance.clone(), true),
                Some(Reason::Debris) => self.triage.remember(glance.clone(), false),
                _ => {}
            }
            if candidate.reject.is_none() {
                candidate.slot = self.spooled;
                self.places.write(candidate.slot, &place)?;
                self.spooled += 1;
            }
            if verdict.is_one_grain() {
                let outline = &verdict.candidate.outline;
                self.sure_grains.insert(proposal.frame, outline.centre(), (outline.clone(), verdict.is_plain()));
            }
            self.verdicts.push(verdict);
        }
        Ok(())
    }
}
