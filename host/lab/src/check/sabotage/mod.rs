//! Tests the suite itself: a good engine with any one thing broken must fail a case of the contract.
//!
//! `mutants` spoils each field of the header's plain structs, and `flaws` breaks the sentences that are about more than
//! one field. A field that has neither, and is not listed in `exemptions`, fails a test here.

mod exemptions;
mod flaws;
mod header;
mod mutants;
mod wrapper;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Case, Part, Verdict, cases};
use header::Header;
use mutants::{Mutant, mutants};
use wrapper::{Entry, SUBJECTS, Saboteur};

fn contract() -> Vec<Case> {
    cases().into_iter().filter(|case| case.part == Part::Contract).collect()
}

/// The mutants of each list and kind, with their places among all.
type ByList = FxHashMap<(&'static str, u32), Vec<(usize, Mutant)>>;

/// Spoils nothing, and notes the mutants that would have changed something.
struct Scout {
    mutants: Rc<ByList>,
    reached: Rc<RefCell<Vec<bool>>>,
}

impl Saboteur for Scout {
    fn entry(&mut self, entry: Entry) -> bool {
        let mut reached = self.reached.borrow_mut();
        for (place, mutant) in self.mutants.get(&(entry.list, entry.kind)).into_iter().flatten() {
            reached[*place] |= mutant.changes(&entry);
        }
        true
    }
}

#[test]
fn spoiling_any_field_for_any_kind_fails_a_case() {
    let mutants: Vec<_> = mutants(&Header::read()).into_iter().filter(|it| !it.1).map(|it| it.0).collect();
    let (cases, count) = (contract(), mutants.len());
    let left = SUBJECTS.into_iter().fold(mutants, |left, subject| survivors(subject, &cases, left));
    let left: Vec<_> = left.iter().map(Mutant::to_string).collect();
    assert!(left.is_empty(), "{} of {count} fail no case:\n{}", left.len(), left.join("\n"));
}

/// The mutants with which an engine still passes every case.
fn survivors(subject: &'static str, cases: &[Case], mutants: Vec<Mutant>) -> Vec<Mutant> {
    println!("{} mutants of {subject}, on {} cases", mutants.len(), cases.len());
    let mut by_list: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (place, mutant) in mutants.iter().enumerate() {
        by_list.entry((mutant.list, mutant.kind)).or_default().push((place, mutant.clone()));
    }
    let (by_list, mut scouted) = (Rc::new(by_list), Vec::new());
    for case in cases {
        let reached = Rc::new(RefCell::new(vec![false; mutants.len()]));
        let outcome =
            wrapper::run(subject, case, Scout { mutants: Rc::clone(&by_list), reached: Rc::clone(&reached) });
        assert_ne!(
            outcome.verdict,
            Verdict::Failed,
            "{} fails on {subject} with nothing spoiled: {outcome:#?}",
            case.name
        );
        scouted.push((outcome.engine_time, case, reached.take()));
    }
    scouted.sort_by_key(|it| it.0);

    let mut survivors = Vec::new();
    for (place, mutant) in mutants.iter().enumerate() {
        let fails = |(_, case, reached): &(_, &Case, Vec<bool>)| {
            reached[place] && wrapper::run(subject, case, mutant.clone()).verdict == Verdict::Failed
        };
        match scouted.iter().position(fails) {
            // The next mutant is a neighbour of this one, so the same case is the likeliest to fail.
            Some(killer) => scouted[..=killer].rotate_right(1),
            None => survivors.push(mutant.clone()),
        }
    }
    survivors
}

#[test]
fn every_field_of_the_header_is_spoiled() {
    let header = Header::read();
    let of_mutants = mutants(&header).into_iter().filter(|it| !it.1).flat_map(|it| it.0.fields);
    let of_flaws = flaws::FLAWS.iter().flat_map(|flaw| flaw.fields.split_whitespace());
    let spoiled: BTreeSet<_> = of_mutants
        .chain(of_flaws.chain(exemptions::UNSEEN_FIELDS.iter().copied()).map(String::from))
        .collect();
    // A list is spoiled with the field that holds it.
    let structs = header.0.iter().filter(|(name, _)| !name.starts_with("Slice_"));
    let all: BTreeSet<_> =
        structs.flat_map(|(name, fields)| fields.iter().map(move |it| format!("{name}.{}", it.0))).collect();
    assert!(all.len() > 150, "the header was misread");
    assert_eq!(Vec::from_iter(all.symmetric_difference(&spoiled)), [""; 0]);
}

#[test]
fn each_flaw_fails_its_own_case() {
    let cases = contract();
    let passes = |flaw: &&'static flaws::Flaw| {
        let case = cases
            .iter()
            .find(|case| case.name == flaw.case)
            .unwrap_or_else(|| panic!("no case {}", flaw.case));
        let outcome = wrapper::run(SUBJECTS[0], case, flaws::Flawed::new(flaw));
        outcome.verdict != Verdict::Failed || outcome.failure.is_some()
    };
    assert_eq!(Vec::from_iter(flaws::FLAWS.iter().filter(passes).map(|flaw| flaw.name)), [""; 0]);
}
