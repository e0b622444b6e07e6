//! The steps from an output to its short form.

use crate::{
    Error, Hash, MAX_INPUT_BYTES, Output, ShortForm, ToolKind, budget, colour, document::Document,
    is_excerpt, is_short_form, origin::Origin, regions, select::select, trim, view::View,
};

/// A result larger than this share of the original, in percent, is not worth a retrieval.
const MAX_REMAINING_PERCENT: usize = 75;

impl Output<'_> {
    /// Shortens it to about a tenth of its tokens.
    ///
    /// Returns `None` when the gain would be small, and for a short form or an excerpt.
    pub fn compress(self) -> Result<Option<ShortForm>, Error> {
        self.shorten(|document, origin| Some(select(document, &regions::split(document, origin))))
    }

    /// Cuts only plain noise: passing tests, progress bars and repeated log lines.
    ///
    /// Source, diffs, data and failure details stay whole, as does all that a command which prints a file or
    /// runs `frugal headroom` gave. Returns `None` when there is little noise.
    pub fn trim_noise(self) -> Result<Option<ShortForm>, Error> {
        // Most results are no run's, and are not worth reading to find that out.
        if self.text.len() <= MAX_INPUT_BYTES && !matches!(self.kind, ToolKind::Shell | ToolKind::Other) {
            return Ok(None);
        }
        self.shorten(trim::trim)
    }

    fn shorten(
        self,
        choose: impl for<'d> FnOnce(&'d Document<'d>, &Origin) -> Option<View<'d>>,
    ) -> Result<Option<ShortForm>, Error> {
        let text = self.text;
        if text.len() > MAX_INPUT_BYTES {
            return Err(Error::TooLarge);
        }
        if is_short_form(text) || is_excerpt(text) {
            return Ok(None);
        }
        let plain = match &self.frame.file {
            Some(file) => colour::without_colour(&text[file.span.clone()]),
            None => colour::without_any_colour(text),
        };
        let document = Document::new(self, &plain);
        if document.lines.is_empty() {
            return Ok(None);
        }
        let Some(view) = choose(&document, &Origin::new(&document, self)) else { return Ok(None) };
        let hash = Hash::of(text);
        let short = view.render(hash);
        let gains = short.len() < text.len()
            && budget::estimate(&short) * 100 <= document.tokens * MAX_REMAINING_PERCENT;
        Ok(gains.then_some(ShortForm { text: short, hash }))
    }
}
