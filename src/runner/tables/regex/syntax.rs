//! Reading the characters of a Java pattern.

use std::fmt::Write;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Java refuses it too.
    Invalid(&'static str),
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub ignores_case: bool,
    pub has_unicode_case: bool,
    pub dot_takes_all: bool,
    pub is_multiline: bool,
}

pub struct Reader<'p> {
    pub rest: &'p str,
    pub flags: Flags,
    depth: usize,
}

impl<'p> Reader<'p> {
    pub fn new(rest: &'p str) -> Reader<'p> {
        Reader { rest, flags: Flags::default(), depth: 0 }
    }

    pub fn take(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text before `end`, and `end` too.
    pub fn until(&mut self, end: char) -> Result<&'p str, Flaw> {
        let (text, rest) = self.rest.split_once(end).ok_or(Flaw::Invalid("an unclosed bracket"))?;
        self.rest = rest;
        Ok(text)
    }

    pub fn descend(&mut self) -> Result<(), Flaw> {
        self.depth += 1;
        if self.depth > 30 { Err(Flaw::Unsupported("brackets over 30 deep")) } else { Ok(()) }
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// The character that a backslash and `letter` begin.
    pub fn escaped(&mut self, letter: char) -> Result<char, Flaw> {
        let code = match letter {
            'a' => Some(7),
            't' => Some(9),
            'n' => Some(10),
            'f' => Some(12),
            'r' => Some(13),
            'e' => Some(27),
            'c' => self.take().map(|letter| u32::from(letter) ^ 64),
            '0' if self.rest.starts_with(['0', '1', '2', '3']) => self.number(8, 1, 3),
            '0' => self.number(8, 1, 2),
            'x' if self.eat("{") => {
                self.number(16, 1, usize::MAX).filter(|code| *code <= 0x10FFFF && self.eat("}"))
            }
            'x' => self.number(16, 2, 2),
            'u' => self.number(16, 4, 4),
            'G' | 'N' | 'X' => return Err(Flaw::Unsupported(r"\G, \N or \X")),
            _ => (!letter.is_ascii_alphanumeric()).then_some(letter.into()),
        };
        let code = code.ok_or(Flaw::Invalid("an unknown escape"))?;
        char::from_u32(code).ok_or(Flaw::Unsupported("half of a surrogate pair"))
    }

    pub fn number(&mut self, radix: u32, least: usize, most: usize) -> Option<u32> {
        let count = self.rest.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let (digits, rest) = self.rest.split_at(count);
        self.rest = rest;
        u32::from_str_radix(digits, radix).ok().filter(|_| count >= least)
    }
}

/// Writes a character so that it means itself, in a set or out of one.
pub fn push_literal(out: &mut String, letter: char) {
    if letter.is_ascii_alphanumeric() {
        out.push(letter);
    } else {
        // Writing to a string cannot fail.
        let _ = write!(out, r"\x{{{:X}}}", u32::from(letter));
    }
}

/// Turns each `\Q…\E` into escapes, as Java does before it reads a pattern.
pub fn without_quotes(pattern: &str) -> String {
    let (mut out, mut reader) = (String::new(), Reader::new(pattern));
    loop {
        if reader.eat(r"\Q") {
            let (quoted, rest) = reader.rest.split_once(r"\E").unwrap_or((reader.rest, ""));
            for letter in quoted.chars() {
                if letter.is_ascii_digit() {
                    out.extend(['\\', 'x', '3', letter]);
                } else {
                    push_literal(&mut out, letter);
                }
            }
            reader.rest = rest;
        } else {
            let Some(letter) = reader.take() else { return out };
            out.push(letter);
            out.extend((letter == '\\').then(|| reader.take()).flatten());
        }
    }
}
