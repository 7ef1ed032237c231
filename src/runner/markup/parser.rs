//! Reads wiki text and writes HTML.
//!
//! FitNesse's markup has no grammar. A token opens a construct, which is read on trial; if it does not
//! close, the token is read again as something else, and at last as text.

use std::ops::Range;

use foldhash::HashMap;

use super::context::{Context, MAX_DEPTH};
use super::fragments::Fragments;
use super::html::Html;
use super::tokens::{Cursor, Kind, Kinds, Sought, Token};
use crate::runner::pages::{Problem, Span};

const MAX_REPEATS: usize = 8;

/// Why a construct was not read.
pub enum Miss {
    /// It is something else. What was written for it is dropped.
    NotThis,
    /// A limit was passed, and the page cannot be read.
    Fatal(Box<Problem>),
}

impl From<Problem> for Miss {
    fn from(problem: Problem) -> Miss {
        Miss::Fatal(problem.into())
    }
}

pub type Tried<T = ()> = Result<T, Miss>;

pub fn require(condition: bool) -> Tried {
    if condition { Ok(()) } else { Err(Miss::NotThis) }
}

/// Reads the construct that a token opens. It writes only once it cannot miss.
pub type Rule = fn(&mut Parser, &Scope, Token, &mut Html) -> Tried;

/// An outer construct's closing token also ends an inner one of lower rank, as `|` ends `'''`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Rank {
    Link,
    #[default]
    Plain,
    Line,
    Nesting,
}

/// How the inside of a construct is read.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub sought: Sought,
    /// They end it, and are taken.
    pub closers: Kinds,
    /// They end it, and are left.
    pub ends: Kinds,
    pub rank: Rank,
    /// For each rank, the closers of the outer constructs that outrank it.
    pub outer_closers: [Kinds; 4],
}

impl Scope {
    pub fn of(kinds: Kinds) -> Scope {
        Scope { sought: Sought { kinds, ..Sought::default() }, ..Scope::default() }
    }

    /// For a construct in this one, with the same tokens and no end yet.
    pub fn inner(&self) -> Scope {
        let mut outer_closers = self.outer_closers;
        for closers in &mut outer_closers[..self.rank as usize] {
            *closers = closers.with(self.closers);
        }
        Scope {
            sought: Sought { not_first: Kinds::NONE, ..self.sought },
            outer_closers,
            ..Scope::default()
        }
    }

    pub fn seeking(mut self, kinds: Kinds) -> Scope {
        self.sought.kinds = kinds;
        self
    }

    pub fn closed_by(self, closers: &[Kind]) -> Scope {
        Scope { closers: Kinds::of(closers), ..self }
    }

    /// A closer that comes first is then read as something else.
    pub fn not_empty(mut self) -> Scope {
        self.sought.not_first = self.closers;
        self
    }

    pub fn ended_by(self, ends: &[Kind]) -> Scope {
        Scope { ends: Kinds::of(ends), ..self }
    }

    pub fn ranked(self, rank: Rank) -> Scope {
        Scope { rank, ..self }
    }
}

/// A text, and where it came from.
pub struct Input<'t> {
    pub text: &'t str,
    /// The part of the text that is what `span` holds. The rest was written nowhere.
    pub written: Range<usize>,
    pub span: Span,
}

