//! `enginebay engines`: the list of engines, or all about one.

use std::io;
use std::process::ExitCode;

use enginebay_api::{Description, Failure, Feature, Reason, SettingRange, Support};
use enginebay_physics::{Assignment, Catalogue, EngineSpec, Listing, accepted_values};
use serde_json::{Value, json};

use super::figures::setting_value;
use super::terminal::{self, Table};
use super::{Options, status_after};

/// List the engines, or show one's mapping table, features and settings
#[derive(clap::Args, Debug)]
#[command(after_help = "\
Each plugin is loaded in a process of its own, all at the same time.

Examples:
  enginebay engines --engine-dir target/release
  enginebay engines box2d")]
pub struct Args {
    /// The engine to show
    engine: Option<EngineSpec>,
}

type Probe = (Listing, Result<Description, Failure>);

pub fn run(args: &Args, options: &Options) -> anyhow::Result<ExitCode> {
    let catalogue = options.catalogue();
    let Some(spec) = &args.engine else {
        list(&catalogue, options.json)?;
        return Ok(ExitCode::SUCCESS);
    };
    catalogue.check_settings(std::slice::from_ref(spec))?;
    let probe = (
        catalogue.identify(spec).listing.clone(),
        catalogue.prepare(spec).map(|factory| factory.description().clone()),
    );
    probe.1.as_ref().err().into_iter().for_each(terminal::error);
    let printed = match &probe {
        _ if options.json => terminal::print_json(&to_json(&probe)),
        (listing, Ok(description)) => show(listing, description),
        (_, Err(_)) => Ok(()),
    };
    status_after(printed, probe.1.is_err())
}

fn list(catalogue: &Catalogue, as_json: bool) -> io::Result<()> {
    let (probes, folders) = (catalogue.probe(), catalogue.search_path().folders());
    if as_json {
        let folders: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
        let engines: Vec<_> = probes.iter().map(to_json).collect();
        return terminal::print_json(&json!({ "engines": engines, "folders": folders }));
    }
    let mut table = Table::new(&["ENGINE", "STATE", "VERSION", "FEATURES>", "ABOUT"]);
    for (listing, result) in &probes {
        let (version, features, about) = match result {
            Ok(description) => {
                let count =
                    Feature::ALL.iter().filter(|&&it| description.support(it) != Support::Absent).count();
                (
                    description.version.as_str(),
                    format!("{count}/{}", Feature::ALL.len()),
                    &*description.summary,
                )
            }
            Err(failure) => ("", String::new(), failure.reason.name()),
        };
        table.row([&listing.name, &state(result).replace('_', " "), version, &features, about]);
    }
    table.print()?;
    for (listing, failure) in
        probes.iter().filter_map(|(listing, result)| Some((listing, result.as_ref().err()?)))
    {
        terminal::print(format_args!("\n{}: {}", listing.name, failure.message.replace('\n', "\n  ")))?;
    }
    terminal::print("\nFolders searched, in order:")?;
    folders.iter().try_for_each(|folder| {
        let here =
            probes.iter().filter(|(it, _)| it.path.as_ref().and_then(|path| path.parent()) == Some(folder));
        let names: Vec<_> = here.map(|(listing, _)| listing.name.as_str()).collect();
        let found = match names.as_slice() {
            [] if folder.is_dir() => "nothing".into(),
            [] => "no such folder".into(),
            names => names.join(", "),
        };
        terminal::print(format_args!("  {} ({found})", folder.display()))
    })
}

fn state(result: &Result<Description, Failure>) -> &'static str {
    match result {
        Ok(_) => "ready",
        Err(failure) if failure.reason == Reason::NoEntryPoint => "not_an_engine",
        Err(_) => "failed",
    }
}

fn show(listing: &Listing, description: &Description) -> io::Result<()> {
    let Description { name, version, summary, concepts, settings, .. } = description;
    let place = listing.path.as_ref().map_or("Part of the program".into(), |path| path.to_string_lossy());
    terminal::print(format_args!("{name} {version}\n{summary}\n{place}\n"))?;

    let mut table = Table::new(&["CONCEPT", "SUPPORT", "THE ENGINE'S TERM", "NOTE"]);
    concepts.iter().for_each(|concept| table.row([&concept.name, "", &concept.term, ""]));
    for &feature in Feature::ALL {
        let (term, note) = words(description, feature);
        table.row([feature.name(), description.support(feature).name(), term, note]);
    }
    table.print()?;

    if settings.is_empty() {
        return terminal::print("\nIt has no settings.");
    }
    let mut table = Table::new(&["SETTING", "DEFAULT", "TAKES", "DOES"]);
    for setting in settings {
        let default = Assignment::of(setting, setting.default).value;
        table.row([&setting.name, &default, &accepted_values(setting), &setting.help]);
    }
    terminal::print("")?;
    table.print()
}

/// What the engine calls a feature, and its note on it.
fn words(description: &Description, feature: Feature) -> (&str, &str) {
    description.claim(feature).map_or(("", ""), |claim| (&claim.term, &claim.note))
}

fn to_json((listing, result): &Probe) -> Value {
    let (name, path) = (&listing.name, listing.path.as_ref().map(|path| path.to_string_lossy()));
    let description = match result {
        Ok(description) => description,
        Err(Failure { reason, message }) => {
            let reason = reason.name();
            return json!({ "name": name, "path": path, "state": state(result), "reason": reason, "message": message });
        }
    };
    let concepts = description.concepts.iter().map(|it| json!({ "name": it.name, "term": it.term }));
    let features = Feature::ALL.iter().map(|&feature| {
        let ((term, note), support) = (words(description, feature), description.support(feature).name());
        (feature.name().to_owned(), json!({ "support": support, "term": term, "note": note }))
    });
    let settings = description.settings.iter().map(|setting| {
        let mut entry = match &setting.range {
            SettingRange::Integer(range) => {
                json!({ "kind": "integer", "min": *range.start() as i64, "max": *range.end() as i64 })
            }
            SettingRange::Real(range) => json!({ "kind": "real", "min": range.start(), "max": range.end() }),
            SettingRange::Choice(words) => json!({ "kind": "choice", "choices": words }),
        };
        (entry["default"], entry["help"]) = (setting_value(setting, setting.default), json!(setting.help));
        (setting.name.clone(), entry)
    });
    json!({
        "name": name,
        "path": path,
        "state": state(result),
        "title": description.name,
        "version": description.version,
        "summary": description.summary,
        "concepts": Value::from_iter(concepts),
        "features": Value::from_iter(features),
        "settings": Value::from_iter(settings),
    })
}
