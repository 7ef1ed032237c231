//! The tokens of wiki text. Which of them count depends on what is being read.

use std::ops::Range;

use crate::runner::java::is_space;

/// Where two kinds match at one place, the earlier wins.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Link, Table, Hash, Heading, Literal, Nesting, Section, Anchor, Contents, Centred, Define, Help,
    Include, Meta, Note, Path, PlainTable, See, Style, LastModified, Image, Today, Days, Rule,
    CloseLiteral, Strike, Alias, Bullet, Number, Comment, Blank, CloseSection, Newline, Colon, Comma,
    Formula, CloseFormula, Variable, Code, CloseCode, OpenParenthesis, OpenBrace, OpenBracket,
    CloseNesting, CloseParenthesis, CloseBrace, ClosePlainTable, CloseBracket, Bold, DateOption,
    Italic, AnchorLink, Headings, CloseCell, Separator,
    // What lies between those.
    WikiWord, Email, Text, End,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kinds(u64);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);

    pub const fn of(kinds: &[Kind]) -> Kinds {
        match kinds {
            [] => Kinds::NONE,
            [first, rest @ ..] => Kinds(1 << *first as u64 | Kinds::of(rest).0),
        }
    }

    /// Those of ordinary prose.
    pub const WIKI: Kinds = Kinds(u64::MAX).without(Kinds::of(&[Kind::CloseCell, Kind::Separator]));

    pub const fn with(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub const fn without(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }

    pub fn has(self, kind: Kind) -> bool {
        self.0 & 1 << kind as u64 != 0
    }
}

/// What may stand before a token.
#[derive(Clone, Copy)]
enum After {
    Anything,
    LineStart,
    LineOrCellStart,
}

/// For each kind, its spellings or how it begins, longest first.
#[rustfmt::skip]
const FORMS: [(Kind, After, &[&str]); Kind::Separator as usize] = {
    use After::*;
    use Kind::*;
    [
        (Link, Anything, &["http://", "https://"]),
        (Table, LineStart, &["|", "!|", "-|", "-!|", "-^|", "^|"]),
        (Hash, Anything, &["!{"]),
        (Heading, LineOrCellStart, &["!1", "!2", "!3", "!4", "!5", "!6"]),
        (Literal, Anything, &["!-"]),
        (Nesting, Anything, &["!("]),
        (Section, LineStart, &["!*"]),
        (Anchor, Anything, &["!anchor"]),
        (Contents, LineOrCellStart, &["!contents"]),
        (Centred, LineOrCellStart, &["!c", "!C"]),
        (Define, LineOrCellStart, &["!define"]),
        (Help, Anything, &["!help"]),
        (Include, LineOrCellStart, &["!include"]),
        (Meta, LineOrCellStart, &["!meta"]),
        (Note, LineOrCellStart, &["!note"]),
        (Path, LineOrCellStart, &["!path"]),
        (PlainTable, LineStart, &["!["]),
        (See, LineOrCellStart, &["!see"]),
        (Style, Anything, &["!style_"]),
        (LastModified, Anything, &["!lastmodified"]),
        (Image, Anything, &["!img-l", "!img-r", "!img"]),
        (Today, Anything, &["!today"]),
        (Days, Anything, &["+", "-"]),
        (Rule, Anything, &["----"]),
        (CloseLiteral, Anything, &["-!"]),
        (Strike, Anything, &["--"]),
        (Alias, Anything, &["[["]),
        (Bullet, LineStart, &[""]),
        (Number, LineStart, &[""]),
        (Comment, LineStart, &["#"]),
        (Blank, Anything, &[""]),
        (CloseSection, LineStart, &["*"]),
        (Newline, Anything, &["\n"]),
        (Colon, Anything, &[":"]),
        (Comma, Anything, &[","]),
        (Formula, Anything, &["${="]),
        (CloseFormula, Anything, &["=}"]),
        (Variable, Anything, &["${"]),
        (Code, Anything, &["{{{"]),
        (CloseCode, Anything, &["}}}"]),
        (OpenParenthesis, Anything, &["("]),
        (OpenBrace, Anything, &["{"]),
        (OpenBracket, Anything, &["["]),
        (CloseNesting, Anything, &[")!"]),
        (CloseParenthesis, Anything, &[")"]),
        (CloseBrace, Anything, &["}"]),
        (ClosePlainTable, LineStart, &["]!"]),
        (CloseBracket, Anything, &["]"]),
        (Bold, Anything, &["'''"]),
        (DateOption, Anything, &["-xml", "-t"]),
        (Italic, Anything, &["''"]),
        (AnchorLink, Anything, &[".#"]),
        (Headings, LineOrCellStart, &["!headings"]),
        (CloseCell, Anything, &["|"]),
    ]
};

