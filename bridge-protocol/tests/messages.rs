//! The vectors' bytes come from another MessagePack library, Python's.

use bridge_protocol::{
    FrameError, FromWorker, MAX_DEPTH, Returned, ToWorker, Value, decode, decode_from_worker,
    encode, read_message,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};

const LIMIT: usize = 1 << 20;

#[derive(Deserialize)]
struct Vectors {
    to_worker: Vec<Vector<ToWorker>>,
    from_worker: Vec<Vector<FromWorker>>,
}

#[derive(Deserialize)]
struct Vector<M> {
    name: String,
    message: M,
    hex: String,
}

fn vectors() -> Vectors {
    serde_json::from_str(include_str!("../vectors.json")).unwrap()
}

fn framed(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(message, &mut bytes).unwrap();
    bytes
}

fn read(bytes: &[u8]) -> Result<Option<FromWorker>, FrameError> {
    read_message(&mut &*bytes, LIMIT)
}

fn returned(value: Value) -> FromWorker {
    FromWorker::Returned(Returned { id: 1, value, class: None })
}

#[test]
fn the_front_end_writes_exactly_the_vectors_bytes() {
    for Vector { name, message, hex } in vectors().to_worker {
        let bytes = framed(&message);
        assert_eq!(hex::encode(&bytes), hex, "{name}");
        assert_eq!(read_message(&mut &*bytes, LIMIT).unwrap(), Some(message), "{name}");
    }
}

#[test]
fn a_workers_vectors_read_as_their_messages_and_no_part_of_one_does() {
    for Vector { name, message, hex } in vectors().from_worker {
        let bytes = hex::decode(hex).unwrap();
        assert_eq!(read(&bytes).unwrap(), Some(message), "{name}");
        for end in 1..bytes.len() {
            assert!(matches!(read(&bytes[..end]), Err(FrameError::Truncated)), "{name} to {end}");
        }
    }
}

#[test]
fn an_end_between_messages_is_clean() {
    assert_eq!(read(b"").unwrap(), None);
}

#[test]
fn an_oversized_message_is_refused_by_its_header() {
    assert!(matches!(read(b"\xff\xff\xff\xff"), Err(FrameError::TooLarge { limit: LIMIT, .. })));
}

#[test]
fn bytes_after_a_message_are_refused() {
    for extra in [&b"\x00"[..], b"\xc1", b"\x91", b"\xa5a"] {
        let body = [b"\x81\xa7missing\x01", extra].concat();
        assert!(matches!(decode::<FromWorker>(&body), Err(FrameError::TrailingBytes)), "{extra:?}");
    }
}

#[test]
fn text_may_be_utf8_or_latin1_in_a_string_or_in_bytes() {
    for text in [&b"\xa2\xc3\xa6"[..], b"\xa1\xe6", b"\xc4\x02\xc3\xa6", b"\xc4\x01\xe6"] {
        let body = [b"\x81\xa8returned\x93\x01", text, b"\xc0"].concat();
        assert_eq!(decode::<FromWorker>(&body).unwrap(), returned("æ".into()));
    }
}

#[test]
fn bare_text_or_nil_is_the_result_of_the_awaited_step() {
    for text in [&b"\xa2\xc3\xa6"[..], b"\xd9\x01\xe6", b"\xdb\0\0\0\x01\xe6", b"\xc4\x01\xe6"] {
        assert_eq!(decode_from_worker(text, 1).unwrap(), returned("æ".into()));
    }
    assert_eq!(decode_from_worker(b"\xc0", 1).unwrap(), returned(Value::Null));
    for other in [&b""[..], b"\xa2a", b"\xa1ab", b"\xc0\xc0", b"\x07", b"\x90"] {
        assert!(decode_from_worker(other, 1).is_err(), "{other:?}");
    }
}

#[test]
fn the_deepest_value_is_read_and_a_far_deeper_one_is_refused() {
    let deepest =
        (0..MAX_DEPTH).fold(Value::Null, |inner, _| Value::Map(vec![("k".into(), inner)]));
    assert_eq!(read(&framed(&returned(deepest.clone()))).unwrap(), Some(returned(deepest)));
    let body = [&b"\x81\xa8returned\x93\x01"[..], &[0x91; 100_000]].concat();
    assert!(matches!(decode::<FromWorker>(&body), Err(FrameError::Malformed(_))));
}

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        Just(Value::Void),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        any::<i64>().prop_map(Value::Ref),
        prop::num::f64::NORMAL.prop_map(Value::Float),
        any::<String>().prop_map(Value::Text),
        any::<String>().prop_map(Value::Opaque),
    ];
    leaf.prop_recursive(4, 32, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::Array),
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::Set),
            prop::collection::vec((inner.clone(), inner), 0..4).prop_map(Value::Map),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_value_survives_the_trip(value in values()) {
        let message = returned(value);
        prop_assert_eq!(read(&framed(&message)).unwrap(), Some(message));
    }
}
