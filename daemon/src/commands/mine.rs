use std::io::{self, Write};
use std::path::PathBuf;

use exine_hw::MicronsPerPixel;

use crate::config::{self, Config};
use crate::job::MineJob;
use crate::progress::with_bar;
use crate::results;

/// Find, outline and measure every grain on a slide that is like an example grain
#[derive(clap::Args)]
#[command(after_help = "Example:\n  exine mine birch.svs --exemplar grain.png --taxon Betula --out birch")]
pub struct Args {
    /// A slide file, an image, or a folder of frames
    input: PathBuf,
    /// One whole grain, cropped at the slide's full resolution with a little ground around it; several may be given
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    exemplar: Vec<PathBuf>,
    /// The name that the grains are given
    #[arg(long, value_name = "NAME", default_value = "unnamed", value_parser = taxon)]
    taxon: String,
    /// The pixel size in µm, in place of the file's; with neither, sizes are given in pixels only
    #[arg(long, value_name = "X")]
    um_per_px: Option<MicronsPerPixel>,
    /// The folder for the result; an earlier result there is replaced once the new one is whole
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    config: config::Flags,
}

fn taxon(text: &str) -> Result<String, &'static str> {
    Some(text.trim()).filter(|name| !name.is_empty()).map(str::to_owned).ok_or("a taxon needs a name")
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { input, exemplar: exemplars, taxon, um_per_px, out, config } = args;
    run_job(&MineJob { input, exemplars, taxon, um_per_px, out, is_simulated: false }, &config.resolve()?)
}

/// With a progress bar where stderr is a terminal, and a closing line.
pub fn run_job(job: &MineJob, config: &Config) -> anyhow::Result<()> {
    let summary = with_bar("Mining", |progress| job.run(config, progress))?;
    let (grains, report) = (results::grains(summary.run.grains), job.out.join(results::REPORT));
    Ok(writeln!(io::stdout(), "{grains} in {:.1} s: see {}", summary.seconds.total, report.display())?)
}