/// The kinds that can begin with each byte. One with no fixed beginning begins with white space.
const BEGINNING_WITH: [Kinds; 256] = {
    let mut table = [Kinds::NONE; 256];
    let mut entry = 0;
    while entry < 256 * FORMS.len() {
        let (byte, (kind, _, forms)) = (entry % 256, FORMS[entry / 256]);
        assert!(kind as usize == entry / 256);
        let mut form = 0;
        while form < forms.len() {
            let begins = match forms[form].as_bytes().first() {
                Some(first) => *first as usize == byte,
                None => matches!(byte, 9 | 11 | 12 | 0x1c..=0x20 | 0xe1..=0xe3),
            };
            if begins {
                table[byte].0 |= 1 << kind as u64;
            }
            form += 1;
        }
        entry += 1;
    }
    table
};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// A place in a text, and as much of what came before as decides the next token.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub last: Token,
    before_last: Kind,
    /// An offset that counts as a line's start, as a variable's value does.
    pub line_start: usize,
}

/// What to look for.
#[derive(Clone, Copy, Default)]
pub struct Sought {
    pub kinds: Kinds,
    /// Those that do not count as the very next thing, since they have been tried there.
    pub not_first: Kinds,
    /// Between the cells of a plain-text table.
    pub separator: char,
}

impl Cursor {
    pub const START: Cursor = Cursor {
        last: Token { kind: Kind::End, start: 0, end: 0 },
        before_last: Kind::End,
        line_start: 0,
    };

    pub fn offset(&self) -> usize {
        self.last.end
    }

    pub fn step_over(&mut self, token: Token) {
        (self.before_last, self.last) = (self.last.kind, token);
    }

    /// The token at `start`, and how many bytes were looked at.
    pub fn token_at(&self, text: &str, start: usize, sought: Sought) -> (Token, usize) {
        let mut allowed = sought.kinds.without(sought.not_first);
        let mut end = text.len();
        for (offset, byte) in (start..).zip(&text.as_bytes()[start..]) {
            let candidates = Kinds(BEGINNING_WITH[usize::from(*byte)].0 & allowed.0);
            let mut found = self.first_match(text, offset, candidates);
            if found.is_none() && allowed.has(Kind::Separator) {
                let is_separator =
                    text.get(offset..).is_some_and(|it| it.starts_with(sought.separator));
                found = is_separator.then(|| (Kind::Separator, sought.separator.len_utf8()));
            }
            match found {
                Some((kind, length)) if offset == start => {
                    return (Token { kind, start, end: start + length }, length);
                }
                Some(_) => {
                    end = offset;
                    break;
                }
                // Stars that close no section from their first do not from a later one.
                None if *byte == b'*' => {
                    allowed = sought.kinds.without(Kinds::of(&[Kind::CloseSection]))
                }
                None => allowed = sought.kinds,
            }
        }
        let words = &text[start..end];
        let (kind, length) = match wiki_word_length(words, sought.kinds) {
            _ if words.is_empty() => (Kind::End, 0),
            0 if sought.kinds.has(Kind::Email) && is_email(words) => (Kind::Email, words.len()),
            0 => (Kind::Text, words.len()),
            length => (Kind::WikiWord, length),
        };
        (Token { kind, start, end: start + length }, words.len())
    }

