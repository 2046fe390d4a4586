use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use exine_air::import::{Blank, DecimalMark, Import, Parents, Values};
use exine_air::{Clock, DateOrder, write_rows};
use jiff::tz::TimeZone;

use super::one_of;
use crate::config::FileFlags;
use crate::failure::BadInput;
use crate::output;
use crate::site::SiteFlags;
use crate::table_file::TableFlags;

const EXAMPLE: &str =
    "Example:\n  exine import counts 2025.xlsx --values counts --area 86.4 --blank zero --out manual.csv";

/// Read another program's data
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(subcommand)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Format {
    Counts(Counts),
}

/// A station's own daily counts, from CSV or xlsx, into a table of concentrations
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
struct Counts {
    /// A table with dates, and a column for each taxon or the columns `taxon` and `value`
    file: PathBuf,
    /// The table of concentrations to write
    #[arg(long, value_name = "CSV")]
    out: PathBuf,
    /// What the numbers are; raw counts need --area or --factor
    #[arg(long = "values", value_name = "KIND", value_parser = one_of(vec![("counts", true), ("per-m3", false)]))]
    are_counts: Option<bool>,
    /// The area examined on each day's slide
    #[arg(long, value_name = "MM2", conflicts_with = "factor")]
    area: Option<f64>,
    /// What a count is multiplied by to give grains/m³
    #[arg(long, value_name = "X")]
    factor: Option<f64>,
    /// What an empty cell or a dash means on a day that was counted
    #[arg(long, value_name = "MEANING", value_parser = one_of(vec![("zero", Blank::Zero), ("missing", Blank::Missing)]))]
    blank: Option<Blank>,
    /// A mark for a missing value besides NA, such as -999; may be repeated
    #[arg(long, value_name = "MARK", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Whether a column such as Poaceae holds the grains of a column such as Secale
    #[arg(long, value_name = "HOW", value_parser = one_of(vec![
        ("with-members", Parents::WithMembers),
        ("without-members", Parents::WithoutMembers),
    ]))]
    parents: Option<Parents>,
    /// How to read 04/05/2026, where no other date settles it
    #[arg(long, value_name = "ORDER", value_parser = one_of(vec![
        ("day-first", DateOrder::DayFirst),
        ("month-first", DateOrder::MonthFirst),
    ]))]
    dates: Option<DateOrder>,
    /// How to read 1,234, where no other number settles it
    #[arg(long, value_name = "MARK", value_parser = one_of(vec![
        ("point", DecimalMark::Point),
        ("comma", DecimalMark::Comma),
    ]))]
    decimal: Option<DecimalMark>,
    /// A column or taxon to leave out; may be repeated
    #[arg(long, value_name = "TITLE")]
    ignore: Vec<String>,
    /// The station to take, where the table has several
    #[arg(long, value_name = "NAME")]
    station: Option<String>,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    site: SiteFlags,
    #[command(flatten)]
    config: FileFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Format::Counts(args) = args.format;
    let config = args.config.resolve()?;
    let site = args.site.over(&config.site)?;
    let values = match (args.are_counts, args.area, args.factor) {
        (None, None, None) => None,
        (Some(false), None, None) => Some(Values::PerM3),
        (Some(false), ..) => return Err(BadInput::flag("--values per-m3", "--area and --factor are for counts").into()),
        (_, Some(area_mm2), _) => Some(Values::CountsOn { area_mm2, trap: site.trap }),
        (_, _, Some(factor)) => Some(Values::CountsTimes { factor }),
        (Some(true), None, None) => return Err(BadInput::flag("--values counts", "give --area or --factor too").into()),
    };
    let import = Import {
        clock: Clock { zone: site.time_zone.clone().unwrap_or(TimeZone::UTC), day_boundary: site.day_boundary },
        values,
        blank: args.blank,
        parents: args.parents,
        date_order: args.dates,
        decimal_mark: args.decimal,
        missing: args.missing,
        ignore: args.ignore,
        station: args.station,
    };
    let sheet = args.table.read(&args.file)?;
    let mut imported = import.read(&sheet, &config.taxa).map_err(|error| BadInput::at(&args.file, error))?;
    if let Some(scale) = &site.scale {
        scale.mark(&mut imported.rows, &config.taxa);
    }
    let mut bytes = Vec::new();
    write_rows(&mut bytes, &imported.rows)?;
    output::write(&args.out, &bytes, &[vec![args.file], config.files].concat())?;

    output::warn_of(&imported.notes);
    if site.time_zone.is_none() {
        tracing::warn!("the days are taken to be those of UTC; for local days, give --time-zone");
    }
    let taxa: BTreeSet<_> = imported.rows.iter().map(|row| row.taxon.as_str()).collect();
    if let (Some(first), Some(last)) = (imported.rows.first(), imported.rows.last()) {
        writeln!(
            io::stdout(),
            "Wrote {}: {} to {}, in days from {}, of {}",
            args.out.display(),
            first.start.strftime("%-d %B %Y"),
            last.start.strftime("%-d %B %Y"),
            first.start.strftime("%H:%M %:Q"),
            Vec::from_iter(taxa).join(", ")
        )?;
    }
    Ok(())
}
