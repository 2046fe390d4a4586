//! Excel workbooks.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::{Line, Sheet};
use crate::Error;

/// Counting the empty ones to the left of a filled one. A workbook is compressed, so its size does not bound them.
const MOST_CELLS: usize = 5_000_000;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

impl Sheet {
    /// The sheet with this name or, without one, the only visible sheet that holds a table.
    pub fn from_xlsx(bytes: &[u8], name: Option<&str>) -> Result<Self, Error> {
        let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(unreadable)?;
        let all: Vec<_> =
            workbook.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet).cloned().collect();
        let mut filled = Vec::new();
        for sheet in &all {
            if name.map_or(sheet.visible == SheetVisible::Visible, |name| name.eq_ignore_ascii_case(&sheet.name)) {
                filled.extend(Some(read(&mut workbook, &sheet.name)?).filter(Self::is_a_table));
            }
            if filled.len() > 1 {
                break;
            }
        }
        let names: Vec<_> = all.iter().map(|sheet| sheet.name.as_str()).collect();
        match (filled.pop(), name) {
            (Some(sheet), _) if filled.is_empty() => Ok(sheet),
            (Some(_), _) => Err(Error::invalid(format!("it has the sheets {names:?}; choose one with --sheet"))),
            (None, Some(name)) => {
                Err(Error::invalid(format!("the sheet {name:?} holds no table or is not among {names:?}")))
            }
            (None, None) => Err(Error::invalid("the workbook holds no table")),
        }
    }

    /// A sheet of remarks has one cell on each line.
    fn is_a_table(&self) -> bool {
        self.lines.iter().any(|line| line.filled() > 1)
    }
}

/// Cell by cell, because one stray cell in the far corner would make a whole grid enormous.
fn read(workbook: &mut Workbook, name: &str) -> Result<Sheet, Error> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let (mut rows, mut cells, mut bytes) = (BTreeMap::<u32, Vec<String>>::new(), 0, 0);
    while let Some(cell) = reader.next_cell().map_err(unreadable)? {
        let ((row, column), text) = (cell.get_position(), text(cell.get_value()));
        if text.is_empty() {
            continue;
        }
        let (row, column) = (rows.entry(row).or_default(), column as usize);
        cells += (column + 1).saturating_sub(row.len());
        bytes += text.len() as u64;
        if cells > MOST_CELLS || bytes > Sheet::MOST_BYTES {
            return Err(Error::invalid(format!("the sheet {name:?} is too large; the limit is {MOST_CELLS} cells")));
        }
        row.resize(row.len().max(column + 1), String::new());
        row[column] = text;
    }
    Ok(Sheet::new(rows.into_iter().map(|(row, cells)| Line::new(row as usize + 1, cells.iter()))))
}

/// Spelt so that a typed value can be read in only one way.
fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => {
            let text = number.to_string();
            // 1.234 could pass for a thousand and more.
            if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) { text + "0" } else { text }
        }
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, ..) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}"),
        },
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Error(error) => error.to_string(),
    }
}

fn unreadable(error: XlsxError) -> Error {
    Error::invalid(format!("not an xlsx workbook that can be read ({error})"))
}
