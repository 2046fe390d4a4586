use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use exine_air::UNKNOWN;
use exine_hw::MicronsPerPixel;
use exine_mining::{Example, Name, Specimen};
use exine_models::Models;
use rayon::prelude::*;

use crate::failure::BadInput;
use crate::job::on_pool;
use crate::model::{Model, images_under};
use crate::progress::with_bar;
use crate::{config, output};

/// Crops that are named together. It bounds the memory.
const CROPS_AT_ONCE: usize = 4096;

/// Name the grain in each crop under a folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  exine classify crops --model model --out names.csv")]
pub struct Args {
    /// A folder of crops with one grain in each; folders within it are read too
    folder: PathBuf,
    /// A model that `exine learn` wrote
    #[arg(long, value_name = "MODEL")]
    model: PathBuf,
    /// The pixel size in µm of the crops that state none
    #[arg(long, value_name = "X")]
    um_per_px: Option<MicronsPerPixel>,
    /// The table to write, with the columns file,taxon,probability
    #[arg(long, value_name = "CSV")]
    out: PathBuf,
    #[command(flatten)]
    config: config::Flags,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let config = args.config.resolve()?;
    let (images, model) = (images_under(&args.folder)?, Model::open(&args.model)?);
    if images.is_empty() {
        Err(BadInput::at(&args.folder, "holds no PNG, JPEG or TIFF images"))?;
    }
    let inputs = [&images[..], &model.files(), &config.files].concat();
    output::check(&args.out, &inputs)?;
    let models = Models::load(&config.store, config.models)?;
    model.check_networks(&models.describe())?;

    let lineages = model.lineages(&config.taxa);
    let done = AtomicUsize::new(0);
    let names: Vec<Name> = with_bar("Naming", |progress| {
        let embed = |batch: &[PathBuf]| {
            progress(done.fetch_add(batch.len(), Ordering::Relaxed) as f32 / images.len() as f32);
            embed(batch, args.um_per_px, &models)
        };
        let mut names = Vec::new();
        for images in images.chunks(CROPS_AT_ONCE) {
            let batches = images.par_chunks(Specimen::CROPS_A_BATCH).with_max_len(1).map(embed);
            let crops = on_pool(&config, || batches.collect::<anyhow::Result<Vec<_>>>())?.concat();
            names.extend(model.classifier.classify(&crops, &lineages));
        }
        Ok(names)
    })?;

    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["file", "taxon", "probability"])?;
    for (image, Name { taxon, probability }) in images.iter().zip(&names) {
        let file = image.strip_prefix(&args.folder).ok().filter(|file| *file != Path::new("")).unwrap_or(image);
        let texts = [&file.to_string_lossy(), taxon.as_deref().unwrap_or(UNKNOWN)].map(exine_air::as_text);
        table.serialize((texts, format!("{probability:.4}")))?;
    }
    output::write(&args.out, &table.into_inner()?, &inputs)?;
    let unknown = names.iter().filter(|name| name.taxon.is_none()).count();
    writeln!(io::stdout(), "{} crops, {unknown} of them unknown: see {}", names.len(), args.out.display())?;
    Ok(())
}

fn embed(
    images: &[PathBuf],
    given: Option<MicronsPerPixel>,
    models: &Models,
) -> anyhow::Result<Vec<(Example, Option<f32>)>> {
    let read = images.iter().map(exine_hw::read_image).collect::<Result<Vec<_>, _>>()?;
    let (crops, stated): (Vec<_>, Vec<_>) = read.into_iter().unzip();
    let specimens = Specimen::cropped(&crops, models.sam())?.into_iter().zip(stated).zip(images);
    let example = |((specimen, stated), image): ((Option<Specimen>, Option<MicronsPerPixel>), &PathBuf)| {
        let specimen = specimen.ok_or_else(|| BadInput::at(image, "its middle is transparent"))?;
        Ok((Example::unnamed(&specimen, models.dino())?, stated.or(given).map(|size| size.get() as f32)))
    };
    specimens.map(example).collect()
}
