//! The taxon table as a file that users edit.

use std::collections::HashMap;
use std::io::{self, Write};

use super::{Group, Taxa, Taxon, reserved};
use crate::Error;
use crate::sheet::{Line, Sheet, as_text, fold};

const COLUMNS: [&str; 6] = ["name", "parent", "group", "year_start", "codes", "synonyms"];
const MOST_TAXA: usize = 10_000;
/// Deeper than any real classification.
const MOST_ANCESTORS: usize = 20;

impl Taxa {
    /// This table with the lines of `sheet` laid over it.
    ///
    /// A line for a taxon that is here already adds codes and synonyms, and replaces the other columns that the sheet
    /// has. A spelling that the sheet uses is taken from the taxon that had it; if it was that taxon's name, the two
    /// are merged.
    pub fn extended(mut self, sheet: &Sheet) -> Result<Self, Error> {
        let no_header = || Error::invalid(format!("no header line; the columns are {}", COLUMNS.join(", ")));
        let (header, lines) = sheet.below_header(|line| line.column(&["name"]).is_some()).ok_or_else(no_header)?;
        let columns = COLUMNS.map(|title| header.column(&[title]));
        let is_note =
            |title: &str| ["", "note", "notes", "comment", "comments", "remarks"].contains(&fold(title).as_str());
        let mut titles = header.cells.iter().enumerate();
        if let Some((_, title)) = titles.find(|(at, title)| !columns.contains(&Some(*at)) && !is_note(title)) {
            let known = COLUMNS.join(", ");
            return Err(header.error(format!("the column {title:?} is unknown or repeated; there are {known}, notes")));
        }
        if lines.len() > MOST_TAXA {
            return Err(Error::invalid(format!("more than {MOST_TAXA} taxa")));
        }

        let mut claimed: HashMap<String, &Line> = HashMap::new();
        let mut given = Vec::new();
        for line in lines {
            line.check_fits(header)?;
            let taxon = parse(columns.map(|column| column.map_or("", |at| line.cell(at))), line)?;
            for spelling in taxon.spellings() {
                if let Some(name) = reserved(spelling) {
                    return Err(line.error(format!("{spelling:?} is kept for the row `{name}`; use another name")));
                }
                if let Some(other) = claimed.insert(fold(spelling), line).filter(|other| other.number != line.number) {
                    return Err(line.error(format!("{spelling:?} is on line {} too; keep one", other.number)));
                }
            }
            given.push(taxon);
        }

        for taxon in &mut self.taxa {
            taxon.codes.retain(|code| !claimed.contains_key(&fold(code)));
            taxon.synonyms.retain(|synonym| !claimed.contains_key(&fold(synonym)));
        }
        let [_, has_parent, has_group, has_year_start, ..] = columns.map(|column| column.is_some());
        let (displaced, mut taxa): (Vec<_>, Vec<_>) =
            self.taxa.into_iter().partition(|taxon| claimed.contains_key(&fold(&taxon.name)));
        let mut displaced: HashMap<_, _> = displaced.into_iter().map(|taxon| (fold(&taxon.name), taxon)).collect();
        for mut taxon in given {
            let earlier: Vec<_> = taxon.spellings().filter_map(|spelling| displaced.remove(&fold(spelling))).collect();
            if let Some(first) = earlier.first() {
                taxon.parent = if has_parent { taxon.parent } else { first.parent.clone() };
                taxon.group = if has_group { taxon.group } else { first.group };
                taxon.year_start = if has_year_start { taxon.year_start } else { first.year_start };
            }
            for earlier in earlier {
                taxon.codes.extend(earlier.codes);
                taxon.synonyms.extend(earlier.synonyms);
            }
            taxa.push(taxon);
        }

        let spellings = taxa.iter().enumerate().flat_map(|(at, taxon)| taxon.spellings().map(move |it| (fold(it), at)));
        let table = Self { index: spellings.collect(), taxa };
        for taxon in &table.taxa {
            table.check_ancestors(taxon).map_err(|cause| match claimed.get(&fold(&taxon.name)) {
                Some(line) => line.error(cause),
                None => Error::Invalid(cause),
            })?;
        }
        Ok(table)
    }

    fn check_ancestors(&self, taxon: &Taxon) -> Result<(), String> {
        if let Some(parent) = taxon.parent.as_ref().filter(|parent| self.find(parent).is_none()) {
            return Err(format!("the parent {parent:?} is not in the table; give it a line of its own"));
        }
        match self.lineage(&taxon.name).nth(MOST_ANCESTORS) {
            Some(_) => Err(format!("the parents of {:?} go round in a circle", taxon.name)),
            None => Ok(()),
        }
    }

    /// The whole table, as [`Taxa::extended`] reads it.
    pub fn write(&self, file: impl Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(file);
        table.write_record(COLUMNS)?;
        for taxon in &self.taxa {
            let cells = [
                taxon.name.as_str(),
                self.parent(&taxon.name).unwrap_or_default(),
                taxon.group.map_or("", Group::name),
                &taxon.year_start.map(|month| month.to_string()).unwrap_or_default(),
                &taxon.codes.join("|"),
                &taxon.synonyms.join("|"),
            ]
            .map(as_text);
            table.write_record(cells)?;
        }
        table.flush()
    }
}

fn parse([name, parent, group, year_start, codes, synonyms]: [&str; 6], line: &Line) -> Result<Taxon, Error> {
    if !name.contains(char::is_alphanumeric) {
        return Err(line.error("a taxon needs a name"));
    }
    let given = |cell| Some(cell).filter(|cell: &&str| !cell.is_empty());
    let group = given(group).map(|text| {
        let group = Group::ALL.into_iter().find(|group| group.name() == fold(text));
        group.ok_or_else(|| line.error(format!("the group {text:?} is not tree, grass, weed or spore")))
    });
    let year_start = given(year_start).map(|text| {
        let month = (1..=12).find(|&month| text.parse() == Ok(f64::from(month)));
        month.ok_or_else(|| line.error(format!("year_start is {text:?}, not a month from 1 to 12")))
    });
    let list = |cell: &str| {
        cell.split(['|', ';', ',', '\n']).map(str::trim).filter(|it| !fold(it).is_empty()).map(str::to_owned).collect()
    };
    Ok(Taxon {
        name: name.to_owned(),
        parent: given(parent).map(str::to_owned),
        group: group.transpose()?,
        year_start: year_start.transpose()?,
        codes: list(codes),
        synonyms: list(synonyms),
    })
}
