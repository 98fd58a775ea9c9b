//! Holds a text to its limits while it is first scanned, so that one that is past them is refused before any of
//! it has been parsed or stored.

use enginebay_text::grouped;

use super::lexer::Token;

#[derive(Clone, Copy)]
pub struct Limits {
    /// Lists and objects inside each other.
    pub nesting: usize,
    /// Keys whose members are counted together over the whole text, the most that there may be, and what they are.
    pub totals: &'static [(&'static [&'static str], usize, &'static str)],
}

pub struct Counter {
    limits: Limits,
    /// For each open list or object, the total that its members add to.
    open: Vec<Option<usize>>,
    counts: Vec<usize>,
}

impl Counter {
    pub fn new(limits: Limits) -> Counter {
        Counter { limits, open: Vec::new(), counts: vec![0; limits.totals.len()] }
    }

    /// Says which limit this token passes, if any.
    #[inline(always)]
    pub fn count(&mut self, token: Token) -> Option<String> {
        let Limits { nesting, totals } = self.limits;
        match token {
            Token::Open { .. } if self.open.len() == nesting => {
                return Some(format!("is nested deeper than the limit of {nesting} brackets"));
            }
            Token::Open { key: [] } => self.open.push(None),
            Token::Open { key } => {
                let is_key = |known: &&str| known.as_bytes().eq_ignore_ascii_case(key);
                self.open.push(totals.iter().position(|(keys, ..)| keys.iter().any(is_key)));
            }
            Token::Close => _ = self.open.pop(),
            Token::Member => {
                let total = (*self.open.last()?)?;
                let (_, limit, what) = totals[total];
                self.counts[total] += 1;
                if self.counts[total] > limit {
                    return Some(format!(
                        "from here on, the file has more {what} than the limit of {}",
                        grouped(limit)
                    ));
                }
            }
            _ => {}
        }
        None
    }
}
