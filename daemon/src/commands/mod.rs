//! The command line.

mod classify;
mod count;
mod demo;
mod fetch;
mod learn;
mod mine;

use clap::{Parser, Subcommand};

/// Finds, outlines and measures pollen on microscope slides.
#[derive(Parser)]
#[command(version, after_help = "Example:\n  exine demo")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log more
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    Mine(mine::Args),
    Learn(learn::Args),
    Classify(classify::Args),
    Count(count::Args),
    Demo(demo::Args),
    Fetch(fetch::Args),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<()> {
        match self.command {
            Command::Mine(args) => mine::run(args),
            Command::Learn(args) => learn::run(args),
            Command::Classify(args) => classify::run(args),
            Command::Count(args) => count::run(args),
            Command::Demo(args) => demo::run(args),
            Command::Fetch(args) => fetch::run(args),
        }
    }
}
