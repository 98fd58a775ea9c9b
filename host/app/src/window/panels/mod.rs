//! Where each panel goes. As the window shrinks, the panels fold together and then give way to the viewport.

mod caption;
mod changes;
mod chart;
mod editing;
mod engines;
mod expectations;
mod field;
mod inspector;
mod joints;
mod mapping;
mod messages;
mod plots;
mod quantities;
mod scenes;
mod settings;
mod shortcuts;
mod statistics;
mod timeline;
mod toolbar;
mod tunings;

use egui::{Color32, Frame, Margin, Panel, ScrollArea, Ui, Vec2, vec2};
use enginebay_lab::live::{Request, RunStatus, Status};
use enginebay_scene::Units;

use super::command::Command;
use super::editor::Editor;
use super::keys::SceneKeys;
use super::known_scenes::KnownScenes;
use super::theme::*;
use super::viewport::Viewport;
use super::widgets::{heading, length_unit, segments};

/// The sizes of the panels.
const BAR_HEIGHT: f32 = 44.0;
const CAPTION_HEIGHT: f32 = 50.0;
const KEYS_HEIGHT: f32 = 30.0;
const TIMELINE_HEIGHT: f32 = 32.0;
const FOOT_HEIGHT: f32 = 164.0;
const LOW_FOOT_HEIGHT: f32 = 136.0;
const TOOLS_WIDTH: f32 = 42.0;
const LISTS_WIDTH: f32 = 208.0;
const DETAILS_WIDTH: f32 = 320.0;
/// In a narrow window, one panel holds both the lists and the details.
const FOLDED_WIDTH: f32 = 304.0;
/// A panel is left out if it would leave the viewport less than this.
const LEAST_VIEWPORT: Vec2 = vec2(280.0, 200.0);
/// From this size on, there is room for both side panels and the full foot.
const ROOMY: Vec2 = vec2(1120.0, 700.0);

/// What the panels show.
pub struct View<'a> {
    pub status: &'a Status,
    /// The run that settings, swaps and saves apply to.
    pub focus: &'a RunStatus,
    /// As last asked for, which a slow engine may not have got to yet.
    pub paused: bool,
    pub known_scenes: &'a KnownScenes,
    pub viewport: &'a Viewport,
    pub keys: &'a SceneKeys,
    /// How the editor's tool is used, while the editor is open.
    pub editor_help: Option<&'a str>,
}

impl View<'_> {
    fn is_comparing(&self) -> bool {
        self.status.runs.len() > 1
    }

    /// A cell of a table for each run, in its colour if there are several.
    fn cells(&self, text: impl Fn(&RunStatus) -> Option<String>) -> Vec<(String, Color32)> {
        let color = |run: &RunStatus| if self.is_comparing() { run_color(run.id) } else { TEXT };
        let cell = |run| text(run).map_or(("–".into(), FAINT), |text| (text, color(run)));
        self.status.runs.iter().map(cell).collect()
    }

    /// The scene's units, in which all lengths are shown, and the symbol for a length.
    fn units(&self) -> (Units, &'static str) {
        let units = self.status.scene.units;
        (units, length_unit(units))
    }

    /// A row of the runs' names, of which a click puts one in focus.
    fn choose_run(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if self.is_comparing() {
            let runs = &self.status.runs;
            let names: Vec<_> = runs.iter().map(column_name).collect();
            let names: Vec<_> =
                names.iter().zip(runs).map(|(name, run)| (&**name, run_color(run.id))).collect();
            let chosen = runs.iter().position(|run| run.id == self.focus.id);
            commands.extend(segments(ui, &names, chosen).map(|index| Command::Focus(runs[index].id)));
        }
    }
}

/// A run's engine, without its settings.
fn short_name(run: &RunStatus) -> &str {
    run.label.split(':').next().unwrap_or_default()
}

/// What heads a run's column in a table.
fn column_name(run: &RunStatus) -> String {
    run.tuning().unwrap_or_else(|| short_name(run).into())
}

fn send(commands: &mut Vec<Command>, input: Option<Request>) {
    commands.extend(input.map(Command::Send));
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Overview,
    Engine,
    Body,
    Expect,
    Mapping,
}

