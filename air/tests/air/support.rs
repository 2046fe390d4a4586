use exine_air::{
    Clock, Examined, Exposure, Flags, Grain, Period, Row, Series, Sheet, Source, Strip, TapeMm, Taxa, Trap, rfc3339,
};
use jiff::tz::TimeZone;

pub fn strip(from: f64, to: f64, width: f64) -> Strip {
    Strip { from: TapeMm(from), to: TapeMm(to), area_mm2: (to - from) * width, flags: Flags::NONE }
}

pub fn grains(taxon: &str, mm: f64, count: usize) -> Vec<Grain> {
    vec![Grain { taxon: taxon.into(), at: Some(TapeMm(mm)) }; count]
}

/// Read by a model that knows alder and birch.
pub fn exposure(start: &str, strips: Vec<Strip>, grains: Vec<Grain>) -> Exposure {
    Exposure {
        start: start.parse().unwrap(),
        trap: Trap::default(),
        examined: Examined::Strips(strips),
        flags: Flags::NONE,
        known_taxa: vec!["Alnus".into(), "Betula".into()],
        grains,
    }
}

pub fn whole_day(start: &str, grains: Vec<Grain>) -> Exposure {
    exposure(start, vec![strip(0.0, 48.0, 14.0)], grains)
}

pub fn rows(exposure: &Exposure) -> Vec<Row> {
    exposure.rows(&Clock::midnight(TimeZone::UTC), &Taxa::builtin()).unwrap()
}

pub fn series<'a>(slides: &[Exposure], taxa: &'a Taxa) -> Result<Series<'a>, exine_air::Error> {
    let sources = slides.iter().zip(1..).map(|(slide, at)| Source { name: format!("slide {at}"), rows: rows(slide) });
    Series::new(sources.collect(), taxa)
}

/// Consecutive days from midnight UTC on `first`, where NaN is a day with no value.
pub fn daily<'a>(taxon: &str, first: &str, values: &[f64], taxa: &'a Taxa) -> Series<'a> {
    let dates = first.parse::<jiff::civil::Date>().unwrap().series(jiff::Span::new().days(1));
    let rows = dates.zip(values).map(|(date, &value)| Row {
        per_m3: Some(value).filter(|value| !value.is_nan()),
        ..Row::missing(taxon, Period::Day, Clock::midnight(TimeZone::UTC).day(date).unwrap(), Flags::NONE)
    });
    Series::new(vec![Source { name: taxon.into(), rows: rows.collect() }], taxa).unwrap()
}

/// The first row whose start begins with `start`.
pub fn find<'a>(rows: &'a [Row], taxon: &str, period: Period, start: &str) -> &'a Row {
    let is_it = |row: &&Row| row.taxon == taxon && row.period == period && rfc3339(&row.start).starts_with(start);
    rows.iter().find(is_it).unwrap_or_else(|| panic!("no {taxon} {period:?} from {start}"))
}

pub fn sheet(text: &str) -> Sheet {
    Sheet::from_csv(text.as_bytes(), None).unwrap()
}

/// Equal to as many decimals as `expected` is written with.
#[track_caller]
pub fn assert_is(value: impl Into<Option<f64>>, expected: &str) {
    let decimals = expected.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    assert_eq!(format!("{:.decimals$}", value.into().expect("a value")), expected);
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, impl ToString>, words: &[&str]) {
    let message = result.err().expect("a refusal").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}
