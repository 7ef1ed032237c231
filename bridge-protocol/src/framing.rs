use std::io::{self, Read};

use rmp::Marker;
use rmp::decode::read_array_len;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::from_worker::{FromWorker, Returned};
use crate::ids::RequestId;
use crate::packed::{Packed, Parts};
use crate::value::{MAX_DEPTH, Value};

pub const HEADER_BYTES: usize = 4;

/// A map takes three levels of MessagePack for each of its own, and the envelope takes a few.
const MAX_MESSAGEPACK_DEPTH: usize = 3 * MAX_DEPTH + 8;

/// A shorter result takes at most 8 MB as values, and is quicker so.
const MIN_PACKED_BYTES: usize = 256 << 10;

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

/// As `decode`, but bare text or nil is the result of the step `awaited`, and a large array that
/// is a whole result becomes a `Value::Packed`.
pub fn decode_from_worker(body: &[u8], awaited: RequestId) -> Result<FromWorker, FrameError> {
    use Marker::{Bin8, Bin16, Bin32, FixStr, Null, Str8, Str16, Str32};
    let first = body.first().copied().map(Marker::from_u8);
    if let Some(Null | FixStr(_) | Str8 | Str16 | Str32 | Bin8 | Bin16 | Bin32) = first {
        return Ok(FromWorker::Returned(Returned {
            id: awaited,
            value: decode(body)?,
            class: None,
        }));
    }
    if body.len() >= MIN_PACKED_BYTES
        && let Some(returned) = packed_result(Parts(body))
    {
        return Ok(FromWorker::Returned(returned));
    }
    decode(body)
}

/// None for any other message, and for a faulty one.
fn packed_result(mut rest: Parts) -> Option<Returned> {
    (rest.open_tag("returned") && read_array_len(&mut rest.0).ok()? == 3).then_some(())?;
    let id = rest.try_take(1)?;
    let start = rest.0;
    (0..rest.open_array()?).try_for_each(|_| check_value(&mut rest, MAX_DEPTH))?;
    let packed =
        Packed { bytes: start[..start.len() - rest.0.len()].to_vec(), needs_decoding: true };
    let class = rest.try_take(1)?;
    rest.0.is_empty().then(|| Returned { id, value: Value::Packed(packed.into()), class })
}

fn check_value(rest: &mut Parts, depth: usize) -> Option<()> {
    match rest.open_array() {
        Some(length) => (0..length).try_for_each(|_| check_value(rest, depth.checked_sub(1)?)),
        None if rest.take_text().is_some() => Some(()),
        None => rest.try_take::<Value>(3 * depth + 1).map(drop),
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
