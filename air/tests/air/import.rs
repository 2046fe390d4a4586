use exine_air::import::{Blank, DecimalMark, Import, Parents, Values};
use exine_air::{Clock, DateOrder, Period, Series, Sheet, Source, Taxa, Trap};
use jiff::tz::TimeZone;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::support::*;

const EXPECTED: &str = "04-12 Betula 1234.5, 04-12 Poaceae 0, 04-13 Betula 2.125, 04-13 Poaceae missing";

fn per_m3() -> Import {
    Import { values: Some(Values::PerM3), ..Import::new(Clock::midnight(TimeZone::UTC)) }
}

fn summary(import: &Import, sheet: &Sheet) -> Result<String, String> {
    let rows = import.read(sheet, &Taxa::builtin()).map_err(|error| error.to_string())?.rows;
    let rows = rows.iter().map(|row| {
        let value = row.per_m3.map_or("missing".to_owned(), |value| value.to_string());
        format!("{} {} {value}", row.start.strftime("%m-%d"), row.taxon)
    });
    Ok(rows.collect::<Vec<_>>().join(", "))
}

#[test]
fn tables_are_read_as_stations_keep_them() {
    for text in [
        "Date,Betula,Poaceae\n2026-04-12,1234.5,0\n2026-04-13,2.125,NA",
        "\u{feff}sep=;\r\nPollen, Dach\r\nDatum:;01.05.2026\r\n;;\r\nDatum;Birke;Gräser\r\n12.04.2026;1.234,5;0\r\n\r\n\
         13.04.2026;2,125;n/a\r\nSumme;1.236,625;0\r\nGezählt von AM",
        "\tbirch (grains/m³)\tPOAC\tNotes\n4/12/26 0:00\t\"1,234.5\"\t0\train\n4/13/26 0:00\t2.125\t#N/A",
        "Year,Month,Day,Week,Betula (birch),Grass,Temp\n2026,4,13,16,2.125,?,-2\n2026,4,12,15,1234.5,0,3",
        "site,date,taxon,value,unit\nA,12 Apr 2026,Betula,1234.5,x\nA,12 Apr 2026,grass,0,x\n\
         A,13 Apr 2026,birch,2.125,x\nA,13 Apr 2026,grass,NA,x",
        "Week 15\nTaxon;12/04/2026;13/04/2026;Total\nBouleau;1 234,5;2,125;9\nGraminées;0;NA;0",
        "station_abbr;reference_timestamp;kabetud1;khpoacd1\nPBS;12.04.2026 00:00;1234.5;0\nPBS;13.04.2026 00:00;2.125;NA",
    ] {
        assert_eq!(summary(&per_m3(), &sheet(text)).as_deref(), Ok(EXPECTED), "{text}");
    }
}

#[test]
fn a_workbook_is_read_by_its_typed_cells() {
    let mut workbook = Workbook::new();
    let (page, date) = (workbook.add_worksheet(), Format::new().set_num_format("dd/mm/yy"));
    page.write(0, 0, "Roof").unwrap().write_row(2, 1, ["Date", "Betula", "Poaceae"]).unwrap();
    page.write_column(3, 2, [1234.5, 2.125]).unwrap().write(3, 3, 0).unwrap().write(4, 3, "NA").unwrap();
    page.write(1_048_575, 16_383, "far away").unwrap();
    for (row, day) in [(3, 12), (4, 13)] {
        page.write_with_format(row, 1, ExcelDateTime::from_ymd(2026, 4, day).unwrap(), &date).unwrap();
    }
    let read = |workbook: &mut Workbook, name| Sheet::from_xlsx(&workbook.save_to_buffer().unwrap(), name);
    assert_eq!(summary(&per_m3(), &read(&mut workbook, None).unwrap()).unwrap(), EXPECTED);
    workbook.add_worksheet().write(0, 0, "Read me").unwrap();
    assert_eq!(summary(&per_m3(), &read(&mut workbook, None).unwrap()).unwrap(), EXPECTED);
    workbook.add_worksheet().write_row(0, 0, ["Date", "Betula"]).unwrap();
    assert_refused(read(&mut workbook, None), &["Sheet3", "--sheet"]);
    assert_eq!(summary(&per_m3(), &read(&mut workbook, Some("sheet1")).unwrap()).unwrap(), EXPECTED);
    assert_refused(Sheet::from_xlsx(b"Date,Betula", None), &["xlsx"]);
}

