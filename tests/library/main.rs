//! The library as another crate calls it, with no subprocess and no cargo feature.

mod building;
mod files;
mod observing;
mod pipelines;
mod plugins;
mod resolving;
mod scoring;
mod support;

// The built-in plugins are compiled again as part of this crate, where nothing private is in reach.
#[allow(dead_code, unused_imports)]
#[path = "../../src/steps/mod.rs"]
mod steps;
#[allow(dead_code, unused_imports)]
#[path = "../../src/targets/mod.rs"]
mod targets;
