//! The artist's own data on nodes and meshes.

use serde_json::Value;

/// Adds the keys of `more` that `extras` lacks. False if something of `more` found no room.
pub fn add_extras(extras: &mut Option<Value>, more: &Value) -> bool {
    match (extras.get_or_insert_with(|| more.clone()), more) {
        (Value::Object(extras), Value::Object(more)) => {
            let kept = more
                .iter()
                .filter(|&(key, value)| extras.entry(key).or_insert_with(|| value.clone()) == value);
            kept.count() == more.len()
        }
        (extras, more) => extras == more,
    }
}
