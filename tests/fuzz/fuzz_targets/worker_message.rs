#![no_main]

use bridge_protocol::{FromWorker, Question, decode};
use slim_bridge::server::value::{Converter, text};

// What was read goes on to the converters, as it would in a session.
libfuzzer_sys::fuzz_target!(|body: &[u8]| match decode(body) {
    Ok(FromWorker::Returned(returned)) => drop(text(&returned.value)),
    Ok(FromWorker::Ask(question)) => {
        if let Question::Convert(value, wanted) = *question {
            drop(Converter::default().convert(&value, &wanted));
        }
    }
    _ => {}
});
