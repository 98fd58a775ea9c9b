//! A folder to put stubs in, and a small world to run on them.

use std::env;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use enginebay_api::{
    Area, BatchBuffer, BodyDef, BodyId, Config, Engine, Failure, Grab, Output, Reason, Result, StepRequest,
};
use enginebay_loader::{Cancel, LoadOptions, LoadedPlugin, PluginFile};
use enginebay_stubs::Stub;
use tempfile::TempDir;

/// For a stub that is meant to hang. Every call before the hang must fit in it, on a busy machine.
pub const SHORT: Duration = Duration::from_millis(1000);
/// For where a test would rather hang than pass by a timeout.
pub const FOREVER: Duration = Duration::MAX;
pub const STEP: StepRequest = StepRequest { dt: 0.5, contacts: OFF, reactions: OFF };
const OFF: enginebay_api::Flag = enginebay_api::Flag::OFF;

/// Set in a process that runs a single test.
const ALONE: &str = "ENGINEBAY_TEST_ALONE";

pub struct Bay {
    folder: TempDir,
    pub options: LoadOptions,
    pub cancel: Cancel,
}

impl Bay {
    /// Every test runs in a folder with a space and accents in its name.
    pub fn new() -> Bay {
        let folder = tempfile::Builder::new().prefix("moteurs à tester ").tempdir().unwrap();
        let long = Duration::from_secs(60);
        let mut options = LoadOptions::default();
        (options.load_timeout, options.step_timeout) = (long, long);
        Bay { folder, options, cancel: Cancel::new() }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn load_file(&self, path: &Path) -> Result<LoadedPlugin> {
        LoadedPlugin::load(&PluginFile::at(path), &self.options, &self.cancel)
    }

    /// Installs the stub as "stub", and loads it.
    pub fn load(&self, stub: &Stub) -> Result<LoadedPlugin> {
        self.load_file(&stub.install(self.folder(), "stub"))
    }

    /// Takes a stub through every call that there is.
    pub fn live(&self, stub: &Stub) -> Result {
        let plugin = self.load(stub)?;
        let mut engine = create(&plugin)?;
        fall(&mut *engine, 3)?;
        engine.grab(Some(&Grab { body: body(0), ..Grab::default() }))?;
        engine.statistics()?;
        engine.broad_phase(Area::default())?;
        if let Some(snapshot) = engine.save()? {
            engine.restore(&snapshot)?;
            drop(snapshot);
            engine.save()?;
        }
        drop(engine);
        plugin.finish_teardown()
    }

    /// Checks the reason, and that the message begins with a file here, says each phrase, and is safe to show.
    #[track_caller]
    pub fn expect<T>(&self, result: Result<T>, reason: Reason, phrases: &[&str]) -> String {
        let Err(Failure { reason: given, message }) = result else { panic!("no failure with {phrases:?}") };
        assert_eq!(given, reason, "{message}");
        assert!(message.starts_with(self.folder().to_str().unwrap()), "no file in: {message}");
        for phrase in phrases {
            assert!(message.contains(phrase), "no `{phrase}` in: {message}");
        }
        assert!(!message.replace('\n', "").contains(char::is_control), "{message:?}");
        if env::var_os("ENGINEBAY_SHOW_MESSAGES").is_some() {
            println!("{message}");
        }
        message
    }
}

pub fn create(plugin: &LoadedPlugin) -> Result<Box<dyn Engine + Send>> {
    plugin.create(&Config::new(plugin.description()), |_| {})
}

pub fn body(index: u32) -> BodyId {
    BodyId { index, generation: 1 }
}

/// Bodies at rest at the origin, under a gravity of 8.
pub fn world(bodies: u32) -> BatchBuffer {
    let mut batch = BatchBuffer::default();
    batch.world.gravity.y = -8.0;
    batch.added_bodies.resize(bodies as usize, BodyDef::default());
    batch.added_bodies.iter_mut().zip(0..).for_each(|(def, index)| def.state.id = body(index));
    batch
}

/// Drops two bodies for some ticks on a new engine, and checks where they get to.
pub fn fall(engine: &mut dyn Engine, ticks: u32) -> Result<Output> {
    let mut output = Output::default();
    for tick in 1..=ticks {
        engine.tick(&world(if tick == 1 { 2 } else { 0 }).as_batch(), &STEP, &mut output)?;
    }
    assert_eq!(output.bodies.len(), 2);
    assert_eq!(output.bodies[1].position.y, -((ticks * (ticks + 1)) as f32));
    Ok(output)
}

pub fn statistic(engine: &mut dyn Engine, name: &str) -> f64 {
    engine.statistics().unwrap().into_iter().find(|figure| figure.name == name).unwrap().value
}

/// The command that runs one test in a process of its own.
pub fn only(test: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test, "--test-threads=1"]).env(ALONE, "1");
    command
}

/// As [`only`], but `None` in that process.
pub fn alone(test: &str) -> Option<Command> {
    env::var_os(ALONE).is_none().then(|| only(test))
}

#[track_caller]
pub fn assert_passes(command: &mut Command) {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}
