use exine_air::Period::{Day, TwoHours};
use exine_air::{Clock, Examined, Flag, Series, Source, Strip, TOTAL, Taxa, parse_zone};
use jiff::{SignedDuration, Timestamp};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::*;

const FIRST: &str = "2026-04-10T09:00:00Z";
const SECOND: &str = "2026-04-11T09:00:00Z";
const SHARED_DAY: &str = "2026-04-11T00";

#[test]
fn a_day_of_two_slides_is_all_grains_over_all_air() {
    let mut first = whole_day(FIRST, grains("Betula", 40.0, 54));
    first.trap.measured_flow_l_min = Some(12.8);
    let second = exposure(SECOND, vec![strip(0.0, 48.0, 7.0)], grains("Betula", 1.0, 144));
    let taxa = Taxa::builtin();
    let series = series(&[second, first], &taxa).unwrap();
    let days = series.rows(Day);
    let day = find(&days, "Betula", Day, SHARED_DAY);
    assert_is(day.volume_m3, "9.900");
    assert_is(day.per_m3, "20.000");
    assert_eq!((day.coverage, day.flags.is_empty(), day.measured_per_m3), (Some(1.0), true, None));
    assert_eq!(find(&days, "Betula", Day, "2026-04-12").per_m3, None);
    assert_is(find(&series.rows(TwoHours), "Betula", TwoHours, "2026-04-11T08").per_m3, "160.0");
}

#[test]
fn a_lost_slide_does_not_take_the_rest_of_its_day_away() {
    let mut lost = whole_day("2026-04-10T03:00:00Z", vec![]);
    lost.examined = Examined::Strips(vec![Strip { flags: Flag::Blank.into(), ..strip(0.0, 48.0, 14.0) }]);
    let taxa = Taxa::builtin();
    let days = series(&[lost, whole_day("2026-04-11T03:00:00Z", vec![])], &taxa).unwrap().whole(TOTAL, Day);
    assert_eq!((days[0].per_m3, days[1].per_m3), (None, Some(0.0)));
    assert_eq!(days[1].flags.to_string(), "partial_period blank");
}

#[test]
fn overlaps_are_flagged_or_refused() {
    let taxa = Taxa::builtin();
    let after = |start| series(&[whole_day(FIRST, vec![]), whole_day(start, vec![])], &taxa);
    let days = after("2026-04-11T08:45:00Z").unwrap().whole(TOTAL, Day);
    assert_eq!(days[1].flags, Flag::Overlap.into());
    assert_is(days[1].coverage, "1.0000");
    assert_refused(after("2026-04-11T08:00:00Z"), &["slide 1", "slide 2", "2026-04-11T08:00:00Z to"]);
    assert_refused(after(FIRST), &["rescan"]);
}

#[test]
fn days_of_different_clocks_are_refused() {
    let taxa = Taxa::builtin();
    let local = whole_day(SECOND, vec![]).rows(&Clock::midnight(parse_zone("Europe/Zurich").unwrap()), &taxa).unwrap();
    let sources = [("a", rows(&whole_day(FIRST, vec![]))), ("b", local)];
    let sources = sources.map(|(name, rows)| Source { name: name.into(), rows });
    assert_refused(Series::new(sources.into(), &taxa), &["same time zone"]);
}

#[test]
fn a_taxon_that_a_model_lacks_is_missing_there() {
    let mut second = whole_day(SECOND, vec![]);
    second.known_taxa = vec!["Betula".into()];
    let taxa = Taxa::builtin();
    let series = series(&[whole_day(FIRST, grains("Alnus", 40.0, 5)), second], &taxa).unwrap();
    let alder = series.whole("alder", Day);
    assert_eq!((alder[1].per_m3, alder[1].coverage, alder[2].count), (None, Some(0.375), None));
    assert!(alder[1].flags.contains(Flag::NotInModel) && alder[2].flags.contains(Flag::NotInModel));
    assert!(series.whole("Poaceae", Day).iter().all(|row| row.per_m3.is_none() && row.count.is_none()));
}

#[test]
fn a_parent_is_its_members_and_their_doubtful_grains() {
    let found = [grains("Alnus", 40.0, 100), grains("Betula", 40.0, 40), grains("Betulaceae", 40.0, 4)].concat();
    let taxa = Taxa::builtin();
    let series = series(&[whole_day(FIRST, found), whole_day(SECOND, vec![])], &taxa).unwrap();
    for whole in ["Betulaceae", "total_trees"] {
        let day = &series.whole(whole, Day)[1];
        assert_is(day.per_m3, "10.000");
        assert_eq!(day.flags.to_string(), "with_members known_members");
    }
    let days = series.rows(Day);
    let doubtful = find(&days, "Betulaceae", Day, SHARED_DAY);
    assert_eq!((doubtful.count, doubtful.coverage, doubtful.flags), (Some(4), Some(1.0), Flag::Fallback.into()));

    // A table that holds a sum beside its parts must not count the parts twice.
    let rows = [series.whole("Betulaceae", Day), series.whole("Betula", Day)].concat();
    let again = Series::new(vec![Source { name: "export".into(), rows }], &taxa).unwrap();
    assert_eq!(again.whole("Betulaceae", Day)[1].count, Some(144));
}

#[test]
fn where_a_drum_is_cut_does_not_change_its_days() {
    let (mut random, taxa) = (ChaCha8Rng::seed_from_u64(2), Taxa::builtin());
    for _ in 0..30 {
        let start = FIRST.parse::<Timestamp>().unwrap() + SignedDuration::from_mins(random.random_range(0..1440));
        let places: Vec<f64> = (0..500).map(|_| random.random_range(0.0..336.0)).collect();
        let piece = |from: u32, to: u32| {
            let start = start + SignedDuration::from_mins(i64::from(from) * 30);
            let (from, to) = (f64::from(from), f64::from(to));
            let within = places.iter().filter(|mm| (from..to).contains(mm));
            let found = within.flat_map(|mm| grains("Betula", mm - from, 1)).collect();
            exposure(&start.to_string(), vec![strip(0.0, to - from, 14.0)], found)
        };
        let mut cuts: Vec<_> = (0..6).map(|_| random.random_range(1..336)).chain([0, 336]).collect();
        cuts.sort();
        cuts.dedup();
        let pieces: Vec<_> = cuts.windows(2).map(|cut| piece(cut[0], cut[1])).collect();
        let (cut, uncut) = (series(&pieces, &taxa).unwrap(), series(&[piece(0, 336)], &taxa).unwrap());
        for period in [Day, TwoHours] {
            let summary = |series: &Series| {
                let rows = series.rows(period).into_iter();
                rows.map(|row| (row.start, row.count, row.flags, row.per_m3.map(|it| it as f32))).collect::<Vec<_>>()
            };
            assert_eq!(summary(&cut), summary(&uncut));
        }
    }
}
