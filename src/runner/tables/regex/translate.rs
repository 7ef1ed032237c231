//! Java's syntax to that of `fancy_regex`. Flags are spelt out, since they mean other things there.

use super::sets::{bracketed_set, named_set, push_range};
use super::syntax::{Flaw, Reader, push_literal, without_quotes};

const ANY: &str = r"[\x00-\x{10FFFF}]";
const NOT_LINE_END: &str = r"[^\n\r\x85\x{2028}\x{2029}]";
const LINE_BREAK: &str = r"(?:\r\n|[\n-\r\x85\x{2028}\x{2029}])";
const LINE_START: &str = r"(?:(?:\A|(?<=[\n\x85\x{2028}\x{2029}])|(?<=\r)(?!\n))(?!\z))";
const LINE_END: &str = r"(?:\z|(?=[\r\x85\x{2028}\x{2029}])|(?<!\r)(?=\n))";
const LAST_LINE_END: &str = r"(?:\z|(?=(?:\r\n|[\r\x85\x{2028}\x{2029}])\z)|(?<!\r)(?=\n\z))";

#[derive(Default)]
pub struct Translation {
    pub text: String,
    /// Those of the groups, in order.
    pub names: Vec<Option<String>>,
    pub has_word_boundary: bool,
    /// Java lets such a group match nothing one last time, so what it holds may differ.
    pub repeats_optional_group: bool,
}

/// `$` is much quicker to match in a subject that is known to have no line end at its end.
pub fn translate(pattern: &str, subject_ends_line: bool) -> Result<Translation, Flaw> {
    let pattern = without_quotes(pattern);
    let mut translator = Translator {
        reader: Reader::new(&pattern),
        out: Translation::default(),
        end: if subject_ends_line { LAST_LINE_END } else { r"\z" },
        looks_behind: false,
    };
    translator.alternatives()?;
    if !translator.reader.rest.is_empty() {
        return Err(Flaw::Invalid("a ) that closes nothing"));
    }
    Ok(translator.out)
}

struct Translator<'p> {
    reader: Reader<'p>,
    out: Translation,
    end: &'static str,
    looks_behind: bool,
}

