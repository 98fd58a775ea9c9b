//! What is past a limit is refused by that limit's name, and before any of it is made.

use crate::{assert_refused, one, refusal, scene};

/// A list of one entry, so many times.
fn times(count: usize, entry: &str) -> String {
    format!("[{}]", format!("{entry},").repeat(count))
}

#[test]
fn nesting_is_refused_where_it_passes_the_limit() {
    let error = refusal(&format!("{{ \"bodies\":\n{}", "[".repeat(1 << 20)));
    assert_eq!(error.to_string(), "test.json:2:80: is nested deeper than the limit of 80 brackets");
    let brackets = "[{".repeat(99);
    assert_eq!(
        scene(&format!(r#"{{ "description": "{brackets}" /* {brackets} */ }}"#)).description,
        brackets
    );
}

/// Each entry would be refused for what it is, if it were ever parsed.
#[test]
fn members_are_counted_over_the_whole_file_before_any_is_parsed() {
    for (key, lists, each, words) in [
        ("Bodies", 1, 2_000_001, "more bodies than the limit of 2,000,000"),
        ("joints", 2, 1_000_001, "more joints than the limit of 2,000,000"),
        ("chain", 41, 100_000, "points of chains than the limit of 4,000,000"),
        ("overrides", 11, 10_000, "more overrides than the limit of 100,000"),
        ("do", 11, 10_000, "`do` than the limit of 100,000"),
        ("remove", 2, 500_001, "more effects than the limit of 1,000,000"),
    ] {
        let entry = format!(r#"{{ "{key}": {} }}"#, times(each, "0"));
        let error = refusal(&format!(r#"{{ "actions": {} }}"#, times(lists, &entry)));
        assert!(error.problem.contains(words) && error.position.is_some(), "{error}");
    }
}

#[test]
fn a_list_may_be_exactly_as_long_as_its_limit() {
    let emitter = |count| {
        format!(
            r#"{{ "emitters": [ {{ "rate": 1, "body": {{ "circle": 1 }}, "overrides": {} }} ] }}"#,
            times(count, "{}")
        )
    };
    assert!(scene(&emitter(100_000)).world.needs().len() > 1);
    assert!(refusal(&emitter(100_001)).problem.contains("limit of 100,000"));
}

#[test]
fn one_outline_and_one_name_have_limits_of_their_own() {
    let polygon = one(&format!(r#""polygon": {}"#, times(10_001, "[0, 0]")));
    assert_refused(&polygon, "bodies[0].polygon", "[[", "longer than the limit of 10,000");
    let chain = one(&format!(r#""chain": {}"#, times(100_001, "[0, 0]")));
    assert_refused(&chain, "bodies[0].chain", "[[", "longer than the limit of 100,000");
    let name = one(&format!(r#""name": "{}""#, "é".repeat(101)));
    assert_refused(&name, "bodies[0].name", "\"é", "limit of 100 characters");
}
