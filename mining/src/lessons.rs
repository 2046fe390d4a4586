//! What the slide has taught so far: a bounded sample of examined objects, and the models fitted to it.

use crate::examine::Examined;
use crate::exemplar::Sought;
use crate::filters::overlap::Standing;
use crate::filters::{Gate, Object, Reference, prototype, shape};
use crate::search::{Consensus, Stop, lot};
use crate::vector::mean_direction;

/// The sample holds this many objects like the exemplar and as many unlike it, however rare either kind is.
const MOST_OF_A_KIND: usize = 1000;
const LIKE: f32 = 0.78;

struct Lesson {
    examined: Examined,
    likeness: f32,
}

pub(crate) struct Lessons<'a> {
    reference: &'a Reference,
    sought: Sought,
    like: Vec<Lesson>,
    unlike: Vec<Lesson>,
}

pub(crate) struct Learnt<'a> {
    pub reference: &'a Reference,
    pub gate: Gate,
    pub prototype: Vec<f32>,
    pub stop: Stop,
}

impl<'a> Lessons<'a> {
    pub fn new(reference: &'a Reference, sought: Sought) -> Self {
        Self { reference, sought, like: Vec::new(), unlike: Vec::new() }
    }

    /// Keeping the lowest lots gives an even sample of everything seen, whatever its order.
    pub fn extend(&mut self, examined: Vec<Examined>) {
        for examined in examined {
            let likeness = self.reference.likeness(&examined.embedding);
            if likeness > LIKE { &mut self.like } else { &mut self.unlike }.push(Lesson { examined, likeness });
        }
        for kind in [&mut self.like, &mut self.unlike] {
            kind.sort_by_cached_key(|lesson| lot(lesson.examined.peak.frame, lesson.examined.peak.at));
            kind.truncate(MOST_OF_A_KIND);
        }
    }

    pub fn learn(&self, consensus: &Consensus) -> Learnt<'a> {
        let teachers = self.teachers();
        let objects: Vec<_> =
            teachers.iter().map(|it| Object::new(&it.candidate, &it.embedding, self.reference, self.sought)).collect();
        let gate = Gate::learn(self.reference, &objects);

        let (mut grains, mut debris) = (Vec::new(), Vec::new());
        for (teacher, object) in teachers.iter().zip(&objects) {
            let score = gate.score(object);
            if gate.is_debris(score) {
                debris.push(&teacher.peak);
            } else if score >= gate.threshold && teacher.candidate.reject.is_none() {
                grains.push(teacher);
            }
        }
        let exemplar = mean_direction(self.reference.plain_views());
        let embeddings: Vec<_> = grains.iter().map(|grain| grain.embedding.as_slice()).collect();
        // A grain reached from a peak beside it says nothing about what a grain's own peak looks like.
        let on_grains = grains.iter().filter(|grain| grain.candidate.outline.reach_of(grain.peak.at) < 0.7);
        let stop = Stop::learn(consensus, &on_grains.map(|grain| &grain.peak).collect::<Vec<_>>(), &debris);
        Learnt { prototype: prototype::refine(&exemplar, &embeddings).to_vec(), reference: self.reference, gate, stop }
    }

    /// Each object once, by its best outline. A bad outline of a good grain is no example of debris, and what the
    /// frame cuts is no example of anything.
    fn teachers(&self) -> Vec<&Examined> {
        let rank = |lesson: &Lesson| {
            let candidate = &lesson.examined.candidate;
            3.0 * lesson.likeness + shape::quality(&candidate.outline, candidate.wall, self.sought)
        };
        let mut ranked: Vec<_> = self.like.iter().chain(&self.unlike).map(|lesson| (rank(lesson), lesson)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let lessons = ranked.into_iter().map(|(_, lesson)| lesson);
        let (shapely, misshapen): (Vec<_>, Vec<_>) =
            lessons.partition(|lesson| lesson.examined.candidate.reject.is_none());

        let [mut objects, mut likely_grains] = [(); 2].map(|()| Standing::new(self.sought.reach()));
        let mut teachers = Vec::new();
        for Lesson { examined, likeness } in shapely {
            if objects.offer(examined.candidate.frame, &examined.candidate.outline) {
                teachers.push(examined);
                if *likeness > LIKE {
                    likely_grains.offer(examined.candidate.frame, &examined.candidate.outline);
                }
            }
        }
        let misshapen = misshapen.into_iter().map(|lesson| &lesson.examined);
        teachers
            .extend(misshapen.filter(|it| likely_grains.rivals(it.candidate.frame, &it.candidate.outline).is_empty()));
        teachers.retain(|teacher| !teacher.candidate.at_edge);
        teachers
    }
}
