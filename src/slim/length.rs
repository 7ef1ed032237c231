//! A frame's length counts UTF-8 bytes, but the lengths inside it count UTF-16 units.

pub const MIN_LENGTH_DIGITS: usize = 6;
pub const MAX_LENGTH_DIGITS: usize = 32;

/// The UTF-16 units of some UTF-8 bytes: one for each first byte, and two for a four-byte one.
pub fn utf16_length(bytes: &[u8]) -> usize {
    if bytes.is_ascii() {
        return bytes.len();
    }
    let units = |byte: &u8| u8::from(byte & 0xC0 != 0x80) + u8::from(*byte >= 0xF0);
    // Sums that fit a byte let the compiler take a whole vector of bytes at a time.
    bytes.chunks(96).map(|chunk| usize::from(chunk.iter().map(units).sum::<u8>())).sum()
}

/// Reads `digits` as a length. One too large to hold is as good as the largest.
pub fn parse_length(digits: &[u8]) -> usize {
    digits.iter().fold(0, |length: usize, digit| {
        length.saturating_mul(10).saturating_add(usize::from(digit - b'0'))
    })
}

/// Writes the length and its colon.
pub fn push_length(out: &mut String, length: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(length);
    out.extend([&"000000"[digits.len().min(MIN_LENGTH_DIGITS)..], digits, ":"]);
}

/// The digits that a length is written with.
pub fn length_width(length: usize) -> usize {
    if length < 1_000_000 { MIN_LENGTH_DIGITS } else { length.ilog10() as usize + 1 }
}
