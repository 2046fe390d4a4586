//! The files of a result agree with each other and with `docs/results.md`.

use std::fs::{self, File};
use std::process::Command;

use exine_hw::SimulatedSlide;
use image::imageops;

use crate::support::{Desk, number, small_slide};

#[test]
fn the_files_tell_one_story() {
    let (desk, slide) = (Desk::new(), small_slide().image());
    desk.save("slide.png", &slide);
    let mined = desk.mine("slide.png", &["--taxon", "Betula", "--um-per-px", "0.5"]);
    let (grains, summary, geojson) = (mined.grains(), mined.json("summary.json"), mined.json("grains.geojson"));
    assert!(mined.text("grains.csv").starts_with("image,x0,y0,x1,y1,score,taxon,"));
    assert!(grains.len() == 12 && summary["grains"] == 12 && summary["format_version"] == 1);
    assert!(grains.is_sorted_by(|a, b| number(a, "score") >= number(b, "score")));
    assert_eq!(summary["input"]["scanned_mm2"], 0.12);
    assert_eq!(
        (&summary["models"]["provider"], summary["models"]["dino"]["sha256"].as_str().unwrap().len()),
        (&"cpu".into(), 64)
    );
    for stage in ["views", "screen", "search", "outline", "embed"] {
        assert!(summary["seconds"]["stages"][stage].as_f64().unwrap() > 0.0, "{stage}");
    }

    for (grain, feature) in grains.iter().zip(geojson["features"].as_array().unwrap()) {
        let area = number(grain, "area_px2");
        assert!((number(grain, "area_um2") / area - 0.25).abs() < 1e-4);
        assert!(
            (number(grain, "minor_axis_um")..=number(grain, "major_axis_um") + 0.01)
                .contains(&(number(grain, "diameter_um") + 0.01))
        );

        let ring: Vec<[f64; 2]> = serde_json::from_value(feature["geometry"]["coordinates"][0].clone()).unwrap();
        let enclosed: f64 = ring.windows(2).map(|edge| (edge[0][0] * edge[1][1] - edge[1][0] * edge[0][1]) / 2.0).sum();
        assert!(ring.first() == ring.last() && (enclosed / area - 1.0).abs() < 0.002);
        assert_eq!(feature["properties"]["classification"]["name"], "Betula");

        let crop = image::open(mined.0.join(&grain["crop"])).unwrap().into_rgb8();
        let [x, y] = ["crop_x", "crop_y"].map(|column| number(grain, column) as u32);
        assert!(crop == imageops::crop_imm(&slide, x, y, crop.width(), crop.height()).to_image());
        let mask = image::open(mined.0.join(grain["crop"].replace("crops", "masks"))).unwrap().into_luma8();
        assert!((mask.iter().filter(|&&level| level == 255).count() as f64 / area - 1.0).abs() < 0.02);
    }

    let embeddings = npyz::NpyFile::new(File::open(mined.0.join("embeddings.npy")).unwrap()).unwrap();
    assert_eq!(embeddings.shape(), [12, 1152]);
    for row in embeddings.into_vec::<f32>().unwrap().chunks(1152) {
        assert!((row.iter().map(|value| value * value).sum::<f32>() - 1.0).abs() < 0.01);
    }

    let rejects = mined.rejects();
    assert!(rejects.iter().any(|reject| reject["reason"] == "debris"));
    for reject in &rejects {
        let alike = rejects.iter().filter(|other| other["reason"] == reject["reason"]).count();
        assert_eq!(summary["rejects"][&reject["reason"]], alike);
    }
}

#[test]
fn without_a_pixel_size_sizes_are_in_pixels_only() {
    let desk = Desk::new();
    desk.save("slide.jpg", &small_slide().image());
    let mined = desk.mine("slide.jpg", &[]);
    assert_eq!(mined.grains().len(), 12);
    assert!(mined.grains().iter().all(|grain| grain["diameter_um"].is_empty() && number(grain, "diameter_px") > 40.0));
    assert!(mined.json("summary.json")["input"]["scanned_mm2"].is_null());
    assert!(!mined.text("report.html").contains("µm") && !mined.text("grains.geojson").contains("µm"));
}

#[test]
fn users_text_stays_text_in_tables_and_in_a_browser() {
    const TAXON: &str = "=1+1\",<script>document.title='run'</script>";
    let desk = Desk::new();
    desk.save("@<b>.png", &SimulatedSlide::new(300, 300, 2, 3, 1).image());
    let mined = desk.mine("@<b>.png", &["--taxon", TAXON]);
    let grain = &mined.grains()[0];
    assert_eq!((grain["image"].as_str(), grain["taxon"].as_str()), ("'@<b>.png", format!("'{TAXON}").as_str()));
    assert_eq!(mined.json("grains.geojson")["features"][0]["properties"]["classification"]["name"], TAXON);
    let page = mined.text("report.html");
    assert!(!page.contains("<script") && !page.contains("<b>"));
    assert!(
        page.matches("href=").count() == page.matches("href=\"data:").count() && !page.contains("src="),
        "the page needs another file"
    );

    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    browser
        .arg(format!("--user-data-dir={}", desk.path("profile").display()))
        .arg("--dump-dom")
        .arg(mined.0.join("report.html"));
    let Ok(shown) = browser.output() else { return eprintln!("skipped the browser: chromium is not installed") };
    let dom = String::from_utf8(shown.stdout).unwrap();
    assert!(
        dom.contains("<h1>=1+1\",&lt;script&gt;") && dom.contains("Rejected"),
        "{}",
        String::from_utf8_lossy(&shown.stderr)
    );
    assert_eq!(dom.matches("<polygon").count(), page.matches("<polygon").count());
}

#[test]
fn a_config_file_is_read_relative_to_itself_and_flags_override_it() {
    let desk = Desk::new();
    desk.save("slide.png", &SimulatedSlide::new(300, 300, 2, 0, 1).image());
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../configs/exine.toml");
    let mined = desk.mine("slide.png", &["--config", example, "--threads", "1"]);
    assert_eq!(mined.json("summary.json")["settings"]["threads"], 1);

    fs::create_dir(desk.path("etc")).unwrap();
    fs::write(desk.path("etc/exine.toml"), "\u{feff}[models]\r\nfolder = 'empty'\r\noffline = true\r\n").unwrap();
    let output = desk.command(&["fetch", "--config", "etc/exine.toml"]).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && message.contains("etc/empty/") && message.contains("turned off"),
        "{message}"
    );
}
