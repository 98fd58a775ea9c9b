//! A benchmark's step times as bars, in SVG. Scenes differ a hundredfold, so each has a scale of its own that
//! starts at zero, and each bar has its figure beside it.

use super::report::{EngineReport, Report, SceneReport};
use crate::cli::effort;
use crate::cli::figures::ratio;
use crate::cli::markup::{Text, css_color, elided, put};
use crate::cli::terminal::figure;
use crate::wording::counted;

// Pixels.
const WIDTH: usize = 880;
const MARGIN: usize = 24;
const ENGINES_END: usize = 350;
const BARS_START: usize = 360;
const LONGEST_BAR: f64 = 360.0;
const ROW: usize = 20;
const GROUP_GAP: usize = 16;
/// Characters that fit the columns of scenes and of engines.
const NAME_LENGTH: usize = 22;

const STYLE: &str = "text{font:13px system-ui,sans-serif;fill:#dde3ee}.weak{fill:#9aa5b9}.bad{fill:#ff8080}\
.strong{font-weight:600}.title{font-size:18px;font-weight:600}line{stroke:#2a303d}.range{stroke:#fff}";

struct Chart {
    svg: String,
    /// The top of the next row.
    top: usize,
}

pub fn draw(report: &Report) -> String {
    let mut chart = Chart { svg: String::new(), top: MARGIN };
    chart.line_of_text("title", "Time for a step: shorter is faster");
    chart.top += 4;
    chart.line_of_text("weak", &conditions(report));
    let ratios =
        if report.summary.len() > 1 { " Ratios are speeds against the fastest other engine." } else { "" };
    let ranges = if report.repeats > 1 { " White lines span the repeats." } else { "" };
    chart.line_of_text("weak", &format!("Each scene has its own scale.{ranges}{ratios}"));
    report.scenes.iter().for_each(|scene| chart.scene(scene));
    if report.scenes.len() > 1 && report.summary.iter().any(|engine| engine.speed.is_some()) {
        chart.summary(report);
    }
    let (svg, height) = (chart.svg, chart.top + MARGIN);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {WIDTH} {height}\" role=\"img\">\n<title>Engine Bay: time for a step</title>\n\
         <style>{STYLE}</style>\n<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#0e1117\"/>\n{svg}</svg>\n"
    )
}

/// Error against cost, in place of the bars.
pub fn draw_effort(report: &Report) -> anyhow::Result<String> {
    let scenes = report.scenes.iter().filter_map(|it| {
        Some(effort::chart::Scene { name: &it.scene, unit: it.length_unit, curves: it.effort.as_ref()? })
    });
    effort::chart::draw(&Vec::from_iter(scenes), &conditions(report))
}

fn conditions(Report { host, threads, repeats, .. }: &Report) -> String {
    let repeats = if *repeats == 0 { "one quick run".into() } else { counted(repeats, "repeat", "repeats") };
    format!("{}, {repeats}. {host}", counted(threads, "thread", "threads"))
}

impl Chart {
    fn scene(&mut self, scene: &SceneReport) {
        self.begin_group(&scene.scene);
        let finished = scene.results.iter().filter_map(|result| result.figures.as_ref());
        let longest = finished.map(|figures| figures.range_ms()[1]).fold(f64::MIN_POSITIVE, f64::max);
        let place = |ms: f64| BARS_START as f64 + LONGEST_BAR * (ms / longest);
        for (index, EngineReport { engine, figures, .. }) in scene.results.iter().enumerate() {
            self.engine(engine);
            if let Some(figures) = figures {
                let (middle, [from, to]) = (self.top + ROW / 2, figures.range_ms().map(place));
                self.swatch(index, (place(figures.step_ms.mean) - BARS_START as f64).max(1.0));
                put!(
                    self.svg,
                    r#"<line class="range" x1="{from:.1}" x2="{to:.1}" y1="{middle}" y2="{middle}"/>"#
                );
                self.text(to as usize + 8, "", &format!("{} ms", figure(figures.step_ms.mean)));
                if let Some(speed) = figures.speed {
                    self.text_ending_at(
                        WIDTH - MARGIN,
                        if speed > 1.0 { "strong" } else { "weak" },
                        &ratio(Some(speed)),
                    );
                }
            } else {
                self.text(BARS_START, "bad", "failed");
            }
            self.top += ROW;
        }
    }

    fn summary(&mut self, report: &Report) {
        self.begin_group("Geometric mean");
        for engine in &report.summary {
            self.engine(&engine.engine);
            self.text(
                BARS_START,
                "weak",
                &format!("over {} of {} scenes", engine.scenes, report.scenes.len()),
            );
            self.text_ending_at(
                WIDTH - MARGIN,
                if engine.speed > Some(1.0) { "strong" } else { "weak" },
                &ratio(engine.speed),
            );
            self.top += ROW;
        }
    }

    fn begin_group(&mut self, name: &str) {
        let (rule, end) = (self.top + GROUP_GAP / 2, WIDTH - MARGIN);
        put!(self.svg, r#"<line x1="{MARGIN}" x2="{end}" y1="{rule}" y2="{rule}"/>"#);
        self.top += GROUP_GAP;
        self.text(MARGIN, "strong", &elided(name, NAME_LENGTH));
    }

    fn engine(&mut self, label: &str) {
        self.text_ending_at(ENGINES_END, "weak", &elided(label, NAME_LENGTH));
    }

    fn swatch(&mut self, engine: usize, width: f64) {
        let (y, height, fill) = (self.top + 3, ROW - 6, css_color(engine));
        put!(
            self.svg,
            r#"<rect x="{BARS_START}" y="{y}" width="{width:.1}" height="{height}" rx="2" fill="{fill}"/>"#
        );
    }

    fn line_of_text(&mut self, class: &str, text: &str) {
        self.text(MARGIN, class, text);
        self.top += ROW;
    }

    fn text(&mut self, x: usize, class: &str, text: &str) {
        put!(self.svg, r#"<text x="{x}" y="{}" class="{class}">{}</text>"#, self.baseline(), Text(text));
    }

    fn text_ending_at(&mut self, x: usize, class: &str, text: &str) {
        let y = self.baseline();
        put!(self.svg, r#"<text x="{x}" y="{y}" class="{class}" text-anchor="end">{}</text>"#, Text(text));
    }

    fn baseline(&self) -> usize {
        self.top + ROW * 3 / 4 - 1
    }
}
