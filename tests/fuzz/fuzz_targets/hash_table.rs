#![no_main]

use bridge_protocol::Type;
use slim_bridge::server::value::{Converter, parse_hash_table, text};

libfuzzer_sys::fuzz_target!(|html: &str| {
    parse_hash_table(html);
    let map_of = |inner| Type::Map(Box::new(Type::Text), Box::new(inner));
    for wanted in [map_of(Type::Text), map_of(map_of(Type::List(Box::new(Type::Any))))] {
        if let Ok(map) = Converter::default().parse(html, &wanted) {
            text(&map);
        }
    }
});
