use super::decode::Item;
use super::length::{MIN_LENGTH_DIGITS, length_width, push_length, utf16_length};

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
        self.count_item(units);
        // Room for what follows too, or that would double the buffer after a long text.
        self.text.reserve(text.len() + 64);
        push_length(&mut self.text, units);
        self.text.extend([text, ":"]);
    }

    /// Adds a list of two texts, as nearly every result is.
    pub fn pair(&mut self, first: &str, second: &str) {
        self.list(|pair| [first, second].into_iter().for_each(|text| pair.text(text)));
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
        self.fill_in(start, units);
        self.text.push(':');
        (self.count, self.units) = outer;
        self.count_item(units);
    }

    pub fn item(&mut self, item: &Item) {
        match item {
            Item::Text(text) => self.text(text),
            Item::List(items) => self.list(|list| items.iter().for_each(|item| list.item(item))),
        }
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes);
    }

    pub fn bytes_written(&self) -> usize {
        self.text.len()
    }

    pub fn finish(mut self) -> String {
        self.close(0);
        self.text
    }

    fn count_item(&mut self, units: usize) {
        self.count += 1;
        self.units += length_width(units) + units + "::".len();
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
