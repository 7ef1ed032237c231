//! Makes the text of pages and fixtures safe to show.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::runner::markup::escape;
pub use crate::slim::Secrets;

impl Secrets {
    /// Masked, and with no character that a terminal or an XML parser would act on.
    pub fn clean(&self, text: &str) -> String {
        visible(&self.mask(text)).into_owned()
    }

    /// The same for what a program printed, whose colours mean nothing here.
    pub fn clean_output(&self, output: &str) -> String {
        static COLOUR: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("a valid pattern"));
        let output = self.mask(output).replace("\r\n", "\n");
        match output.contains('\x1b') {
            true => self.clean(&COLOUR.replace_all(&output, "")),
            false => visible(&output).into_owned(),
        }
    }
}

/// Spells out control characters, other than tabs and newlines, as `\u{1b}` or `\r`.
pub fn visible(text: &str) -> Cow<'_, str> {
    let acts = |character: char| match character {
        '\n' | '\t' => false,
        // Those that reorder a line, and those that XML forbids.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    };
    if !text.contains(acts) {
        return text.into();
    }
    let mut shown = String::new();
    text.chars()
        .for_each(|it| if acts(it) { shown.extend(it.escape_default()) } else { shown.push(it) });
    shown.into()
}

/// For XML and HTML, between tags or in double quotes.
pub fn markup(text: &str) -> String {
    escape(&visible(text)).replace('"', "&quot;")
}

/// At most so many characters from the start.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    text.char_indices()
        .nth(most)
        .map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// At most so many characters from the end.
pub fn clip_start(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth_back(most) {
        Some((start, dropped)) => format!("…{}", &text[start + dropped.len_utf8()..]).into(),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_secret_and_no_control_is_left(
            texts in prop::collection::vec("[xyé]{1,4}", 1..4),
            text in "[xyé \x1b\r\u{9b}]{0,30}",
        ) {
            let mut secrets = Secrets::default();
            texts.iter().for_each(|secret| secrets.add(secret));
            let shown = secrets.clean(&text);
            prop_assert!(!texts.iter().any(|secret| shown.contains(secret)));
            prop_assert!(!shown.contains(char::is_control));
        }
    }
}