impl<'t> Input<'t> {
    pub fn written(span: &'t Span) -> Input<'t> {
        Input { text: span.text(), written: 0..span.range.len(), span: span.clone() }
    }

    /// For text that was worked out from what stands at `span`.
    pub fn made(text: &'t str, span: Span) -> Input<'t> {
        Input { text, written: 0..0, span }
    }
}

/// What was read up to a closer.
#[derive(Default)]
pub struct Inside {
    pub html: Html,
    /// The first thing in it, and where its HTML ends.
    pub first: Option<(Token, usize)>,
    pub count: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Mode {
    pub is_in_cell: bool,
    pub is_in_variable: bool,
    /// Whether even prose must be as FitNesse writes it, since it may get into a table.
    pub is_exact: bool,
    /// Whether what is read is added to the context's spelling.
    pub spells: bool,
}

pub struct Parser<'p> {
    input: Input<'p>,
    pub cursor: Cursor,
    pub context: &'p mut Context,
    pub fragments: &'p Fragments,
    pub mode: Mode,
    rule: Rule,
    /// A style's name runs up to a bracket, which past this offset would be sought in vain each time.
    last_bracket: usize,
    /// The rows from which a table is known not to close, with why. Each later row of a broken table
    /// is tried as a table too, which would take quadratic time.
    pub broken_rows: HashMap<(usize, Kinds, Kinds), Option<Problem>>,
}

impl<'p> Parser<'p> {
    pub fn new(
        input: Input<'p>,
        context: &'p mut Context,
        fragments: &'p Fragments,
        mode: Mode,
        rule: Rule,
    ) -> Self {
        Parser {
            last_bracket: memchr::memrchr3(b'(', b'{', b'[', input.text.as_bytes()).unwrap_or(0),
            input,
            cursor: Cursor::START,
            context,
            fragments,
            mode,
            rule,
            broken_rows: HashMap::default(),
        }
    }

    /// For another text that stands here, such as a variable's value.
    pub fn of<'i>(&'i mut self, input: Input<'i>) -> Parser<'i> {
        Parser::new(input, self.context, self.fragments, self.mode, self.rule)
    }

    pub fn must_be_exact(&self) -> bool {
        self.mode.is_in_cell || self.mode.is_exact
    }

    pub fn spell(&mut self, text: &str) {
        if self.mode.spells {
            self.context.spelling.push_str(text);
        }
    }

    pub fn text(&self, range: Range<usize>) -> &'p str {
        &self.input.text[range]
    }

    pub fn rest(&self) -> &'p str {
        &self.input.text[self.cursor.offset()..]
    }

