//! Compares a Rust plugin's types with the host's. abi_stable prints hundreds of lines for one changed field;
//! this says which field.

use abi_stable::abi_stability::abi_checking::{
    AbiInstability, AbiInstabilityError, check_layout_compatibility,
};
use abi_stable::type_layout::{TLFieldOrFunction, TypeLayout};

/// One change shows up again in every type that contains it.
const SHOWN: usize = 3;

/// A few indented lines, each after a line feed, or `None` if the layouts agree.
pub fn differences(ours: &'static TypeLayout, theirs: &'static TypeLayout) -> Option<String> {
    let report = check_layout_compatibility(ours, theirs).err()?;
    let mut findings: Vec<_> = report.errors.iter().flat_map(|error| findings(ours, theirs, error)).collect();
    // A size that differs is the effect of a cause that is listed too, unless nothing else is.
    if findings.iter().any(|finding| !finding.is_effect) {
        findings.retain(|finding| !finding.is_effect);
    }
    let mut lines: Vec<String> = Vec::new();
    for Difference { line, .. } in findings {
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    if lines.len() > SHOWN {
        let more = lines.len() - SHOWN;
        lines.truncate(SHOWN);
        lines.push(format!("and {more} more"));
    }
    Some(lines.iter().map(|line| format!("\n  {line}")).collect())
}

struct Difference {
    line: String,
    is_effect: bool,
}

fn findings(
    our_table: &'static TypeLayout,
    their_table: &'static TypeLayout,
    error: &AbiInstabilityError,
) -> Vec<Difference> {
    // Walk down to the types that differ, and note the last field that belongs to one of the API's own types.
    let (mut ours, mut theirs, mut place) = (our_table, their_table, our_table.name().to_owned());
    let mut in_function = false;
    for step in &error.stack_trace {
        match (step.expected, step.found) {
            (TLFieldOrFunction::Field(our_field), TLFieldOrFunction::Field(their_field)) => {
                if in_function {
                    place = format!("{place}({})", our_field.name());
                } else if ours.package() == our_table.package() && ours.name() != "Slice" {
                    place = format!("{}.{}", ours.name(), our_field.name());
                }
                (ours, theirs, in_function) = (our_field.layout(), their_field.layout(), false);
            }
            _ => in_function = true,
        }
    }
    let owner = if in_function { &place } else { ours.name() };

    let finding = |difference: &AbiInstability| {
        let is_effect = matches!(difference, AbiInstability::Size(_) | AbiInstability::Alignment(_));
        let line = match difference {
            AbiInstability::UnexpectedField(field) => {
                format!(
                    "{owner}: the host has `{}` where the plugin has `{}`",
                    field.expected.name(),
                    field.found.name()
                )
            }
            AbiInstability::FieldCountMismatch(_) if in_function => format!("{owner}: the parameters differ"),
            AbiInstability::FieldCountMismatch(_) => format!("{owner}: {}", unmatched_fields(ours, theirs)),
            AbiInstability::Name(name) => {
                format!("{place}: {} in the host, {} in the plugin", name.expected, name.found)
            }
            AbiInstability::Size(size) => {
                format!("{owner}: {} bytes in the host, {} in the plugin", size.expected, size.found)
            }
            AbiInstability::PackageVersion(version) => {
                format!(
                    "{}: {} in the host, {} in the plugin",
                    ours.package(),
                    version.expected,
                    version.found
                )
            }
            _ => format!("{place}: its type is declared differently"),
        };
        Difference { line, is_effect }
    };
    error.errs.iter().map(finding).collect()
}

fn unmatched_fields(ours: &TypeLayout, theirs: &TypeLayout) -> String {
    let names = |layout: &TypeLayout| -> Vec<_> {
        layout.get_fields().into_iter().flatten().map(|field| field.name()).collect()
    };
    let (ours, theirs) = (names(ours), names(theirs));
    let (verb, longer, shorter) =
        if theirs.len() > ours.len() { ("adds", theirs, ours) } else { ("lacks", ours, theirs) };
    let unmatched: Vec<_> = longer.into_iter().filter(|name| !shorter.contains(name)).collect();
    format!("the plugin {verb} `{}`", unmatched.join("`, `"))
}
