//! A safe wrapper of the few OpenSlide functions in use, loaded at run time. All unsafe code of the crate is here.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::Cause;

type Raw = *mut c_void;

pub(crate) struct Library {
    open: unsafe extern "C" fn(*const c_char) -> Raw,
    close: unsafe extern "C" fn(Raw),
    get_error: unsafe extern "C" fn(Raw) -> *const c_char,
    get_level_count: unsafe extern "C" fn(Raw) -> i32,
    get_level_dimensions: unsafe extern "C" fn(Raw, i32, *mut i64, *mut i64),
    get_level_downsample: unsafe extern "C" fn(Raw, i32) -> f64,
    get_property_value: unsafe extern "C" fn(Raw, *const c_char) -> *const c_char,
    read_region: unsafe extern "C" fn(Raw, *mut u32, i64, i64, i32, i64, i64),
}

impl Library {
    pub fn load(path: &Path) -> Result<Self, String> {
        Self::resolve(path).map_err(|error| match std::error::Error::source(&error) {
            Some(detail) => format!("{}: {detail}", path.display()),
            None => format!("{}: {error}", path.display()),
        })
    }

    fn resolve(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: the caller names OpenSlide, whose initialisers have no preconditions.
        let library = unsafe { libloading::Library::new(path)? };
        // GLib, which is inside, cannot be unloaded. Leaking the handle also keeps the functions valid for good.
        let library = std::mem::ManuallyDrop::new(library);
        // SAFETY: each field has the type that `openslide.h` declares for its symbol.
        unsafe {
            Ok(Self {
                open: *library.get("openslide_open")?,
                close: *library.get("openslide_close")?,
                get_error: *library.get("openslide_get_error")?,
                get_level_count: *library.get("openslide_get_level_count")?,
                get_level_dimensions: *library.get("openslide_get_level_dimensions")?,
                get_level_downsample: *library.get("openslide_get_level_downsample")?,
                get_property_value: *library.get("openslide_get_property_value")?,
                read_region: *library.get("openslide_read_region")?,
            })
        }
    }
}

/// An open slide. After one failure, every call fails.
pub(super) struct Handle {
    library: Arc<Library>,
    raw: NonNull<c_void>,
}

// SAFETY: OpenSlide documents every function but `openslide_close` as thread-safe, and only `drop` calls that.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    pub fn open(library: &Arc<Library>, path: &Path) -> Result<Self, Cause> {
        let name = CString::new(path.as_os_str().as_bytes()).map_err(|_| Cause::NotAnImage)?;
        // SAFETY: `name` is a C string that outlives the call.
        let raw = unsafe { (library.open)(name.as_ptr()) };
        let raw = NonNull::new(raw).ok_or_else(|| Cause::OpenSlide("the format is not recognised".into()))?;
        let handle = Self { library: library.clone(), raw };
        handle.check()?;
        Ok(handle)
    }

    fn check(&self) -> Result<(), Cause> {
        // SAFETY: the handle is open, and the result is null or a string that lives as long as it does.
        unsafe { owned((self.library.get_error)(self.raw.as_ptr())) }.map_or(Ok(()), |text| Err(Cause::OpenSlide(text)))
    }

    /// The width, height and downsample of each level.
    pub fn levels(&self) -> Vec<(i64, i64, f64)> {
        let (library, raw) = (&self.library, self.raw.as_ptr());
        // SAFETY: the handle is open.
        let count = unsafe { (library.get_level_count)(raw) };
        let describe = |level| {
            let (mut width, mut height) = (0, 0);
            // SAFETY: the handle is open, and both pointers are to live locals.
            let downsample = unsafe {
                (library.get_level_dimensions)(raw, level, &mut width, &mut height);
                (library.get_level_downsample)(raw, level)
            };
            (width, height, downsample)
        };
        (0..count).map(describe).collect()
    }

    pub fn number(&self, property: &CStr) -> Option<f64> {
        // SAFETY: the handle is open, and the result is null or a string that lives as long as it does.
        unsafe { owned((self.library.get_property_value)(self.raw.as_ptr(), property.as_ptr())) }?.parse().ok()
    }

    /// Premultiplied ARGB. `x` and `y` are in pixels of level 0, `width` and `height` in pixels of `level`.
    pub fn read(&self, level: usize, x: i64, y: i64, width: u32, height: u32) -> Result<Vec<u32>, Cause> {
        let mut pixels = vec![0; width as usize * height as usize];
        let (raw, target) = (self.raw.as_ptr(), pixels.as_mut_ptr());
        // SAFETY: the handle is open, and `pixels` has room for the `width` x `height` values that are written.
        unsafe { (self.library.read_region)(raw, target, x, y, level as i32, width.into(), height.into()) };
        self.check().map(|()| pixels)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and nothing else can be using it.
        unsafe { (self.library.close)(self.raw.as_ptr()) }
    }
}

/// # Safety
/// `text` is null or points to a C string.
unsafe fn owned(text: *const c_char) -> Option<String> {
    // SAFETY: not null here, so a C string by the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}
