//! Sets of characters: `[a-z]`, `\d` and `\p{L}`.

use super::syntax::{Flags, Flaw, Reader, push_literal};

const SPACE: &str = r"\x{20}\t-\r";

const ASCII_SETS: [(&str, &str); 13] = [
    ("Lower", "a-z"),
    ("Upper", "A-Z"),
    ("ASCII", r"\x00-\x7F"),
    ("Alpha", "a-zA-Z"),
    ("Digit", "0-9"),
    ("Alnum", "a-zA-Z0-9"),
    ("Punct", r"\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E"),
    ("Graph", r"\x21-\x7E"),
    ("Print", r"\x20-\x7E"),
    ("Blank", r"\x20\t"),
    ("Cntrl", r"\x00-\x1F\x7F"),
    ("XDigit", "0-9a-fA-F"),
    ("Space", SPACE),
];

const CATEGORIES: &str = "L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk \
    So Z Zs Zl Zp Cc Cf Co";

const SCRIPTS: &str =
    "Latin Greek Cyrillic Arabic Hebrew Han Hiragana Katakana Hangul Thai Alphabetic";

/// The set that a backslash and `letter` begin, if they do.
pub fn named_set(reader: &mut Reader, letter: char) -> Result<Option<String>, Flaw> {
    let members = match letter.to_ascii_lowercase() {
        'd' => "0-9".into(),
        's' => SPACE.into(),
        'w' => "0-9A-Za-z_".into(),
        'h' => r"\x20\t\xA0\x{1680}\x{180E}\x{2000}-\x{200A}\x{202F}\x{205F}\x{3000}".into(),
        'v' => r"\n-\r\x85\x{2028}\x{2029}".into(),
        'p' => property(reader)?,
        _ => return Ok(None),
    };
    Ok(Some(format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" })))
}

fn property(reader: &mut Reader) -> Result<String, Flaw> {
    let name =
        if reader.eat("{") { reader.until('}')?.into() } else { String::from_iter(reader.take()) };
    let is_in = |names: &str, name: &str| names.split(' ').any(|known| known == name);
    let bare = name.strip_prefix("Is").unwrap_or(&name);
    match ASCII_SETS.iter().find(|(known, _)| *known == name) {
        _ if reader.flags.ignores_case && is_in("Lower Upper Lu Ll Lt", bare) => {
            Err(Flaw::Unsupported("a set of one letter case under (?i)"))
        }
        Some((_, members)) => Ok((*members).into()),
        None if is_in(CATEGORIES, bare) || bare != name && is_in(SCRIPTS, bare) => {
            Ok(format!(r"\p{{{bare}}}"))
        }
        None => Err(Flaw::Unsupported(r"this \p property")),
    }
}

/// Reads on from a `[`.
pub fn bracketed_set(reader: &mut Reader, out: &mut String) -> Result<(), Flaw> {
    reader.descend()?;
    out.push_str(if reader.eat("^") { "[^" } else { "[" });
    let start = out.len();
    loop {
        match reader.take().ok_or(Flaw::Invalid("an unclosed ["))? {
            ']' if out.len() > start => break,
            '[' => bracketed_set(reader, out)?,
            '&' if reader.eat("&") => {
                if out.len() == start || reader.rest.starts_with([']', '&']) {
                    return Err(Flaw::Unsupported("&& with nothing on one side"));
                }
                out.push_str("&&");
            }
            '\\' => {
                let letter = reader.take().unwrap_or('E');
                if letter == 'v' && reader.rest.starts_with('-') {
                    return Err(Flaw::Unsupported(r"a range from \v"));
                }
                match named_set(reader, letter)? {
                    Some(set) => out.push_str(&set),
                    None => reader.escaped(letter).and_then(|first| range(reader, first, out))?,
                }
            }
            first => range(reader, first, out)?,
        }
    }
    out.push(']');
    reader.ascend();
    Ok(())
}

fn range(reader: &mut Reader, first: char, out: &mut String) -> Result<(), Flaw> {
    let mut last = first;
    if !reader.rest.starts_with("-]") && !reader.rest.starts_with("-[") && reader.eat("-") {
        last = match reader.take().ok_or(Flaw::Invalid("an unclosed ["))? {
            '\\' if reader.eat("v") => '\x0B',
            '\\' => reader.take().map_or(Ok('\0'), |letter| reader.escaped(letter))?,
            last => last,
        };
    }
    if last < first {
        return Err(Flaw::Invalid("a range that runs backwards"));
    }
    push_range(out, first, last, reader.flags)
}

/// Writes the members of a set, in both letter cases if the flags say so.
pub fn push_range(out: &mut String, first: char, last: char, flags: Flags) -> Result<(), Flaw> {
    push_literal(out, first);
    out.push('-');
    push_literal(out, last);
    if !flags.ignores_case {
        return Ok(());
    }
    let letters = first..=if flags.has_unicode_case { last } else { last.min('z') };
    if letters.size_hint().0 > 0x1000 {
        return Err(Flaw::Unsupported("a wide range under (?iu)"));
    }
    for letter in letters {
        let cases = [letter.to_lowercase().to_string(), letter.to_uppercase().to_string()];
        // These have a third form, or one that is not the other's other.
        let odd = match letter {
            'i' | 'I' | 'İ' | 'ı' => "iIİı",
            's' | 'S' | 'ſ' => "sSſ",
            'k' | 'K' | '\u{212A}' => "kK\u{212A}",
            'σ' | 'ς' | 'Σ' => "σςΣ",
            'µ' | 'μ' | 'Μ' => "µμΜ",
            _ => "",
        };
        let single = cases.iter().filter(|case| case.chars().count() == 1);
        let others = single.flat_map(|case| case.chars());
        for other in others.chain(odd.chars().filter(|_| flags.has_unicode_case)) {
            push_literal(out, other);
        }
    }
    Ok(())
}
