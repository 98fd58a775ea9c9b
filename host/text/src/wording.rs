//! Quotations, suggestions and large numbers.

/// Characters: the most of a user's own text that a message repeats.
const QUOTE_LENGTH: usize = 100;
/// The least likeness, from 0 to 1, at which a word is offered in place of another.
const LIKENESS: f64 = 0.5;

/// The text, or its start if it is long.
pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(QUOTE_LENGTH) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// The known word that `given` is most likely a typo of. Of equally likely ones, the first by alphabet.
pub fn nearest<'k>(given: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let given = shortened(given).to_lowercase();
    let likeness = |word: &str| {
        let word = word.to_lowercase();
        let longer = word.chars().count().max(given.chars().count());
        let by_edits = 1.0 - strsim::osa_distance(&given, &word) as f64 / longer as f64;
        let is_part = given.len().min(word.len()) >= 3 && (word.contains(&given) || given.contains(&word));
        if is_part { by_edits.max(LIKENESS) } else { by_edits }
    };
    let likely = known.into_iter().map(|word| (likeness(word), word)).filter(|&(it, _)| it >= LIKENESS);
    likely.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1))).map(|(_, word)| word)
}

/// What to write in place of an unknown word: the nearest known one, or else all of them.
pub fn advice(given: &str, known: &[&str]) -> String {
    match nearest(given, known.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}

/// A count with its thousands set apart.
pub fn grouped(count: impl ToString) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}
