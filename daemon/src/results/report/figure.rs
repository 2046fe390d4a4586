//! A picture with outlines over it, as inline SVG.

use base64::prelude::*;
use exine_mining::{Outline, Point};
use image::RgbImage;
use image::codecs::jpeg::JpegEncoder;
use maud::{Markup, html};

const QUALITY: u8 = 85;

/// `picture` is stretched over `size`, in whose units the `marks` are drawn.
pub fn figure(picture: &RgbImage, size: (u32, u32), marks: Markup) -> anyhow::Result<Markup> {
    let mut jpeg = Vec::new();
    picture.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, QUALITY))?;
    Ok(html! {
        svg viewBox={ "0 0 " (size.0) " " (size.1) } {
            image width=(size.0) height=(size.1) preserveAspectRatio="none"
                href={ "data:image/jpeg;base64," (BASE64_STANDARD.encode(jpeg)) } {}
            (marks)
        }
    })
}

/// `origin` is the figure's top left corner, in the outline's pixels.
pub fn polygon(outline: &Outline, origin: Point, class: &str) -> Markup {
    let corners: Vec<_> =
        outline.vertices().step_by(2).map(|at| format!("{:.1},{:.1}", at.x - origin.x, at.y - origin.y)).collect();
    html! { polygon class=(class) points=(corners.join(" ")) {} }
}
