//! Makes a result appear whole or not at all, and keeps the earlier one until then.
//!
//! The result is built in a hidden folder inside the output folder, and its entries are then renamed into place.
//! Swapping the whole folder instead would fail on a mount point, and would take the user's own files with it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::{ENTRIES, SUMMARY, Summary};
use crate::failure::BadInput;

const WORK: &str = ".exine-work";
const LOCK: &str = "lock";
/// The result while it is written, the same once it is whole, and what it replaces.
const PARTIAL: &str = "partial";
const READY: &str = "ready";
const REPLACED: &str = "replaced";

pub struct Staging {
    out: PathBuf,
    partial: PathBuf,
    /// The folders that were made for this run, deepest first.
    made: Vec<PathBuf>,
    lock: File,
}

impl Staging {
    pub fn begin(out: &Path) -> Result<Self, BadInput> {
        let unwritable = |error: io::Error| BadInput::at(out, format!("cannot write a result here: {error}"));
        let missing = out.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        let (made, work) = (missing.map(Path::to_owned).collect(), out.join(WORK));
        fs::create_dir_all(&work).map_err(unwritable)?;
        let lock = File::create(work.join(LOCK)).map_err(unwritable)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => BadInput::at(out, "another run is writing its result here"),
            TryLockError::Error(error) => unwritable(error),
        })?;
        let staging = Self { out: out.to_owned(), partial: work.join(PARTIAL), made, lock };

        // A run that was killed leaves a result that is whole, which is moved in, or a part of one, which is dropped.
        staging.move_in().and_then(|()| remove(&staging.partial)).map_err(unwritable)?;
        if let Some(name) = ENTRIES.iter().find(|name| exists(&out.join(name)))
            && !Summary::is_at(&out.join(SUMMARY))
        {
            return Err(BadInput::at(
                &out.join(name),
                "not part of an Exine result, and would be replaced; choose another --out",
            ));
        }
        fs::create_dir(&staging.partial).map_err(unwritable)?;
        Ok(staging)
    }

    /// Where to write the result.
    pub fn folder(&self) -> &Path {
        &self.partial
    }

    pub fn commit(self) -> io::Result<()> {
        // One call for what may be a hundred thousand small files.
        rustix::fs::syncfs(&self.lock)?;
        fs::rename(&self.partial, self.out.join(WORK).join(READY))?;
        self.move_in()?;
        File::open(&self.out)?.sync_all()
    }

    /// Replaces the earlier result with the ready one, if there is one. It can be cut short and run again.
    fn move_in(&self) -> io::Result<()> {
        let work = self.out.join(WORK);
        let (ready, retiring, replaced) =
            (work.join(READY), work.join(REPLACED).with_extension("part"), work.join(REPLACED));
        if exists(&ready) {
            if !exists(&replaced) {
                fs::create_dir_all(&retiring)?;
                move_entries(ENTRIES.iter().rev(), &self.out, &retiring)?;
                fs::rename(&retiring, &replaced)?;
            }
            move_entries(ENTRIES.iter(), &ready, &self.out)?;
            fs::remove_dir(&ready)?;
        }
        remove(&replaced)
    }
}

impl Drop for Staging {
    /// Tidying is all that can fail here, and the next run tidies again.
    fn drop(&mut self) {
        let work = self.out.join(WORK);
        let _ = remove(&self.partial);
        let _ = fs::remove_file(work.join(LOCK));
        for folder in [&work].into_iter().chain(&self.made) {
            // Refused unless the folder is empty.
            let _ = fs::remove_dir(folder);
        }
    }
}

fn move_entries<'a>(names: impl Iterator<Item = &'a &'a str>, from: &Path, to: &Path) -> io::Result<()> {
    names.filter(|name| exists(&from.join(name))).try_for_each(|name| fs::rename(from.join(name), to.join(name)))
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn remove(folder: &Path) -> io::Result<()> {
    if exists(folder) { fs::remove_dir_all(folder) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::super::{FRAME_GEOJSON, GRAINS};
    use super::*;

    fn fill(folder: &Path, mark: &str) {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join(GRAINS), mark).unwrap();
        fs::write(folder.join(SUMMARY), format!(r#"{{"format": "exine-mine", "mark": "{mark}"}}"#)).unwrap();
    }

    fn assert_holds(out: &Path, mark: &str) {
        assert_eq!(fs::read_to_string(out.join(GRAINS)).unwrap(), mark);
        assert!(fs::read_to_string(out.join(SUMMARY)).unwrap().contains(mark));
        assert!(!exists(&out.join(WORK)));
    }

    #[test]
    fn a_commit_replaces_the_whole_result_and_nothing_else() {
        let out = tempfile::tempdir().unwrap();
        fill(out.path(), "old");
        fs::create_dir(out.path().join(FRAME_GEOJSON)).unwrap();
        fs::write(out.path().join("notes.txt"), "mine").unwrap();
        let staging = Staging::begin(out.path()).unwrap();
        assert!(Staging::begin(out.path()).is_err_and(|error| error.to_string().contains("another run")));
        fill(staging.folder(), "new");
        staging.commit().unwrap();
        assert_holds(out.path(), "new");
        assert!(!exists(&out.path().join(FRAME_GEOJSON)) && exists(&out.path().join("notes.txt")));
    }

    #[test]
    fn a_run_killed_at_any_step_leaves_one_whole_result_to_the_next() {
        let retiring = format!("{WORK}/{REPLACED}.part");
        let steps = [
            (format!("{WORK}/{PARTIAL}"), format!("{WORK}/{READY}")),
            (SUMMARY.to_owned(), format!("{retiring}/{SUMMARY}")),
            (GRAINS.to_owned(), format!("{retiring}/{GRAINS}")),
            (retiring.clone(), format!("{WORK}/{REPLACED}")),
            (format!("{WORK}/{READY}/{GRAINS}"), GRAINS.to_owned()),
            (format!("{WORK}/{READY}/{SUMMARY}"), SUMMARY.to_owned()),
        ];
        for done in 0..=steps.len() {
            let out = tempfile::tempdir().unwrap();
            fill(out.path(), "old");
            fill(&out.path().join(WORK).join(PARTIAL), "new");
            for (from, to) in &steps[..done] {
                fs::create_dir_all(out.path().join(to).parent().unwrap()).unwrap();
                fs::rename(out.path().join(from), out.path().join(to)).unwrap();
            }
            drop(Staging::begin(out.path()).unwrap());
            assert_holds(out.path(), if done == 0 { "old" } else { "new" });
        }
    }
}
