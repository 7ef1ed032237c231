//! How people write FitNesse's camelCase names in other languages.

pub fn swap_first_case(name: &str) -> String {
    let mut letters = name.chars();
    let first: String = match letters.next() {
        Some(first) if first.is_uppercase() => first.to_lowercase().collect(),
        first => first.into_iter().flat_map(char::to_uppercase).collect(),
    };
    first + letters.as_str()
}

/// Joins words as FitNesse does for a name.
pub fn join_words(text: &str, starts_with_capital: bool) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let mut name = String::new();
    for word in words.filter(|word| !word.is_empty()) {
        let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
        let keeps_case = name.is_empty() && !starts_with_capital;
        name += &if keeps_case { initial.to_owned() } else { initial.to_uppercase() };
        name += rest;
    }
    name
}

/// Whether the name may have words in capitals, as `setFIRSTNAME` has, which no rule can part.
pub fn hides_its_words(name: &str) -> bool {
    name.split(|letter: char| !letter.is_uppercase()).any(|capitals| capitals.chars().count() > 3)
}

/// Snake case with an underscore wherever `splits(previous, current, following)` says.
pub fn snake_case(name: &str, splits: impl Fn(char, char, &[char]) -> bool) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (position, &letter) in letters.iter().enumerate() {
        if position > 0 && splits(letters[position - 1], letter, &letters[position + 1..]) {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// People disagree on whether a number, or the last capital of an acronym, starts a word.
pub fn snake_cases(name: &str) -> [String; 4] {
    let after_word = |previous: char, letter: char| {
        letter.is_uppercase() && previous.is_alphanumeric() && !previous.is_uppercase()
    };
    let word = |previous: char, letter: char, following: &[char]| {
        let ends_acronym = previous.is_uppercase()
            && letter.is_uppercase()
            && following.first().is_some_and(|next| next.is_lowercase());
        after_word(previous, letter) || ends_acronym
    };
    let starts_number =
        |previous: char, letter: char| previous.is_alphabetic() && letter.is_ascii_digit();
    [
        snake_case(name, word),
        snake_case(name, |a, b, rest| {
            word(a, b, rest) || starts_number(a, b) || starts_number(b, a)
        }),
        snake_case(name, |a, b, rest| word(a, b, rest) || starts_number(b, a)),
        snake_case(name, |a, b, _| after_word(a, b)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_finds_the_spellings_that_a_person_would_write() {
        for (name, spelling) in [
            ("getHTTPCode", "get_http_code"),
            ("setArg1", "set_arg1"),
            ("setArg1", "set_arg_1"),
            ("setLine2Total", "set_line2_total"),
            ("setLine2Total", "set_line_2_total"),
            ("addAUser", "add_a_user"),
            ("isIPv6", "is_ipv6"),
            ("userIDs", "user_ids"),
            ("SetGröße", "set_größe"),
            ("already_Snake", "already_snake"),
        ] {
            assert!(snake_cases(name).contains(&spelling.to_owned()), "{name} gives no {spelling}");
        }
    }
}
