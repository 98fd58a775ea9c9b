//! From a text to a tree.
//!
//! ```text
//! condition   all ("or" all)*
//! all         test ("and" test)*
//! test        ("(" condition ")" | comparison) ["within" NUMBER]
//! comparison  [NUMBER SIGN] quantity [SIGN NUMBER ["±" NUMBER]] window*
//! quantity    term window*
//! term        PREFIX term | WORD NAME* | WORD "(" condition ")" | query
//! window      ("at" | "until" | "after") (NUMBER | "(" condition ")")
//! ```

use enginebay_text::{grouped, nearest};

use super::bound::{Bound, Limit};
use super::condition::{Comparison, Condition};
use super::measures::{BODY_MEASURES, JOINT_ANGLE, JOINT_MEASURES, Measure, Read, Unit};
use super::names::{Name, Reference, Role};
use super::node::Node;
use super::pairs::{Pair, RELATIONS, Relation};
use super::queries::QUERIES;
use super::selection::{Bodies, Joints};
use super::timing::{Edge, Moment, Timer, Timing, Window};
use super::tokens::{KEYWORDS, Kind, Sign, Token, is_keyword, tokens};
use super::values::Ledger;
use super::words::{ACROSS, EDGES, OF_THE_WORLD, OTHER_WORDS, OVER_TIME, TIMINGS, advice, shown};
use super::{MAX_LENGTH, Mistake, Needs};
use crate::{CounterName, Invalid, MinMax};

/// Brackets and prefixes inside each other.
const MAX_DEPTH: usize = 32;

/// A text, and what parsing it has found out.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub text: String,
    pub needs: Needs,
    /// In the order of the text.
    pub references: Vec<Reference>,
    /// Each with the name of its bodies, unless it is the scene's.
    pub counters: Vec<(CounterName, Option<Name>)>,
    pub awaited_time: f64,
}

pub(super) type Parsed<T> = Result<T, Mistake>;

pub fn quantity(text: &str) -> Parsed<(Node, Source)> {
    let mut parser = Parser::new(text)?;
    let node = parser.quantity()?;
    if matches!(parser.peek(), Some(Kind::Sign(sign)) if !matches!(sign, Sign::Open | Sign::Close)) {
        let problem = "this is a condition, and a number is needed; `first (...)` around it gives the time at \
                       which it holds";
        return Err(Mistake(problem.into()));
    }
    parser.finish(node)
}

pub fn condition(text: &str) -> Parsed<(Condition, Source)> {
    let mut parser = Parser::new(text)?;
    let condition = parser.condition()?;
    parser.finish(condition)
}

