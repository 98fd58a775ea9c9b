//! Tells the kinds of file apart by their content.

use std::ops::ControlFlow::{Break, Continue};

use crate::json::lexer::{Token, scan};

/// A kind of file that holds a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Engine Bay's own.
    Scene,
    /// A scene with the inputs of one run.
    Recording,
    /// A conformance case, or a list of them.
    Case,
    /// One of R.U.B.E's JSON files.
    Rube,
    /// One of Tiled's files, as XML or JSON.
    Tiled,
}

/// What a text is meant to be, even if it is damaged. JSON that shows no sign of anything else is a scene.
///
/// The scan ends at `bodies` or `recording`, so a large scene pays nothing for it.
pub fn detect(text: &str) -> Format {
    if is_xml(text) {
        return Format::Tiled;
    }
    let (mut depth, mut is_in_body, mut is_in_item) = (0_usize, false, false);
    let (mut has_layers, mut has_tile_size, mut is_tiled, mut is_rube) = (false, false, false, false);
    let own = scan(text, |_, token| {
        let (key, value) = match token {
            Token::Open { key } => (key, &[][..]),
            Token::Scalar { key, start } => (key, start),
            Token::Close => {
                depth = depth.saturating_sub(1);
                return Continue(());
            }
            _ => return Continue(()),
        };
        let is = |known: &str| known.as_bytes().eq_ignore_ascii_case(key);
        match depth {
            1 if is("bodies") => return Break(Format::Scene),
            1 if is("recording") => return Break(Format::Recording),
            1 if is("stages") => return Break(Format::Case),
            2 if is_in_item && is("stages") => return Break(Format::Case),
            1 => {
                (is_in_body, is_in_item) = (is("body"), key.is_empty());
                has_layers |= is("layers");
                has_tile_size |= is("tilewidth");
                is_tiled |= is("maps") || (is("type") && TILED_TYPES.contains(&value));
                is_rube |= RUBE_KEYS.into_iter().any(is);
            }
            // A `body` alone may be a typo for `bodies`.
            3 if is_in_body => {
                is_rube |= is("fixture") || (is("type") && value.first().is_some_and(u8::is_ascii_digit));
            }
            _ => {}
        }
        depth += usize::from(matches!(token, Token::Open { .. }));
        Continue(())
    });
    match own {
        Break(format) => format,
        _ if is_tiled || (has_layers && has_tile_size) => Format::Tiled,
        _ if is_rube => Format::Rube,
        _ => Format::Scene,
    }
}

const TILED_TYPES: [&[u8]; 3] = [b"\"map\"", b"\"tileset\"", b"\"template\""];
const RUBE_KEYS: [&str; 5] =
    ["metaworld", "velocityIterations", "stepsPerSecond", "autoClearForces", "continuousPhysics"];

pub(crate) fn is_xml(text: &str) -> bool {
    text.trim_start().starts_with('<')
}
