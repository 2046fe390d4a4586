use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use exine_hw::SimulatedSlide;

use crate::config;
use crate::failure::BadInput;
use crate::job::MineJob;

const SIZE_PX: (u32, u32) = (4096, 3072);
const GRAINS: usize = 120;
const DEBRIS: usize = 500;

/// Draw a simulated slide and mine it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  exine demo")]
pub struct Args {
    /// The folder for the slide, its exemplar and the result
    #[arg(long, value_name = "DIR", default_value = "exine-demo")]
    out: PathBuf,
    /// Exit when done, as the demo always does while it has no page to serve
    #[arg(long)]
    no_serve: bool,
    #[command(flatten)]
    config: config::Flags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let config = args.config.resolve()?;
    let (input, exemplar) = (args.out.join("simulated-slide.tif"), args.out.join("simulated-exemplar.png"));
    fs::create_dir_all(&args.out).map_err(|error| BadInput::at(&args.out, error))?;
    let slide = SimulatedSlide::new(SIZE_PX.0, SIZE_PX.1, GRAINS, DEBRIS, 1);
    slide.write(&input)?;
    SimulatedSlide::exemplar().save(&exemplar).with_context(|| format!("cannot write {}", exemplar.display()))?;
    writeln!(
        io::stdout(),
        "Drew a simulated slide with {} grains among debris: {}",
        slide.grains().count(),
        input.display()
    )?;

    let (taxon, out) = ("Simulated pollen".to_owned(), args.out.join("mined"));
    super::mine::run_job(
        &MineJob { input, exemplars: vec![exemplar], taxon, um_per_px: None, out, is_simulated: true },
        &config,
    )
}
