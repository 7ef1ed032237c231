use std::hash::Hash;

use foldhash::HashMap;

/// Tables can spell endless names, so a cache of them starts afresh at this size.
const MAX_CACHED_NAMES: usize = 1 << 14;
const MAX_CACHED_NAME_BYTES: usize = 256;

pub fn remember<K: Eq + Hash, V>(cache: &mut HashMap<K, V>, key: K, value: V) {
    if cache.len() >= MAX_CACHED_NAMES {
        cache.clear();
    }
    cache.insert(key, value);
}

/// Gives the value back.
pub fn remember_by_name<V: Clone>(cache: &mut HashMap<String, V>, name: &str, value: V) -> V {
    if name.len() <= MAX_CACHED_NAME_BYTES {
        remember(cache, name.to_owned(), value.clone());
    }
    value
}
