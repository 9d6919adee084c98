//! The Windows back end: UI Automation for trees and actions, Win32 for the rest.
//!
//! Only `os` calls the system. Every decision is made in the other modules, which compile and are
//! tested on all systems. Window space is physical pixels from the corner of the visible frame.

#![cfg_attr(not(windows), allow(dead_code))]

mod backlog;
mod errors;
mod events;
mod keys;
mod model;
#[cfg(windows)]
#[allow(unsafe_code)]
mod os;
pub mod pixels;
mod programs;
mod screen;
mod worker;

#[cfg(windows)]
pub use os::Windows;
