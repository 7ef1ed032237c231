#![no_main]

use std::time::{Duration, Instant};
use std::{env, fs, process};

use slim_bridge::runner::pages::Wiki;
use slim_bridge::runner::suite::{Options, Suite};

/// The input is these pages' bytes, with a NUL between them.
const PAGES: [&str; 4] = ["OneTest", "SetUp", "IncludedPage", "_root"];

/// Far above what the limit on a page's steps allows.
const PATIENCE: Duration = Duration::from_secs(10);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let root = env::temp_dir().join(format!("slim-bridge-fuzz-{}/FitNesseRoot", process::id()));
    fs::create_dir_all(&root).unwrap();
    let mut texts = bytes.split(|byte| *byte == 0);
    for name in PAGES {
        fs::write(root.join(name).with_extension("wiki"), texts.next().unwrap_or_default())
            .unwrap();
    }
    let start = Instant::now();
    let suite = Suite::open(Wiki::find(Some(&root)).unwrap(), Options::default()).unwrap();
    let document = suite.document(&suite.page(PAGES[0]).unwrap()).unwrap_or_default();
    for placed in document.tables() {
        for (row, cells) in placed.table.rows.iter().enumerate() {
            let spans = (0..cells.cells.len()).map(|column| placed.table.span(row, Some(column)));
            spans
                .chain(placed.trail.iter().cloned())
                .for_each(|span| drop((span.text(), span.to_string())));
        }
        placed.table.filled(&|html| html.replace('@', "<i x=\"").into());
    }
    document.faults.iter().chain(&document.doubts).for_each(|problem| drop(problem.to_string()));
    assert!(start.elapsed() < PATIENCE);
});
