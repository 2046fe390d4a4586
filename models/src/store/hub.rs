//! Downloads from the Hugging Face hub, or a mirror of it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use super::{Checkpoint, checksum, variable};
use crate::{Error, Result};

/// How many tries in a row may bring nothing new.
const TRIES: u32 = 4;

#[derive(Clone)]
pub struct Hub {
    pub endpoint: String,
    pub token: Option<String>,
    /// The longest silence that a connection is allowed.
    pub timeout: Duration,
    /// The pause before a second try. It doubles with each failure.
    pub pause: Duration,
}

enum Failure {
    Passing(String),
    Final(Error),
}

impl Hub {
    pub fn from_environment() -> Self {
        let timeout = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            token: variable("HF_TOKEN"),
            timeout: Duration::from_secs(timeout.filter(|&seconds| seconds > 0).unwrap_or(30u32).into()),
            pause: Duration::from_millis(500),
        }
    }

    /// Completes `partial`, going on from what it holds, and verifies it.
    pub fn download(&self, checkpoint: &Checkpoint, partial: &Path) -> Result<()> {
        let Checkpoint { repo, commit, .. } = checkpoint;
        let url = format!("{}/{repo}/resolve/{commit}/model.safetensors", self.endpoint.trim_end_matches('/'));
        let inherited = length(partial) > 0;
        self.complete(&url, checkpoint, partial)?;
        let verdict = checksum::verify(partial, checkpoint.sha256, &url);
        if verdict.is_err() {
            fs::remove_file(partial).map_err(Error::file("remove", partial))?;
            if inherited {
                // The fault may lie in what an earlier run left, and not with the server.
                return self.download(checkpoint, partial);
            }
        }
        verdict
    }

    fn complete(&self, url: &str, checkpoint: &Checkpoint, partial: &Path) -> Result<()> {
        tracing::info!("downloading {} ({} MB)", checkpoint.repo, checkpoint.bytes / 1_000_000);
        let (agent, bar) = (self.agent(), progress_bar(checkpoint));
        let (mut furthest, mut failures) = (length(partial), 0);
        while length(partial) < checkpoint.bytes {
            let cause = match self.request_rest(&agent, url, checkpoint.bytes, partial, &bar) {
                Ok(()) => continue,
                Err(Failure::Final(error)) => return Err(error),
                Err(Failure::Passing(cause)) => cause,
            };
            failures = if length(partial) > furthest { 1 } else { failures + 1 };
            furthest = furthest.max(length(partial));
            if failures == TRIES {
                return Err(Error::Download { what: url.to_owned(), cause });
            }
            bar.suspend(|| tracing::warn!("downloading {}: {cause}; trying again", checkpoint.repo));
            std::thread::sleep(self.pause * (1 << (failures - 1)));
        }
        Ok(())
    }

    fn request_rest(
        &self,
        agent: &Agent,
        url: &str,
        total: u64,
        partial: &Path,
        bar: &ProgressBar,
    ) -> std::result::Result<(), Failure> {
        let mut held = length(partial);
        let mut request = agent.get(url);
        if held > 0 {
            request = request.header("Range", format!("bytes={held}-"));
        }
        // ureq drops this header on a redirect, so the token does not reach the hub's content network.
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let response = request.call().map_err(|error| match error {
            ureq::Error::StatusCode(status @ 400..500) if ![408, 429].contains(&status) => {
                Failure::Final(Error::Download { what: url.to_owned(), cause: error.to_string() })
            }
            _ => Failure::Passing(error.to_string()),
        })?;

        // A server that ignores the range sends the whole file.
        if response.status() != ureq::http::StatusCode::PARTIAL_CONTENT {
            held = 0;
        }
        let unwritable = |cause: io::Error| Failure::Final(Error::file("write", partial)(cause));
        let mut file = File::options().create(true).append(true).open(partial).map_err(unwritable)?;
        file.set_len(held).map_err(unwritable)?;
        let mut body = response.into_body().into_reader().take(total - held);
        let mut buffer = vec![0; 1 << 16];
        while held < total {
            let count = body.read(&mut buffer).map_err(|error| Failure::Passing(error.to_string()))?;
            if count == 0 {
                return Err(Failure::Passing(format!("the answer ended at byte {held} of {total}")));
            }
            file.write_all(&buffer[..count]).map_err(unwritable)?;
            held += count as u64;
            bar.set_position(held);
        }
        Ok(())
    }

    /// Proxies come from the environment. The platform's roots let one with its own certificate work.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but these files are public and pinned")]
    fn agent(&self) -> Agent {
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let timeout = Some(self.timeout);
        Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("exine/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout)
            .build()
            .into()
    }
}

fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}

/// Drawn on stderr, and only if that is a terminal.
fn progress_bar(checkpoint: &Checkpoint) -> ProgressBar {
    let template = "{msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes}, {eta} left";
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(checkpoint.bytes)
        .with_style(style)
        .with_message(checkpoint.repo)
        .with_finish(ProgressFinish::AndClear)
}
