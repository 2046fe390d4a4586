use std::io::{self, Write};

use crate::config;

/// Download the models and libraries now, into a folder that can serve a station with no internet
#[derive(clap::Args)]
#[command(after_help = "Example:\n  exine fetch --models exine-models")]
pub struct Args {
    #[command(flatten)]
    config: config::Flags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let config = args.config.resolve()?;
    config.store.fetch_all(config.models.sam)?;
    writeln!(io::stdout(), "The models are in {}", config.store.folder().display())?;
    Ok(())
}
