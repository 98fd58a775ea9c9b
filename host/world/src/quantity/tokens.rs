//! Cuts a text into words, quoted names and signs.

use std::ops::Range;

use super::Mistake;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Open,
    Close,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    PlusMinus,
}

/// A spelling comes before any that it starts with.
const SIGNS: [(&str, Sign); 13] = [
    ("(", Sign::Open),
    (")", Sign::Close),
    ("<=", Sign::AtMost),
    ("≤", Sign::AtMost),
    ("<", Sign::Less),
    (">=", Sign::AtLeast),
    ("≥", Sign::AtLeast),
    (">", Sign::Greater),
    ("==", Sign::Equal),
    ("=", Sign::Equal),
    ("±", Sign::PlusMinus),
    ("+-", Sign::PlusMinus),
    ("+/-", Sign::PlusMinus),
];

/// The words that end a list of names.
pub const KEYWORDS: [&str; 6] = ["and", "or", "at", "until", "after", "within"];

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Word,
    /// Without its quotes.
    Quoted(String),
    Sign(Sign),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

pub fn tokens(text: &str) -> Result<Vec<Token>, Mistake> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let (kind, length) = match sign(rest) {
            Some((spelling, sign)) => (Kind::Sign(sign), spelling.len()),
            None if matches!(first, '\'' | '"') => quoted(rest, first)?,
            None => {
                let ends =
                    |&(at, letter): &(usize, char)| letter.is_whitespace() || sign(&rest[at..]).is_some();
                (Kind::Word, rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at))
            }
        };
        let start = text.len() - rest.len();
        tokens.push(Token { kind, span: start..start + length });
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn sign(text: &str) -> Option<(&'static str, Sign)> {
    SIGNS.into_iter().find(|(spelling, _)| text.starts_with(spelling))
}

/// Inside the quotes, a quote is written twice.
fn quoted(text: &str, quote: char) -> Result<(Kind, usize), Mistake> {
    let (mut name, mut letters) = (String::new(), text.char_indices().skip(1).peekable());
    while let Some((at, letter)) = letters.next() {
        if letter == quote && letters.next_if(|&(_, next)| next == quote).is_none() {
            return Ok((Kind::Quoted(name), at + 1));
        }
        name.push(letter);
    }
    Err(Mistake(format!("a name opens with {quote} and is never closed")))
}
