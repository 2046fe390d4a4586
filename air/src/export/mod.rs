//! Other programs' formats. Values are at the nominal flow, and a taxon includes its descendants.

mod aerobiology;
mod ebas;
mod meteoswiss;

pub use aerobiology::{aerobiology_daily, aerobiology_two_hourly};
pub use ebas::{EbasMetadata, ebas};
pub use meteoswiss::{meteoswiss_daily, meteoswiss_hourly};

use crate::{Error, Period, Row, Scale, Selection, Series};

pub struct Exported {
    pub bytes: Vec<u8>,
    /// What the format could not say, for the user to see.
    pub notes: Vec<String>,
}

/// The rows of `concentrations.csv`, joined across slides. They keep their flags, so none is taken out. Unless
/// `selection` names taxa, they are disjoint, as they were counted.
pub fn tidy(
    series: &Series,
    selection: &Selection,
    periods: &[Period],
    scale: Option<&Scale>,
) -> Result<Vec<Row>, Error> {
    let names = selection.names(series)?;
    let mut rows = Vec::new();
    for period in Period::ALL.into_iter().filter(|period| periods.contains(period)) {
        if selection.taxa.is_empty() {
            rows.extend(series.rows(period));
        } else {
            rows.extend(names.iter().flat_map(|name| series.whole(name, period)));
        }
    }
    if rows.is_empty() {
        return Err(Error::invalid("there are no rows of that period"));
    }
    rows.sort_by(|a, b| (a.period, &a.start).cmp(&(b.period, &b.start)));
    // The slides may have been counted under different scales.
    rows.iter_mut().for_each(|row| row.level = None);
    if let Some(scale) = scale {
        scale.mark(&mut rows, series.taxa());
    }
    Ok(rows)
}

fn value(row: &Row, missing: &str) -> String {
    row.per_m3.map_or(missing.to_owned(), |value| format!("{value:.2}"))
}

fn delimited(separator: u8, lines: Vec<Vec<String>>) -> Result<Vec<u8>, Error> {
    let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    lines.iter().try_for_each(|line| table.write_record(line)).map_err(Error::invalid)?;
    table.into_inner().map_err(Error::invalid)
}
