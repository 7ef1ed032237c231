/// What is left of a name without its letter case and whatever stands between its words. Names
/// that fold alike, such as `Unit Price` and `unit_price`, are spellings of one name.
pub fn fold_name(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
