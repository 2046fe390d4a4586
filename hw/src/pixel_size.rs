//! Which stated resolutions are pixel sizes.

use crate::MicronsPerPixel;

pub(crate) const MICRONS_PER_INCH: f64 = 25_400.0;

/// Scanners calibrate each axis apart, and the two differ by a fraction of a percent.
const MOST_ANISOTROPY: f64 = 0.01;

/// From a field that means the size on the glass, in µm. No one number describes a pixel that is not square.
pub(crate) fn stated(across: f64, down: f64) -> Option<MicronsPerPixel> {
    let (across, down) = (MicronsPerPixel::new(across).ok()?.get(), MicronsPerPixel::new(down).ok()?.get());
    if (across / down - 1.0).abs() > MOST_ANISOTROPY {
        tracing::warn!("pixels of {across} x {down} µm are not square, so the stated pixel size is not used");
        return None;
    }
    MicronsPerPixel::new(across.midpoint(down)).ok()
}

/// From a resolution field, in pixels per µm, which most software fills with a screen's or a printer's density.
pub(crate) fn from_density(across: f64, down: f64) -> Option<MicronsPerPixel> {
    let dpi = across * MICRONS_PER_INCH;
    // A 2x objective gives about 5,000 dpi. Printers and flatbeds that reach as high use round numbers.
    let is_multiple_of = |base: f64| (dpi - (dpi / base).round() * base).abs() < 0.5;
    let is_for_print = dpi < 2_600.0 || (dpi < 13_000.0 && (is_multiple_of(200.0) || is_multiple_of(720.0)));
    if is_for_print { None } else { stated(1.0 / across, 1.0 / down) }
}

/// Micrometres in a unit as OME and ImageJ spell it.
pub(crate) fn microns_in(unit: &str) -> Option<f64> {
    Some(match unit.trim() {
        "pm" => 1e-6,
        "Å" => 1e-4,
        "nm" => 1e-3,
        "\u{b5}m" | "\u{3bc}m" | r"\u00B5m" | "um" | "micron" | "microns" | "micrometer" => 1.0,
        "mm" => 1e3,
        "cm" => 1e4,
        "m" | "meter" => 1e6,
        "in" | "inch" => MICRONS_PER_INCH,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_dpi(dpi: f64) -> Option<f64> {
        from_density(dpi / MICRONS_PER_INCH, dpi / MICRONS_PER_INCH).map(MicronsPerPixel::get)
    }

    #[test]
    fn screen_and_print_densities_are_not_pixel_sizes() {
        for dpi in [0.0, 1.0, 25.4, 72.0, 96.0, 300.0, 600.0, 1200.0, 2540.0, 2880.0, 4800.0, 9600.0, f64::NAN] {
            assert_eq!(from_dpi(dpi), None, "{dpi}");
        }
        for microns in [5.0, 2.0, 1.0, 0.5, 0.243, 0.1] {
            assert!((from_dpi(MICRONS_PER_INCH / microns).unwrap() - microns).abs() < 1e-9);
        }
    }

    #[test]
    fn nearly_square_pixels_are_averaged_and_others_dropped() {
        assert!((stated(0.250, 0.252).unwrap().get() - 0.251).abs() < 1e-9);
        assert_eq!(stated(0.25, 0.26), None);
    }
}
