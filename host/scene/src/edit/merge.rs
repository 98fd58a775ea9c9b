//! Joining the changes that two sides have made to one scene.

use std::collections::BTreeMap;

use serde_json::Value;

use super::difference::brief;
use super::value::same;
use super::{Comparison, Difference, Edited, Editor, EntryId, List, Path};

/// One of the two texts that are merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The one whose values were changed by an [`Editor`].
    Ours,
    /// The one whose comments and layout the result has.
    Theirs,
}

/// Something that both sides have changed, each in its own way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// Its path, as `--with` spells it.
    pub label: String,
    /// What our side has there, in a few words.
    pub ours: String,
    /// What their side has.
    pub theirs: String,
}

/// Their text with our changes, and where the two disagree. There, `winner` has its way.
pub fn merge(base: &Editor, ours: &Editor, theirs: &Editor, winner: Side) -> Edited<(String, Vec<Conflict>)> {
    let (mine, their) = (Comparison::new(base, ours), Comparison::new(base, theirs));
    let mut their_changes = BTreeMap::<Option<EntryId>, Vec<&Difference>>::new();
    for difference in their.differences.iter().filter(|it| !it.is_entry()) {
        their_changes.entry(difference.path.entry()).or_default().push(difference);
    }
    let (mut merged, mut conflicts) = (theirs.clone(), Vec::new());
    // Returns whether ours wins.
    let mut conflict = |label: &str, ours: &str, theirs: &str| {
        conflicts.push(Conflict { label: label.into(), ours: ours.into(), theirs: theirs.into() });
        winner == Side::Ours
    };
    let (mut removed, mut added, mut renamed) = (Vec::new(), Vec::<EntryId>::new(), Vec::new());
    for difference @ Difference { path, label, after, .. } in &mine.differences {
        let target = match path.entry() {
            None => path.clone(),
            Some(old) if difference.is_entry() && after.is_none() => {
                let is_changed = |it: &EntryId| their_changes.contains_key(&Some(*it));
                let entry = their.matching.later(old);
                removed.extend(entry.filter(|it| !is_changed(it) || conflict(label, "removed", "changed")));
                continue;
            }
            Some(entry) => match mine.matching.earlier(entry).map(|old| their.matching.later(old)) {
                Some(Some(theirs)) => path.moved_to(theirs),
                Some(None) => {
                    if conflict(label, &brief(after.as_ref()), "removed") && added.last() != Some(&entry) {
                        added.push(entry);
                    }
                    continue;
                }
                None => match ours.name(entry).and_then(|name| theirs.find(entry.list, &name)) {
                    Some(namesake) if their.matching.earlier(namesake).is_none() => namesake.path(),
                    _ => {
                        added.push(entry);
                        continue;
                    }
                },
            },
        };
        let (new, present) = (after.as_ref().unwrap_or(&Value::Null), theirs.get(&target));
        if same(new, present.as_ref().unwrap_or(&Value::Null)) {
            continue;
        }
        let overlaps = |it: &&&Difference| it.path.starts_with(&target) || target.starts_with(&it.path);
        let rival = their_changes.get(&target.entry()).and_then(|all| all.iter().find(overlaps));
        let is_contested = difference.is_entry() || rival.is_some();
        if is_contested && !conflict(label, &brief(after.as_ref()), &brief(present.as_ref())) {
            continue;
        }
        match (target.entry(), rival.filter(|it| it.path != target && target.starts_with(&it.path))) {
            // They have replaced or removed what holds our value, so all of that must come back.
            (_, Some(rival)) => {
                let in_ours = path.entry().map_or(rival.path.clone(), |entry| rival.path.moved_to(entry));
                merged.set(&rival.path, &ours.get(&in_ours).unwrap_or_default())?;
            }
            (Some(entry), _) if target == entry.at("name") && new.is_string() => renamed.push((entry, new)),
            _ => merged.set(&target, new)?,
        }
    }
    // First those that are gone, whose names may be in use again.
    for &entry in &removed {
        merged.remove(&entry.at("name"))?;
    }
    for (entry, name) in renamed {
        merged.rename(entry, name.as_str().unwrap_or_default())?;
    }
    for list in List::ALL {
        let mut gone: Vec<_> = removed.iter().filter(|it| it.list == list).map(|it| it.index).collect();
        gone.sort_unstable();
        merged.rearrange(list, &gone, &[])?;
        let paths: Vec<Path> = added.iter().filter(|it| it.list == list).map(|it| it.path()).collect();
        merged.add_all(list, &Vec::from_iter(paths.iter().filter_map(|path| ours.get(path))))?;
    }
    Ok((merged.finish(), conflicts))
}
