//! Builds a line for bash to run, such that text from a table is never evaluated.

use crate::fault::Fault;

/// Bash reads its script a byte at a time, so beyond this the file of words is faster.
const MAX_QUOTED_BYTES: usize = 64;

#[derive(Default)]
pub struct Request {
    command: String,
    /// NUL-ended words, for bash to read.
    pub words: Vec<u8>,
    /// How many of them the command uses.
    taken: usize,
}

impl Request {
    /// `code` must be the adapter's own.
    pub fn code(mut self, code: &str) -> Self {
        self.command.push_str(code);
        self
    }

    /// Adds each text as one word of the command.
    pub fn texts<T: AsRef<[u8]>>(
        mut self,
        texts: impl IntoIterator<Item = T>,
    ) -> Result<Self, Fault> {
        for text in texts {
            match str::from_utf8(text.as_ref()) {
                Ok(text) if is_safe_in_single_quotes(text) => {
                    self.command.extend([" '", text, "'"]);
                }
                _ => {
                    self.push_word(text.as_ref())?;
                    self.taken += 1;
                    self.command += &format!(" \"${{_slim_words[{}]}}\"", self.taken);
                }
            }
        }
        Ok(self)
    }

    /// Leaves a table for `slim_read_row`. No text may be added after it.
    pub fn table(mut self, rows: &[Vec<String>]) -> Result<Self, Fault> {
        for row in rows {
            self.push_word(row.len().to_string().as_bytes())?;
            row.iter().try_for_each(|cell| self.push_word(cell.as_bytes()))?;
        }
        Ok(self)
    }

    /// Makes `content` all that the file of words holds.
    pub fn file(self, content: &[u8]) -> Self {
        Request { words: content.to_vec(), ..self }
    }

    pub fn lines(&self) -> String {
        match self.taken {
            0 => format!("{}\n_slim_done\n", self.command),
            count => format!("_slim_take {count};{}\n_slim_done\n", self.command),
        }
    }

    fn push_word(&mut self, word: &[u8]) -> Result<(), Fault> {
        if word.contains(&0) {
            return Err(Fault::new("An argument has a NUL character, which bash cannot hold."));
        }
        self.words.extend(word);
        self.words.push(0);
        Ok(())
    }
}

/// Printable ASCII reads the same in every locale, and only a quote can end single quotes.
fn is_safe_in_single_quotes(text: &str) -> bool {
    text.len() <= MAX_QUOTED_BYTES
        && text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'\'')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_short_plain_text_goes_on_the_line() {
        let long = "x".repeat(MAX_QUOTED_BYTES + 1);
        let request = Request::default().code("f").texts(["$(a) *", "it's", "", "\n", "é", &long]);
        let request = request.unwrap().table(&[vec!["cell".into()]]).unwrap();
        let word = |n| format!("\"${{_slim_words[{n}]}}\"");
        let [a, b, c, d] = [1, 2, 3, 4].map(word);
        assert_eq!(
            request.lines(),
            format!("_slim_take 4;f '$(a) *' {a} '' {b} {c} {d}\n_slim_done\n")
        );
        assert_eq!(
            request.words,
            ["it's", "\n", "é", &long, "1", "cell", ""].join("\0").as_bytes()
        );
    }
}
