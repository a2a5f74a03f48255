//! Results as JSON.

use crate::Result;
use serde::Serialize;
use serde_json::{Map, Value, json};

pub fn pretty(results: &impl Serialize) -> Result<String> {
    let text = serde_json::to_string_pretty(results).map_err(std::io::Error::from)?;
    Ok(text + "\n")
}

/// An object with the fields of a single result, or with several results in a list of this name.
pub fn one_or_many(results: &[impl Serialize], list_name: &str) -> Map<String, Value> {
    if let [only] = results
        && let Value::Object(fields) = json!(only)
    {
        return fields;
    }
    Map::from_iter([(list_name.to_owned(), json!(results))])
}
