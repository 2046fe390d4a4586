use std::path::PathBuf;

use crate::config::FileFlags;
use crate::output;

/// Print the taxon table, as a start for your own
#[derive(clap::Args)]
#[command(after_help = "Example:\n  exine taxa --out taxa.csv")]
pub struct Args {
    /// The file to write [default: standard output]
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    #[command(flatten)]
    config: FileFlags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let config = args.config.resolve()?;
    // Without a byte-order mark, Excel would garble the accents and save them so.
    let mut bytes = if args.out.is_some() { "\u{feff}".into() } else { Vec::new() };
    config.taxa.write(&mut bytes)?;
    output::write_or_print(args.out.as_deref(), &bytes, &config.files)
}
