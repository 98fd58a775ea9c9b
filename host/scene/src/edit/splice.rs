//! Changing the values of a JSON text, and nothing around them.
//!
//! A change is a few replaced ranges, found with the reader's spans. A syntax tree that keeps comments takes twenty
//! times the memory of its text, which a scene of a million bodies cannot spare.

use std::ops::Range;

use serde_json::Value;

use super::value::{read, same};
use crate::error::Step;
use crate::json::{self, Json};
use crate::print;
use crate::verbatim::{verbatim, verbatim_text};

/// How a file breaks and indents its lines.
#[derive(Clone, Debug)]
pub struct Style {
    newline: &'static str,
    indent: String,
}

impl Style {
    pub fn of(text: &str) -> Style {
        let newline = match text.find(['\r', '\n']).map(|at| &text[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        };
        let keyed = text.split(['\r', '\n']).take(100).filter(|line| line.trim_start().starts_with('"'));
        let indent = keyed.map(leading_space).find(|it| !it.is_empty()).unwrap_or("  ");
        Style { newline, indent: indent.into() }
    }

    /// A value for a line that is indented so, on more lines if it is long.
    fn print(&self, value: &Value, indent: &str) -> String {
        let printed = print::value(value, indent.len());
        let mut lines = printed.split('\n');
        let first = lines.next().unwrap_or_default().to_owned();
        lines.fold(first, |text, line| {
            let deeper = self.indent.repeat(leading_space(line).len() / print::INDENT);
            text + self.newline + indent + &deeper + line.trim_start()
        })
    }
}

/// A member to add to an object or a list.
pub struct Addition<'v> {
    /// How many of the present members come before it.
    pub place: usize,
    pub key: Option<&'v str>,
    pub content: Content<'v>,
}

#[derive(Clone, Copy)]
pub enum Content<'v> {
    Value(&'v Value),
    /// A value as it was written, with its comments.
    Text(&'v str),
}

struct Member {
    key: Option<String>,
    /// Of its key, or else of its value.
    start: usize,
    value: Range<usize>,
}

/// A well-formed text, and the replacements that have been planned in it.
pub struct Splices<'t> {
    text: &'t str,
    json: Json<'t>,
    style: &'t Style,
    planned: Vec<(Range<usize>, String)>,
}

