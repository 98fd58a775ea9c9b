//! Texts and arrays that cross the boundary.
//!
//! The header asks that each pointer be null or valid. The crate is linked only from C, so no Rust code can break that
//! promise. Pointers to single values need nothing here: they arrive as `Option`s of references.

use std::ffi::{CStr, CString, c_char};

use crate::status::{Result, invalid, required};

/// A `const char *`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Text(*const c_char);

impl Text {
    /// cbindgen:ignore
    pub(crate) const NULL: Text = Text(std::ptr::null());

    /// It is valid for as long as `text` is.
    pub(crate) fn of(text: &CStr) -> Text {
        Text(text.as_ptr())
    }

    pub(crate) fn get(&self, what: &str) -> Result<&str> {
        required(self.optional(what)?, what)
    }

    pub(crate) fn optional(&self, what: &str) -> Result<Option<&str>> {
        // SAFETY: a text from C that is not null ends with a zero, and lasts for the call.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) });
        text.map(|text| text.to_str().map_err(|_| invalid(what, "is not UTF-8"))).transpose()
    }

    /// An empty one is none, as it is in what the library returns.
    pub(crate) fn name(&self) -> Result<Option<&str>> {
        Ok(self.optional("name")?.filter(|name| !name.is_empty()))
    }
}

/// An empty one, so that a result can always be printed or compared.
impl Default for Text {
    fn default() -> Text {
        Text::of(c"")
    }
}

/// The items of an array from C.
///
/// # Safety
/// Unless it is null, `items` must lead to `count` items that last for `'a`.
pub(crate) unsafe fn array<'a, T>(items: *const T, count: usize, what: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // A negative `int` arrives as such a count.
    if count > u32::MAX as usize / size_of::<T>() {
        return Err(invalid(what, format_args!("cannot have {count} items")));
    }
    required((!items.is_null()).then_some(()), what)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(items, count) })
}

/// A zero inside the text would cut it short, so it becomes U+FFFD.
pub(crate) fn terminated(text: &str) -> CString {
    CString::new(text).or_else(|_| CString::new(text.replace('\0', "\u{fffd}"))).unwrap_or_default()
}

/// The texts that one function has returned, which last until its next call.
#[derive(Default)]
pub(crate) struct Texts(Vec<CString>);

impl Texts {
    pub fn keep(&mut self, text: Option<&str>) -> Text {
        text.map(|text| Text::of(self.0.push_mut(terminated(text)))).unwrap_or_default()
    }
}

/// The array that one function has returned, with its texts.
pub(crate) struct Lent<T> {
    pub items: Vec<T>,
    pub texts: Texts,
}

impl<T> Lent<T> {
    /// Puts these in place of the last, in the same memory.
    pub fn fill<S>(
        &mut self,
        source: impl IntoIterator<Item = S>,
        mut convert: impl FnMut(S, &mut Texts) -> T,
    ) -> &[T] {
        self.items.clear();
        self.texts.0.clear();
        self.items.extend(source.into_iter().map(|item| convert(item, &mut self.texts)));
        &self.items
    }
}

impl Lent<Text> {
    pub fn all(&mut self, texts: &[String]) -> &[Text] {
        self.fill(texts, |text, kept| kept.keep(Some(text)))
    }

    pub fn one(&mut self, text: Option<&str>) -> Text {
        self.fill([text], |text, kept| kept.keep(text))[0]
    }
}

impl<T> Default for Lent<T> {
    fn default() -> Self {
        Lent { items: Vec::new(), texts: Texts::default() }
    }
}
