use exine_air::export::{self, EbasMetadata, Exported};
use exine_air::{Error, Exposure, Flag, Period, Selection, Taxa};

use crate::support::*;

/// 10 grains/m³ of birch on 11 April, all between 00:00 and 02:00, and a last slide after a gap.
fn slides() -> [Exposure; 3] {
    [
        whole_day("2026-04-10T06:00:00Z", grains("Betula", 37.0, 144)),
        whole_day("2026-04-11T06:00:00Z", vec![]),
        whole_day("2026-04-14T00:00:00Z", vec![]),
    ]
}

fn lines(exported: Result<Exported, Error>) -> Vec<String> {
    String::from_utf8(exported.unwrap().bytes).unwrap().lines().map(str::to_owned).collect()
}

fn only(taxon: &str) -> Selection {
    Selection { taxa: vec![taxon.into()], keeps_doubtful: false }
}

#[test]
fn aerobiology_has_every_date_and_na_for_gaps() {
    let taxa = Taxa::builtin();
    let series = series(&slides(), &taxa).unwrap();
    let daily = lines(export::aerobiology_daily(&series, &Selection::default()));
    assert_eq!([&daily[0], &daily[2]], ["Date,Alnus,Betula,unknown,total", "2026-04-11,0.00,10.00,0.00,10.00"]);
    assert_eq!(daily[3..5], ["2026-04-12,NA,NA,NA,NA", "2026-04-13,NA,NA,NA,NA"]);
    let bins = lines(export::aerobiology_two_hourly(&series, &only("birch"), "=roof"));
    assert_eq!(bins[0], "pollen,location,from,to,value");
    assert_eq!(bins[10], "Betula,'=roof,2026-04-11 00:00:00,2026-04-11 02:00:00,120.00");
    assert_refused(export::aerobiology_daily(&series, &only("Olea")), &["Olea", "not counted"]);
}

#[test]
fn a_doubtful_value_does_not_lose_its_flag_unasked() {
    let (taxa, mut slides) = (Taxa::builtin(), slides());
    slides[0].flags |= Flag::Overload;
    let series = series(&slides, &taxa).unwrap();
    let exported = export::aerobiology_daily(&series, &only("Betula"));
    assert!(exported.as_ref().unwrap().notes[0].contains("overload"));
    assert_eq!(lines(exported)[2], "2026-04-11,NA");
    let kept = Selection { keeps_doubtful: true, ..only("Betula") };
    assert_eq!(lines(export::aerobiology_daily(&series, &kept))[2], "2026-04-11,10.00");
}

#[test]
fn meteoswiss_stamps_days_at_their_start_and_hours_at_their_end() {
    let taxa = Taxa::builtin();
    let series = series(&slides(), &taxa).unwrap();
    let daily = lines(export::meteoswiss_daily(&series, false, "PBS"));
    assert_eq!(
        daily[0],
        "station_abbr;reference_timestamp;kaalnud0;kabetud0;kacoryd0;kafagud0;kafraxd0;kaquerd0;khpoacd0;\
         kaalnud1;kabetud1;kacoryd1;kafagud1;kafraxd1;kaquerd1;khpoacd1"
    );
    assert_eq!(daily[1], "PBS;10.04.2026 00:00;0.00;10.00;;;;;;0.00;0.00;;;;;");
    assert_eq!(daily[2], "PBS;11.04.2026 00:00;0.00;0.00;;;;;;0.00;10.00;;;;;");
    assert_eq!(daily[3], "PBS;12.04.2026 00:00;;;;;;;;;;;;;;");
    let hourly = lines(export::meteoswiss_hourly(&series, false, "PBS"));
    assert_eq!(
        hourly[0],
        "station_abbr;reference_timestamp;kabetuh0;khpoach0;kaalnuh0;kacoryh0;kafaguh0;kafraxh0;kaquerh0"
    );
    let with_birch: Vec<_> = hourly.iter().filter(|line| line.contains("120")).collect();
    assert_eq!(with_birch, ["PBS;11.04.2026 01:00;120.00;;0.00;;;;", "PBS;11.04.2026 02:00;120.00;;0.00;;;;"]);
    assert_refused(export::meteoswiss_daily(&series, false, "a;b"), &["letters"]);
}

#[test]
fn an_ebas_header_counts_its_own_lines() {
    let taxa = Taxa::builtin();
    let mut later = whole_day("2023-09-19T06:00:00Z", vec![]);
    later.known_taxa = vec!["Betula".into(), "Böhmeria ü".into()];
    let series = series(&[whole_day("2023-09-18T02:00:00Z", grains("Betula", 1.0, 120_000)), later], &taxa).unwrap();
    let mut metadata =
        EbasMetadata { originators: vec!["Muster, Anna, a@example.org".into()], ..EbasMetadata::default() };
    let ebas = |metadata: &_| {
        export::ebas(
            &series,
            &Selection::default(),
            Period::TwoHours,
            metadata,
            "2024-06-20T13:48:51Z".parse().unwrap(),
        )
    };
    let notes = ebas(&metadata).unwrap().notes.join("\n");
    assert!(notes.contains("station_code") && notes.contains("pollen_bohmeria_u"), "{notes}");
    let lines = lines(ebas(&metadata));
    let header: usize = lines[0].strip_suffix(" 1001").unwrap().parse().unwrap();
    let variables: usize = lines[9].parse().unwrap();
    assert_eq!([&lines[1], &lines[5], &lines[6]], ["Muster, Anna", "1 1", "2023 01 01 2024 06 20"]);
    assert!(lines[10..12].iter().all(|line| line.split(' ').count() == variables));
    assert_eq!(lines[15], "pollen_betula, 1/m3, Statistics=arithmetic mean");
    assert_eq!(lines[12 + variables..14 + variables], ["0".to_owned(), (header - 14 - variables).to_string()]);
    assert!(lines[header - 1..].iter().all(|line| line.split(' ').count() == variables + 1));
    assert_eq!(lines[header], "260.083333 260.166667 0.00 0.000 100000.00 0.000 9999999.99 0.999");
    assert_eq!(lines[header + 12], format!("261.083333 261.166667{}", " 9999999.99 0.999".repeat(3)));
    assert_eq!(lines.len() - header, 26);
    metadata.projects = "two\nlines".into();
    assert_refused(ebas(&metadata), &["projects", "one line"]);
}