impl<'t> Splices<'t> {
    pub fn new(text: &'t str, style: &'t Style) -> Splices<'t> {
        let json = Json::new(text, "").expect("an editor's text stays well formed");
        Splices { text, json, style, planned: Vec::new() }
    }

    /// The last value that the text has along a path, and how many steps lead to it.
    pub fn deepest(&self, path: &[Step]) -> (usize, Range<usize>) {
        let found = self.json.follow(path).zip(1..).last();
        let (value, depth) = found.unwrap_or((self.json.root(), 0));
        (depth, self.json.span(value))
    }

    pub fn written(&self, span: Range<usize>) -> &str {
        &self.text[span]
    }

    /// Without its comments.
    pub fn standard(&self, span: Range<usize>) -> &str {
        self.json.slice(span)
    }

    pub fn count(&self, container: Range<usize>) -> usize {
        self.members(container).len()
    }

    /// The place of a member of an object or a list.
    pub fn place(&self, container: Range<usize>, step: &Step) -> Option<usize> {
        match step {
            Step::Key(key) => self.members(container).iter().rposition(|it| it.key.as_ref() == Some(key)),
            Step::Index(index) => Some(*index),
        }
    }

    /// Where a new key reads best: a name first, and a scene's settings above its long lists.
    pub fn place_for(&self, object: Range<usize>, key: &str) -> usize {
        place_for(&self.members(object), key)
    }

    pub fn replace(&mut self, span: Range<usize>, content: Content) {
        let text = self.content(content, indent_at(self.text, span.start));
        self.planned.push((span, text));
    }

    /// Gives a value another, in which all that is equal keeps its text.
    pub fn update(&mut self, span: Range<usize>, new: &Value) {
        match (self.text.as_bytes()[span.start], new) {
            (b'{', Value::Object(fields)) => {
                let members = self.members(span.clone());
                let given = |key: &str| fields.get(key).filter(|it| !it.is_null());
                let mut removed = Vec::new();
                for (place, member) in members.iter().enumerate() {
                    match member.key.as_deref().and_then(given) {
                        Some(value) => self.update(member.value.clone(), value),
                        None if self.standard(member.value.clone()) == "null" => {}
                        None => removed.push(place),
                    }
                }
                let present: std::collections::HashSet<_> =
                    members.iter().map(|it| it.key.as_deref()).collect();
                let mut added: Vec<_> = print::sorted(fields)
                    .filter(|(key, _)| !present.contains(&Some(key)))
                    .map(|(key, value)| Addition {
                        place: place_for(&members, key),
                        key: Some(key),
                        content: Content::Value(value),
                    })
                    .collect();
                added.sort_by_key(|it| it.place);
                self.rearrange(span, &removed, &added);
            }
            (b'[', Value::Array(items)) => {
                let members = self.members(span.clone());
                let is_same =
                    |(old, new): &(&Member, &Value)| same(&read(self.standard(old.value.clone())), new);
                let tail = members.iter().rev().zip(items.iter().rev()).take_while(is_same).count();
                let (old, new) = (members.len() - tail, items.len() - tail);
                let head = members[..old].iter().zip(&items[..new]).take_while(is_same).count();
                for (member, item) in members[head..old].iter().zip(&items[head..new]) {
                    self.update(member.value.clone(), item);
                }
                let added = items[old.min(new)..new].iter();
                let added =
                    added.map(|item| Addition { place: old, key: None, content: Content::Value(item) });
                self.rearrange(span, &Vec::from_iter(new..old), &Vec::from_iter(added));
            }
            _ if verbatim_text(new).is_some() && verbatim(self.standard(span.clone())) == *new => {}
            _ if same(&read(self.standard(span.clone())), new) => {}
            _ => self.replace(span, Content::Value(new)),
        }
    }

    /// Removes and adds members of an object or a list. Both are in the order of their places.
    pub fn rearrange(&mut self, container: Range<usize>, removed: &[usize], added: &[Addition]) {
        if removed.is_empty() && added.is_empty() {
            return;
        }
        let members = self.members(container.clone());
        let kept: Vec<_> = (0..members.len()).filter(|it| removed.binary_search(it).is_err()).collect();
        let has_comments = self.text[container.clone()].contains("//");
        for &place in removed {
            self.cut(&members[place], kept.last().is_none_or(|&last| last < place), has_comments);
        }
        let (Some(&first), Some(&last)) = (kept.first(), kept.last()) else {
            return self.refill(container, added);
        };
        let has_trailing_comma = members.last().is_some_and(|it| self.comma(it).is_some());
        let (before, mut after) = added.split_at(added.partition_point(|it| it.place <= first));
        // A comment above a key is about that key, and stays with it.
        let top = self.line_end(container.start + 1).filter(|_| first == 0 && members[0].key.is_some());
        for addition in before {
            let (start, indent) = (members[first].start, indent_at(self.text, members[first].start));
            let (text, new_line) =
                (self.member_text(addition, indent), [self.style.newline, indent].concat());
            self.planned.push(match top {
                Some(top) => (top..top, format!("{new_line}{text},")),
                None if self.starts_line(start) => (start..start, format!("{text},{new_line}")),
                None => (start..start, format!("{text}, ")),
            });
        }
        for (order, &place) in kept.iter().enumerate() {
            let next = kept.get(order + 1).copied().unwrap_or(usize::MAX);
            let following =
                after.split_off(..after.partition_point(|it| it.place <= next)).unwrap_or_default();
            if place == last || !following.is_empty() {
                self.follow(&members[place], following, place < last || has_trailing_comma);
            }
        }
    }

    /// The text with all that was planned.
    pub fn finish(mut self) -> String {
        self.planned.sort_by_key(|(range, _)| (range.start, !range.is_empty()));
        let (mut text, mut done) = (String::with_capacity(self.text.len()), 0);
        for (range, new) in &self.planned {
            text += &self.text[done..range.start.max(done)];
            text += new;
            done = done.max(range.end);
        }
        text + &self.text[done..]
    }

    /// Puts members after one that stays, laid out as that is.
    fn follow(&mut self, member: &Member, added: &[Addition], ends_with_comma: bool) {
        let (comma, end) = (self.comma(member), member.value.end);
        match (comma, ends_with_comma || !added.is_empty()) {
            (None, true) => self.planned.push((end..end, ",".into())),
            (Some(comma), false) => self.planned.push((comma..comma + 1, String::new())),
            _ => {}
        }
        let (end, indent) = (comma.map_or(end, |it| it + 1), indent_at(self.text, member.start));
        let line_end = self.line_end(end).filter(|_| self.starts_line(member.start));
        let gap = line_end.map_or(" ".into(), |_| [self.style.newline, indent].concat());
        for (order, addition) in added.iter().enumerate() {
            let comma = if ends_with_comma || order + 1 < added.len() { "," } else { "" };
            let at = line_end.unwrap_or(end);
            self.planned.push((at..at, format!("{gap}{}{comma}", self.member_text(addition, indent))));
        }
    }

    /// Fills a container of which no member stays. Its comments do.
    fn refill(&mut self, container: Range<usize>, added: &[Addition]) {
        let (inside, newline) = (container.start + 1..container.end - 1, self.style.newline);
        let mut left = Splices::new("", self.style);
        left.text = &self.text[inside.clone()];
        let cuts = self.planned.extract_if(.., |(range, _)| inside.contains(&range.start));
        left.planned = cuts.map(|(it, new)| (it.start - inside.start..it.end - inside.start, new)).collect();
        let left = left.finish();

        let outer = indent_at(self.text, container.start);
        let is_object = self.text.as_bytes()[container.start] == b'{';
        let is_long = |it: &Addition| match it.content {
            Content::Value(value) if is_object => {
                value.as_array().is_some_and(|it| it.iter().any(Value::is_object))
            }
            Content::Value(value) => value.is_object(),
            Content::Text(text) => !is_object && text.starts_with('{'),
        };
        let has_comments = !left.trim().is_empty();
        let text = if added.is_empty() {
            if has_comments { left } else { String::new() }
        } else if has_comments || added.iter().any(is_long) {
            let indent = [outer, &self.style.indent].concat();
            let lines: Vec<_> =
                added.iter().map(|it| [newline, &indent, &self.member_text(it, &indent)].concat()).collect();
            [left.trim_end(), &lines.join(","), newline, outer].concat()
        } else {
            let members: Vec<_> = added.iter().map(|it| self.member_text(it, outer)).collect();
            let pad = if is_object { " " } else { "" };
            [pad, &members.join(", "), pad].concat()
        };
        self.planned.push((inside, text));
    }

    /// Removes a member with its comma. One that has its lines to itself takes them along, with the comment at their end.
    fn cut(&mut self, member: &Member, is_at_end: bool, has_comments: bool) {
        let end = self.comma(member).map_or(member.value.end, |comma| comma + 1);
        let before = self.text[..member.start].trim_end_matches([' ', '\t']);
        let range = match (self.starts_line(member.start), self.line_end(end)) {
            (true, Some(line_end)) => before.len() - if before.ends_with("\r\n") { 2 } else { 1 }..line_end,
            // The bracket moves up to the line above, unless that may end in a comment.
            (true, None) if is_at_end && !has_comments => before.trim_end().len()..end,
            (false, line_end) if is_at_end || line_end.is_some() => before.len()..end,
            _ => member.start..end + leading_space(&self.text[end..]).len(),
        };
        self.planned.push((range, String::new()));
    }

    fn member_text(&self, addition: &Addition, indent: &str) -> String {
        let key = addition.key.map_or(String::new(), |key| format!("{}: ", Value::from(key)));
        key + &self.content(addition.content, indent)
    }

    fn content(&self, content: Content, indent: &str) -> String {
        match content {
            Content::Value(value) => self.style.print(value, indent),
            Content::Text(text) => {
                text.replace("\r\n", "\n").replace('\r', "\n").replace('\n', self.style.newline)
            }
        }
    }

    fn members(&self, container: Range<usize>) -> Vec<Member> {
        let mut all = Vec::new();
        json::members(self.standard(container), |key, value| {
            let (start, value) = (self.json.span(key.unwrap_or(value)).start, self.json.span(value));
            let key = key.and_then(json::string).map(|key| key.to_ascii_lowercase());
            all.push(Member { key, start, value });
            true
        });
        all
    }

    /// The offset of the comma after a member.
    fn comma(&self, member: &Member) -> Option<usize> {
        let at = self.skip_comments(member.value.end, true);
        self.text[at..].starts_with(',').then_some(at)
    }

    /// The end of the line, if only comments lie between an offset and that.
    fn line_end(&self, offset: usize) -> Option<usize> {
        Some(self.skip_comments(offset, false)).filter(|&at| self.text[at..].starts_with(['\r', '\n']))
    }

    fn skip_comments(&self, offset: usize, across_lines: bool) -> usize {
        let is_blank = |c: char| json::lexer::is_invisible(c) && (across_lines || !matches!(c, '\r' | '\n'));
        let mut rest = &self.text[offset..];
        loop {
            rest = rest.trim_start_matches(is_blank);
            rest = if rest.starts_with("//") {
                &rest[rest.find(['\r', '\n']).unwrap_or(rest.len())..]
            } else if let Some((_, after)) = rest.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
                after
            } else {
                return self.text.len() - rest.len();
            };
        }
    }

    fn starts_line(&self, offset: usize) -> bool {
        self.text[..offset].trim_end_matches([' ', '\t']).ends_with(['\r', '\n'])
    }
}

fn place_for(members: &[Member], key: &str) -> usize {
    let has =
        |keys: &[&str]| members.iter().position(|it| it.key.as_deref().is_some_and(|it| keys.contains(&it)));
    match (key, has(&["bodies"])) {
        ("name", _) => has(&["version"]).map_or(0, |place| place + 1),
        ("joints" | "emitters" | "actions" | "expect", _) | (_, None) => members.len(),
        (_, Some(lists)) => lists,
    }
}

/// The white space at the start of the line that holds an offset. Far into a line it counts as none, so that a file
/// of one line is not searched for each of its entries.
pub fn indent_at(text: &str, offset: usize) -> &str {
    const FARTHEST: usize = 1000;
    let from = text.floor_char_boundary(offset.saturating_sub(FARTHEST));
    match text[from..offset].rfind(['\r', '\n']) {
        Some(at) => leading_space(&text[from + at + 1..]),
        None if from == 0 => leading_space(text),
        None => "",
    }
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
