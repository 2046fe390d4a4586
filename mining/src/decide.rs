//! The last phase: the verdicts that need the whole slide.

use rayon::prelude::*;

use crate::exemplar::Sought;
use crate::filters::overlap::{Standing, overlap_reason};
use crate::filters::{Gate, Object, shape};
use crate::geometry::Outline;
use crate::lessons::Learnt;
use crate::spool::{Pooling, Spool};
use crate::vector::dot;
use crate::{Candidate, Error, Reason};

/// Scores every candidate, sorts them best first, and gives each that is no grain its reason.
pub(crate) fn decide(
    candidates: &mut [Candidate],
    learnt: &Learnt,
    spool: &Spool,
    sought: Sought,
) -> Result<(), Error> {
    candidates.par_iter_mut().try_for_each(|candidate| {
        let embedding = spool.read(Pooling::Attention.row(candidate.slot))?;
        candidate.gate = learnt.gate.score(&Object::new(candidate, &embedding, learnt.reference, sought));
        candidate.similarity = dot(&embedding, &learnt.prototype);
        let merit = candidate.gate + candidate.similarity + shape::quality(&candidate.outline, candidate.wall, sought);
        // A perfect grain has a merit of 2.5, and the gate may overshoot a little.
        candidate.score = (merit / 2.7).clamp(0.0, 1.0);
        Ok::<_, Error>(())
    })?;
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));

    let mut grains = Standing::new(sought.reach());
    let passes = |candidate: &Candidate| candidate.reject.is_none() && candidate.gate >= learnt.gate.threshold;
    let stands: Vec<bool> = candidates.iter().map(|it| passes(it) && grains.offer(it.frame, &it.outline)).collect();
    let reason =
        |candidate: &Candidate| reason(candidate, &learnt.gate, &grains.rivals(candidate.frame, &candidate.outline));
    let rejects: Vec<_> =
        candidates.par_iter().zip(stands).map(|(candidate, stands)| (!stands).then(|| reason(candidate))).collect();
    candidates.iter_mut().zip(rejects).for_each(|(candidate, reject)| candidate.reject = reject);
    Ok(())
}

/// `rivals` are the grains that the reject overlaps.
fn reason(reject: &Candidate, gate: &Gate, rivals: &[&Outline]) -> Reason {
    overlap_reason(&reject.outline, rivals).unwrap_or_else(|| {
        if gate.is_debris(reject.gate) {
            reject.reject.filter(|it| matches!(it, Reason::TooSmall | Reason::TooLarge)).unwrap_or(Reason::Debris)
        } else {
            reject.reject.unwrap_or(Reason::Doubtful)
        }
    })
}
