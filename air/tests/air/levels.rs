use exine_air::Period::{Day, TwoHours};
use exine_air::{Flag, Flags, Level, Row, Scale, Taxa};

use crate::support::*;

const MIDNIGHT: &str = "2026-04-10T00:00:00Z";

fn scale(name: &str) -> Scale {
    Scale::builtin(&Taxa::builtin()).into_iter().find(|scale| scale.name == name).unwrap()
}

fn day(taxon: &str, per_m3: f64, flags: Flags) -> Row {
    let start: jiff::ZonedDateTime = "2026-04-10T00:00[UTC]".parse().unwrap();
    Row { per_m3: Some(per_m3), ..Row::missing(taxon, Day, start.clone()..start.tomorrow().unwrap(), flags) }
}

#[test]
fn the_published_scales_change_level_where_they_say() {
    for (name, taxa, from) in [
        ("meteoswiss", "Alnus Corylus", &[1, 11, 70, 250][..]),
        ("meteoswiss", "Betula", &[1, 11, 70, 300]),
        ("meteoswiss", "Fraxinus", &[1, 11, 100, 350]),
        ("meteoswiss", "Fagus Quercus", &[1, 50, 130, 400]),
        ("meteoswiss", "Poaceae", &[1, 20, 50, 150]),
        ("rea", "Urticaceae Amaranthaceae", &[1, 10, 21]),
        ("rea", "Poaceae Plantago", &[1, 10, 51]),
        ("rea", "Alnus Betula Corylus Fraxinus", &[1, 30, 51]),
        ("rea", "Cupressaceae Olea Pinus Platanus Quercus", &[1, 50, 201]),
        ("nab", "total_trees", &[1, 15, 90, 1500]),
        ("nab", "total_grasses", &[1, 5, 20, 200]),
        ("nab", "total_weeds", &[1, 10, 50, 500]),
        ("nab", "total_spores", &[1, 6500, 13000, 50000]),
    ] {
        let scale = scale(name);
        for taxon in taxa.split(' ') {
            let level = |value| scale.level(&day(taxon, value, Flags::NONE)).unwrap();
            for (at, &from) in from.iter().enumerate() {
                let around = [level(f64::from(from) - 0.51), level(f64::from(from) - 0.5)];
                assert_eq!(around, Level::ALL[at..at + 2], "{name} {taxon} {from}");
            }
            assert_eq!(level(1e6), Level::ALL[from.len()]);
        }
    }
}

#[test]
fn doubtful_values_have_no_level() {
    let level = |row: Row| scale("meteoswiss").level(&row);
    assert_eq!(level(day("Betula", 80.0, Flag::Overload.into())), None);
    assert_eq!(level(day("Betula", 300.0, Flag::Overload.into())), Some(Level::VeryHigh));
    assert_eq!(level(day("Betula", 80.0, Flag::UnderTenPercent.into())), None);
    assert_eq!(level(day("Olea", 80.0, Flags::NONE)), None);
    assert_eq!(level(Row { per_m3: None, ..day("Betula", 0.0, Flags::NONE) }), None);
    assert_eq!(level(Row { period: TwoHours, ..day("Betula", 80.0, Flags::NONE) }), None);
}

#[test]
fn a_level_is_of_the_whole_taxon() {
    let mut slide = whole_day(MIDNIGHT, [grains("Poaceae", 1.0, 144), grains("Secale", 1.0, 720)].concat());
    slide.known_taxa = ["Betula", "Poaceae", "Secale"].map(String::from).into();
    let (mut rows, taxa, scale) = (rows(&slide), Taxa::builtin(), scale("meteoswiss"));
    scale.mark(&mut rows, &taxa);
    assert_eq!(["Betula", "Poaceae"].map(|it| find(&rows, it, Day, MIDNIGHT).level), [Some(Level::None), None]);
    let levels: Vec<_> = scale.days(&rows, &taxa).into_iter().map(|row| (row.taxon, row.level.unwrap())).collect();
    assert_eq!(levels, [("Betula".into(), Level::None), ("Poaceae".into(), Level::High)]);
}

#[test]
fn a_scale_of_ones_own_is_checked() {
    let new = |taxon: &str, from: &[u32]| Scale::new("mine", [(taxon.into(), from.into())], &Taxa::builtin());
    assert_eq!(new("ragweed", &[6, 11]).unwrap().level(&day("Ambrosia", 12.0, Flags::NONE)), Some(Level::High));
    assert_refused(new("Ambrosia", &[11, 6]), &["rising"]);
    assert_refused(new("Ambrosa", &[6, 11]), &["Ambrosa", "taxon table"]);
}
