use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use exine_hw::{Area, SimulatedSlide};
use image::RgbImage;
use serde_json::Value;
use tempfile::TempDir;

pub type Row = HashMap<String, String>;

/// A temporary folder with `exemplar.png` in it, where commands are run.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.save("exemplar.png", &SimulatedSlide::exemplar());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn save(&self, name: &str, image: &RgbImage) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        image.save(self.path(name)).unwrap();
    }

    pub fn command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_exine"));
        command.current_dir(self.0.path()).args(args);
        command
    }

    pub fn succeeds(&self, args: &[impl AsRef<OsStr>]) -> Output {
        let output = self.command(args).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output
    }

    /// Mines `input` into `out` with the desk's exemplar.
    pub fn mine(&self, input: &str, more: &[&str]) -> Mined {
        self.succeeds(&[&["mine", input, "--exemplar", "exemplar.png", "--out", "out"], more].concat());
        Mined(self.path("out"))
    }

    /// Expects the status for bad input, no count, and a message with each of `words`.
    pub fn refuses(&self, args: &[&str], words: &[&str]) {
        let output = self.command(args).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(2), "{args:?}: {message}");
        assert!(output.stdout.is_empty() && words.iter().all(|word| message.contains(word)), "{args:?}: {message}");
    }
}

/// A result folder.
pub struct Mined(pub PathBuf);

impl Mined {
    pub fn grains(&self) -> Vec<Row> {
        table(&self.0.join("grains.csv"), b',')
    }

    pub fn rejects(&self) -> Vec<Row> {
        table(&self.0.join("rejects.csv"), b',')
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    /// Each true grain must be found once, and nothing else. Gives the row of each.
    pub fn assert_finds(&self, truth: impl Iterator<Item = Area>) -> Vec<(Area, Row)> {
        let grains = self.grains();
        let matched = |area: Area| {
            let found: Vec<_> = grains.iter().filter(|row| iou(area, area_of(row)) > 0.7).collect();
            assert_eq!(found.len(), 1, "{area:?} was found {} times", found.len());
            (area, found[0].clone())
        };
        let pairs: Vec<_> = truth.map(matched).collect();
        assert_eq!(grains.len(), pairs.len(), "something else was counted");
        pairs
    }
}

pub fn table(path: &Path, delimiter: u8) -> Vec<Row> {
    let reader = csv::ReaderBuilder::new().delimiter(delimiter).from_path(path).unwrap();
    reader.into_deserialize().collect::<Result<_, _>>().unwrap()
}

pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

pub fn area_of(row: &Row) -> Area {
    let [x, y, x1, y1] = ["x0", "y0", "x1", "y1"].map(|column| number(row, column));
    Area { x, y, width: x1 - x, height: y1 - y }
}

pub fn iou(a: Area, b: Area) -> f64 {
    let width = (a.x + a.width).min(b.x + b.width) - a.x.max(b.x);
    let height = (a.y + a.height).min(b.y + b.height) - a.y.max(b.y);
    let shared = width.max(0.0) * height.max(0.0);
    shared / (a.width * a.height + b.width * b.height - shared)
}

/// Twelve grains, two pairs of them touching and one pale, among debris.
pub fn small_slide() -> SimulatedSlide {
    SimulatedSlide::new(800, 600, 12, 30, 3)
}

/// Every file under a folder, with its bytes.
pub fn snapshot(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let contents =
        |path: PathBuf| if path.is_dir() { snapshot(&path) } else { vec![(path.clone(), fs::read(path).unwrap())] };
    paths.into_iter().flat_map(contents).collect()
}
