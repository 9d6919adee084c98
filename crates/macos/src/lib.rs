//! The macOS back end: the accessibility API, Quartz events, ScreenCaptureKit and Vision.
//!
//! It has been type-checked for macOS and has never run there. The modules at this level make the
//! decisions; they call nothing in the OS and are tested on every system. `system` makes the calls.
//! Window space is in points.

#![cfg_attr(not(target_os = "macos"), allow(dead_code))]

mod actions;
mod bundles;
mod changes;
mod date;
mod element;
mod errors;
#[cfg(test)]
mod fake;
mod input;
mod keys;
mod node;
mod place;
mod registry;
mod roles;
mod screen;
mod scroll;
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
mod system;
mod table;
mod tree;
mod windows;

#[cfg(target_os = "macos")]
pub use system::{MacOs, Options};
