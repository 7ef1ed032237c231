use std::io::{self, BufRead, IoSlice, Read, Write};

use super::length::{MAX_LENGTH_DIGITS, MIN_LENGTH_DIGITS, parse_length, push_length};

pub const GREETING: &str = "Slim -- V0.5\n";

/// The port that means stdin and stdout.
pub const PIPES: u16 = 1;

/// Memory beyond this is reserved only once so much of a frame has really arrived.
const TRUSTED_LENGTH: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("bad length prefix \"{}\": a frame starts with six or more digits and a colon", .0.escape_ascii())]
    BadPrefix(Vec<u8>),
    #[error("a length prefix has more than {MAX_LENGTH_DIGITS} digits")]
    LongPrefix,
    #[error("a frame of {length} bytes is over the limit of {limit}; raise --max-frame-bytes")]
    TooLarge { length: String, limit: usize },
    #[error("truncated frame: the input ended inside it")]
    Truncated,
    #[error("invalid UTF-8 at byte {0} of a frame")]
    InvalidUtf8(usize),
    #[error("the client stalled inside a frame")]
    Stalled,
    #[error("could not read from the client: {0}")]
    Io(io::Error),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut => ReadError::Stalled,
            _ => ReadError::Io(error),
        }
    }
}

/// The next frame's text; none if the input ends between frames.
pub fn read_frame(input: &mut impl BufRead, limit: usize) -> Result<Option<String>, ReadError> {
    let mut prefix = Vec::with_capacity(MIN_LENGTH_DIGITS + 2);
    for byte in input.bytes() {
        match byte? {
            b':' if prefix.len() >= MIN_LENGTH_DIGITS => {
                return read_body(input, &prefix, limit).map(Some);
            }
            b'0'..=b'9' if prefix.len() == MAX_LENGTH_DIGITS => return Err(ReadError::LongPrefix),
            digit @ b'0'..=b'9' => prefix.push(digit),
            other => return Err(ReadError::BadPrefix([&prefix[..], &[other]].concat())),
        }
    }
    if prefix.is_empty() { Ok(None) } else { Err(ReadError::Truncated) }
}

fn read_body(input: &mut impl BufRead, digits: &[u8], limit: usize) -> Result<String, ReadError> {
    let length = parse_length(digits);
    if length > limit {
        return Err(ReadError::TooLarge { length: digits.escape_ascii().to_string(), limit });
    }
    let mut body = Vec::new();
    // One step of growth leaves less behind in the heap than many would.
    for end in [length.min(TRUSTED_LENGTH), length] {
        let wanted = end - body.len();
        body.reserve_exact(wanted);
        if wanted > 0 && input.take(wanted as u64).read_to_end(&mut body)? < wanted {
            return Err(ReadError::Truncated);
        }
    }
    String::from_utf8(body)
        .map_err(|error| ReadError::InvalidUtf8(error.utf8_error().valid_up_to()))
}

/// Writes the prefix and the text together, so that the client is woken once.
pub fn write_frame(output: &mut impl Write, text: &str) -> io::Result<()> {
    let mut prefix = String::new();
    push_length(&mut prefix, text.len());
    let mut parts = &mut [IoSlice::new(prefix.as_bytes()), IoSlice::new(text.as_bytes())][..];
    while !parts.is_empty() {
        match output.write_vectored(parts) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(written) => IoSlice::advance_slices(&mut parts, written),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
