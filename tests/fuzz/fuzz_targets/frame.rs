#![no_main]

use slim_bridge::slim::{read_frame, write_frame};

const LIMIT: usize = 64 << 20;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = bytes;
    while let Ok(Some(text)) = read_frame(&mut input, LIMIT) {
        let mut written = Vec::new();
        write_frame(&mut written, &text).unwrap();
        assert_eq!(read_frame(&mut &*written, LIMIT).unwrap(), Some(text));
    }
});
