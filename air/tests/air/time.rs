use exine_air::{Start, parse_time_of_day, parse_zone, rfc3339};

use crate::support::assert_refused;

fn in_zurich(text: &str) -> Result<String, exine_air::TimeError> {
    Start::parse(text, Some(&parse_zone("Europe/Zurich")?)).map(|start| rfc3339(&start.at))
}

#[test]
fn starts_are_read_as_people_type_them() {
    for text in [
        "2026-04-10T07:00:00Z",
        "2026-04-10t07:00:00.000z",
        "2026-04-10T09:00:00+02:00",
        "2026-04-10T09:00+02:00[Europe/Zurich]",
        "2026-04-10T07:00Z[Europe/Zurich]",
        "2026-04-10 08:00 Europe/London",
        "2026-04-10 02:00 -0500",
        "2026-04-10 02:00−05",
        "2026-04-10 12:30 UTC+5:30",
        "2026-04-10 07:00 UTC",
        "2026-04-10 09:00 CEST",
        "2026-04-10 3:00 am EDT",
        " 2026-04-10  09:00 ",
        "2026-4-10 9.00",
        "2026-04-10_0900",
        "2026/04/10 09h00",
        "20260410T0700Z",
        "20260410 090000",
        "202604100900",
        "10.04.2026 9:00",
        "10.4.26, 9 Uhr",
        "10. April 2026 um 09:00 MESZ",
        "10 April 2026 9am",
        "10-Apr-2026 09:00",
        "April 10th, 2026 at 9:00\u{202f}A.M.",
        "Fri, 10 Apr 2026 07:00:00 GMT",
        "vendredi 10 avril 2026 à 9h",
        "10 de abril de 2026 a las 9:00",
        "09:00 10.04.2026",
        "9am on 10 April 2026",
    ] {
        assert_eq!(in_zurich(text).as_deref(), Ok("2026-04-10T09:00:00+02:00"), "{text}");
    }
    for text in ["13/04/2026 00:00", "4/13/2026 12:00 AM", "12.04.2026 24:00"] {
        assert_eq!(in_zurich(text).as_deref(), Ok("2026-04-13T00:00:00+02:00"), "{text}");
    }
    assert_eq!(in_zurich("2026-10-25 02:30 CET").unwrap(), "2026-10-25T02:30:00+01:00");
}

#[test]
fn what_could_mean_two_things_is_refused_with_the_fix() {
    for (text, words) in [
        ("04/05/2026 09:00", &["2026-05-04", "2026-04-05"][..]),
        ("26/04/10 09:00", &["four digits"]),
        ("2026-04-10", &["time of day"]),
        ("10 April 2026", &["time of day"]),
        ("2026-03-29 02:30", &["skipped", "+01:00", "+02:00"]),
        ("2026-10-25 02:30", &["twice", "+02:00 for the first"]),
        ("2026-04-10 09:00 CET", &["CET", "offset"]),
        ("2026-04-10T09:00+01:00[Europe/Zurich]", &["+01:00", "in force"]),
        ("2026-04-10 09:00 [Europe/Zurch]", &["Europe/Zurch"]),
        ("Monday 10 April 2026 09:00", &["Friday"]),
        ("2026-02-30 09:00", &["not a date"]),
        ("0226-04-10 09:00", &["not a date"]),
        ("2026-04-10 25:00", &["time of day"]),
        ("2026-04-10 13pm", &["time of day"]),
        ("yesterday", &["2026-04-10 09:00"]),
        ("", &["2026-04-10 09:00"]),
    ] {
        assert_refused(in_zurich(text), words);
    }
}

#[test]
fn without_any_zone_utc_is_taken_and_said() {
    let start = Start::parse("2026-04-10 09:00", None).unwrap();
    assert!(start.is_zone_assumed && !Start::parse("2026-04-10 09:00Z", None).unwrap().is_zone_assumed);
    assert_eq!(start.to_string(), "Friday 10 April 2026, 09:00 UTC (2026-04-10T09:00:00Z)");
}

#[test]
fn day_boundaries_are_times_of_day() {
    for text in ["6", "06", "06:00", "6h", "0600", "6 am", "06:00:00"] {
        assert_eq!(parse_time_of_day(text), Ok(jiff::civil::time(6, 0, 0, 0)), "{text}");
    }
    assert_eq!(parse_time_of_day("18"), Ok(jiff::civil::time(18, 0, 0, 0)));
}
