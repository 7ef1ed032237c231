use crate::runner::tables::halt::Reach;
use crate::runner::tables::regex::Pattern;

fn find(pattern: &str, subject: &str) -> Result<bool, Reach> {
    Pattern::new(pattern)
        .and_then(|pattern| pattern.is_found_in(subject))
        .map_err(|halt| halt.reach)
}

#[test]
fn patterns_mean_what_they_do_in_java() {
    for (pattern, found_in, not_in) in [
        (r"^\d\w\s$", "1a ", "١é\u{A0}"),
        ("a$", "a\r\n", "a\n\n"),
        ("a.b", "a-b", "a\rb"),
        ("(?s)a.b", "a\rb", "ab"),
        ("(?m)^b$", "a\rb\u{85}c", "ab"),
        ("(?i)é[a-c]", "éB", "ÉB"),
        ("(?iu)é", "É", "e"),
        ("(a(?i)b)c", "aBc", "aBC"),
        (r"\Qa.\E+\<", "a..<", "ab<"),
        ("[]a-]{2}}", "]-}", "b-}"),
        ("[a-z&&[^b]][~~-]", "a~", "b~"),
        ("[[:alpha:]]", ":", "b"),
        (r"(?<x>a)\k<x>\11", "aaa1", "aaa"),
        (r"\p{Punct}\p{Lu}\0101\x41\u0041", "$ÉAAA", "¡ÉAAA"),
        ("^a{2}{3}$", "aa", "aaaaaa"),
        ("(?<!b)a++c", "aac", "bac"),
    ] {
        assert_eq!(
            [find(pattern, found_in), find(pattern, not_in)],
            [Ok(true), Ok(false)],
            "{pattern}"
        );
    }
}

#[test]
fn a_pattern_that_java_rejects_ends_the_run() {
    for pattern in
        ["(", ")", "[a", "*", "a**", "a{", "{x}", "a{2,1}", r"\y", "\\", "[b-a]", "(?P<a>b)"]
    {
        assert_eq!(find(pattern, ""), Err(Reach::Run), "{pattern}");
    }
}

#[test]
fn what_cannot_be_matched_exactly_or_quickly_is_refused() {
    for pattern in ["(?x)a b", r"\G", "(?<=a+)b", r"(?i)(a)\1", r"^(a*)*\1b", &"(".repeat(10_000)] {
        assert_eq!(find(pattern, &"a".repeat(100)), Err(Reach::Page), "{pattern}");
    }
}
