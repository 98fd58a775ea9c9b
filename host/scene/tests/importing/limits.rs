//! Files that ask for too much.

use crate::terrain::packed;
use crate::{import, layer, map, refusal, try_files};

#[test]
fn each_limit_is_refused_by_name() {
    let data = |compression: &str| {
        let text = packed(&vec![0; 1 << 20], compression);
        format!(r#"<layer><data encoding="base64" compression="{compression}">{text}</data></layer>"#)
    };
    let shape = |points: usize| format!(r#"<object><polyline points="{}"/></object>"#, "0,0 ".repeat(points));
    let large_tile = format!(
        r#"<tileset><tile id="0"><objectgroup><object><polyline points="{}"/></object></objectgroup></tile></tileset>"#,
        String::from_iter((0..1000).map(|x| format!("{x},{} ", x % 2)))
    );
    let attributes = String::from_iter((0..101).map(|index| format!(" a{index}=''")));
    for (text, words) in [
        (map(2, 2, &data("gzip")), "has more than 4 cells"),
        (map(2, 2, &data("zlib")), "has more than 4 cells"),
        (map(2, 2, &data("zstd")), "has more than 4 cells"),
        (map(4_000_000_000, 4_000_000_000, &layer("", "")), "more cells than the limit of 33,554,432"),
        (map(4096, 4096, &layer("", "").repeat(3)), "more cells than the limit"),
        (map(1, 1, &("<group>".repeat(5000) + &"</group>".repeat(5000))), "limit of 32 groups"),
        (format!(r#"{{ "layers": {} }}"#, "[".repeat(100_000)), "nested deeper"),
        (
            map(1, 1, &format!("<objectgroup>{}</objectgroup>", shape(100_001))),
            "points than the limit of 100,000",
        ),
        (map(5000, 1, &(large_tile + &layer("", &"1,".repeat(5000)))), "points than the limit of 4,000,000"),
        (map(1, 1, &format!("<layer{attributes}/>")), "attributes in one tag than the limit of 100"),
        (format!("<!DOCTYPE map [<!ENTITY a 'b'>]>{}", map(1, 1, "")), "entity"),
    ] {
        let refusal = refusal(&text);
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_map_reaches_five_thousand_kilometres_at_any_scale() {
    for tile in [1, 16, 256] {
        let level = |metres: i64| {
            let (far, ends) = (metres * tile, r#"width="1" height="1""#);
            let objects = |offset: &str, object: &str| {
                format!("<objectgroup {offset}><object name='ground' {object}</objectgroup>")
            };
            let square = format!("width='{tile}' height='{tile}'");
            [
                objects("", &format!("x='{far}' {square}/>")),
                objects(&format!("offsetx='{far}'"), &format!("{square}/>")),
                objects("", &format!("x='{}' width='{}' height='{tile}'/>", far.min(0), far.abs() + tile)),
                objects("", &format!("><polyline points='0,0 {far},0 {},{tile}'/></object>", far / 2)),
                format!("<layer name='ground'><data encoding='csv'><chunk x='{metres}' {ends}>1</chunk></data></layer>"),
            ]
            .map(|inside| format!("<map infinite='1' tilewidth='{tile}' tileheight='{tile}'>{inside}</map>"))
        };
        for metres in [700_000, -4_990_000] {
            for (form, text) in level(metres).iter().enumerate() {
                let imported = import(text);
                let (ground, is_line) = (imported.body("ground"), form == 3);
                let (min, max) = (ground.bounds().min, ground.bounds().max);
                let end = if metres < 0 { min.x } else { max.x };
                assert!(
                    (end - metres as f32).abs() <= 1.5 && max.y - min.y == 1.0,
                    "{min:?} to {max:?} in {text}"
                );
                assert!(is_line || ground.shapes()[0].core().len() == 4, "{text}");
            }
        }
        for text in level(5_100_000) {
            assert!(refusal(&text).contains("beyond the limit of five million metres"), "{text}");
        }
    }
}

#[test]
fn a_map_may_name_only_so_many_files() {
    // One file in 10,001 spellings.
    let spelt =
        |number: u32| String::from_iter((0..14).map(|bit| if number >> bit & 1 == 0 { 'a' } else { 'A' }));
    let objects = String::from_iter((0..10_001).map(|it| format!(r#"<object template="{}"/>"#, spelt(it))));
    let level = map(1, 1, &format!("<objectgroup>{objects}</objectgroup>"));
    let files = [("level", &*level), (&spelt(0), "<template><object/></template>")];
    let error = try_files(&files, &Default::default()).err().unwrap();
    assert!(error.problem.contains("more files than the limit of 10,000"), "{error}");
}
