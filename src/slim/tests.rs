use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn encoded(items: &[Item]) -> String {
    let mut list = ListWriter::default();
    items.iter().for_each(|item| list.item(item));
    list.finish()
}

fn nested(depth: usize) -> String {
    let innermost = Item::List([].into());
    encoded(&[(2..depth).fold(innermost, |inner, _| Item::List([inner].into()))])
}

fn read(bytes: &[u8]) -> Result<Option<String>, String> {
    read_frame(&mut &*bytes, 100).map_err(|error| error.to_string())
}

#[test]
fn items_count_utf16_units_and_frames_count_bytes() {
    let list = encoded(&[Item::Text("æ😀"), Item::List([Item::Text("안")].into())]);
    assert_eq!(list, "[000002:000003:æ😀:000018:[000001:000001:안:]:]");
    let mut frame = Vec::new();
    write_frame(&mut frame, "æ😀").unwrap();
    assert_eq!(frame, "000006:æ😀".as_bytes());
}

#[test]
fn lengths_grow_past_six_digits() {
    let long = "é".repeat(1_000_001);
    let items = [Item::List([Item::List([Item::Text(&long)].into())].into()), Item::Text("next")];
    assert_eq!(*decode(&encoded(&items)).unwrap(), items);
    let many = [Item::List(vec![Item::Text(""); 1_000_001].into())];
    assert_eq!(*decode(&encoded(&many)).unwrap(), many);
}

#[test]
fn an_item_that_is_no_valid_list_is_text() {
    for text in ["[a, b]", "[", "[000001:]", "[000000:]x", "[000001:000009:a:]", "[999999999:]"] {
        assert_eq!(*decode(&encoded(&[Item::Text(text)])).unwrap(), [Item::Text(text)]);
    }
}

#[test]
fn a_corrupt_frame_is_refused() {
    for text in ["", "x", "[1:]", "[000001:000002:a:]", "[000001:000001:😀:]", "[000000:"] {
        assert!(matches!(decode(text), Err(DecodeError::Corrupt { .. })), "{text}");
    }
    assert_eq!(decode("[000000:] "), Err(DecodeError::TrailingData { offset: 9 }));
}

#[test]
fn a_length_is_six_digits_and_a_colon() {
    let item = "x".repeat(123_456);
    assert_eq!(*decode(&format!("[000001:123456:{item}:]")).unwrap(), [Item::Text(&item)]);
    for (position, wrong) in (0..7).flat_map(|at| ["/", ";", "?", "@", " "].map(|it| (at, it))) {
        let mut length = "000000:".to_owned();
        length.replace_range(position..=position, wrong);
        assert!(decode(&format!("[000001:{length}:]")).is_err(), "{length}");
    }
}

#[test]
fn a_pair_is_a_list_of_two() {
    for second in ["", "æ😀", &"x".repeat(100), &"x".repeat(999_980), &"é".repeat(1_000_000)] {
        let mut list = ListWriter::default();
        list.list(|outer| outer.pair("id", second));
        let pair = Item::List([Item::Text("id"), Item::Text(second)].into());
        assert!(list.finish() == encoded(&[Item::List([pair].into())]));
    }
}

#[test]
fn depth_is_limited() {
    assert!(decode(&nested(128)).is_ok());
    assert_eq!(decode(&nested(129)), Err(DecodeError::TooDeep));
}

#[test]
fn frames_tell_a_clean_end_from_each_fault() {
    assert_eq!(read(b""), Ok(None));
    assert_eq!(read(b"0000003:byeX"), Ok(Some("bye".into())));
    for (bytes, cause) in [
        (&b"3:bye"[..], "bad length prefix \"3:\""),
        (b"GET /", "bad length prefix \"G\""),
        (b"000", "truncated"),
        (b"000004:bye", "truncated"),
        (b"000101:", "over the limit of 100"),
        (b"99999999999999999999999999999999:", "over the limit"),
        (&[b'0'; 33], "more than 32 digits"),
        (b"000002:a\xff", "invalid UTF-8 at byte 1"),
    ] {
        assert!(read(bytes).unwrap_err().contains(cause), "{cause}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn lists_survive_a_frame_read_bytewise(rows in prop::collection::vec(prop::collection::vec("[a:\\[\\]0é안😀]{0,150}", 0..4), 0..4)) {
        let items: Vec<_> = rows.iter().map(|row| Item::List(row.iter().map(|cell| Item::Text(cell)).collect())).collect();
        let mut bytes = Vec::new();
        write_frame(&mut bytes, &encoded(&items)).unwrap();
        let text = read_frame(&mut std::io::BufReader::with_capacity(1, &bytes[..]), 1 << 20).unwrap().unwrap();
        prop_assert_eq!(&*decode(&text).unwrap(), &items[..]);
    }
}
