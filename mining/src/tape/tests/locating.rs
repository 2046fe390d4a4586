use super::scene::{Patch, Scene, point};
use super::{assert_near, faults};
use crate::geometry::Point;
use crate::tape::EarlyEnd::{Bottom, Left, Right, Top};
use crate::tape::{Doubt, Error, Fault, Mounting, Origin, Tape};

const PIECE: Patch = Patch { centre: (9.3, 9.6), size: (12.0, 14.0), degrees: 2.2 };

#[track_caller]
fn doubt(survey: Result<Tape, Error>) -> Doubt {
    match survey {
        Err(Error::Unsure(doubt)) => doubt,
        Err(other) => panic!("{other}"),
        Ok(tape) => panic!("accepted as {:?} by {:?}", tape.length(), tape.width()),
    }
}

/// That a tape whose early end is the patch's left one lies on it.
#[track_caller]
fn assert_on(tape: &Tape, patch: Patch, tolerance_mm: f64) {
    let (length, width) = patch.size;
    let truth = [(0.0, width), (0.0, 0.0), (length, 0.0), (length, width)].map(|(u, v)| patch.point(u, v));
    for (found, truth) in tape.corners().into_iter().zip(truth) {
        assert!(f64::from(found.distance(truth)) < 1000.0 * tolerance_mm, "{found:?} for {truth:?}");
    }
}

#[test]
fn a_day_is_found_among_a_label_ink_and_a_coverslip() {
    let day = Patch { centre: (38.0, 11.3), size: (48.0, 14.0), degrees: -1.7 };
    let scene = Scene::on_glass(66.0, 22.0, day).ground(move |x, y| {
        let on_frame = |at: f64, from: f64, to: f64| (at - from).abs() < 0.03 || (at - to).abs() < 0.03;
        let is_coverslip = on_frame(x, 12.0, 64.5) || x > 12.0 && on_frame(y, 0.7, 21.4);
        let is_writing = x < 9.0 && (x + 0.3 * (2.0 * y).sin()).rem_euclid(1.5) < 0.3;
        let is_ink = (x - 13.0).abs() < 0.3 && (8.0..12.0).contains(&y);
        match () {
            () if is_writing || is_ink => 40.0,
            () if x < 10.0 || is_coverslip => 120.0,
            () => 235.0 - 30.0 * day.cover(x, y, 0.3),
        }
    });
    let tape = scene.survey(Left).unwrap();
    assert_on(&tape, day, 0.08);
    assert_eq!((tape.origin(), faults(&tape)), (Origin::Found, vec![]));
    assert_near(tape.examined_mm2(), 672.0, 2.0);
    assert_near(tape.position(day.point(13.0, 1.0)).unwrap().0, 13.0, 0.05);
    let counted = [(5.0, -0.5), (5.0, 14.5), (5.0, 15.5), (-0.3, 7.0), (48.3, 7.0)];
    assert_eq!(counted.map(|(u, v)| tape.is_counted(day.point(u, v))), [true, true, false, false, false]);
}

#[test]
fn time_runs_from_the_end_that_is_named() {
    let lying = Patch { size: (8.0, 14.0), centre: (6.0, 9.0), degrees: -6.0 };
    let tape = Scene::on_glass(12.0, 18.0, lying).survey(Right).unwrap();
    assert_near(tape.position(lying.point(1.0, 3.0)).unwrap().0, 7.0, 0.05);

    let upright = Patch { size: (8.0, 14.0), centre: (9.0, 6.0), degrees: 91.0 };
    let scene = Scene::on_glass(18.0, 12.0, upright);
    assert_on(&scene.survey(Top).unwrap(), upright, 0.08);
    assert_near(scene.survey(Bottom).unwrap().position(upright.point(1.0, 3.0)).unwrap().0, 7.0, 0.05);
    assert!(matches!(doubt(scene.survey(Left)), Doubt::Across { .. }));
    assert!(matches!(doubt(Scene::new(20.0, 1.0, |_, _| 200.0).survey(Top)), Doubt::Across { .. }));
}

#[test]
fn soft_edges_are_placed_at_half_height_on_tape_lighter_than_the_glass() {
    for soft in [0.5, 1.0, 2.0] {
        let scene = Scene::new(19.0, 19.0, move |x, y| 15.0 + 300.0 * PIECE.cover(x, y, soft));
        let tape = scene.ground(|x, y| 180.0 + 40.0 * PIECE.cover(x, y, 1.0)).survey(Left).unwrap();
        assert_on(&tape, PIECE, 0.2);
        assert_near(tape.examined_mm2(), 168.0, 2.5);
        assert_eq!(faults(&tape), []);
    }
}

