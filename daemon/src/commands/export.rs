use std::io::{self, Write};
use std::path::PathBuf;

use exine_air::export::{self, Exported};
use exine_air::{Period, Selection, Series, write_rows};
use jiff::Timestamp;

use crate::config::{Config, FileFlags};
use crate::{counted, output};

/// Join slides into calendar days, and write them in another program's format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  exine export tidy results --out 2026.csv")]
pub struct Args {
    #[command(subcommand)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Format {
    /// The columns of concentrations.csv, with limits and flags
    #[command(after_help = "Example:\n  exine export tidy results --period day --scale meteoswiss --out 2026.csv")]
    Tidy {
        /// Only these periods [default: all]
        #[arg(long, value_delimiter = ',', value_parser = period(&Period::ALL))]
        period: Vec<Period>,
        /// Only this taxon, with its descendants added; may be repeated [default: the rows as they were counted]
        #[arg(long, value_name = "NAME")]
        taxon: Vec<String>,
        /// The scale of warning levels: meteoswiss, rea, nab, or one from the config
        #[arg(long, value_name = "NAME")]
        scale: Option<String>,
        #[command(flatten)]
        files: Files,
    },
    /// CSV for the R package AeRobiology
    #[command(after_help = "Example:\n  exine export aerobiology results --out daily.csv")]
    Aerobiology {
        #[arg(long, default_value = "day", value_parser = period(CLOCKED))]
        period: Period,
        /// The location, which two-hourly data names
        #[arg(long, value_name = "NAME", default_value = "unnamed")]
        station: String,
        #[command(flatten)]
        selection: SelectionFlags,
        #[command(flatten)]
        files: Files,
    },
    /// CSV in the style of MeteoSwiss's open pollen data
    #[command(after_help = "Example:\n  exine export meteoswiss results --station PBS --out daily.csv")]
    Meteoswiss {
        /// With 2h, the hourly layout, in which both hours of a bin hold its mean
        #[arg(long, default_value = "day", value_parser = period(CLOCKED))]
        period: Period,
        /// The station's abbreviation
        #[arg(long, value_name = "ABBR", default_value = "UNNAMED")]
        station: String,
        /// Keep values that are lower bounds or otherwise doubtful, although they lose their flags
        #[arg(long)]
        keep_doubtful: bool,
        #[command(flatten)]
        files: Files,
    },
    /// EBAS NASA Ames 1001, with its header from [ebas] in the config
    #[command(after_help = "Example:\n  exine export ebas results --config exine.toml --out 2026.nas")]
    Ebas {
        #[arg(long, default_value = "2h", value_parser = period(CLOCKED))]
        period: Period,
        #[command(flatten)]
        selection: SelectionFlags,
        #[command(flatten)]
        files: Files,
    },
}

const CLOCKED: &[Period] = &[Period::Day, Period::TwoHours];

fn period(allowed: &[Period]) -> impl clap::builder::TypedValueParser<Value = Period> + use<> {
    super::one_of(allowed.iter().map(|&period| (period.name(), period)).collect())
}

#[derive(clap::Args)]
struct Files {
    /// A result of `exine count` or `exine import counts`, or a folder of results; all from one trap
    #[arg(value_name = "RESULT", required = true)]
    results: Vec<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    config: FileFlags,
}

#[derive(clap::Args)]
pub struct SelectionFlags {
    /// Only this taxon, with its descendants; may be repeated [default: all]
    #[arg(long, value_name = "NAME")]
    taxon: Vec<String>,
    /// Keep values that are lower bounds or otherwise doubtful, although they lose their flags
    #[arg(long)]
    keep_doubtful: bool,
}

impl From<SelectionFlags> for Selection {
    fn from(flags: SelectionFlags) -> Self {
        Self { taxa: flags.taxon, keeps_doubtful: flags.keep_doubtful }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.format {
        Format::Tidy { period, taxon, scale, files } => files.export(|series, config| {
            let periods = if period.is_empty() { &Period::ALL[..] } else { &period };
            let scale = config.site.scale_or(scale.as_deref())?;
            let rows = export::tidy(series, &Selection { taxa: taxon, keeps_doubtful: true }, periods, scale.as_ref())?;
            let mut bytes = Vec::new();
            write_rows(&mut bytes, &rows)?;
            Ok(Exported { bytes, notes: Vec::new() })
        }),
        Format::Aerobiology { period, station, selection, files } => files.export(|series, _| match period {
            Period::Day => Ok(export::aerobiology_daily(series, &selection.into())?),
            _ => Ok(export::aerobiology_two_hourly(series, &selection.into(), &station)?),
        }),
        Format::Meteoswiss { period, station, keep_doubtful, files } => files.export(|series, _| match period {
            Period::Day => Ok(export::meteoswiss_daily(series, keep_doubtful, &station)?),
            _ => Ok(export::meteoswiss_hourly(series, keep_doubtful, &station)?),
        }),
        Format::Ebas { period, selection, files } => files.export(|series, config| {
            Ok(export::ebas(series, &selection.into(), period, &config.ebas, Timestamp::now())?)
        }),
    }
}

impl Files {
    fn export(self, format: impl FnOnce(&Series, &Config) -> anyhow::Result<Exported>) -> anyhow::Result<()> {
        let config = self.config.resolve()?;
        let counted = counted::read(&self.results, &config)?;
        let exported = format(&counted.series, &config)?;
        output::write(&self.out, &exported.bytes, &counted.inputs)?;
        output::warn_of(&exported.notes);
        Ok(writeln!(io::stdout(), "Wrote {}", self.out.display())?)
    }
}