#[test]
fn what_a_table_does_not_say_is_asked_at_once() {
    let table = sheet("Date,Poaceae,Secale\n2026-04-10,5,-\n2026-04-11,,\n2026-04-12,6,2");
    let unanswered = Import { values: None, ..per_m3() };
    assert_refused(summary(&unanswered, &table), &["--values", "--blank", "Secale on 2026-04-10", "--parents"]);
    let taxa = Taxa::builtin();
    for (blank, parents, grasses) in [
        (Blank::Zero, Parents::WithoutMembers, [Some(5.0), None, Some(8.0)]),
        (Blank::Missing, Parents::WithoutMembers, [None, None, Some(8.0)]),
        (Blank::Missing, Parents::WithMembers, [Some(5.0), None, Some(6.0)]),
    ] {
        let rows = Import { blank: Some(blank), parents: Some(parents), ..per_m3() }.read(&table, &taxa).unwrap().rows;
        let series = Series::new(vec![Source { name: "manual".into(), rows }], &taxa).unwrap();
        assert_eq!(Vec::from_iter(series.whole("Poaceae", Period::Day).iter().map(|day| day.per_m3)), grasses);
    }
    assert_eq!(summary(&unanswered, &sheet("Date,Betula [1/m3]\n2026-04-10,5")).unwrap(), "04-10 Betula 5");
}

#[test]
fn two_spellings_of_an_unlisted_taxon_make_no_false_zeros() {
    let table = sheet("date,taxon,n\n2026-04-10,Böhmeria,1\n2026-04-11,bo\u{308}hmeria,2");
    let import = Import { blank: Some(Blank::Zero), ..per_m3() };
    assert_eq!(summary(&import, &table).unwrap(), "04-10 Böhmeria 1, 04-11 Böhmeria 2");
}

#[test]
fn raw_counts_become_concentrations_with_limits() {
    for values in [Values::CountsOn { area_mm2: 86.4, trap: Trap::default() }, Values::CountsTimes { factor: 0.540_12 }]
    {
        let import = Import { values: Some(values), ..per_m3() };
        let row = import.read(&sheet("Date,Betula\n2026-04-10,100"), &Taxa::builtin()).unwrap().rows.remove(0);
        [(row.per_m3, "54.01"), (row.low, "43.95"), (row.high, "65.69")]
            .into_iter()
            .for_each(|(it, is)| assert_is(it, is));
        assert_refused(summary(&import, &sheet("Date,Betula\n2026-04-10,5.4")), &["line 2", "whole"]);
        assert_refused(summary(&import, &sheet("Date,Betula (grains/m³)\n2026-04-10,5")), &["per m³"]);
    }
}

#[test]
fn two_readings_are_refused_until_one_is_chosen() {
    let table = sheet("Date;Betula\n04/05/2026;1,234\n05/05/2026;-999,0");
    assert_refused(summary(&per_m3(), &table), &["line 2", "2026-05-04", "--dates"]);
    let import = Import { date_order: Some(DateOrder::DayFirst), ..per_m3() };
    assert_refused(summary(&import, &table), &["line 2", "1234 or 1.234", "--decimal"]);
    let import = Import { decimal_mark: Some(DecimalMark::Comma), ..import };
    assert_refused(summary(&import, &table), &["line 3", "--missing"]);
    let import = Import { missing: vec!["-999".into()], ..import };
    assert_eq!(summary(&import, &table).unwrap(), "05-04 Betula 1.234, 05-05 Betula missing");
}

#[test]
fn faulty_tables_are_refused_with_the_line() {
    for (text, words) in [
        ("Date,Betula\n2026-04-10,1\n2026-04-10,2", ["line 3", "line 2"]),
        ("Date,Betula,Birke\n2026-04-10,1,1", ["both mean Betula", "--ignore"]),
        ("Date,Betula\n2026-04-10,1,5\n2026-04-11,2", ["line 2", "separator"]),
        ("Date,Betula\n2026-04-10,1\n2026-04-31,2", ["line 3", "2026-04-31"]),
        ("Date,Betula\n2026-04-10,1\n,2", ["line 3", "not a date"]),
        ("Date,Betula\n46122,1", ["line 2", "46122"]),
        ("Date,Betula\n26/04/10,1\n26/04/11,1", ["line 2", "short year"]),
        ("Date,Betula\n2026-04-10,<1", ["line 2", "<1"]),
        ("Date,Betula\n2026-04-10 09:00,1", ["line 2", "--day-boundary 09:00"]),
        ("Date,Site,Betula\n2026-04-10,A,1\n2026-04-11,B,1", ["\"B\"", "--station"]),
        ("Date,Betula\n2026-04-10,NA", ["no counts", "table"]),
        ("Betula,Alnus\n1,2", ["no header", "date"]),
    ] {
        assert_refused(summary(&per_m3(), &sheet(text)), &words);
    }
}
