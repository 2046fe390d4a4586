//! Which of a file's images are the slide and its levels, and which are labels, thumbnails or other planes.

use super::directory::Directory;
use super::tag;
use crate::{Cause, Format, limits};

/// A level's directory, and its downsample across and down.
pub(super) type Stored<'a> = (Directory<'a>, [f64; 2]);

/// Bits of the subfile type.
const REDUCED: u64 = 1;
const MASK: u64 = 4;
/// An unexplained image larger than this is another scan, not a photograph of the label or the glass.
const MOST_PREVIEW_PIXELS: u64 = 16_000_000;
/// More than halving the largest slide down to one pixel gives.
const MOST_LEVELS: usize = 32;

/// The index of the first image that is not marked as derived from another.
pub(super) fn main_image(chain: &[Directory]) -> Result<usize, Cause> {
    for (index, directory) in chain.iter().enumerate() {
        if directory.integer_or(tag::SUBFILE_TYPE, 0)? & (REDUCED | MASK) == 0 {
            return Ok(index);
        }
    }
    Ok(0)
}

/// Full resolution first. Fails if reading these alone would leave out part of what was scanned.
pub(super) fn levels<'a>(chain: &[Directory<'a>], main: usize, format: Format) -> Result<Vec<Stored<'a>>, Cause> {
    let full = &chain[main];
    let full_size = full.size()?;
    limits::check_dimensions(full_size.0, full_size.1)?;
    let children = full.children()?;
    let siblings = chain.iter().enumerate().filter(|(index, _)| *index != main).map(|(_, sibling)| sibling);

    let mut levels = vec![(full.clone(), [1.0; 2])];
    let (mut same_size, mut scans) = (1, 1);
    for other in children.iter().chain(siblings) {
        let (size, subfile) = (other.size()?, other.integer_or(tag::SUBFILE_TYPE, 0)?);
        // Aperio tiles its levels, and nothing else.
        if subfile & MASK != 0 || (format == Format::Svs && !other.is_tiled()) || is_named_preview(other)? {
            continue;
        }
        let is_reduced = subfile & REDUCED != 0;
        let pixels = size.0.saturating_mul(size.1);
        if let Some(downsample) = downsample(full_size, size) {
            // A thumbnail has the slide's shape too, but it is in strips and seldom marked as reduced.
            if other.is_tiled() || (is_reduced && !full.is_tiled()) {
                levels.push((other.clone(), downsample));
                continue;
            }
        }
        if !is_reduced && size == full_size {
            same_size += 1;
        } else if !is_reduced && pixels > MOST_PREVIEW_PIXELS.min(full_size.0 * full_size.1 / 4) {
            scans += 1;
        }
    }
    if same_size > 1 {
        return Err(match format {
            Format::Svs => Cause::FocalPlanes(same_size),
            _ => Cause::SeveralImages(format!("{same_size} pages of one size (focal planes, channels or fields)")),
        });
    }
    if scans > 1 {
        return Err(Cause::SeveralImages(format!("{scans} separate images")));
    }
    levels.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
    levels.dedup_by_key(|level| level.1);
    levels.truncate(MOST_LEVELS);
    Ok(levels)
}

fn is_named_preview(directory: &Directory) -> Result<bool, Cause> {
    let description = directory.text(tag::DESCRIPTION, 256)?.to_lowercase();
    let names = ["label", "macro", "thumbnail", "overview"];
    Ok(description.lines().take(2).any(|line| names.iter().any(|name| line.starts_with(name))))
}

/// `None` unless `size` is `full` made smaller, give or take rounding.
fn downsample(full: (u64, u64), size: (u64, u64)) -> Option<[f64; 2]> {
    if size.0 == 0 || size.1 == 0 || size.0 > full.0 || size.1 > full.1 || size == full {
        return None;
    }
    let [full, size] = [full, size].map(|(width, height)| [width as f64, height as f64]);
    let ratio = full[0].max(full[1]) / size[0].max(size[1]);
    let fits = |factor: f64, slack: f64| (0..2).all(|axis| (full[axis] / factor - size[axis]).abs() < slack);
    // Writers shrink by whole factors and round the size, so the ratio of sizes would drift by a pixel of the level.
    let whole = [ratio.log2().round().exp2(), ratio.round()].into_iter().find(|&factor| fits(factor, 1.0));
    whole.map(|factor| [factor; 2]).or_else(|| fits(ratio, 2.0).then(|| [full[0] / size[0], full[1] / size[1]]))
}

#[cfg(test)]
mod tests {
    use super::downsample;

    #[test]
    fn rounded_sizes_give_the_whole_factor_and_other_shapes_are_no_level() {
        assert_eq!(downsample((300, 250), (75, 62)), Some([4.0; 2]));
        assert_eq!(downsample((46000, 32914), (2875, 2057)), Some([16.0; 2]));
        assert_eq!(downsample((1000, 700), (334, 234)), Some([3.0; 2]));
        assert_eq!(downsample((1000, 700), (400, 280)), Some([2.5; 2]));
        assert_eq!(downsample((2220, 2967), (387, 463)), None);
        assert_eq!(downsample((300, 250), (300, 250)), None);
    }
}
