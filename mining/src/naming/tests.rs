//! Learning from made-up looks, whose truth is known.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::look::{LOOK_WIDTH, TOKENS};
use super::*;

/// Each taxon stands out along its own few values, and every grain and every view scatters around that.
fn grain(taxon: usize, diameter: f32, rng: &mut ChaCha8Rng) -> Example {
    let mut noise = |most: f32| rng.random_range(-most..most);
    let own = |at: usize| if at / 40 == taxon { 0.04 } else { 0.0 };
    let grain: Vec<f32> =
        (0..LOOK_WIDTH).map(|at| if TOKENS.contains(&at) { own(at) + noise(0.01) } else { 0.1 }).collect();
    let looks = [(); 2].map(|()| grain.iter().map(|value| value + noise(0.005)).collect());
    Example::with_looks(&looks, diameter * (1.0 + noise(0.05)))
}

/// From batches of what the grains truly look like, their label, their diameter, and how many they are.
fn learnt(names: &[&str], batches: &[(usize, usize, f32, usize)], rng: &mut ChaCha8Rng) -> (Classifier, Validation) {
    let grains = batches.iter().flat_map(|&(look, label, diameter, count)| vec![(look, label, diameter); count]);
    let grains: Vec<_> = grains.map(|(look, label, diameter)| (label, grain(look, diameter, rng))).collect();
    let labelled = grains.iter().map(|(label, example)| Labelled {
        example,
        taxon: Some(*label),
        slide: *label,
        um_per_px: Some(1.0),
        is_mined: true,
    });
    let decoys: Vec<_> = (0..10).map(|_| grain(50, 20.0, rng)).collect();
    let names: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
    learn(&names, &labelled.collect::<Vec<_>>(), &decoys)
}

fn lineages(names: &[&[&str]]) -> Vec<Vec<String>> {
    names.iter().map(|lineage| lineage.iter().map(|&name| name.to_owned()).collect()).collect()
}

#[test]
fn a_rare_taxon_is_not_swamped_strays_are_set_aside_and_a_new_taxon_is_unknown() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let batches = [(0, 0, 20.0, 300), (1, 0, 20.0, 6), (1, 1, 20.0, 40), (2, 2, 20.0, 1), (3, 3, 20.0, 20)];
    let (classifier, validation) = learnt(&["a", "b", "c", "d"], &batches, rng);
    assert_eq!(validation.taxa.iter().map(|it| it.set_aside).collect::<Vec<_>>(), [6, 0, 0, 0]);
    assert_eq!(validation.confusion[0], [300, 6, 0, 0]);
    assert!(validation.taxa[2].folds == FoldKind::None && validation.taxa[2].recall.is_none());

    let crops = [0, 1, 2, 9].map(|look| (grain(look, 20.0, rng), Some(1.0)));
    let lineages = lineages(&[&["a"], &["b"], &["c"], &["d"]]);
    for (crop, expected) in crops.into_iter().zip([Some("a"), Some("b"), Some("c"), None]) {
        let crowd: Vec<_> =
            if expected.is_none() { (0..20).map(|_| (grain(9, 20.0, rng), Some(1.0))).collect() } else { Vec::new() };
        assert_eq!(classifier.classify(&[vec![crop], crowd].concat(), &lineages)[0].taxon.as_deref(), expected);
    }
}

#[test]
fn size_parts_look_alikes_and_without_it_they_fall_back_to_their_parent() {
    let rng = &mut ChaCha8Rng::seed_from_u64(2);
    let batches = [(0, 0, 20.0, 40), (0, 1, 45.0, 40), (1, 2, 20.0, 40), (2, 3, 20.0, 40)];
    let (classifier, validation) = learnt(&["small", "large", "c", "d"], &batches, rng);
    assert!(
        validation.accuracy.is_some_and(|it| it > 0.98) && validation.calibration_error.is_some_and(|it| it < 0.05)
    );

    let lineages = lineages(&[&["small", "grass"], &["large", "grass"], &["c"], &["d"]]);
    let mut names = |diameter: f32, um_per_px: Option<f32>| {
        let crops: Vec<_> = (0..20).map(|_| (grain(0, diameter, rng), um_per_px)).collect();
        classifier.classify(&crops, &lineages).into_iter().map(|name| name.taxon).collect::<Vec<_>>()
    };
    assert!(names(20.0, Some(1.0)).iter().all(|name| name.as_deref() == Some("small")));
    assert!(names(90.0, Some(0.5)).iter().all(|name| name.as_deref() == Some("large")));
    let unmeasured = names(20.0, None);
    assert!(unmeasured.iter().filter(|name| name.as_deref() == Some("grass")).count() >= 12, "{unmeasured:?}");
}
