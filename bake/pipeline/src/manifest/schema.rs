//! Says what is wrong with a value in a manifest's own terms, by holding it against the manifest's JSON Schema.

use bake_build::hints::{did_you_mean, slip_hint};
use serde_json::Value;
use std::ops::Range;
use toml::de::DeValue;

pub enum Mistake {
    /// A table lacks this key.
    Missing(String),
    Other {
        message: String,
        hint: Option<String>,
        span: Option<Range<usize>>,
    },
}

pub struct Schema(pub Value);

impl Schema {
    /// The forms that a value of `schema` may take, with references followed and `null` left out.
    pub fn forms<'a>(&'a self, schema: &'a Value) -> Vec<&'a Value> {
        let referred = schema["$ref"].as_str().and_then(|pointer| self.0.pointer(&pointer[1..]));
        let listed =
            ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
        let inner: Vec<_> = referred.into_iter().chain(listed).flat_map(|inner| self.forms(inner)).collect();
        if inner.is_empty() && types(schema).next().is_some() { vec![schema] } else { inner }
    }

    /// What is wrong at `path` in `manifest`. `None` if it is nothing that a schema can say.
    pub fn explain(&self, manifest: &DeValue, path: &[String]) -> Option<Mistake> {
        let (mut schema, mut value, mut span) = (&self.0, manifest, None);
        for key in path {
            let form = *self.fitting(schema, value).first()?;
            let inner = value.get(key.as_str()).or_else(|| value.get(key.parse::<usize>().ok()?))?;
            let candidates = [&form["properties"][key], &form["additionalProperties"], &form["items"]];
            let Some(inner_schema) = candidates.into_iter().find(|schema| schema.is_object()) else {
                let hint = did_you_mean(key, form["properties"].as_object()?.keys().map(String::as_str));
                let span = value.as_table()?.get_key_value(key.as_str()).map(|(key, _)| key.span());
                return Some(Mistake::Other { message: format!("unknown key `{key}`"), hint, span });
            };
            (schema, value, span) = (inner_schema, inner.get_ref(), Some(inner.span()));
        }

        let forms = self.fitting(schema, value);
        if forms.is_empty() {
            let mut expected: Vec<_> = self.forms(schema).into_iter().flat_map(describe).collect();
            expected.dedup();
            let message =
                format!("`{}`: expected {}, found {}", path.join("."), expected.join(" or "), found(value));
            return Some(Mistake::Other { message, hint: None, span });
        }
        let mut required = forms[0]["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        if let Some(key) = required.find(|&key| value.get(key).is_none()) {
            return Some(Mistake::Missing(key.into()));
        }
        let choices = forms
            .iter()
            .flat_map(|form| form["enum"].as_array().into_iter().flatten().chain([&form["const"]]));
        let choices: Vec<_> = choices.filter_map(Value::as_str).collect();
        let text = value.as_str().filter(|text| !choices.is_empty() && !choices.contains(text))?;
        let message = format!("unknown value `{text}`, expected one of `{}`", choices.join("`, `"));
        Some(Mistake::Other { message, hint: slip_hint(text, choices), span })
    }

    /// The forms of `schema` that have the type of `value`.
    fn fitting<'a>(&'a self, schema: &'a Value, value: &DeValue) -> Vec<&'a Value> {
        let fits = |form: &Value, kind| match (kind, value) {
            // One with a maximum knows its own range, and says it better.
            ("integer", DeValue::Integer(number)) => {
                form["maximum"].is_number() || !number.as_str().starts_with('-')
            }
            ("array", DeValue::Array(items)) => {
                form["maxItems"].as_u64().is_none_or(|count| count == items.len() as u64)
            }
            ("number", DeValue::Integer(_) | DeValue::Float(_))
            | ("string", DeValue::String(_))
            | ("boolean", DeValue::Boolean(_))
            | ("object", DeValue::Table(_)) => true,
            _ => false,
        };
        self.forms(schema).into_iter().filter(|form| types(form).any(|kind| fits(form, kind))).collect()
    }
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let listed = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    listed.iter().filter_map(Value::as_str).filter(|&kind| kind != "null")
}

fn describe(form: &Value) -> impl Iterator<Item = String> {
    types(form).map(|kind| match (kind, form["maxItems"].as_u64()) {
        _ if let Some(own_words) = form["x-expected"].as_str() => own_words.into(),
        ("array", Some(count)) => format!("a list of {count}"),
        ("array", None) => "a list".into(),
        ("integer", _) => format!("a whole number from {}", form["minimum"].as_u64().unwrap_or(0)),
        ("number", _) => "a number".into(),
        ("boolean", _) => "`true` or `false`".into(),
        ("object", _) => "a table".into(),
        _ => "text in quotes".into(),
    })
}

fn found(value: &DeValue) -> String {
    match value {
        DeValue::String(text) => format!("the text \"{text}\""),
        DeValue::Integer(number) => number.to_string(),
        DeValue::Float(number) => number.to_string(),
        DeValue::Boolean(truth) => format!("`{truth}`"),
        DeValue::Datetime(_) => "a date".into(),
        DeValue::Array(items) => format!("a list of {}", items.len()),
        DeValue::Table(_) => "a table".into(),
    }
}