const TABS: [(Tab, &str); 5] = [
    (Tab::Overview, "Overview"),
    (Tab::Engine, "Engine"),
    (Tab::Body, "Body"),
    (Tab::Expect, "Expect"),
    (Tab::Mapping, "Mapping"),
];

/// What the panels remember.
#[derive(Default)]
pub struct Panels {
    pub scenes: scenes::SceneList,
    pub inbox: messages::Inbox,
    pub shows_shortcuts: bool,
    pub hides_sides: bool,
    plots: plots::Plots,
    inspector: inspector::Inspector,
    expectations: expectations::Expectations,
    tab: Tab,
    /// Whether the folded panel shows the details rather than the lists.
    shows_details: bool,
    /// The two above, as they were before a body was selected.
    before_selection: Option<(Tab, bool)>,
}

impl Panels {
    pub fn receive(&mut self, status: &Status) {
        self.inbox.receive(status);
        self.plots.receive(status);
    }

    /// Turns to the inspector when a body is selected, and back when none is.
    pub fn follow_selection(&mut self, is_selected: bool) {
        if is_selected {
            self.before_selection.get_or_insert((self.tab, self.shows_details));
            (self.tab, self.shows_details) = (Tab::Body, true);
        } else if let Some(before) = self.before_selection.take().filter(|_| self.tab == Tab::Body) {
            (self.tab, self.shows_details) = before;
        }
    }

    pub fn find_scene(&mut self) {
        (self.shows_details, self.hides_sides) = (false, false);
        self.scenes.focus_filter();
    }

    /// Takes the edges of `ui`, and leaves the middle for the viewport.
    pub fn show(&mut self, ui: &mut Ui, view: &View, editor: &mut Editor, commands: &mut Vec<Command>) {
        let size = ui.available_size();
        if size.x < LEAST_VIEWPORT.x || size.y < BAR_HEIGHT + LEAST_VIEWPORT.y {
            return;
        }
        fixed(Panel::top("bar"), BAR_HEIGHT, 0, 0).show(ui, |ui| toolbar::bar(ui, view, commands));
        if editor.is_open() {
            return self.show_editor(ui, view, editor, commands);
        }
        if size.x >= FOLDED_WIDTH + LEAST_VIEWPORT.x && !self.hides_sides {
            self.sides(ui, view, commands);
        }

        let fits = |ui: &Ui, height: f32| ui.available_height() >= height + LEAST_VIEWPORT.y;
        let foot_height = if size.y >= ROOMY.y { FOOT_HEIGHT } else { LOW_FOOT_HEIGHT };
        let has_plots = fits(ui, CAPTION_HEIGHT + TIMELINE_HEIGHT + foot_height);
        if has_plots || self.inbox.has_failure() {
            let most = (ui.available_height() - CAPTION_HEIGHT - TIMELINE_HEIGHT - LEAST_VIEWPORT.y)
                .max(foot_height);
            let foot = Panel::bottom(egui::Id::unique("foot").with(foot_height as u32)).frame(frame(6, 8));
            foot.resizable(true).default_size(foot_height).size_range(LOW_FOOT_HEIGHT..=most).show(
                ui,
                |ui| {
                    let inside =
                        &mut ui.new_child(egui::UiBuilder::new().max_rect(ui.available_rect_before_wrap()));
                    if self.inbox.has_failure() {
                        self.inbox.show_failure(inside, commands);
                    } else {
                        self.plots.show(inside, view, commands);
                    }
                    ui.take_available_space();
                },
            );
        }
        if fits(ui, TIMELINE_HEIGHT) {
            fixed(Panel::bottom("timeline"), TIMELINE_HEIGHT, 0, 0)
                .show(ui, |ui| timeline::show(ui, view, commands));
        }
        if fits(ui, CAPTION_HEIGHT) {
            fixed(Panel::top("caption"), CAPTION_HEIGHT, 4, 0)
                .show(ui, |ui| caption::show(ui, view, &self.inbox));
        }
        let keys = view.status.scene.world.keys();
        if !keys.is_empty() && fits(ui, KEYS_HEIGHT) {
            fixed(Panel::top("keys"), KEYS_HEIGHT, 0, 0).show(ui, |ui| caption::scene_keys(ui, &keys, view));
        }
        if ui.available_width() >= TOOLS_WIDTH + LEAST_VIEWPORT.x {
            let tools = fixed(Panel::left("tools"), TOOLS_WIDTH, 0, 0).frame(frame(0, 0).inner_margin(6));
            tools.show(ui, |ui| toolbar::tools(ui, view, commands));
        }
        if self.shows_shortcuts {
            shortcuts::show(ui, commands);
        }
    }

