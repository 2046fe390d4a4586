use exine_air::import::{Import, Values};
use exine_air::{Clock, Flag, Selection, Series, Source, Taxa, compare, parse_zone};

use crate::support::*;

#[test]
fn figures_are_over_the_days_that_both_have() {
    let taxa = Taxa::builtin();
    let ours = daily("Betula pendula", "2026-04-01", &[9.0, 0.0, 12.0, 18.0, f64::NAN, 50.0, 40.0], &taxa);
    let theirs = daily("Birke", "2026-04-02", &[0.0, 10.0, 20.0, 99.0, 30.0, 40.0, 7.0], &taxa);
    let birch = compare(&ours, &theirs, &Selection::default()).unwrap().taxa.remove(0);
    assert_eq!((birch.taxon.as_str(), birch.paired_days(), birch.days_with_pollen()), ("Betula", 5, 4));
    assert_is(birch.bias(), "4.000");
    assert_is(birch.bias_percent(), "20.000");
    assert_is(birch.mean_absolute_difference(), "4.800");
    // 1180 / √(1688 × 1000), and one swap among five ranks.
    assert_is(birch.pearson(), "0.9082");
    assert_is(birch.spearman(), "0.9000");
    assert!(birch.flags.contains(Flag::KnownMembers));
}

#[test]
fn a_name_that_the_table_lacks_matches_however_it_is_spelt() {
    let taxa = Taxa::builtin();
    let [ours, theirs] = ["mimosa_pudica", "Mimosa pudica"].map(|name| daily(name, "2026-04-01", &[1.0], &taxa));
    let agreement = compare(&ours, &theirs, &Selection::default()).unwrap().taxa.remove(0);
    assert_eq!((agreement.paired_days(), agreement.flags.is_empty()), (1, true));
}

#[test]
fn too_little_to_compare_gives_no_figure() {
    let taxa = Taxa::builtin();
    let with = |taxon, first, values: &[f64]| {
        let ours = daily("Betula", "2026-04-01", &[0.1, 0.2, 0.3], &taxa);
        compare(&ours, &daily(taxon, first, values, &taxa), &Selection::default()).map(|mut it| it.taxa.remove(0))
    };
    assert_eq!(with("Betula", "2026-04-01", &[1.0, 2.0]).unwrap().pearson(), None);
    let flat = with("Betula", "2026-04-01", &[0.0; 3]).unwrap();
    assert_eq!((flat.pearson(), flat.spearman(), flat.bias_percent()), (None, None, None));
    assert_refused(with("Alnus", "2026-04-01", &[1.0]), &["both sides", "Alnus", "Betula"]);
    assert_refused(with("Betula", "2025-04-01", &[1.0]), &["both sides", "2025-04-01"]);
}

#[test]
fn our_days_are_regrouped_to_the_references() {
    let taxa = Taxa::builtin();
    let slides = [
        whole_day("2026-04-10T09:00:00Z", grains("Betula", 1.0, 144)),
        whole_day("2026-04-11T09:00:00Z", grains("Betula", 1.0, 288)),
    ];
    let ours = series(&slides, &taxa).unwrap();
    // The drum's own day, a day of whole bins, and one that cuts a bin at each end and so has 22 hours.
    for (hour, expected) in [(9, "10.000"), (12, "20.000"), (13, "21.818")] {
        let clock = Clock { zone: parse_zone("UTC").unwrap(), day_boundary: jiff::civil::time(hour, 0, 0, 0) };
        let import = Import { values: Some(Values::PerM3), ..Import::new(clock) };
        let rows = import.read(&sheet("Date,Betula\n2026-04-10,1"), &taxa).unwrap().rows;
        let theirs = Series::new(vec![Source { name: "manual".into(), rows }], &taxa).unwrap();
        let birch = compare(&ours, &theirs, &Selection::default()).unwrap().taxa.remove(0);
        assert_is(birch.our_mean(), expected);
        assert_eq!(birch.flags.contains(Flag::PartialPeriod), hour == 13);
    }
}
