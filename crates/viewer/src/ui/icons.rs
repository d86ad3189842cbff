//! Lucide's icons, as a font.

use egui::{Button, Context, FontData, FontDefinitions, FontFamily, FontId, FontTweak, RichText, vec2};
pub use lucide_icons::Icon;

const FONT: &str = "lucide";

pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    // They stand on the baseline, which is too high beside text.
    let tweak = FontTweak { y_offset_factor: 0.09, ..FontTweak::default() };
    fonts
        .font_data
        .insert(FONT.into(), FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES).tweak(tweak).into());
    // After the text's font, and before egui's own icons, which use some of the same private code points.
    fonts.families.entry(FontFamily::Proportional).or_default().insert(1, FONT.into());
    context.set_fonts(fonts);
}

pub fn text(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).font(FontId::proportional(15.0))
}

pub fn button(icon: Icon) -> Button<'static> {
    Button::new(text(icon)).min_size(vec2(28.0, 22.0))
}
