//! Surveys the tape on each slide given, and prints what was found: `tape EARLY_END UM_PER_PX SLIDE...`.

use std::collections::BTreeMap;
use std::error::Error;
use std::time::Instant;

use exine_hw::{Input, OpenOptions};
use exine_mining::tape::{Mounting, Tape};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [early_end, um_per_px, slides @ ..] = &arguments[..] else {
        return Err("usage: tape EARLY_END UM_PER_PX SLIDE...".into());
    };
    for path in slides {
        let (slide, started) = (Input::open(path, &OpenOptions::default())?.open_frame(0)?, Instant::now());
        match Tape::survey(&*slide, um_per_px.parse()?, &Mounting::hirst(early_end.parse()?)) {
            Ok(tape) => {
                let mut strips = BTreeMap::new();
                tape.strips()
                    .iter()
                    .flat_map(|strip| &strip.faults)
                    .for_each(|fault| *strips.entry(fault).or_insert(0) += 1);
                let (length, width, area) = (tape.length().0, tape.width().0, tape.examined_mm2());
                println!(
                    "{path}: {:?}, {length:.3} x {width:.3} mm, {area:.2} mm², {:.1?}",
                    tape.origin(),
                    started.elapsed()
                );
                println!("  corners {:.0?}, flagged strips {strips:?}", tape.corners().map(|at| (at.x, at.y)));
            }
            Err(refusal) => println!("{path}: {refusal}"),
        }
    }
    Ok(())
}
