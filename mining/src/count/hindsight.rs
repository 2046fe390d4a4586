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
const ROUNDS: usize = 2;

/// Moves the score as pollen of each unsure object by as much as that of its sure look-alikes was off.
pub(super) fn reconsider(verdicts: &mut [Verdict], spool: &Spool) -> Result<(), Error> {
    let first: Vec<f32> = verdicts.iter().map(|verdict| verdict.judgement.pollen).collect();
    let unsure: Vec<usize> = (0..first.len()).filter(|&nth| (SURE_DEBRIS..SURE_POLLEN).contains(&first[nth])).collect();
    for _ in 0..ROUNDS {
        let read = |nth: usize| spool.read(Part::Features.row(verdicts[nth].candidate.slot));
        let mut taught = Vec::new();
        for (target, scores) in [(0.0, f32::MIN..SURE_DEBRIS), (1.0, SURE_POLLEN..f32::MAX)] {
            let mut sure: Vec<usize> =
                (0..first.len()).filter(|&nth| scores.contains(&verdicts[nth].judgement.pollen)).collect();
            // Those nearest the line say most about it.
            sure.sort_by(|&a, &b| (first[b] - target).abs().total_cmp(&(first[a] - target).abs()));
            let (nearest, rest) = sure.split_at(sure.len().min(MOST_OF_A_KIND / 2));
            for &nth in nearest.iter().chain(spread(rest, MOST_OF_A_KIND / 2)) {
                taught.push((read(nth)?, target - first[nth]));
            }
        }
        if taught.is_empty() || unsure.is_empty() {
            break;
        }
        let examples: Vec<_> =
            taught.iter().map(|(features, target)| Example { features, target: *target, weight: 1.0 }).collect();
        let kernel = Kernel::fit(&examples, PENALTY);
        let batch = |batch: &[usize]| {
            let features = batch.iter().map(|&nth| read(nth)).collect::<Result<Vec<_>, _>>()?;
            Ok(kernel.predict(&features.iter().map(Vec::as_slice).collect::<Vec<_>>()))
        };
        let changes = unsure.par_chunks(256).map(batch).collect::<Result<Vec<_>, Error>>()?.concat();
        unsure.iter().zip(changes).for_each(|(&nth, change)| verdicts[nth].rescore(first[nth] + change));
    }
    Ok(())
}
