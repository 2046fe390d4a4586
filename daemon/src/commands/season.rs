use std::path::PathBuf;

use exine_air::{SeasonRule, Selection, seasons, write_seasons};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::config::FileFlags;
use crate::failure::BadInput;
use crate::{counted, output};

/// Give each taxon's annual integral, peak, and season by the percentage and clinical definitions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  exine season results --taxon Betula")]
pub struct Args {
    /// A result of `exine count` or `exine import counts`, or a folder of results; all from one trap
    #[arg(value_name = "RESULT", required = true)]
    results: Vec<PathBuf>,
    /// Only this taxon, with its descendants; may be repeated [default: all]
    #[arg(long, value_name = "NAME")]
    taxon: Vec<String>,
    /// The share of the year's pollen that the percentage season holds
    #[arg(long, value_name = "X", default_value_t = 95.0)]
    percent: f64,
    /// The clinical season's daily threshold [default: the published one, where the taxon has one]
    #[arg(long, value_name = "PER_M3", requires = "clinical_sum")]
    clinical_daily: Option<f64>,
    /// The least sum of the clinical season's five days
    #[arg(long, value_name = "X", requires = "clinical_daily")]
    clinical_sum: Option<f64>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    #[command(flatten)]
    config: FileFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let config = args.config.resolve()?;
    let counted = counted::read(&args.results, &config)?;
    let today = config.site.time_zone.as_ref().unwrap_or(&TimeZone::UTC).to_datetime(Timestamp::now()).date();
    let own_rule = args.clinical_daily.zip(args.clinical_sum).map(|(daily, sum)| SeasonRule::Clinical { daily, sum });
    let mut found = Vec::new();
    for taxon in (Selection { taxa: args.taxon, keeps_doubtful: true }).names(&counted.series)? {
        let clinical = own_rule.or_else(|| SeasonRule::clinical(&taxon, &config.taxa));
        for rule in [SeasonRule::Percentage(args.percent)].into_iter().chain(clinical) {
            found.extend(seasons(&counted.series, &taxon, rule, today)?);
        }
    }
    if found.is_empty() {
        let cause = "no day has a value; a calendar day usually needs two consecutive slides";
        return Err(BadInput::at(&args.results[0], cause).into());
    }
    let mut bytes = Vec::new();
    write_seasons(&mut bytes, &found)?;
    output::write_or_print(args.out.as_deref(), &bytes, &counted.inputs)
}
