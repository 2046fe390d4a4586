//! Every file that the store fetches, with its checksum.

use crate::SamSize;

/// A `model.safetensors` on the Hugging Face hub.
pub struct Checkpoint {
    pub repo: &'static str,
    pub commit: &'static str,
    pub sha256: &'static str,
    pub bytes: u64,
}

impl Checkpoint {
    pub fn dino() -> &'static Self {
        &Self {
            repo: "facebook/dinov2-small",
            commit: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
            sha256: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
            bytes: 88_249_960,
        }
    }

    pub fn sam(size: SamSize) -> &'static Self {
        match size {
            SamSize::Tiny => &Self {
                repo: "facebook/sam2.1-hiera-tiny",
                commit: "de431c4043854a71d8101e17995dfe596bf101a5",
                sha256: "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
                bytes: 155_908_064,
            },
            SamSize::Small => &Self {
                repo: "facebook/sam2.1-hiera-small",
                commit: "ee5bba1d82bb8749febdf90f45e84b687142ba03",
                sha256: "0a4067b11ce1e23d5229203f11c718a823060d15a4b23fa2372a7d4b77cbbc60",
                bytes: 184_305_280,
            },
            SamSize::BasePlus => &Self {
                repo: "facebook/sam2.1-hiera-base-plus",
                commit: "b7320756a13354e7530a63935656d35b2f91a290",
                sha256: "2012733a0de5d03efd1bba550a2847c4551be9ef2e0d497c83074df66189f780",
                bytes: 323_476_296,
            },
            SamSize::Large => &Self {
                repo: "facebook/sam2.1-hiera-large",
                commit: "665f8e2ad61cf5f53d65644ff27c8ee525124610",
                sha256: "dc407dce21301fd94abb395c5099b4f2c455fdc8a8f261ac3d0ea6d4cd197230",
                bytes: 897_897_416,
            },
        }
    }

    /// The repository's name without its owner.
    pub fn name(&self) -> &'static str {
        self.repo.split_once('/').map_or(self.repo, |(_, name)| name)
    }
}

/// A shared library inside its maker's Python wheel. It needs no Python to load.
pub struct NativeLibrary {
    pub package: &'static str,
    pub version: &'static str,
    /// Its path in the wheel.
    pub member: &'static str,
    /// The config key that names another copy.
    pub setting: &'static str,
    pub builds: [Build; 2],
}

/// A wheel for Linux with glibc 2.28 or later.
pub struct Build {
    pub architecture: &'static str,
    pub wheel_sha256: &'static str,
    pub library_sha256: &'static str,
}

pub const ONNX_RUNTIME: NativeLibrary = NativeLibrary {
    package: "onnxruntime",
    version: "1.32.0",
    member: "onnxruntime/capi/libonnxruntime.so.1.32.0",
    setting: "runtime",
    builds: [
        Build {
            architecture: "x86_64",
            wheel_sha256: "99e1074c4b2197accd5073052a465361be17b89c093b8ffb6e6bd8f986c52df8",
            library_sha256: "6c1585d1bbf45b0712ea4a21b705c5fcb4ba04ff2e30f1fbf81a49faf658638f",
        },
        Build {
            architecture: "aarch64",
            wheel_sha256: "e36c187006e7a7c8b8d6d57f1a209dd63f52430dca6c282b177718ad6b841054",
            library_sha256: "49852228a93995158b2a813d4df487d47a1b76b0eaa894507ef49e91b6d7954a",
        },
    ],
};

pub const OPENSLIDE: NativeLibrary = NativeLibrary {
    package: "openslide-bin",
    version: "4.0.1.2",
    member: "openslide_bin/libopenslide.so.1",
    setting: "openslide",
    builds: [
        Build {
            architecture: "x86_64",
            wheel_sha256: "8ac4aa3a2277ed5e218ca0019db65bdd6e853f865eb4edd3da00e2f4acf0c923",
            library_sha256: "552b5b77901bc9c7e7cc6e02a0b4f2861ffa85572b036a063db4f19ed2f357df",
        },
        Build {
            architecture: "aarch64",
            wheel_sha256: "0dff14807e1b7ccfd476ca5b6945edf46908b76ec61777d35acb2a514e205c30",
            library_sha256: "71ee1bc265a5322a8d83a811faedd3473483a4c8e810e9725897830b01e56639",
        },
    ],
};
