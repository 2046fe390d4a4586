//! One cache of decoded tiles for the whole process, so that its bound holds however many slides are open.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use lru::LruCache;

use crate::tiles::{Level, Tile, TileSource};
use crate::{Cause, limits};

/// Slide, level, column, row.
type Key = (u64, usize, u32, u32);

struct Cache {
    tiles: LruCache<Key, Tile>,
    bytes: usize,
}

impl Cache {
    fn new() -> Self {
        Self { tiles: LruCache::unbounded(), bytes: 0 }
    }

    fn shared() -> MutexGuard<'static, Self> {
        static SHARED: LazyLock<Mutex<Cache>> = LazyLock::new(|| Mutex::new(Cache::new()));
        SHARED.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Bookkeeping counts too, or absent tiles could pile up without bound.
    fn cost(tile: &Tile) -> usize {
        256 + tile.as_ref().map_or(0, |region| region.bytes())
    }

    fn insert(&mut self, key: Key, tile: Tile, budget: usize) {
        self.bytes += Self::cost(&tile);
        if let Some(twin) = self.tiles.put(key, tile) {
            self.bytes -= Self::cost(&twin);
        }
        while self.bytes > budget
            && let Some((_, oldest)) = self.tiles.pop_lru()
        {
            self.bytes -= Self::cost(&oldest);
        }
    }

    fn forget(&mut self, slide: u64) {
        let keys: Vec<Key> = self.tiles.iter().map(|(key, _)| *key).filter(|key| key.0 == slide).collect();
        for tile in keys.iter().filter_map(|key| self.tiles.pop(key)) {
            self.bytes -= Self::cost(&tile);
        }
    }
}

/// A source whose tiles are decoded once for as long as they stay in use.
pub(crate) struct Cached<S> {
    source: S,
    slide: u64,
}

impl<S> Cached<S> {
    pub fn new(source: S) -> Self {
        static NEXT_SLIDE: AtomicU64 = AtomicU64::new(0);
        Self { source, slide: NEXT_SLIDE.fetch_add(1, Ordering::Relaxed) }
    }
}

impl<S: TileSource> TileSource for Cached<S> {
    fn levels(&self) -> &[Level] {
        self.source.levels()
    }

    fn tile(&self, level: usize, column: u32, row: u32) -> Result<Tile, Cause> {
        let key = (self.slide, level, column, row);
        if let Some(tile) = Cache::shared().tiles.get(&key) {
            return Ok(tile.clone());
        }
        // Two threads may now decode the same tile. That is rare, and no slower than one waiting for the other.
        let tile = self.source.tile(level, column, row)?;
        Cache::shared().insert(key, tile.clone(), limits::CACHE_BYTES);
        Ok(tile)
    }
}

impl<S> Drop for Cached<S> {
    fn drop(&mut self) {
        Cache::shared().forget(self.slide);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn the_least_recently_used_tile_goes_and_every_byte_is_accounted_for() {
        let tile: Tile = Some(Arc::new(image::RgbImage::new(10, 10).into()));
        let budget = 2 * Cache::cost(&tile);
        let mut cache = Cache::new();
        for column in [0, 1, 0, 2] {
            cache.insert((7, 0, column, 0), tile.clone(), budget);
        }
        assert_eq!(cache.tiles.iter().map(|(key, _)| key.2).collect::<Vec<_>>(), [2, 0]);
        cache.forget(8);
        assert_eq!(cache.bytes, budget);
        cache.forget(7);
        assert_eq!((cache.bytes, cache.tiles.len()), (0, 0));
    }
}