    /// The line that starts at this offset, if one does.
    pub fn line_from(&self, start: usize) -> Option<&'p str> {
        let (before, rest) = self.input.text.split_at(start);
        (before.is_empty() || before.ends_with('\n')).then(|| rest.lines().next())?
    }

    /// Where this part of the text was written, if it was.
    pub fn written_at(&self, range: Range<usize>) -> Option<Span> {
        self.input.written.contains(&range.start).then(|| self.span(range))
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(&self.input.span.source, self.range_in_source(range))
    }

    pub fn range_in_source(&self, range: Range<usize>) -> Range<usize> {
        let Input { written, span, .. } = &self.input;
        let in_source = |offset: usize| {
            span.range.start + offset.clamp(written.start, written.end) - written.start
        };
        if written.is_empty() {
            span.range.clone()
        } else {
            in_source(range.start)..in_source(range.end)
        }
    }

    /// From a token to all that has been read since.
    pub fn span_from(&self, token: Token) -> Span {
        self.span(token.start..self.cursor.offset().max(token.end))
    }

    pub fn last(&self) -> Token {
        self.cursor.last
    }

    pub fn is_at_end(&self) -> bool {
        self.last().kind == Kind::End
    }

    pub fn spend(&mut self, bytes: usize) -> Tried {
        let offset = self.cursor.offset();
        if self.context.spend(1 + bytes / 16) {
            return Ok(());
        }
        let message = "the page takes too many steps to read: close the markup that is left open before here, or expand fewer variables and includes";
        Err(Problem::new(message, self.span(offset..offset)).into())
    }

    fn token_at(&self, start: usize, mut sought: Sought) -> (Token, usize) {
        if start > self.last_bracket {
            sought.kinds = sought.kinds.without(Kinds::of(&[Kind::Style]));
        }
        self.cursor.token_at(self.input.text, start, sought)
    }

    pub fn take(&mut self, scope: &Scope) -> Tried<Token> {
        let (token, bytes) = self.token_at(self.cursor.offset(), scope.sought);
        self.spend(bytes)?;
        self.cursor.step_over(token);
        Ok(token)
    }

    pub fn expect(&mut self, scope: &Scope, kind: Kind) -> Tried<Token> {
        self.take(scope).and_then(|token| require(token.kind == kind).map(|()| token))
    }

    pub fn peek<const N: usize>(&self, scope: &Scope) -> [Token; N] {
        let mut offset = self.cursor.offset();
        std::array::from_fn(|_| {
            let token = self.token_at(offset, scope.inner().sought).0;
            offset = token.end;
            token
        })
    }

    /// Takes the next tokens if they are of these kinds, and gives the last.
    pub fn take_if<const N: usize>(
        &mut self,
        scope: &Scope,
        kinds: [Kind; N],
    ) -> Tried<Option<Token>> {
        if self.peek(scope).map(|token| token.kind) != kinds {
            return Ok(None);
        }
        (0..N).try_fold(None, |_, _| self.take(scope).map(Some))
    }

    /// Takes all up to `closer` as it stands. None if the text ends first.
    pub fn take_verbatim(&mut self, closer: &str, kind: Kind) -> Tried<Option<&'p str>> {
        let (start, end) = (self.cursor.offset(), self.input.text.len());
        let rest = self.rest();
        let length = memchr::memmem::find(rest.as_bytes(), closer.as_bytes());
        self.spend(length.unwrap_or(rest.len()) / 16)?;
        self.cursor.step_over(match length {
            Some(length) => {
                Token { kind, start: start + length, end: start + length + closer.len() }
            }
            None => Token { kind: Kind::End, start: end, end },
        });
        Ok(length.map(|length| &rest[..length]))
    }

    /// Reads up to a closer or the end, but gives the range of the text and not its HTML.
    pub fn take_raw(&mut self, scope: &Scope, closer: Kind) -> Tried<Range<usize>> {
        let start = self.cursor.offset();
        self.cursor.line_start = start;
        self.read(scope.inner().seeking(Kinds::WIKI).closed_by(&[closer]))?;
        let last = self.last();
        require((self.is_at_end() || last.kind == closer) && last.start >= start)?;
        Ok(start..last.start)
    }

    /// Runs `inner` one level deeper.
    pub fn deeper<T>(&mut self, inner: impl FnOnce(&mut Self) -> Tried<T>) -> Tried<T> {
        if self.context.depth == MAX_DEPTH {
            let message = format!(
                "markup, includes and variables are nested more than {MAX_DEPTH} deep: close what is left open before here"
            );
            return Err(Problem::new(message, self.span_from(self.last())).into());
        }
        self.context.depth += 1;
        let result = inner(self);
        self.context.depth -= 1;
        result
    }

    /// Runs `inner` on a variable or an included page, unless that is in a loop.
    pub fn expand<T>(
        &mut self,
        what: String,
        span: &Span,
        inner: impl FnOnce(&mut Self) -> Tried<T>,
    ) -> Tried<T> {
        // A page may include itself a few times, and change a variable so that it stops.
        if self.context.expanding.iter().filter(|it| **it == what).count() == MAX_REPEATS {
            return Err(Problem::new(
                format!("{what} refers to itself: break the loop"),
                span.clone(),
            )
            .into());
        }
        self.context.expanding.push(what);
        let result = inner(self);
        self.context.expanding.pop();
        result
    }

    pub fn read(&mut self, mut scope: Scope) -> Tried<Inside> {
        let ends = scope.ends.with(scope.outer_closers[scope.rank as usize]);
        let mut inside = Inside::default();
        self.deeper(|parser| {
            loop {
                let before = parser.cursor;
                let token = parser.take(&scope)?;
                if ends.has(token.kind) {
                    parser.cursor = before;
                }
                if token.kind == Kind::End || ends.has(token.kind) || scope.closers.has(token.kind)
                {
                    return Ok(());
                }
                let spelt = parser.context.spelling.len();
                if !matches!(token.kind, Kind::Literal | Kind::Style) {
                    parser.spell(parser.text(token.range()));
                }
                match (parser.rule)(parser, &scope, token, &mut inside.html) {
                    Ok(()) => {
                        inside.first.get_or_insert((token, inside.html.text.len()));
                        inside.count += 1;
                        scope.sought.not_first = Kinds::NONE;
                    }
                    Err(Miss::NotThis) => {
                        parser.context.spelling.truncate(spelt);
                        parser.cursor = before;
                        scope.sought.not_first =
                            scope.sought.not_first.with(Kinds::of(&[token.kind]));
                    }
                    Err(fatal) => return Err(fatal),
                }
            }
        })?;
        Ok(inside)
    }
}
