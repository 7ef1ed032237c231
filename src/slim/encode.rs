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
        self.push_item(text, units);
    }

    /// Adds a list of two texts, as nearly every result is. It is quicker than `list`.
    pub fn pair(&mut self, first: &str, second: &str) {
        const PAIR_HEAD: &str = "[000002:";
        let inner = [first, second].map(|text| utf16_length(text.as_bytes()));
        let units = PAIR_HEAD.len() + item_units(inner[0]) + item_units(inner[1]) + "]".len();
        self.count_item(units);
        push_length(&mut self.text, units);
        self.text.push_str(PAIR_HEAD);
        self.push_item(first, inner[0]);
        self.push_item(second, inner[1]);
        self.text.push_str("]:");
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
        self.units += item_units(units);
    }

    #[inline]
    fn push_item(&mut self, text: &str, units: usize) {
        self.text.reserve(text.len() + 64);
        push_length(&mut self.text, units);
        self.text.push_str(text);
        self.text.push(':');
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

/// With its length and both colons.
fn item_units(units: usize) -> usize {
    length_width(units) + units + 2
}
