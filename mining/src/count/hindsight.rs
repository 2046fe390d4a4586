//! Second thoughts on the objects that the model was unsure of, once the whole slide has been seen.
//!
//! No model knows this slide's own debris. A spore with soot on it may score halfway to pollen, and yet be just like
//! a thousand others that scored as debris.

use rayon::prelude::*;

use super::verdict::{Part, SURE_DEBRIS, SURE_POLLEN, Verdict};
use crate::Error;
use crate::kernel::Kernel;
use crate::ridge::Example;
use crate::spool::Spool;
use crate::vector::spread;

const MOST_OF_A_KIND: usize = 700;
const PENALTY: f32 = 3e-4;
/// Narrow, so that a lone grain of a strange taxon is not judged by debris that is nothing like it.
const REACH: f32 = 0.4;

/// Moves the score as pollen of each unsure object by as much as that of its sure look-alikes was off.
pub(super) fn reconsider(verdicts: &mut [Verdict], spool: &Spool) -> Result<(), Error> {
    let read = |verdict: &Verdict| spool.read(Part::Features.row(verdict.candidate.slot));
    let debris = verdicts.iter().filter(|verdict| verdict.judgement.pollen < SURE_DEBRIS).collect();
    // Only a grain of a known taxon vouches for others: unfamiliar debris could otherwise vouch for itself.
    let grains = verdicts.iter().filter(|verdict| verdict.is_plain()).collect();
    let mut taught = Vec::new();
    for (target, mut sure) in [(0.0, debris), (1.0, grains)] as [(f32, Vec<_>); 2] {
        // Those nearest the line say most about it.
        let error = |verdict: &Verdict| target - verdict.judgement.pollen;
        let from_line = |verdict: &Verdict| (verdict.judgement.pollen - 0.5).abs();
        sure.sort_by(|a, b| from_line(a).total_cmp(&from_line(b)));
        let (nearest, rest) = sure.split_at(sure.len().min(MOST_OF_A_KIND / 2));
        for verdict in nearest.iter().chain(spread(rest, MOST_OF_A_KIND / 2)) {
            taught.push((read(verdict)?, error(verdict)));
        }
    }
    let is_unsure = |verdict: &&mut Verdict| (SURE_DEBRIS..SURE_POLLEN).contains(&verdict.judgement.pollen);
    let mut unsure: Vec<_> = verdicts.iter_mut().filter(is_unsure).collect();
    if taught.is_empty() || unsure.is_empty() {
        return Ok(());
    }
    let examples: Vec<_> =
        taught.iter().map(|(features, target)| Example { features, target: *target, weight: 1.0 }).collect();
    let kernel = Kernel::fit(&examples, REACH, PENALTY);
    unsure.par_chunks_mut(256).try_for_each(|batch| {
        let features = batch.iter().map(|verdict| read(verdict)).collect::<Result<Vec<_>, _>>()?;
        let changes = kernel.predict(&features.iter().map(Vec::as_slice).collect::<Vec<_>>());
        batch.iter_mut().zip(changes).for_each(|(verdict, change)| verdict.rescore(verdict.judgement.pollen + change));
        Ok(())
    })
}
