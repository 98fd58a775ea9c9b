//! Rust's strings as C's, with the lifetimes that the ABI promises.

use std::cell::RefCell;
use std::ffi::{CString, c_char};

use crate::abi::{RawClaim, RawConcept, RawDescription, RawSetting, RawSupport, SettingKind, Slice};
use crate::{Description, Setting, SettingRange, Support};

/// The text, with any zero byte replaced.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// A copy of the text that stays valid until this thread lends the next one.
pub fn lend(text: &str) -> *const c_char {
    thread_local!(static LENT: RefCell<CString> = RefCell::default());
    LENT.with_borrow_mut(|lent| {
        *lent = c_string(text);
        lent.as_ptr()
    })
}

/// A copy of the description that is never freed. The host asks once for each load of the library.
pub fn leak_description(description: &Description) -> RawDescription {
    RawDescription {
        name: leak(&description.name),
        version: leak(&description.version),
        summary: leak(&description.summary),
        claims: leak_each(&description.claims, |claim| RawClaim {
            feature: leak(claim.feature.name()),
            support: match claim.support {
                Support::Absent => RawSupport::ABSENT,
                Support::Approximated => RawSupport::APPROXIMATED,
                Support::Native => RawSupport::NATIVE,
            },
            term: leak(&claim.term),
            note: leak(&claim.note),
        }),
        concepts: leak_each(&description.concepts, |concept| RawConcept {
            name: leak(&concept.name),
            term: leak(&concept.term),
        }),
        settings: leak_each(&description.settings, leak_setting),
    }
}

fn leak_setting(setting: &Setting) -> RawSetting {
    let (kind, range, choices): (_, _, &[String]) = match &setting.range {
        SettingRange::Integer(range) => (SettingKind::INTEGER, range.clone(), &[]),
        SettingRange::Real(range) => (SettingKind::REAL, range.clone(), &[]),
        SettingRange::Choice(choices) => (SettingKind::CHOICE, 0.0..=0.0, choices),
    };
    RawSetting {
        name: leak(&setting.name),
        help: leak(&setting.help),
        kind,
        default_value: setting.default,
        min: *range.start(),
        max: *range.end(),
        choices: leak_each(choices, |choice| leak(choice)),
    }
}

fn leak(text: &str) -> *const c_char {
    c_string(text).into_raw()
}

fn leak_each<T, Raw>(items: &[T], convert: impl Fn(&T) -> Raw) -> Slice<Raw> {
    Slice::of(Vec::leak(items.iter().map(convert).collect()))
}
