use std::io::{self, Read};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::value::MAX_DEPTH;

pub const HEADER_BYTES: usize = 4;

/// A map takes three levels of MessagePack for each of its own, and the envelope takes a few.
const MAX_MESSAGEPACK_DEPTH: usize = 3 * MAX_DEPTH + 8;

#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("a message of {length} bytes, over the limit of {limit}")]
    TooLarge { length: usize, limit: usize },
    #[error("a message that was cut short")]
    Truncated,
    #[error("a message that cannot be read: {0}")]
    Malformed(#[from] rmp_serde::decode::Error),
    #[error("a message with bytes after its end")]
    TrailingBytes,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Appends one framed message to `buffer`.
pub fn encode(message: &impl Serialize, buffer: &mut Vec<u8>) -> Result<(), FrameError> {
    let start = buffer.len();
    buffer.extend([0; HEADER_BYTES]);
    rmp_serde::encode::write_named(buffer, message).map_err(io::Error::other)?;
    let length = buffer.len() - start - HEADER_BYTES;
    let header = u32::try_from(length)
        .map_err(|_| FrameError::TooLarge { length, limit: u32::MAX as usize })?;
    buffer[start..start + HEADER_BYTES].copy_from_slice(&header.to_be_bytes());
    Ok(())
}

/// The length of the body that follows `header`.
pub fn frame_length(header: [u8; HEADER_BYTES], limit: usize) -> Result<usize, FrameError> {
    let length = u32::from_be_bytes(header) as usize;
    if length > limit {
        return Err(FrameError::TooLarge { length, limit });
    }
    Ok(length)
}

/// Decodes a message's body, which has no header.
pub fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, FrameError> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(body);
    deserializer.set_max_depth(MAX_MESSAGEPACK_DEPTH);
    let message = T::deserialize(&mut deserializer)?;
    // The deserializer does not say how far it read, but only at the end does it find no marker.
    match <bool as serde::Deserialize>::deserialize(&mut deserializer) {
        Err(rmp_serde::decode::Error::InvalidMarkerRead(_)) => Ok(message),
        _ => Err(FrameError::TrailingBytes),
    }
}

/// Reads one message from a blocking stream; none if the stream ended between messages.
pub fn read_message<T: DeserializeOwned>(
    stream: &mut impl Read,
    limit: usize,
) -> Result<Option<T>, FrameError> {
    let mut bytes = Vec::with_capacity(HEADER_BYTES);
    if stream.take(HEADER_BYTES as u64).read_to_end(&mut bytes)? == 0 {
        return Ok(None);
    }
    let header = bytes[..].try_into().map_err(|_| FrameError::Truncated)?;
    let length = frame_length(header, limit)?;
    bytes.clear();
    if stream.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(FrameError::Truncated);
    }
    decode(&bytes).map(Some)
}
