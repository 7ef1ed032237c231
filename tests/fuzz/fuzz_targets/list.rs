#![no_main]

use slim_bridge::slim::{ListWriter, decode};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(items) = decode(text) {
        let mut list = ListWriter::default();
        items.iter().for_each(|item| list.item(item));
        assert_eq!(decode(&list.finish()), Ok(items));
    }
});
