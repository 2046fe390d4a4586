//! Finding the dates, taxa and values in a table: wide, long, or with the days across the top.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::rc::Rc;

use super::dates::is_date;
use super::numbers::is_number;
use super::{Import, MOST_VALUES};
use crate::sheet::{Line, fold};
use crate::{Error, Sheet, Taxa};

const DATE: &[&str] = &["date", "Datum", "fecha", "data", "sample date", "sampling date", "reference_timestamp"];
const YEAR: &[&str] = &["year", "Jahr", "année", "año"];
const MONTH: &[&str] = &["month", "Monat", "mois", "mes"];
const DAY: &[&str] = &["day", "Tag", "jour", "día"];
const TAXON: &[&str] =
    &["taxon", "taxa", "pollen", "pollen type", "type", "species", "Art", "Pollenart", "espèce", "tipo"];
const VALUE: &[&str] = &[
    "value",
    "count",
    "counts",
    "n",
    "grains",
    "concentration",
    "per_m3",
    "grains/m3",
    "pollen/m3",
    "Wert",
    "Anzahl",
    "Konzentration",
    "valeur",
    "nombre",
    "valor",
    "recuento",
    "concentración",
];
const STATION: &[&str] = &["station", "station_abbr", "site", "location", "Standort", "Ort", "estación"];
const BOOKKEEPING: &[&str] = &[
    "note",
    "notes",
    "comment",
    "comments",
    "remarks",
    "Bemerkung",
    "Bemerkungen",
    "remarques",
    "observaciones",
    "week",
    "Woche",
    "KW",
    "semaine",
    "semana",
    "weekday",
    "DOY",
    "day of year",
    "julian day",
    "id",
    "slide",
    "analyst",
];
const SUMMARY: &[&str] = &[
    "total",
    "subtotal",
    "grand total",
    "sum",
    "mean",
    "average",
    "max",
    "maximum",
    "min",
    "minimum",
    "Summe",
    "Gesamt",
    "Mittel",
    "Mittelwert",
    "somme",
    "moyenne",
    "suma",
    "media",
];
const PER_M3: [&str; 5] = ["/m3", "perm3", "m−3", "/m^3", "percubicmet"];
const LINES_BEFORE_HEADER: usize = 100;

/// One value, with what it is of, all as written.
pub(super) struct Entry<'a> {
    pub line: usize,
    pub date: Rc<str>,
    pub title: &'a str,
    pub value: &'a str,
}

impl Entry<'_> {
    /// `cause` goes on from the value, as in "is negative".
    pub fn error(&self, cause: impl Display) -> Error {
        Error::Line { line: self.line, cause: format!("{:?} for {} {cause}", self.value, self.title) }
    }
}

#[derive(Default)]
pub(super) struct Table<'a> {
    pub entries: Vec<Entry<'a>>,
    /// Its titles are a header's, and so need not be taxa.
    pub is_wide: bool,
    /// Every value's title names the unit.
    pub states_per_m3: bool,
    pub notes: Vec<String>,
}

pub(super) fn read<'a>(sheet: &'a Sheet, taxa: &Taxa, import: &Import) -> Result<Table<'a>, Error> {
    let names_a_taxon = |line: &Line| line.cells.iter().any(|cell| taxa.recognises(&taxon(cell, taxa)));
    for (at, header) in sheet.lines.iter().enumerate().take(LINES_BEFORE_HEADER) {
        let body = &sheet.lines[at + 1..];
        let Some(next) = body.first() else { break };
        let next_date = next.cells.iter().position(|cell| is_date(cell));
        if header.cells.iter().any(|cell| is_date(cell)) {
            let has_values = header.cells.iter().zip(&next.cells).any(|(it, below)| is_date(it) && is_number(below));
            if next_date.is_none() && names_a_taxon(next) && has_values {
                return days_across(header, body);
            }
        } else if header.filled() > 1 || names_a_taxon(header) {
            let in_parts = [YEAR, MONTH, DAY].iter().map(|titles| column(header, titles)).collect::<Option<Vec<_>>>();
            let is_header = names_a_taxon(header) || column(header, TAXON).is_some() || column(header, DAY).is_some();
            let single = |column: usize| vec![column];
            let by_content = next_date.filter(|_| is_header).map(single);
            if let Some(date_columns) = column(header, DATE).map(single).or(in_parts).or(by_content) {
                return days_down(header, body, &date_columns, import);
            }
        }
    }
    Err(Error::invalid("no header found; it needs a `date` column, and a column for each taxon or `taxon` and `value`"))
}

