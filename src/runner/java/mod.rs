//! The ways of Java that show in FitNesse's results.

use std::sync::LazyLock;

use ::regex::Regex;

/// What `\s` matches.
pub const SPACES: [char; 6] = [' ', '\t', '\n', '\x0B', '\x0C', '\r'];

/// What `.` does not match.
pub const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

pub fn trim(text: &str) -> &str {
    text.trim_matches(|letter| letter <= ' ')
}

/// White space as Java has it, which leaves out the spaces that do not break.
pub fn is_space(letter: char) -> bool {
    match letter {
        '\x1C'..='\x1F' => true,
        '\u{85}' | '\u{A0}' | '\u{2007}' | '\u{202F}' => false,
        _ => letter.is_whitespace(),
    }
}

pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_space)
}

/// Leaves out empty parts at the end, so a text of separators alone has no parts.
pub fn split(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let kept = text.trim_end_matches(separator);
    kept.split(separator).filter(move |_| !kept.is_empty() || text.is_empty())
}

/// What `\w` matches.
pub fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// Narrower than `char::is_alphabetic`, which takes in vowel signs and Roman numerals.
pub fn is_letter(letter: char) -> bool {
    static LETTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\p{L}").expect("it is valid"));
    letter.is_ascii_alphabetic()
        || letter.is_alphabetic() && LETTER.is_match(letter.encode_utf8(&mut [0; 4]))
}

pub fn is_digit(letter: char) -> bool {
    static DIGIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d").expect("it is valid"));
    letter.is_ascii_digit()
        || letter.is_numeric() && DIGIT.is_match(letter.encode_utf8(&mut [0; 4]))
}

/// Adds a character to the hash code of a text.
pub fn hash_on(hash: u32, letter: char) -> u32 {
    let add = |hash: u32, unit: &u16| hash.wrapping_mul(31).wrapping_add(u32::from(*unit));
    letter.encode_utf16(&mut [0; 2]).iter().fold(hash, add)
}

pub fn hash(text: &str) -> u32 {
    text.chars().fold(0, hash_on)
}

/// Where a hash map that began with `buckets` keeps a key, once it holds `size` of them.
pub fn bucket(hash: u32, buckets: usize, size: usize) -> usize {
    let buckets = buckets.max((size * 4).div_ceil(3).next_power_of_two());
    (hash ^ hash >> 16) as usize % buckets
}

/// The entries as a hash map gives them back: each key once, with its last value, by bucket.
pub fn in_map_order<K: AsRef<str>, V>(mut entries: Vec<(K, V)>) -> Vec<(K, V)> {
    if entries.len() > 1 {
        let mut map = indexmap::IndexMap::with_hasher(foldhash::fast::RandomState::default());
        map.extend(entries.iter().enumerate().map(|(index, (key, _))| (key.as_ref(), index)));
        let mut order: Vec<_> = map.iter().map(|(key, index)| (hash(key), *index)).collect();
        order.sort_by_key(|(hash, _)| bucket(*hash, 16, map.len()));
        let mut slots: Vec<_> = entries.into_iter().map(Some).collect();
        entries = order.iter().filter_map(|(_, index)| slots[*index].take()).collect();
    }
    entries
}

pub fn parse_double(text: &str) -> Option<f64> {
    let text = trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let literal = unsigned.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(unsigned);
    let size = match unsigned {
        "NaN" => f64::NAN,
        "Infinity" => f64::INFINITY,
        _ if literal.starts_with("0x") || literal.starts_with("0X") => parse_hex(&literal[2..])?,
        _ if literal.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
            literal.parse().ok()?
        }
        _ => return None,
    };
    Some(if text.starts_with('-') { -size } else { size })
}

/// Reads the likes of `1.8p3`.
fn parse_hex(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P']).filter(|(digits, _)| *digits != ".")?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut values = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(16));
    let value = values.try_fold(0.0, |value, digit| Some(value * 16.0 + f64::from(digit?)))?;
    let exponent = f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64;
    (!digits.is_empty()).then(|| value * exponent.exp2())
}
