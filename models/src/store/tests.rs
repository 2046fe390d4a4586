//! The store against a hub on loopback that misbehaves to order.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::*;

const LENGTH: usize = 200_000;

#[derive(Clone, Copy)]
enum Answer {
    Whole,
    Slow,
    CutAfter(usize),
    SilentAfter(usize),
    IgnoringRange,
    WrongBytes,
    Status(u16),
}

struct Fixture {
    store: Store,
    checkpoint: Checkpoint,
    /// Each request's head, in lower case.
    requests: Arc<Mutex<Vec<String>>>,
    _folder: TempDir,
}

fn content() -> Vec<u8> {
    (0..LENGTH).map(|index| (index % 251) as u8).collect()
}

fn serve(mut stream: TcpStream, answer: Answer, head: &str) {
    let start = head.lines().find_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok());
    let (status, mut body) = match (answer, start) {
        (Answer::Status(status), _) => (status, Vec::new()),
        (Answer::IgnoringRange, _) | (_, None) => (200, content()),
        (_, Some(start)) => (206, content().split_off(start)),
    };
    let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    match answer {
        Answer::CutAfter(length) | Answer::SilentAfter(length) => body.truncate(length),
        Answer::WrongBytes => body[1000] ^= 1,
        Answer::Slow => thread::sleep(Duration::from_millis(200)),
        _ => {}
    }
    let _ = stream.write_all(&[head.as_bytes(), &body].concat());
    if let Answer::SilentAfter(_) = answer {
        thread::sleep(Duration::from_secs(60));
    }
}

impl Fixture {
    /// The hub gives these answers in turn, and then repeats the last.
    fn new(answers: &'static [Answer]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}/", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            for (index, stream) in listener.incoming().flatten().enumerate() {
                let lines = BufReader::new(&stream).lines().map_while(|line| line.ok().filter(|line| !line.is_empty()));
                let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
                log.lock().unwrap().push(head.clone());
                thread::spawn(move || serve(stream, answers[index.min(answers.len() - 1)], &head));
            }
        });
        let folder = tempfile::tempdir().unwrap();
        let options = StoreOptions { folder: folder.path().join("models"), ..StoreOptions::default() };
        let hub = Hub { endpoint, token: None, timeout: Duration::from_secs(2), pause: Duration::from_millis(1) };
        let sha256 = checksum::of_reader(content().as_slice()).unwrap().leak();
        let checkpoint = Checkpoint { repo: "maker/model", commit: "abc", sha256, bytes: LENGTH as u64 };
        Self { store: Store { options, hub }, checkpoint, requests, _folder: folder }
    }

    fn read(&self) -> Result<Vec<u8>> {
        self.store.read_weights(&self.checkpoint)
    }

    fn assert_reads(&self) {
        assert!(self.read().unwrap() == content());
    }

    fn error(&self) -> String {
        self.read().map(drop).unwrap_err().to_string()
    }

    fn path(&self) -> PathBuf {
        self.store.weights_path(&self.checkpoint)
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

#[test]
fn the_pinned_commit_is_fetched_once_with_the_token() {
    let mut fixture = Fixture::new(&[Answer::Whole]);
    fixture.store.hub.token = Some("example".to_owned());
    fixture.assert_reads();
    fixture.assert_reads();
    let [request] = &fixture.requests()[..] else { panic!("not one request") };
    assert!(request.starts_with("get /maker/model/resolve/abc/model.safetensors "));
    assert!(request.contains("authorization: bearer example"));
}

#[test]
fn a_download_resumes_for_as_long_as_it_advances() {
    let fixture = Fixture::new(&[Answer::CutAfter(30_000)]);
    fixture.assert_reads();
    assert_eq!(fixture.requests().len(), 7);
    assert!(fixture.requests()[2].contains("range: bytes=60000-"));
}

#[test]
fn a_server_without_ranges_starts_the_file_again() {
    Fixture::new(&[Answer::CutAfter(30_000), Answer::IgnoringRange]).assert_reads();
}

#[test]
fn a_silent_connection_is_given_up() {
    let start = Instant::now();
    Fixture::new(&[Answer::SilentAfter(30_000), Answer::Whole]).assert_reads();
    assert!(start.elapsed() < Duration::from_secs(30));
}

#[test]
fn a_failed_download_leaves_no_weights_and_the_next_goes_on_from_it() {
    const BUSY: Answer = Answer::Status(503);
    let fixture = Fixture::new(&[Answer::CutAfter(30_000), BUSY, BUSY, BUSY, Answer::Whole]);
    assert!(fixture.error().contains("503"));
    assert!(!fixture.path().exists());
    fixture.assert_reads();
    assert!(fixture.requests()[4].contains("range: bytes=30000-"));
}

#[test]
fn a_refusal_is_not_tried_again() {
    let fixture = Fixture::new(&[Answer::Status(404)]);
    let error = fixture.error();
    assert!(error.contains("404") && error.contains("maker/model"), "{error}");
    assert_eq!(fixture.requests().len(), 1);
}

#[test]
fn wrong_bytes_are_discarded() {
    let fixture = Fixture::new(&[Answer::WrongBytes]);
    assert!(matches!(fixture.read(), Err(Error::Checksum { .. })));
    assert!(!fixture.path().exists() && !fixture.path().with_added_extension("part").exists());
}

#[test]
fn a_spoiled_partial_file_is_replaced() {
    for length in [5000, LENGTH + 1] {
        let fixture = Fixture::new(&[Answer::Whole]);
        fs::create_dir_all(fixture.path().parent().unwrap()).unwrap();
        fs::write(fixture.path().with_added_extension("part"), vec![7; length]).unwrap();
        fixture.assert_reads();
    }
}

#[test]
fn damaged_weights_are_fetched_again() {
    let fixture = Fixture::new(&[Answer::Whole]);
    fixture.assert_reads();
    fs::write(fixture.path(), vec![0; LENGTH]).unwrap();
    fixture.assert_reads();
    fs::write(fixture.path(), b"short").unwrap();
    fixture.store.require_weights(&fixture.checkpoint).unwrap();
    assert!(fs::read(fixture.path()).unwrap() == content());
}

/// The lock belongs to an open file and not to a process, so threads contend for it as processes do.
#[test]
fn callers_at_once_share_one_download() {
    let fixture = Fixture::new(&[Answer::Slow]);
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| fixture.assert_reads()))));
    assert_eq!(fixture.requests().len(), 1);
}