pub(super) struct Parser<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    /// The index of the next token.
    at: usize,
    depth: usize,
    source: Source,
    /// How many terms so far need an engine's report.
    reported_terms: usize,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str) -> Parsed<Parser<'t>> {
        if text.chars().nth(MAX_LENGTH).is_some() {
            return Err(Mistake(format!("is longer than the limit of {} characters", grouped(MAX_LENGTH))));
        }
        let source = Source { text: text.into(), ..Source::default() };
        Ok(Parser { text, tokens: tokens(text)?, at: 0, depth: 0, source, reported_terms: 0 })
    }

    fn finish<T>(self, tree: T) -> Parsed<(T, Source)> {
        let Some(word) = self.written() else { return Ok((tree, self.source)) };
        let advice = match nearest(word, KEYWORDS) {
            _ if word == ")" => "; no `(` is open".into(),
            Some(keyword) if !is_keyword(word) => format!("; did you mean `{keyword}`?"),
            _ => self.quoting_advice().into(),
        };
        Err(Mistake(format!("`{}` is unexpected after `{}`{advice}", shown(word), self.before())))
    }

    fn condition(&mut self) -> Parsed<Condition> {
        self.joined("or", Condition::Any, |parser| parser.joined("and", Condition::All, Parser::test))
    }

    fn joined(
        &mut self,
        keyword: &str,
        join: fn(Vec<Condition>) -> Condition,
        part: impl Fn(&mut Self) -> Parsed<Condition>,
    ) -> Parsed<Condition> {
        let mut parts = vec![part(self)?];
        while self.take_word(&[(keyword, ())]).is_some() {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn test(&mut self) -> Parsed<Condition> {
        let (start, reported) = (self.at, self.reported_terms);
        let is_bracketed = self.peek() == Some(&Kind::Sign(Sign::Open));
        let condition = if is_bracketed { self.bracketed()? } else { self.comparison()? };
        let written = self.since(start);
        if self.take_word(&[("within", ())]).is_none() {
            return Ok(condition);
        }
        let high = Some(Limit { value: self.seconds()?, inclusive: true });
        Ok(Condition::Comparison(Box::new(Comparison {
            text: if is_bracketed { format!("first {written}") } else { format!("first ({written})") },
            node: Node::Timer(Timer::new(Timing::First, condition, self.reported_terms == reported)),
            bound: Bound::Range { low: None, high },
        })))
    }

    fn bracketed(&mut self) -> Parsed<Condition> {
        if !self.take_sign(Sign::Open) {
            return Err(self.expected("a condition in brackets, such as `(x cart > 30)`"));
        }
        let condition = self.nested(Parser::condition)?;
        if self.take_sign(Sign::Close) { Ok(condition) } else { Err(self.expected("`)`")) }
    }

    fn comparison(&mut self) -> Parsed<Condition> {
        let (mut low, mut high) = (None, None);
        if self.written().and_then(number).is_some() {
            let value = self.number()?;
            let (is_less, inclusive) = self.inequality().ok_or_else(|| self.expected("`<` or `>`"))?;
            *(if is_less { &mut low } else { &mut high }) = Some(Limit { value, inclusive });
        }
        let start = self.at;
        let node = self.quantity()?;
        let text = self.since(start);
        let is_open = low.is_none() && high.is_none();
        let bound = if let Some((is_less, inclusive)) = self.inequality() {
            let limit = Limit { value: self.number()?, inclusive };
            if (if is_less { &mut high } else { &mut low }).replace(limit).is_some() {
                return Err(Mistake(format!("both signs around `{}` must point the same way", shown(&text))));
            }
            Bound::Range { low, high }
        } else if is_open && self.take_sign(Sign::Equal) {
            let value = self.number()?;
            let tolerance = if self.take_sign(Sign::PlusMinus) { self.number()? } else { 0.0 };
            if tolerance < 0.0 {
                return Err(Mistake("a tolerance must be zero or more".into()));
            }
            Bound::Near { value, tolerance }
        } else if !is_open {
            Bound::Range { low, high }
        } else if is_count(&node) {
            Bound::Range { low: Some(Limit { value: 0.0, inclusive: false }), high }
        } else {
            return Err(self.expected("a bound, such as `> 30` or `= 5 ± 0.1`"));
        };
        let start = self.at;
        let node = self.windows(node)?;
        let text = format!("{text} {}", self.since(start)).trim_end().into();
        Ok(Condition::Comparison(Box::new(Comparison { text, node, bound })))
    }

    /// Whether it is `<` or `<=`, and whether it allows equality.
    fn inequality(&mut self) -> Option<(bool, bool)> {
        let signs = [Sign::Less, Sign::AtMost, Sign::Greater, Sign::AtLeast];
        let sign = signs.into_iter().find(|&sign| self.take_sign(sign))?;
        Some((matches!(sign, Sign::Less | Sign::AtMost), matches!(sign, Sign::AtMost | Sign::AtLeast)))
    }

    fn quantity(&mut self) -> Parsed<Node> {
        let term = self.term()?;
        self.windows(term)
    }

    fn windows(&mut self, node: Node) -> Parsed<Node> {
        let Some(edge) = self.take_word(&EDGES) else { return Ok(node) };
        let moment = match self.peek() {
            Some(Kind::Sign(Sign::Open)) => Moment::First(self.timer(Timing::First)?),
            _ => Moment::Time(self.seconds()?),
        };
        if let (Moment::Time(time), Edge::At | Edge::After) = (&moment, edge) {
            self.source.awaited_time = self.source.awaited_time.at_least(*time);
        }
        self.nested(|parser| {
            parser.windows(Node::Window(Box::new(Window { edge, moment, node, kept: None })))
        })
    }

    fn timer(&mut self, kind: Timing) -> Parsed<Timer> {
        let reported = self.reported_terms;
        let condition = self.bracketed()?;
        Ok(Timer::new(kind, condition, self.reported_terms == reported))
    }

    fn term(&mut self) -> Parsed<Node> {
        let measures = |list: &[Measure]| list.iter().map(|it| (it.word, *it)).collect::<Vec<_>>();
        let relations: Vec<_> = RELATIONS.iter().map(|&(word, unit, it)| (word, (unit, it))).collect();
        Ok(if let Some(fold) = self.take_word(&OVER_TIME) {
            Node::OverTime(fold, Box::new(self.nested(Parser::term)?), Ledger::default())
        } else if let Some(fold) = self.take_word(&ACROSS) {
            Node::Across(fold, Box::new(self.nested(Parser::term)?))
        } else if let Some(kind) = self.take_word(&TIMINGS) {
            Node::Timer(self.timer(kind)?)
        } else if let Some(node) = self.take_word(&OF_THE_WORLD) {
            if self.peek() == Some(&Kind::Sign(Sign::Open)) && node.unit() == Unit::Time {
                return Err(Mistake("`time` takes no condition; did you mean `first`?".into()));
            }
            node
        } else if let Some(measure) = self.take_word(&measures(BODY_MEASURES)) {
            self.of_body(measure)?
        } else if let Some(measure) = self.take_word(&measures(JOINT_MEASURES)) {
            self.need(Needs { reactions: matches!(measure.read, Read::Reaction(_)), ..Needs::default() });
            Node::OfJoints(measure, Joints::new(self.name(Role::Joint)?))
        } else if let Some((unit, relation)) = self.take_word(&relations) {
            self.of_pair(unit, relation)?
        } else if let Some(word) = self.take_word(&QUERIES) {
            self.query(word)?
        } else {
            match self.take_word(&OTHER_WORDS.map(|word| (word, word))) {
                Some("abs") => self.abs()?,
                Some("counter") => self.counter()?,
                Some("broken") => Node::Broken(Joints::new(self.name(Role::Joint)?)),
                Some(_) if self.peek() == Some(&Kind::Sign(Sign::Open)) => Node::Count(self.bracketed()?),
                Some(_) => Node::Number(Bodies::new(self.name(Role::Body)?)),
                None => return Err(self.unknown_word()),
            }
        })
    }

    fn abs(&mut self) -> Parsed<Node> {
        match self.nested(Parser::term)? {
            Node::OverTime(..) => {
                Err(Mistake("`abs` goes after `max`, `min` or `mean`: `max abs vy ball`".into()))
            }
            node => Ok(Node::Abs(Box::new(node))),
        }
    }

    fn counter(&mut self) -> Parsed<Node> {
        let name = match (self.peek(), self.written()) {
            (Some(Kind::Quoted(name)), _) => name.as_str(),
            (Some(Kind::Word), Some(word)) if !is_keyword(word) => word,
            _ => return Err(self.expected("the name of a counter")),
        };
        let name = name.parse().map_err(|invalid: Invalid| Mistake(invalid.to_string()))?;
        self.at += 1;
        let bodies = self.name(Role::Body).ok();
        self.source.counters.push((name, bodies.clone()));
        Ok(Node::Counter(name, bodies.map(Bodies::new)))
    }

    fn of_body(&mut self, measure: Measure) -> Parsed<Node> {
        let is_angle = measure.word == "angle";
        let name = self.name(if is_angle { Role::BodyOrJoint } else { Role::Body })?;
        let of_bodies = Node::OfBodies(measure, Bodies::new(name.clone()));
        Ok(match is_angle && !matches!(name, Name::Id(_)) {
            true => Node::Either(Box::new([of_bodies, Node::OfJoints(JOINT_ANGLE, Joints::new(name))])),
            false => of_bodies,
        })
    }

    fn of_pair(&mut self, unit: Unit, relation: Relation) -> Parsed<Node> {
        self.need(Needs {
            events: relation.is_count() || relation.event_kind().is_some(),
            blows: matches!(relation, Relation::Blows(_)),
            contacts: matches!(relation, Relation::Contacts(..)),
            reactions: false,
        });
        let role = if relation.is_between_solids() { Role::Solid } else { Role::Body };
        let a = self.name(role.clone())?;
        let b = match relation {
            Relation::Placement(_) => Some(self.name(Role::Opposite(a.clone()))?),
            _ => self.name(role).ok(),
        };
        Ok(Node::Pair(Box::new(Pair::new(relation, unit, a, b))))
    }

    pub(super) fn name(&mut self, role: Role) -> Parsed<Name> {
        let name = match (self.peek(), self.written()) {
            (Some(Kind::Quoted(name)), _) => Name::Plain(name.clone()),
            (Some(Kind::Word), Some(word)) if !is_keyword(word) => Name::of_word(word),
            _ if role == Role::Joint => return Err(self.expected("the name of a joint")),
            _ => return Err(self.expected("the name of a body")),
        };
        self.source.references.push(Reference {
            name: name.clone(),
            role,
            span: self.tokens[self.at].span.clone(),
        });
        self.at += 1;
        Ok(name)
    }

    pub(super) fn number(&mut self) -> Parsed<f64> {
        let written = self.written().unwrap_or_default();
        let Some(value) = number(written) else {
            return Err(self.expected(match written.trim_start_matches('-').starts_with(char::is_numeric) {
                true => "a number with a decimal point and no unit",
                false => "a number",
            }));
        };
        self.at += 1;
        Ok(value)
    }

    fn seconds(&mut self) -> Parsed<f64> {
        let seconds = self.number()?;
        self.take_word(&[("s", ()), ("seconds", ())]);
        if seconds < 0.0 { Err(Mistake("a time must be zero or more".into())) } else { Ok(seconds) }
    }

    fn need(&mut self, needs: Needs) {
        self.source.needs = self.source.needs | needs;
        self.reported_terms += usize::from(needs != Needs::default());
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(Mistake(format!("is nested deeper than the limit of {MAX_DEPTH}")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn peek(&self) -> Option<&Kind> {
        self.tokens.get(self.at).map(|token| &token.kind)
    }

    /// The next token's text.
    pub(super) fn written(&self) -> Option<&'t str> {
        self.tokens.get(self.at).map(|token| &self.text[token.span.clone()])
    }

    fn take_sign(&mut self, sign: Sign) -> bool {
        let is_next = self.peek() == Some(&Kind::Sign(sign));
        self.at += usize::from(is_next);
        is_next
    }

    /// What the next word means, if the table has it in any letter case.
    pub(super) fn take_word<T: Clone>(&mut self, table: &[(&str, T)]) -> Option<T> {
        let written = self.written()?;
        let (_, meaning) = table.iter().find(|(word, _)| word.eq_ignore_ascii_case(written))?;
        self.at += 1;
        Some(meaning.clone())
    }

    /// Takes the tokens up to the first that ends in this letter, and returns their text.
    pub(super) fn take_through(&mut self, last: char) -> Option<&'t str> {
        let rest = &self.tokens[self.at..];
        let count = 1 + rest.iter().position(|token| self.text[token.span.clone()].ends_with(last))?;
        self.at += count;
        Some(&self.text[rest[0].span.start..rest[count - 1].span.end])
    }

    fn end_of_last(&self) -> usize {
        self.tokens[..self.at].last().map_or(0, |token| token.span.end)
    }

    /// The text of the tokens that have been taken from that one on.
    fn since(&self, start: usize) -> String {
        self.tokens[start..self.at]
            .first()
            .map_or("", |it| &self.text[it.span.start..self.end_of_last()])
            .into()
    }

    fn before(&self) -> String {
        shown(&self.since(0))
    }

    pub(super) fn expected(&self, what: &str) -> Mistake {
        let place = if self.at == 0 { String::new() } else { format!(" after `{}`", self.before()) };
        let found = self.written().map_or(String::new(), |word| format!(", and found `{}`", shown(word)));
        Mistake(format!("expected {what}{place}{found}{}", self.quoting_advice()))
    }

    /// For a word that follows a name.
    fn quoting_advice(&self) -> &'static str {
        let follows_name = self.source.references.last().is_some_and(|it| it.span.end == self.end_of_last());
        let is_word = self.peek() == Some(&Kind::Word) && !self.written().is_some_and(is_keyword);
        if follows_name && is_word { "; a name with spaces goes in single quotes" } else { "" }
    }

    fn unknown_word(&self) -> Mistake {
        let Some(word) = self.written().filter(|_| self.peek() == Some(&Kind::Word)) else {
            return self.expected("a quantity, such as `x cart`");
        };
        let next = self.tokens.get(self.at + 1).map(|token| &self.text[token.span.clone()]);
        Mistake(format!("`{}` is not a quantity; {}", shown(word), advice(word, next)))
    }
}

/// Whether it may stand alone as a condition, meaning that it is above zero.
fn is_count(node: &Node) -> bool {
    match node {
        Node::Pair(pair) => pair.relation.is_count(),
        Node::Query(query) => query.is_count(),
        Node::OfBodies(measure, _) => matches!(measure.word, "asleep" | "held" | "grounded"),
        Node::Window(window) => is_count(&window.node),
        _ => matches!(node, Node::Number(_) | Node::Counter(..) | Node::Broken(_) | Node::Count(_)),
    }
}

pub(super) fn number(word: &str) -> Option<f64> {
    word.replace('−', "-").parse().ok().filter(|it: &f64| (*it as f32).is_finite())
}