    fn first_match(
        &self,
        text: &str,
        offset: usize,
        mut candidates: Kinds,
    ) -> Option<(Kind, usize)> {
        while candidates != Kinds::NONE {
            let (kind, after, forms) = FORMS[candidates.0.trailing_zeros() as usize];
            candidates.0 &= candidates.0 - 1;
            let rest = &text[offset..];
            if self.allows(after, text, offset)
                && let Some(form) = forms.iter().find(|form| rest.starts_with(**form))
                && let Some(more) = length_of_rest(kind, &rest[form.len()..])
            {
                return Some((kind, form.len() + more));
            }
        }
        None
    }

    /// All the text that follows a token counts as being right after it.
    fn allows(&self, after: After, text: &str, offset: usize) -> bool {
        use Kind::*;
        let starts_line = || {
            offset == 0
                || offset == self.line_start
                || text.as_bytes()[offset - 1] == b'\n'
                || matches!(self.last.kind, Rule | Nesting)
        };
        match after {
            After::Anything => true,
            After::LineStart => starts_line(),
            After::LineOrCellStart => {
                starts_line()
                    || matches!(
                        (self.before_last, self.last.kind),
                        (_, Table | CloseCell)
                            | (Table | CloseCell | Heading | Centred | Meta | Note, Blank)
                    )
            }
        }
    }
}

/// What must follow a token's beginning.
fn length_of_rest(kind: Kind, text: &str) -> Option<usize> {
    let rest = match kind {
        Kind::Section => {
            let rest = text.trim_start_matches('*');
            after_blanks(rest.strip_prefix(['<', '>']).unwrap_or(rest))?
        }
        Kind::See | Kind::Blank => after_blanks(text)?,
        Kind::Style => &text[text.find(['(', '{', '[']).filter(|name| *name > 0)? + 1..],
        Kind::Days => text.strip_prefix(is_digit)?.trim_start_matches(is_digit),
        Kind::Rule => text.trim_start_matches('-'),
        Kind::Bullet => after_blanks(text)?.strip_prefix('*')?,
        Kind::Number => {
            after_blanks(text)?.strip_prefix(|it| matches!(it, '1'..='9'))?.strip_prefix(' ')?
        }
        Kind::CloseSection => text.trim_start_matches('*').strip_prefix('!')?,
        Kind::CloseCell => match after_blanks(text).unwrap_or(text).strip_prefix('\n') {
            Some(next_line) => next_line.strip_prefix('|').unwrap_or(next_line),
            None => text,
        },
        _ => text,
    };
    Some(text.len() - rest.len())
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// None unless there is one.
fn after_blanks(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|it| is_space(it) && it != '\n' && it != '\r');
    (rest.len() < text.len()).then_some(rest)
}

/// Of the path of wiki words that the text starts with, such as `.ShopSuite.CartTest`.
fn wiki_word_length(text: &str, kinds: Kinds) -> usize {
    let mut offset = usize::from(text.starts_with(['<', '>', '^', '.']));
    if !kinds.has(Kind::WikiWord) || !text[offset..].starts_with(|it: char| it.is_ascii_uppercase())
    {
        return 0;
    }
    for part in text[offset..].split('.') {
        let length = part.bytes().take_while(u8::is_ascii_alphanumeric).count();
        let word = &part.as_bytes()[..length];
        let is_word = word.first().is_some_and(u8::is_ascii_uppercase)
            && word[1..].iter().any(u8::is_ascii_uppercase)
            && !word.windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase))
            && !part[length..].starts_with('_');
        if !is_word {
            return offset.saturating_sub(1);
        } else if length < part.len() {
            return offset + length;
        }
        offset += length + 1;
    }
    text.len()
}

fn is_email(text: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    text.split_once('@').is_some_and(|(user, host)| {
        is_part(user)
            && is_part(host)
            && host.get(1..host.len() - 1).is_some_and(|it| it.contains('.'))
    })
}