#[test]
fn offline_names_the_file_and_asks_nobody() {
    let mut fixture = Fixture::new(&[Answer::Whole]);
    fixture.store.options.offline = true;
    assert!(fixture.error().contains(&format!("{} is missing", fixture.path().display())));
    assert!(matches!(fixture.store.runtime_library(), Err(Error::Offline { .. })));
    assert!(!fixture.store.folder().exists());
    fs::create_dir_all(fixture.path().parent().unwrap()).unwrap();
    fs::write(fixture.path(), vec![0; LENGTH]).unwrap();
    assert!(fixture.error().contains("is damaged"));
    assert!(fixture.requests().is_empty());
}

#[test]
fn a_read_only_folder_serves() {
    let fixture = Fixture::new(&[Answer::Status(404)]);
    let folder = fixture.path().parent().unwrap().to_owned();
    fs::create_dir_all(&folder).unwrap();
    fs::write(fixture.path(), content()).unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o555)).unwrap();
    fixture.assert_reads();
    // Root may write regardless, so check too that nothing was written.
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    let fixture = Fixture::new(&[Answer::Whole]);
    fs::write(fixture.store.folder(), b"a file").unwrap();
    assert!(fixture.error().contains(&fixture.store.folder().display().to_string()));
}

#[test]
fn a_named_library_is_used_as_it_is() {
    let mut fixture = Fixture::new(&[Answer::Whole]);
    let library = fixture.store.folder().with_file_name("own.so");
    fixture.store.options.openslide = Some(library.clone());
    assert!(fixture.store.openslide_library().unwrap_err().to_string().contains("own.so"));
    fs::write(&library, b"library").unwrap();
    assert_eq!(fixture.store.openslide_library().unwrap(), library.canonicalize().unwrap());
}
