use super::decode::Item;
use super::length::{MIN_LENGTH_DIGITS, push_length, utf16_length};

/// The head of a list whose count is not known yet.
const HEAD: &str = "[000000:";

/// Builds a list in one buffer, however deep it nests.
pub struct ListWriter {
    text: String,
    /// The items and UTF-16 units written to the innermost open list.
    count: usize,
    units: usize,
}

impl Default for ListWriter {
    fn default() -> Self {
        ListWriter { text: HEAD.to_owned(), count: 0, units: 0 }
    }
}

impl ListWriter {
    pub fn text(&mut self, text: &str) {
        let units = utf16_length(text.as_bytes());
        let start = self.text.len();
        self.text.reserve(text.len() + 64);
        push_length(&mut self.text, units);
        self.units += self.text.len() - start + units + 1;
        self.count += 1;
        self.text.push_str(text);
        self.text.push(':');
    }

    /// Adds a nested list, holding what `fill` writes.
    pub fn list(&mut self, fill: impl FnOnce(&mut Self)) {
        let outer = (self.count, self.units);
        let start = self.text.len();
        self.text.push_str(&HEAD[1..]);
        let list_start = self.text.len();
        self.text.push_str(HEAD);
        (self.count, self.units) = (0, 0);
        fill(self);
        let units = self.close(list_start);
        let prefix_bytes = self.fill_in(start, units) + 1;
        self.text.push(':');
        (self.count, self.units) = (outer.0 + 1, outer.1 + prefix_bytes + units + 1);
    }

    pub fn item(&mut self, item: &Item) {
        match item {
            Item::Text(text) => self.text(text),
            Item::List(items) => self.list(|list| items.iter().for_each(|item| list.item(item))),
        }
    }

    pub fn bytes_written(&self) -> usize {
        self.text.len()
    }

    pub fn finish(mut self) -> String {
        self.close(0);
        self.text
    }

    /// Ends the list that begins at `start`, and gives its length in units.
    fn close(&mut self, start: usize) -> usize {
        self.text.push(']');
        self.fill_in(start + 1, self.count) + self.units + "[:]".len()
    }

    /// Writes `number` over the six zeros at `start`, and gives the width that it now has.
    fn fill_in(&mut self, start: usize, number: usize) -> usize {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(number);
        let end = start + MIN_LENGTH_DIGITS;
        self.text.replace_range(end - digits.len().min(MIN_LENGTH_DIGITS)..end, digits);
        digits.len().max(MIN_LENGTH_DIGITS)
    }
}
