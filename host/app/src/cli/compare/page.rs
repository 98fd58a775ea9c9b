//! A comparison as one HTML page, which runs no script and fetches nothing.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use enginebay_api::Feature;
use enginebay_lab::compare::{Findings, Sample};
use enginebay_scene::Scene;

use super::features::{Claim, Difference};
use super::pictures::Pictures;
use super::plot::{self, Line, Scale};
use super::report::Report;
use super::table;
use crate::cli::effort;
use crate::cli::figures::Setup;
use crate::cli::markup::{Text, css_color, put};
use crate::cli::terminal::TableText;
use crate::wording::counted;

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub struct Page<'a> {
    pub scene: &'a Scene,
    pub report: &'a Report,
    pub findings: &'a Findings,
    pub pictures: Pictures,
}

impl Page<'_> {
    pub fn html(&self) -> anyhow::Result<String> {
        let mut html =
            String::from("<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n");
        put!(html, r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}">"#);
        put!(html, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#);
        put!(html, "<title>{}: a comparison of engines</title>", Text(&self.scene.name));
        put!(html, "<style>\n{STYLE}</style>\n</head>\n<body>\n<main>");
        self.opening(&mut html);
        self.figures(&mut html);
        self.effort(&mut html)?;
        self.parting(&mut html);
        self.plots(&mut html)?;
        self.features(&mut html);
        self.setups(&mut html);
        put!(
            html,
            "<footer>Made by Engine Bay {}. {}.</footer>",
            self.report.host.version,
            Text(&self.report.host)
        );
        put!(html, "</main>\n</body>\n</html>");
        Ok(html)
    }

    fn opening(&self, html: &mut String) {
        let (Scene { name, description, world, .. }, report) = (self.scene, self.report);
        put!(html, "<h1>{}</h1>\n<p>{}</p>", Text(name), Text(description));
        put!(html, r#"<p class="weak">{} at {} Hz</p>"#, table::extent(report), world.settings().hz);
        put!(html, r#"<p class="verdict">{}</p>"#, Text(report.verdict()));
        for failure in self.findings.results.iter().filter_map(|outcome| outcome.failure.as_ref()) {
            put!(html, r#"<p class="failure">{}</p>"#, Text(failure));
        }
        let speed = self.pictures.speed;
        let pace = if speed > 1.1 { format!(", at {speed:.1} times its real speed") } else { String::new() };
        image(html, "gif", &self.pictures.animation, &format!("The whole run{pace}."));
    }

    fn figures(&self, html: &mut String) {
        put!(html, "<h2>Speed and errors</h2>");
        self.grid(html, table::times(self.report));
        put!(
            html,
            "<p class=\"weak\">The time that a step spends inside the engine, from one run. Speed is against the \
             fastest other engine. <code>enginebay bench</code> gives steadier figures.</p>"
        );
        self.grid(html, table::errors(self.report));
        put!(
            html,
            "<p class=\"weak\">Measured from the bodies' states, alike for every engine; less is better. Overlap is \
             the mean depth where shapes touch, and worst the greatest. Gap is the farthest that a joint came apart. \
             Sinking is how far the top of a stack fell. Escaped bodies left their container or fell out of the \
             scene. A dash does not apply to this scene.</p>"
        );
    }

    fn effort(&self, html: &mut String) -> anyhow::Result<()> {
        if let Some((curves, svg)) = self.report.effort.as_ref().zip(self.report.effort_chart()?) {
            put!(html, "<h2>Error against cost</h2>\n<figure>{svg}</figure>");
            effort::tables(curves, self.report.length_unit)
                .into_iter()
                .for_each(|table| self.grid(html, table));
        }
        Ok(())
    }

    fn parting(&self, html: &mut String) {
        put!(html, "<h2>Where they part</h2>");
        self.grid(html, table::pairs(self.report));
        put!(html, r#"<div class="columns">"#);
        if let Some((picture, parting)) = self.pictures.close_up.as_ref().zip(self.report.divergence.as_ref())
        {
            let caption = format!("Step {}, close to {}.", parting.step, parting.body_label());
            image(html, "png", picture, &caption);
        }
        image(html, "png", &self.pictures.overlaid_end, "The end, with the engines over each other.");
        put!(html, "</div>");
        image(html, "png", &self.pictures.tiled_end, "The end, side by side.");
    }

    fn plots(&self, html: &mut String) -> anyhow::Result<()> {
        let ((unit, per_unit), per_metre) =
            (self.report.length_unit.fine(), self.scene.units.pixels_per_metre);
        let fine = |metres: f64| metres * per_metre * per_unit;
        let lines = |value: &dyn Fn(&Sample) -> Option<f64>| -> Vec<Line> {
            let runs = self
                .findings
                .results
                .iter()
                .enumerate()
                .filter_map(|(i, it)| Some((i, it.measured.as_ref()?)));
            let points =
                |samples: &[Sample]| samples.iter().filter_map(|it| Some((it.time, value(it)?))).collect();
            runs.map(|(engine, run)| (engine, points(&run.samples))).collect()
        };
        let first = self.findings.pairs.first().map_or(0, |pair| pair.engines[0]);
        let against_first = self.findings.pairs.iter().filter(|pair| pair.engines[0] == first);
        let distances = against_first
            .map(|pair| (pair.engines[1], pair.samples.iter().map(|&(time, it)| (time, fine(it))).collect()));
        // Between contacts it is zero, but a scene without any has no plot.
        let has_contacts = lines(&|it| it.worst_overlap).iter().any(|(_, points)| !points.is_empty());
        let overlaps = lines(&|it| has_contacts.then(|| it.worst_overlap.map_or(0.0, fine)));
        let plots = [
            (
                format!("Distance from {}", self.findings.results[first].label),
                format!("{unit}, with the tolerance dashed"),
                distances.collect(),
                Scale::Decades { mark: self.report.tolerance * per_unit },
            ),
            ("Time for a step".into(), "ms".into(), lines(&|it| it.step_ms), Scale::FromZero),
            (
                "Energy".into(),
                "J, kinetic and potential".into(),
                lines(&|it| Some(it.energy.total())),
                Scale::Fitted,
            ),
            ("Kinetic energy".into(), "J".into(), lines(&|it| Some(it.energy.kinetic)), Scale::FromZero),
            ("Worst overlap".into(), unit.into(), overlaps, Scale::FromZero),
            ("Widest joint gap".into(), unit.into(), lines(&|it| it.joint_gap.map(fine)), Scale::FromZero),
        ];
        put!(html, "<h2>Over time</h2>\n<p class=\"legend\">");
        for (index, result) in self.report.results.iter().enumerate() {
            put!(html, "<span>{}{}</span>", dot(index), Text(&result.engine));
        }
        put!(html, "</p>\n<div class=\"columns\">");
        for (title, unit, lines, scale) in plots {
            if let Some(svg) = plot::draw(&lines, scale)? {
                put!(
                    html,
                    "<figure><figcaption><b>{}</b> in {unit}</figcaption>\n{svg}</figure>",
                    Text(title)
                );
            }
        }
        put!(html, "</div>");
        Ok(())
    }

    fn features(&self, html: &mut String) {
        put!(html, "<h2>Differences in features</h2>");
        let in_order = Feature::ALL.iter().filter_map(|it| Some((*it, self.report.features.get(it.name())?)));
        let (used, unused): (Vec<_>, Vec<_>) = in_order.partition(|(_, difference)| difference.used);
        if used.is_empty() {
            put!(html, "<p>Every engine that started has all that this scene uses.</p>");
        }
        self.claims(html, &used);
        if !unused.is_empty() {
            let count = counted(unused.len(), "difference", "differences");
            put!(html, "<details><summary>{count} in what this scene does not use</summary>");
            self.claims(html, &unused);
            put!(html, "</details>");
        }
    }

    fn claims(&self, html: &mut String, features: &[(Feature, &Difference)]) {
        let Some((_, first)) = features.first() else { return };
        put!(html, r#"<div class="scroll"><table><thead><tr><th>FEATURE</th>"#);
        first.engines.iter().for_each(|claim| put!(html, "<th>{}</th>", self.named(&claim.engine)));
        put!(html, "</tr></thead><tbody>");
        for (feature, difference) in features {
            put!(html, "<tr><th>{feature}<small>{}</small></th>", Text(feature.meaning()));
            for Claim { support, term, note, .. } in &difference.engines {
                let (term, note) = (Text(term), Text(note));
                put!(
                    html,
                    r#"<td><span class="{support}">{support}</span><small>{term}</small><small>{note}</small></td>"#
                );
            }
            put!(html, "</tr>");
        }
        put!(html, "</tbody></table></div>");
    }

    fn setups(&self, html: &mut String) {
        put!(html, "<h2>The engines</h2>");
        let rows = self.findings.results.iter().filter_map(|outcome| {
            let run = outcome.measured.as_ref()?;
            let Setup { title, version, settings, .. } = Setup::new(&run.description, &run.config);
            let settings =
                settings.iter().map(|(key, value)| format!("{key}={}", value.to_string().trim_matches('"')));
            Some(vec![
                outcome.label.clone(),
                format!("{title} {version}"),
                settings.collect::<Vec<_>>().join(", "),
            ])
        });
        self.grid(
            html,
            TableText {
                headings: ["ENGINE", "VERSION", "SETTINGS"].map(String::from).into(),
                rows: rows.collect(),
            },
        );
        for notice in self.report.results.iter().flat_map(|result| &result.notices) {
            put!(html, r#"<p class="weak">{}</p>"#, Text(notice));
        }
    }

    fn grid(&self, html: &mut String, TableText { headings, rows }: TableText) {
        if rows.is_empty() {
            return;
        }
        let names_engine = |heading: &str| ["ENGINE", "AGAINST"].contains(&heading);
        let class = |heading: &str| match heading {
            _ if heading.ends_with('>') => r#" class="number""#,
            _ if names_engine(heading) => r#" class="name""#,
            _ => "",
        };
        put!(html, r#"<div class="scroll"><table><thead><tr>"#);
        for heading in &headings {
            put!(html, "<th{}>{}</th>", class(heading), heading.trim_end_matches('>').replace('\n', " "));
        }
        put!(html, "</tr></thead><tbody>");
        for row in rows {
            put!(html, "<tr>");
            for (index, heading) in headings.iter().enumerate() {
                let cell = row.get(index).map_or("", String::as_str);
                let cell = if names_engine(heading) { self.named(cell) } else { Text(cell).to_string() };
                put!(html, "<td{}>{cell}</td>", class(heading));
            }
            put!(html, "</tr>");
        }
        put!(html, "</tbody></table></div>");
    }

    /// An engine's label, after its colour.
    fn named(&self, label: &str) -> String {
        let index = self.report.results.iter().position(|result| result.engine == label);
        format!("{}{}", index.map(dot).unwrap_or_default(), Text(label))
    }
}

fn dot(engine: usize) -> String {
    format!(r#"<span class="dot" style="background:{}"></span>"#, css_color(engine))
}

fn image(html: &mut String, kind: &str, file: &[u8], caption: &str) {
    let (data, caption) = (BASE64_STANDARD.encode(file), Text(caption));
    put!(html, r#"<figure><img alt="{caption}" src="data:image/{kind};base64,{data}">"#);
    put!(html, "<figcaption>{caption}</figcaption></figure>");
}
