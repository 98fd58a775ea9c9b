//! The terms that are queries.
//!
//! ```text
//! query       ("ray" | "clearance") subject direction [NAME] | "sees" subject NAME | "overlaps" subject [POINT] [NAME]
//! subject     NAME | POINT
//! direction   "up" | "down" | "left" | "right" | (NUMBER | POINT) ["local"]
//! ```

use enginebay_api::Rotation;

use super::Mistake;
use super::names::Role;
use super::node::Node;
use super::parse::{Parsed, Parser, number};
use super::queries::{DIRECTIONS, Direction, Point, Query, Subject, Word};
use super::selection::Bodies;
use crate::MinMax;

impl Parser<'_> {
    pub(super) fn query(&mut self, word: Word) -> Parsed<Node> {
        let subject = match self.point()? {
            Some(point) if word == Word::Overlaps => Subject::Area([point, self.point()?.unwrap_or(point)]),
            Some(_) if word == Word::Clearance => {
                return Err(Mistake("`clearance` needs a body; `ray` measures from a point".into()));
            }
            Some(point) => Subject::Area([point; 2]),
            None => Subject::Bodies(Bodies::new(self.name(Role::Body)?)),
        };
        let direction = matches!(word, Word::Ray | Word::Clearance).then(|| self.direction()).transpose()?;
        let among = self.name(Role::Body);
        let among = if word == Word::Sees { Some(among?) } else { among.ok() };
        Ok(Node::Query(Box::new(Query { word, subject, direction, among: among.map(Bodies::new) })))
    }

    fn direction(&mut self) -> Parsed<Direction> {
        if let Some(direction) = self.take_word(&DIRECTIONS) {
            return Ok(direction);
        }
        let way = match self.point()? {
            Some([0.0, 0.0]) => return Err(Mistake("a direction must not be `[0, 0]`".into())),
            Some(way) => way.map(|it| it / way[0].abs().at_least(way[1].abs())),
            None if self.written().and_then(number).is_some() => heading(self.number()?),
            None => {
                return Err(self.expected("a direction: `up`, `down`, `left`, `right`, degrees, or `[x, y]`"));
            }
        };
        Ok(if self.take_word(&[("local", ())]).is_some() {
            Direction::Local(way)
        } else {
            Direction::Fixed(way)
        })
    }

    /// `[x, y]`, if the next word opens a square bracket.
    fn point(&mut self) -> Parsed<Option<Point>> {
        if !self.written().is_some_and(|word| word.starts_with('[')) {
            return Ok(None);
        }
        let mistake = self.expected("a point, such as `[3, -1.5]`, with a space after it");
        let Some(text) = self.take_through(']') else { return Err(mistake) };
        let parts = text[1..text.len() - 1].split_once(',');
        parts.and_then(|(x, y)| Some([number(x.trim())?, number(y.trim())?])).map(Some).ok_or(mistake)
    }
}

/// Whole quarter turns are exact, so that such a ray stays on its line.
fn heading(degrees: f64) -> Point {
    let quarters = (degrees / 90.0).floor();
    let Rotation { cos, sin } = Rotation::new((degrees - 90.0 * quarters).to_radians() as f32);
    (0..quarters.rem_euclid(4.0) as u8).fold([cos, sin].map(f64::from), |[x, y], _| [-y, x])
}