#[test]
fn a_clean_night_is_still_tape() {
    let day = Patch { centre: (17.0, 9.5), size: (30.0, 14.0), degrees: 1.0 };
    // Nights at the early end and in the middle, a thirtieth as dense as the days, smeared by the slit.
    let air = |mm: f64| {
        20.0 + 580.0 * [11.0, 26.0].map(|noon| ((5.0 - (mm - noon).abs()) / 2.0).clamp(0.0, 1.0)).iter().sum::<f64>()
    };
    let on_glass = Scene::new(34.0, 19.0, move |x, y| 10.0 + air(day.within(x, y).0) * day.cover(x, y, 0.0));
    let tape = on_glass.survey(Left).unwrap();
    assert_on(&tape, day, 0.2);
    assert_eq!(faults(&tape), []);

    let tape = Scene::new(30.0, 4.0, move |x, _| air(x)).survey(Left).unwrap();
    assert_eq!((tape.origin(), faults(&tape)), (Origin::FillsImage, vec![]));
}

#[test]
fn tape_that_is_bare_throughout_or_for_most_of_the_day_is_missing_and_not_zero() {
    let bare = Scene::new(6.0, 5.0, |_, _| 0.0).survey(Left).unwrap();
    assert_eq!((faults(&bare), bare.examined_mm2()), (vec![Fault::Blank], 0.0));
    let corners = [(0.0, 0.0), (48.0, 0.0), (48.0, 1.0), (0.0, 1.0)].map(|(x, y)| point(x, y));
    let stopped = Scene::new(48.0, 1.0, |x, _| if x < 8.0 { 300.0 } else { 0.0 });
    assert_near(
        stopped.survey_as(&Mounting { corners: Some(corners), ..Mounting::hirst(Left) }).unwrap().examined_mm2(),
        8.0,
        0.3,
    );
}

#[test]
fn an_image_without_edges_is_that_much_tape() {
    let cases = [
        (0.6, 0.45, 300.0),
        (0.01, 0.003, 300.0),
        (2.0, 2.0, 6.0),
        (2.0, 2.0, 3000.0),
        (6.0, 5.0, 6.0),
        (48.0, 0.45, 300.0),
        (0.45, 14.0, 300.0),
    ];
    for (seed, (length, width, density)) in (0..3).flat_map(|seed| cases.map(|case| (seed, case))) {
        let tape = Scene::new(length, width, move |_, _| density).seed(seed).survey(Left).unwrap();
        assert_eq!((tape.origin(), faults(&tape)), (Origin::FillsImage, vec![]), "{length} x {width}");
        assert_near(tape.examined_mm2(), length * width, 1e-4 * length * width);
        assert_near(tape.position(point(length / 4.0, width / 2.0)).unwrap().0, length / 4.0, 1e-4);
    }
}

#[test]
fn a_deposit_may_run_off_the_image() {
    // Off the late end and one side.
    let patch = Patch { centre: (26.0, 9.0), size: (48.0, 14.0), degrees: 0.0 };
    let tape = Scene::on_glass(10.0, 9.0, patch).survey(Left).unwrap();
    assert_near(tape.examined_mm2(), 8.0 * 7.0, 0.4);
    assert_near(tape.position(point(5.0, 5.0)).unwrap().0, 3.0, 0.05);
    assert!(!tape.is_whole_width() && !tape.is_counted(point(5.0, 1.5)) && faults(&tape).is_empty());
    assert_eq!(faults(&Scene::on_glass(10.0, 9.0, patch).survey(Right).unwrap()), [Fault::StartUnseen]);

    // Off both sides, so that no glass lies beside it.
    for (width, seed) in [(5.0, 1), (0.45, 2), (0.45, 3)] {
        let patch = Patch { centre: (8.0, 2.0), size: (12.0, 14.0), degrees: 0.0 };
        let tape = Scene::on_glass(17.0, width, patch).seed(seed).survey(Left).unwrap();
        assert_near(tape.length().0, 12.0, 0.15);
        assert_near(tape.position(point(5.0, 0.2)).unwrap().0, 3.0, 0.1);
    }
}

#[test]
fn a_scan_of_the_deposit_alone_on_an_empty_canvas_is_followed() {
    let scene = Scene::new(19.0, 19.0, |_, _| 250.0).scanned(|x, y| PIECE.cover(x, y, 0.0) > 0.5);
    let tape = scene.survey(Left).unwrap();
    assert_on(&tape, PIECE, 0.15);
    assert_near(tape.examined_mm2(), 168.0, 2.5);
    assert_eq!(faults(&tape), []);
}