    fn sides(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let width = ui.available_width();
        if width < ROOMY.x {
            fixed(Panel::left("folded"), FOLDED_WIDTH, 8, 0).show(ui, |ui| {
                self.tabs(ui, view, true);
                if self.shows_details {
                    self.details(ui, view, commands)
                } else {
                    self.lists(ui, view, commands)
                }
            });
            return;
        }
        fixed(Panel::left("lists"), LISTS_WIDTH, 4, 0).show(ui, |ui| self.lists(ui, view, commands));
        let widths = FOLDED_WIDTH..=width - LISTS_WIDTH - LEAST_VIEWPORT.x;
        Panel::right("details").frame(frame(8, 0)).default_size(DETAILS_WIDTH).size_range(widths).show(
            ui,
            |ui| {
                self.tabs(ui, view, false);
                self.details(ui, view, commands);
            },
        );
    }

    fn lists(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        engines::show(ui, view, commands);
        ui.add_space(8.0);
        heading(ui, "Scenes", "/ to filter");
        self.scenes.show(ui, view.known_scenes, commands);
    }

    /// In the folded panel, the lists have the first tab.
    fn tabs(&mut self, ui: &mut Ui, view: &View, is_folded: bool) {
        let color = |tab| match tab {
            Tab::Mapping => mapping::worst_color(view.status),
            Tab::Expect => expectations::color(view.status),
            _ => TEXT,
        };
        let names = is_folded.then_some(("Browse", TEXT)).into_iter();
        let names: Vec<_> = names.chain(TABS.map(|(tab, name)| (name, color(tab)))).collect();
        let first = usize::from(is_folded);
        let chosen = if is_folded && !self.shows_details { 0 } else { first + self.tab as usize };
        if let Some(index) = segments(ui, &names, Some(chosen)) {
            self.shows_details = index >= first;
            self.tab = index.checked_sub(first).map_or(self.tab, |index| TABS[index].0);
        }
        ui.add_space(2.0);
    }

    fn details(&mut self, ui: &mut Ui, view: &View, commands: &mut Vec<Command>) {
        let area =
            ScrollArea::vertical().id_salt(self.tab as usize).auto_shrink(false).min_scrolled_height(0.0);
        area.show(ui, |ui| {
            match self.tab {
                Tab::Overview => {
                    settings::of_world(ui, view, commands);
                    changes::show(ui, view, commands);
                    tunings::show(ui, view, commands);
                    ui.add_space(8.0);
                    statistics::of_host(ui, view);
                    ui.add_space(8.0);
                    messages::show_notices(ui, view);
                    ui.add_space(8.0);
                    mapping::show(ui, view, false);
                }
                Tab::Engine => {
                    view.choose_run(ui, commands);
                    settings::of_engine(ui, view.focus, commands);
                    statistics::of_engine(ui, view.focus);
                }
                Tab::Body => {
                    // The sliders change the present text, and so must show it.
                    let mut runs = [view.focus].into_iter().chain(&view.status.runs);
                    let focus = runs.find(|run| run.kept.is_none()).unwrap_or(view.focus);
                    self.inspector.show(ui, &View { focus, ..*view }, commands);
                    tunings::show(ui, view, commands);
                }
                Tab::Expect => self.expectations.show(ui, view, commands),
                Tab::Mapping => {
                    view.choose_run(ui, commands);
                    mapping::show(ui, view, true);
                }
            }
            ui.add_space(8.0);
        });
    }
}

fn frame(top: i8, bottom: i8) -> Frame {
    Frame::NONE.fill(PANEL).inner_margin(Margin { left: 8, right: 8, top, bottom })
}

fn fixed(panel: Panel, size: f32, top: i8, bottom: i8) -> Panel {
    panel.resizable(false).exact_size(size).frame(frame(top, bottom))
}
