//! CSV, with whichever separator the spreadsheet's locale chose.

use std::collections::HashMap;

use super::{Encoding, Line, Sheet};
use crate::Error;

/// Later ones win a tie, because commas are also decimal marks and bars also separate lists.
const SEPARATORS: [u8; 4] = *b"|,;\t";
const LINES_TO_JUDGE_BY: usize = 200;

impl Sheet {
    /// The text is UTF-8 unless a byte-order mark or `encoding` says otherwise.
    pub fn from_csv(bytes: &[u8], encoding: Option<&'static Encoding>) -> Result<Self, Error> {
        let (text, encoding, is_malformed) = encoding.unwrap_or(encoding_rs::UTF_8).decode(bytes);
        if is_malformed || text.contains('\0') {
            return Err(Error::invalid(format!("not {} text; save it as \"CSV UTF-8\"", encoding.name())));
        }
        // The reader numbers lines by their line feeds.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let separator = SEPARATORS.into_iter().max_by_key(|&separator| agreement(&text, separator)).unwrap_or(b',');
        let line = |record: csv::StringRecord| {
            // A record's position is that of the empty lines before it.
            let number = record.position().map_or(0, |at| {
                at.line() as usize + text[at.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count()
            });
            Line::new(number, record.iter())
        };
        let lines: Result<Vec<_>, _> = records(&text, separator).map(|record| record.map(line)).collect();
        lines.map(Self::new).map_err(Error::invalid)
    }
}

fn records(text: &str, separator: u8) -> csv::StringRecordsIntoIter<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes()).into_records()
}

/// How many lines this separator cuts into the same number of cells.
fn agreement(text: &str, separator: u8) -> usize {
    let mut lines_by_width = HashMap::new();
    for record in records(text, separator).take(LINES_TO_JUDGE_BY).flatten().filter(|record| record.len() > 1) {
        *lines_by_width.entry(record.len()).or_insert(0) += 1;
    }
    lines_by_width.into_values().max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_keep_their_numbers_and_decimal_commas_stay_whole() {
        let sheet =
            Sheet::from_csv(b"Roof, 2026\r\n\r\nDate;Betula\r\n;\r\n1.4.2026; 1,5\r\n2.4.2026;2,5", None).unwrap();
        let lines: Vec<_> = sheet.lines.iter().map(|line| (line.number, line.cell(1))).collect();
        assert_eq!(lines, [(1, ""), (3, "Betula"), (5, "1,5"), (6, "2,5")]);
    }

    #[test]
    fn another_encoding_must_be_named() {
        assert!(Sheet::from_csv(b"Gr\xe4ser", None).is_err_and(|error| error.to_string().contains("UTF-8")));
        assert_eq!(Sheet::from_csv(b"Gr\xe4ser", Some(encoding_rs::WINDOWS_1252)).unwrap().lines[0].cell(0), "Gräser");
    }
}
