//! The `exine` binary: commands, config, jobs and their results.

mod commands;
mod comparison_page;
mod config;
mod counted;
mod failure;
mod job;
mod model;
mod output;
mod page;
mod plot;
mod progress;
mod results;
mod site;
mod table_file;

use std::process::ExitCode;

use clap::Parser;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

fn main() -> ExitCode {
    exine_models::disable_telemetry();
    let cli = commands::Cli::parse();
    let level = if cli.verbose { Level::DEBUG } else { Level::INFO };
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).without_time().with_target(false);
    tracing_subscriber::registry()
        .with(log)
        .with(Targets::new().with_default(Level::WARN).with_target("exine", level))
        .init();
    match cli.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            failure::exit_code(&error)
        }
    }
}
