use std::fmt;

use thin_vec::ThinVec;

use super::length::{MAX_LENGTH_DIGITS, MIN_LENGTH_DIGITS, parse_length, utf16_length};

const MAX_DEPTH: usize = 128;

/// The bytes of an empty item, `000000::`.
const MIN_ITEM_BYTES: usize = MIN_LENGTH_DIGITS + 2;

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Item<'f> {
    Text(&'f str),
    /// Thin, so that an item takes 16 bytes and not 24. A frame may hold millions.
    List(ThinVec<Item<'f>>),
}

impl<'f> Item<'f> {
    pub fn as_text(&self) -> Option<&'f str> {
        match self {
            Item::Text(text) => Some(text),
            Item::List(_) => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Item<'f>]> {
        match self {
            Item::Text(_) => None,
            Item::List(items) => Some(items),
        }
    }
}

impl fmt::Display for Item<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Item::Text(text) => formatter.write_str(text),
            Item::List(items) => {
                formatter.write_str("[")?;
                for (position, item) in items.iter().enumerate() {
                    write!(formatter, "{}{item}", if position == 0 { "" } else { ", " })?;
                }
                formatter.write_str("]")
            }
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("corrupt list: expected {expected} at byte {offset} of the frame")]
    Corrupt { expected: &'static str, offset: usize },
    #[error("trailing data after the list, at byte {offset} of the frame")]
    TrailingData { offset: usize },
    #[error("lists are nested more than {MAX_DEPTH} deep")]
    TooDeep,
}

/// Decodes a whole list. An item that starts with `[` and is no valid list is text.
pub fn decode(text: &str) -> Result<ThinVec<Item<'_>>, DecodeError> {
    decode_at_depth(text, 1, text.is_ascii())
}

fn decode_at_depth(
    text: &str,
    depth: usize,
    is_ascii: bool,
) -> Result<ThinVec<Item<'_>>, DecodeError> {
    let mut cursor = Cursor { text, offset: 0, is_ascii };
    cursor.expect(b'[', "`[`")?;
    let count = cursor.length()?;
    if depth > MAX_DEPTH {
        return Err(DecodeError::TooDeep);
    }
    if count > text.len() / MIN_ITEM_BYTES {
        return Err(cursor.corrupt("as many items as the list declares"));
    }
    let mut items = ThinVec::with_capacity(count);
    for _ in 0..count {
        let units = cursor.length()?;
        let item = cursor.take_units(units)?;
        cursor.expect(b':', "`:` after an item")?;
        items.push(
            match item
                .starts_with('[')
                .then(|| decode_at_depth(item, depth + 1, item.len() == units))
            {
                Some(Ok(list)) => Item::List(list),
                Some(Err(DecodeError::TooDeep)) => return Err(DecodeError::TooDeep),
                _ => Item::Text(item),
            },
        );
    }
    cursor.expect(b']', "`]`")?;
    if cursor.offset < text.len() {
        return Err(DecodeError::TrailingData { offset: cursor.offset });
    }
    Ok(items)
}

struct Cursor<'f> {
    text: &'f str,
    offset: usize,
    /// Then a unit is a byte.
    is_ascii: bool,
}

impl<'f> Cursor<'f> {
    fn corrupt(&self, expected: &'static str) -> DecodeError {
        DecodeError::Corrupt { expected, offset: self.offset }
    }

    fn expect(&mut self, byte: u8, expected: &'static str) -> Result<(), DecodeError> {
        if self.text.as_bytes().get(self.offset) != Some(&byte) {
            return Err(self.corrupt(expected));
        }
        self.offset += 1;
        Ok(())
    }

    fn length(&mut self) -> Result<usize, DecodeError> {
        let rest = &self.text.as_bytes()[self.offset..];
        // Nearly every length has six digits, and a loop of a known count is several times as quick.
        if let Some([digits @ .., b':']) = rest.first_chunk::<{ MIN_LENGTH_DIGITS + 1 }>()
            && digits.iter().all(u8::is_ascii_digit)
        {
            self.offset += digits.len() + 1;
            return Ok(parse_length(digits));
        }
        let digits = rest.iter().take(MAX_LENGTH_DIGITS).take_while(|b| b.is_ascii_digit()).count();
        if digits < MIN_LENGTH_DIGITS {
            return Err(self.corrupt("a length of six or more digits"));
        }
        self.offset += digits;
        self.expect(b':', "`:` after a length")?;
        Ok(parse_length(&rest[..digits]))
    }

    fn take_units(&mut self, mut units: usize) -> Result<&'f str, DecodeError> {
        let start = self.offset;
        if self.is_ascii && units <= self.text.len() - start {
            self.offset += std::mem::take(&mut units);
        }
        // A unit takes at least a byte, so a stride of `units` bytes never passes the item's end.
        while units > 0 {
            if units > self.text.len() - self.offset {
                return Err(self.corrupt("an item as long as its length says"));
            }
            let end = self.text.ceil_char_boundary(self.offset + units);
            units = units
                .checked_sub(utf16_length(&self.text.as_bytes()[self.offset..end]))
                .ok_or_else(|| self.corrupt("an item that ends between characters"))?;
            self.offset = end;
        }
        Ok(&self.text[start..self.offset])
    }
}