#[test]
fn a_narrow_deposit_has_its_own_area_and_is_flagged() {
    let patch = Patch { centre: (8.0, 6.0), size: (10.0, 6.0), degrees: 2.0 };
    let tape = Scene::on_glass(16.0, 12.0, patch).survey(Left).unwrap();
    assert_near(tape.examined_mm2(), 60.0, 0.6);
    assert_eq!(faults(&tape), [Fault::Narrow]);
}

#[test]
fn doubt_is_a_refusal() {
    let two = |a: Patch, b: Patch| move |x, y| 10.0 + 250.0 * (a.cover(x, y, 0.0) + b.cover(x, y, 0.0));
    let at = |centre, size| Patch { centre, size, degrees: 0.0 };
    let side_by_side = Scene::new(10.0, 18.0, two(at((5.0, 5.0), (7.0, 6.0)), at((5.0, 13.0), (7.0, 6.0))));
    let staggered = Scene::new(20.0, 22.0, two(at((5.0, 8.0), (8.0, 14.0)), at((15.0, 17.0), (6.0, 8.0))));
    assert_eq!(doubt(side_by_side.survey(Left)), Doubt::TwoDeposits);
    assert!(doubt(staggered.survey(Left)).corners_would_help());

    assert_eq!(doubt(Scene::new(18.0, 18.0, |_, _| 30.0).survey(Left)), Doubt::NoContrast);
    let faint = Scene::new(12.0, 12.0, move |x, y| 100.0 + 100.0 * at((6.0, 6.0), (10.0, 6.0)).cover(x, y, 0.0));
    assert_eq!(doubt(faint.survey(Left)), Doubt::NoContrast);
    let fading = Scene::new(19.0, 19.0, |x, y| 10.0 + 25.0 * PIECE.within(x, y).0 * PIECE.cover(x, y, 0.0));
    assert_eq!(doubt(fading.survey(Left)), Doubt::UnclearEnd);
    // With no glass beside it to compare with, this could be a soft end or a sudden morning.
    let soft_end = Scene::new(10.0, 8.0, |x, _| 15.0 + 300.0 * (x - 2.5).clamp(0.0, 1.0));
    assert_eq!(doubt(soft_end.survey(Left)), Doubt::UnclearEnd);

    assert!(matches!(
        doubt(Scene::on_glass(21.0, 21.0, at((10.5, 10.5), (18.0, 18.0))).survey(Left)),
        Doubt::Width { .. }
    ));
    assert!(matches!(
        doubt(Scene::on_glass(60.0, 1.0, at((30.0, 0.5), (56.0, 14.0))).survey(Left)),
        Doubt::Length { .. }
    ));
    assert!(matches!(Scene::new(1.0, 1.0, |_, _| 0.0).scanned(|_, _| false).survey(Left), Err(Error::NothingScanned)));
}

#[test]
fn given_corners_are_used_in_any_order_and_checked() {
    let scene = Scene::new(19.0, 19.0, |_, _| 5.0);
    let with = |corners| scene.survey_as(&Mounting { corners: Some(corners), ..Mounting::hirst(Left) });
    let corners = [(12.0, 0.0), (0.0, 14.0), (0.0, 0.0), (12.0, 14.0)].map(|(u, v)| PIECE.point(u, v));
    let tape = with(corners).unwrap();
    assert_on(&tape, PIECE, 0.001);
    assert_eq!((tape.origin(), tape.is_whole_width(), faults(&tape)), (Origin::Given, true, vec![]));
    assert_near(tape.examined_mm2(), 168.0, 0.01);

    for odd in [PIECE.point(6.0, 7.0), corners[0], Point::new(f32::NAN, 0.0)] {
        assert_eq!(doubt(with([corners[0], corners[1], corners[2], odd])), Doubt::NotARectangle);
    }
    assert_eq!(doubt(with(corners.map(|corner| Point::new(corner.x + 1e5, corner.y)))), Doubt::OffTheScan);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let scene = Scene::on_glass(9.0, 9.0, Patch { centre: (4.5, 4.5), size: (6.0, 5.0), degrees: 3.0 });
    let on = |threads| {
        let tape = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| scene.survey(Left));
        tape.map(|tape| (tape.corners(), tape.strips)).unwrap()
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn a_coverslip_askew_to_a_narrow_deposit_is_not_part_of_it() {
    let patch = Patch { centre: (8.0, 6.0), size: (10.0, 6.0), degrees: -1.2 };
    let scene = Scene::on_glass(16.0, 12.0, patch)
        .ground(|x, _| if ((x - 8.0).abs() - 7.5).abs() < 0.04 { 120.0 } else { 220.0 });
    assert_on(&scene.survey(Left).unwrap(), patch, 0.08);
}
