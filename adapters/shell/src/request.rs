//! Builds a line for bash to run, such that text from a table is never evaluated.

use crate::fault::Fault;

/// Bash reads its script a byte at a time, so beyond this the file of words is faster.
const MAX_QUOTED_BYTES: usize = 64;

/// The runtime's function that ends each report. The name is short, as each byte is a system call.
pub const END_OF_REQUEST: &str = "@@";

#[derive(Default)]
pub struct Request {
    command: String,
    /// NUL-ended words, for bash to read.
    words: Vec<u8>,
    /// How many of them there are.
    taken: usize,
    /// What follows them in the file of words.
    file: Vec<u8>,
}

impl Request {
    /// `code` must be the adapter's own.
    pub fn code(mut self, code: &str) -> Self {
        self.command.push_str(code);
        self
    }

    /// Puts code of the adapter's own before the rest.
    pub fn after(mut self, code: &str) -> Self {
        self.command.insert_str(0, code);
        self
    }

    /// For code that may close or reuse our descriptors. `_slim_list` must follow, to check them.
    pub fn guarded(self) -> Self {
        self.after("_slim_guard;")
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
                    push_word(&mut self.words, text.as_ref())?;
                    self.taken += 1;
                    self.command += &format!(" \"${{_slim_words[{}]}}\"", self.taken);
                }
            }
        }
        Ok(self)
    }

    /// Leaves a table for `slim_read_row`.
    pub fn table(mut self, rows: &[Vec<String>]) -> Result<Self, Fault> {
        for row in rows {
            push_word(&mut self.file, row.len().to_string().as_bytes())?;
            row.iter().try_for_each(|cell| push_word(&mut self.file, cell.as_bytes()))?;
        }
        Ok(self)
    }

    /// Leaves `content` for the command to read from the file of words.
    pub fn file(self, content: &[u8]) -> Self {
        Request { file: content.to_vec(), ..self }
    }

    /// All that the file of words is to hold.
    pub fn words(&self) -> Vec<u8> {
        [&self.words[..], &self.file].concat()
    }

    pub fn lines(&self) -> String {
        match self.taken {
            0 => format!("{}\n{END_OF_REQUEST}\n", self.command),
            count => format!("_slim_take {count};{}\n{END_OF_REQUEST}\n", self.command),
        }
    }
}

fn push_word(words: &mut Vec<u8>, word: &[u8]) -> Result<(), Fault> {
    if word.contains(&0) {
        return Err(Fault::new("An argument has a NUL character, which bash cannot hold."));
    }
    words.extend(word);
    words.push(0);
    Ok(())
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
        assert_eq!(request.lines(), format!("_slim_take 4;f '$(a) *' {a} '' {b} {c} {d}\n@@\n"));
        assert_eq!(
            request.words(),
            ["it's", "\n", "é", &long, "1", "cell", ""].join("\0").as_bytes()
        );
    }
}
