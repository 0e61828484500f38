//! Generates the three.js loader's `format.ts` from this crate's types and constants.

use bake_bundle::extras::{MaterialExtras, NodeExtras};
use bake_bundle::index::{self, Index};
use bake_bundle::post::{self, Effects};
use bake_bundle::sky::Sky;
use bake_bundle::tiles::{self, Directory};
use bake_bundle::wind::Weather;
use bake_bundle::{collider, cover, detail, drift, light, paint};
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use std::{env, fs, path::Path};

const HEADER: &str = "\
// `bundle.json`, `extras.bake` and the format's constants; see docs/format.md.
// Generated from bake/bundle: UPDATE=1 cargo test --release -p bake-bundle --test typescript
";

#[test]
fn format_ts_is_current() {
    let text = [HEADER.into(), constants(), types()].join("\n");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../three/src/format.ts");
    if env::var_os("UPDATE").is_some() {
        fs::write(&path, &text).unwrap();
    }
    let is_current = fs::read_to_string(&path).unwrap().lines().eq(text.lines());
    assert!(is_current, "bake/three/src/format.ts is out of date: run this test with UPDATE=1");
}

fn constants() -> String {
    let weather = |(name, Weather { mean, gust })| format!("  {name}: {{ mean: {mean}, gust: {gust} }},\n");
    let constants = [
        ("FORMAT", index::FORMAT.to_string()),
        ("INDEX_FILE", json!(index::INDEX_FILE).to_string()),
        ("MATERIALS_FILE", json!(index::MATERIALS_FILE).to_string()),
        ("TERRAIN", json!(index::TERRAIN).to_string()),
        ("WATER", json!(bake_bundle::water::WATER).to_string()),
        ("HUE_CELL", bake_bundle::pose::HUE_CELL.to_string()),
        ("COVER_SECTION", json!(cover::SECTION).to_string()),
        ("LEAST_CELL", cover::LEAST_CELL.to_string()),
        ("MAX_CELLS", cover::MAX_CELLS.to_string()),
        ("WEIGHTS_SECTION", json!(paint::SECTION).to_string()),
        ("STROKE_CELL", paint::strokes::CELL.to_string()),
        ("STROKE_MARGIN", paint::strokes::MARGIN.to_string()),
        ("STROKE_TABLE_WIDTH", paint::StrokeTable::WIDTH.to_string()),
        ("MAX_RANK", tiles::plants::MAX_RANK.to_string()),
        ("MAX_PLANTS", tiles::plants::MAX_PLANTS.to_string()),
        ("MAX_LEVEL", tiles::MAX_LEVEL.to_string()),
        (
            "TILE_SQUARES",
            format!("[{}, {}] as const", tiles::TILE_SQUARES.start(), tiles::TILE_SQUARES.end()),
        ),
        ("MORPH_START", tiles::MORPH_START.to_string()),
        ("FULL_WEIGHT", tiles::FULL_WEIGHT.to_string()),
        ("FOCAL_LENGTH", detail::FOCAL_LENGTH.to_string()),
        ("KNEE_HEIGHT", collider::KNEE_HEIGHT.to_string()),
        ("FADE", detail::FADE.to_string()),
        ("LEAF_TRANSLUCENCY", light::LEAF_TRANSLUCENCY.to_string()),
        ("MAX_PIECES", drift::MAX_PIECES.to_string()),
        ("MAX_CROWN", drift::MAX_CROWN.to_string()),
        ("EXPOSURE", post::EXPOSURE.to_string()),
        ("SHOULDER", post::SHOULDER.to_string()),
        ("PLAIN_SKY: Sky", literal(&Sky::PLAIN)),
        ("ALL_EFFECTS: Effects", literal(&Effects::default())),
        ("WEATHER", format!("{{\n{}}} as const", Weather::NAMED.map(weather).concat())),
    ];
    let colors = light::COLORS.map(|(name, color)| (name, format!("{color} as const")));
    constants.iter().chain(&colors).map(|(name, value)| format!("export const {name} = {value};\n")).collect()
}

fn literal(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

fn types() -> String {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    generator.subschema_for::<(Index, NodeExtras, MaterialExtras, Directory)>();
    let declare = |(name, schema): (&String, &Value)| match schema.get("properties") {
        Some(_) => format!("{}export interface {name} {}\n", comment(schema, ""), type_of(schema, "")),
        None => format!("{}export type {name} = {};\n", comment(schema, ""), type_of(schema, "")),
    };
    generator.definitions().iter().map(declare).collect::<Vec<_>>().join("\n")
}

fn comment(schema: &Value, indent: &str) -> String {
    let Some(text) = schema["description"].as_str() else { return String::new() };
    format!("{indent}/** {} */\n", text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Panics on a schema that it does not know, so that nothing becomes `any`.
fn type_of(schema: &Value, indent: &str) -> String {
    let each = |schemas: &[Value]| schemas.iter().map(|one| type_of(one, indent)).collect::<Vec<_>>();
    let list = |key: &str| schema[key].as_array();
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.trim_start_matches("#/$defs/").into();
    }
    if let Some(options) = list("oneOf").or(list("anyOf")) {
        return each(options).join(" | ");
    }
    if let Some(values) = list("enum").cloned().or(schema.get("const").map(|value| vec![value.clone()])) {
        return values.iter().map(Value::to_string).collect::<Vec<_>>().join(" | ");
    }
    let of_kind = |kind: &Value| match kind.as_str().unwrap_or_default() {
        "integer" | "number" => "number".into(),
        plain @ ("string" | "boolean" | "null") => plain.into(),
        "array" => match (list("prefixItems"), schema["maxItems"].as_u64()) {
            (Some(items), _) => format!("[{}]", each(items).join(", ")),
            (None, Some(length)) => {
                format!("[{}]", each(&vec![schema["items"].clone(); length as usize]).join(", "))
            }
            (None, None) => format!("{}[]", type_of(&schema["items"], indent)),
        },
        "object" if schema.get("properties").is_some() => fields(schema, indent),
        "object" => format!("Record<string, {}>", type_of(&schema["additionalProperties"], indent)),
        _ => panic!("no TypeScript type for {schema}"),
    };
    let kinds = list("type").cloned().unwrap_or_else(|| vec![schema["type"].clone()]);
    kinds.iter().map(of_kind).collect::<Vec<String>>().join(" | ")
}

fn fields(object: &Value, indent: &str) -> String {
    let inner = format!("{indent}  ");
    let field = |(name, schema): (&String, &Value)| {
        let (comment, full) = (comment(schema, &inner), type_of(schema, &inner));
        // A schema that was taken from a value has no such list, and has every field.
        if object["required"].as_array().is_none_or(|required| required.contains(&json!(name))) {
            format!("{comment}{inner}{name}: {full};\n")
        } else {
            // What is left out when it is `None` is never null.
            format!("{comment}{inner}{name}?: {};\n", full.trim_end_matches(" | null"))
        }
    };
    let fields: String = object["properties"].as_object().into_iter().flatten().map(field).collect();
    format!("{{\n{fields}{indent}}}")
}