impl Translator<'_> {
    /// Reads up to a `)` or the end.
    fn alternatives(&mut self) -> Result<(), Flaw> {
        while !self.reader.rest.is_empty() && !self.reader.rest.starts_with(')') {
            let (start, groups) = (self.out.text.len(), self.out.names.len());
            if self.reader.eat("|") {
                self.out.text.push('|');
            } else {
                // Java lets a count stand after nothing, and then it matches nothing.
                if !self.reader.rest.starts_with('{') {
                    self.atom()?;
                }
                self.out.repeats_optional_group |= self.out.names.len() > groups
                    && self.reader.rest.starts_with(['*', '+', '{'])
                    && ["*", "?", "|", "{0"]
                        .iter()
                        .any(|sign| self.out.text[start..].contains(sign));
                self.repetition(start)?;
            }
        }
        Ok(())
    }

    fn atom(&mut self) -> Result<(), Flaw> {
        let flags = self.reader.flags;
        let text = match self.reader.take().unwrap_or_default() {
            '*' | '+' | '?' => return Err(Flaw::Invalid("a *, + or ? with nothing to repeat")),
            '(' => return self.group(),
            '[' => return bracketed_set(&mut self.reader, &mut self.out.text),
            '\\' => return self.escape(),
            '.' if flags.dot_takes_all => ANY,
            '.' => NOT_LINE_END,
            '^' if flags.is_multiline => LINE_START,
            '^' => r"\A",
            '$' if flags.is_multiline => LINE_END,
            '$' => self.end,
            letter => return self.literal(letter),
        };
        self.out.text.push_str(text);
        Ok(())
    }

    fn literal(&mut self, letter: char) -> Result<(), Flaw> {
        if self.reader.flags.ignores_case {
            self.out.text.push('[');
            push_range(&mut self.out.text, letter, letter, self.reader.flags)?;
            self.out.text.push(']');
        } else {
            push_literal(&mut self.out.text, letter);
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<(), Flaw> {
        let letter = self.reader.take().ok_or(Flaw::Invalid("a backslash at its end"))?;
        let text = match letter {
            'b' if self.reader.rest.starts_with("{g") => return Err(Flaw::Unsupported(r"\b{g}")),
            'A' | 'z' | 'b' | 'B' => format!(r"\{letter}"),
            'Z' => self.end.into(),
            'R' => LINE_BREAK.into(),
            'k' | '1'..='9' => format!(r"(?:\{})", self.back_reference(letter)?),
            _ => match named_set(&mut self.reader, letter)? {
                Some(set) => set,
                None => return self.reader.escaped(letter).and_then(|letter| self.literal(letter)),
            },
        };
        self.out.has_word_boundary |= matches!(letter, 'b' | 'B');
        self.out.text.push_str(&text);
        Ok(())
    }

    fn back_reference(&mut self, letter: char) -> Result<usize, Flaw> {
        let names = &self.out.names;
        let mut number = letter.to_digit(10).unwrap_or(0) as usize;
        if letter == 'k' {
            let name = if self.reader.eat("<") { self.reader.until('>')? } else { "" };
            let index = names.iter().position(|known| known.as_deref() == Some(name));
            number = index.ok_or(Flaw::Invalid("the name of no group"))? + 1;
        } else {
            // A further digit belongs to the number only if there is such a group.
            while let Some(digit) =
                self.reader.rest.chars().next().and_then(|next| next.to_digit(10))
                && number * 10 + digit as usize <= names.len()
            {
                number = number * 10 + digit as usize;
                self.reader.take();
            }
        }
        if number > names.len() || self.reader.flags.ignores_case || self.looks_behind {
            return Err(Flaw::Unsupported("this back reference"));
        }
        Ok(number)
    }

    fn group(&mut self) -> Result<(), Flaw> {
        let (flags, looked_behind) = (self.reader.flags, self.looks_behind);
        let kinds = ["?:", "?=", "?!", "?<=", "?<!", "?>"];
        let kind = match kinds.into_iter().find(|kind| self.reader.eat(kind)) {
            Some(kind) => kind,
            None if self.reader.eat("?<") => {
                let name = self.reader.until('>')?;
                if !name.starts_with(|first: char| first.is_ascii_alphabetic())
                    || !name.chars().all(|letter| letter.is_ascii_alphanumeric())
                    || self.out.names.iter().flatten().any(|known| known == name)
                {
                    return Err(Flaw::Invalid("a bad name for a group"));
                }
                self.out.names.push(Some(name.into()));
                ""
            }
            None if self.reader.eat("?") => match self.flags()? {
                ':' => "?:",
                // The flags then last to the end of the group around them.
                _ if self.reader.rest.starts_with(['*', '+', '?']) => return self.atom(),
                _ => return Ok(()),
            },
            None => {
                self.out.names.push(None);
                ""
            }
        };
        self.looks_behind |= kind.starts_with("?<");
        self.out.text.extend(["(", kind]);
        self.reader.descend()?;
        self.alternatives()?;
        self.reader.ascend();
        self.out.text.push(')');
        (self.reader.flags, self.looks_behind) = (flags, looked_behind);
        if self.reader.eat(")") { Ok(()) } else { Err(Flaw::Invalid("an unclosed (")) }
    }

    /// Gives the `)` or `:` that ends them.
    fn flags(&mut self) -> Result<char, Flaw> {
        let mut is_on = true;
        loop {
            let letter = self.reader.take();
            let flags = &mut self.reader.flags;
            match letter {
                Some('i') => flags.ignores_case = is_on,
                Some('u') => flags.has_unicode_case = is_on,
                Some('s') => flags.dot_takes_all = is_on,
                Some('m') => flags.is_multiline = is_on,
                Some('-') if is_on => is_on = false,
                Some('x' | 'd' | 'c' | 'U') => {
                    return Err(Flaw::Unsupported("the flag x, d, c or U"));
                }
                Some(end @ (')' | ':')) => return Ok(end),
                _ => return Err(Flaw::Invalid("an unknown flag")),
            }
        }
    }

    /// Reads any count for what was written from `start` on.
    fn repetition(&mut self, start: usize) -> Result<(), Flaw> {
        let reader = &mut self.reader;
        let count = match ["*", "+", "?"].into_iter().find(|sign| reader.eat(sign)) {
            Some(sign) => sign.to_owned(),
            None if reader.eat("{") => {
                counted(reader).ok_or(Flaw::Invalid("a { that is no count"))?
            }
            None => return Ok(()),
        };
        if self.looks_behind && (count.ends_with(['*', '+']) || count.ends_with(",}")) {
            return Err(Flaw::Unsupported("a look-behind of no fixed length"));
        }
        let manner = ["?", "+"].into_iter().find(|sign| reader.eat(sign));
        if self.out.text.len() > start {
            self.out.text.extend([&count, manner.unwrap_or_default()]);
        }
        Ok(())
    }
}

fn counted(reader: &mut Reader) -> Option<String> {
    let least = reader.number(10, 1, usize::MAX)?;
    if reader.eat(",}") {
        return Some(format!("{{{least},}}"));
    }
    let most = if reader.eat(",") { reader.number(10, 1, usize::MAX)? } else { least };
    (reader.eat("}") && least <= most).then(|| format!("{{{least},{most}}}"))
}