/// A line for each day, or for each day and taxon.
fn days_down<'a>(header: &'a Line, body: &'a [Line], dates: &[usize], import: &Import) -> Result<Table<'a>, Error> {
    let is_ignored = |at: usize| import.ignore.iter().any(|title| fold(title) == fold(header.cell(at)));
    let is_about_the_line = |at: usize| {
        dates.contains(&at)
            || [DATE, YEAR, MONTH, DAY, STATION, BOOKKEEPING].iter().any(|it| is_among(header.cell(at), it))
    };
    let mut columns: Vec<_> = (0..header.cells.len()).filter(|&at| !is_about_the_line(at) && !is_ignored(at)).collect();
    let taxon_column = column(header, TAXON).filter(|&at| !body.iter().any(|line| is_number(line.cell(at))));
    if let Some(taxon_column) = taxon_column {
        columns.retain(|&at| at != taxon_column);
        if columns.len() != 1 {
            let titles: Vec<_> = columns.iter().map(|&at| header.cell(at)).collect();
            columns.retain(|&at| is_among(header.cell(at), VALUE));
            if columns.len() != 1 {
                return Err(
                    header.error(format!("one of {titles:?} must hold the values; --ignore leaves the others out"))
                );
            }
        }
    }
    let station_column = column(header, STATION);
    let mut stations = BTreeSet::new();
    let mut table = Table { is_wide: taxon_column.is_none(), ..Table::default() };
    for line in body {
        let date: Rc<str> = dates.iter().map(|&at| line.cell(at)).collect::<Vec<_>>().join("-").into();
        let holds_numbers = columns.iter().any(|&at| is_number(line.cell(at)));
        if !is_date(&date) && (!holds_numbers || is_summary(line)) {
            table.leave_out(line);
            continue;
        }
        line.check_fits(header)?;
        let station = station_column.map_or("", |at| line.cell(at));
        stations.insert(station);
        if import.station.as_ref().is_some_and(|wanted| fold(wanted) != fold(station)) {
            continue;
        }
        for &at in &columns {
            let title = taxon_column.map_or(header.cell(at), |column| line.cell(column));
            table.push(Entry { line: line.number, date: date.clone(), title, value: line.cell(at) })?;
        }
    }
    stations.remove("");
    if import.station.as_ref().map_or(stations.len() > 1, |_| table.entries.is_empty()) {
        return Err(Error::invalid(format!("it holds the stations {stations:?}; --station must name one of them")));
    }
    let mut titles = columns.iter().map(|&at| header.cell(at)).filter(|title| !title.is_empty()).peekable();
    table.states_per_m3 = titles.peek().is_some() && titles.all(states_per_m3);
    Ok(table)
}

/// A line for each taxon, as on a week's count sheet.
fn days_across<'a>(header: &'a Line, body: &'a [Line]) -> Result<Table<'a>, Error> {
    let dates: Vec<(usize, Rc<str>)> = header
        .cells
        .iter()
        .enumerate()
        .filter(|(_, it)| is_date(it))
        .map(|(at, it)| (at, it.as_str().into()))
        .collect();
    let first = dates[0].0;
    let is_passed_over =
        |cell: &str| cell.is_empty() || is_date(cell) || is_among(cell, SUMMARY) || is_among(cell, BOOKKEEPING);
    if let Some(title) = header.cells[first..].iter().find(|cell| !is_passed_over(cell)) {
        return Err(header.error(format!("{title:?} stands among the dates, and is not one")));
    }
    let mut table = Table { is_wide: true, ..Table::default() };
    let title_column =
        column(header, TAXON).or_else(|| (0..first).find(|&at| !body[0].cell(at).is_empty())).unwrap_or(0);
    for line in body {
        let title = line.cell(title_column);
        if is_among(title, BOOKKEEPING) || line.filled() == 1 {
            table.leave_out(line);
            continue;
        }
        line.check_fits(header)?;
        for (at, date) in &dates {
            table.push(Entry { line: line.number, date: date.clone(), title, value: line.cell(*at) })?;
        }
    }
    Ok(table)
}

impl<'a> Table<'a> {
    fn push(&mut self, entry: Entry<'a>) -> Result<(), Error> {
        if self.entries.len() == MOST_VALUES {
            return Err(Error::invalid(format!("more than {MOST_VALUES} values; split the table by years")));
        }
        if !entry.title.is_empty() {
            self.entries.push(entry);
        } else if is_number(entry.value) && !self.is_wide {
            return Err(Error::Line { line: entry.line, cause: format!("{:?} has no taxon", entry.value) });
        } else if is_number(entry.value) && !self.notes.iter().any(|note| note.starts_with(UNTITLED)) {
            self.notes.push(format!("{UNTITLED}, such as {:?} on line {}", entry.value, entry.line));
        }
        Ok(())
    }

    fn leave_out(&mut self, line: &Line) {
        self.notes.push(format!("line {} ({:?}) holds no day's counts, and is left out", line.number, label(line)));
    }
}

const UNTITLED: &str = "numbers without a title are left out";

/// The taxon that a title names, without a unit or a second name for it in brackets.
pub(super) fn taxon(title: &str, taxa: &Taxa) -> String {
    // A header's cell may be broken over lines.
    let title = &*title.split_whitespace().collect::<Vec<_>>().join(" ");
    let (name, aside) = split_aside(title);
    let is_unit = states_per_m3(aside) || is_among(aside, VALUE);
    let is_bare_unit = |word: &str| states_per_m3(word) && !word.contains(['(', '[']);
    let name = match title.rsplit_once(' ') {
        _ if taxa.recognises(title) && aside.is_empty() && !states_per_m3(title) => title,
        Some((name, unit)) if aside.is_empty() && is_bare_unit(unit) => name.trim_end_matches(','),
        _ if is_unit || taxa.canonical(aside) == taxa.canonical(name) => name,
        _ => title,
    };
    taxa.canonical(name)
}

fn split_aside(title: &str) -> (&str, &str) {
    title.split_once(['(', '[']).map_or((title, ""), |(name, aside)| (name, aside.trim_end_matches([')', ']'])))
}

fn states_per_m3(title: &str) -> bool {
    title.contains("m-3") || PER_M3.iter().any(|unit| fold(title).contains(unit))
}

fn is_among(title: &str, titles: &[&str]) -> bool {
    let title = fold(split_aside(title).0.trim_end_matches([':', ' ']));
    titles.iter().any(|it| fold(it) == title)
}

fn column(header: &Line, titles: &[&str]) -> Option<usize> {
    header.cells.iter().position(|cell| is_among(cell, titles))
}

fn label(line: &Line) -> &str {
    line.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str)
}

/// Such as "Total" or "Sum April".
fn is_summary(line: &Line) -> bool {
    label(line).split_whitespace().any(|word| is_among(word, SUMMARY))
}
