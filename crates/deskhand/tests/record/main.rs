//! Recording and replay. xdotool plays the person, and the apps' own logs are the judge.

#![cfg(target_os = "linux")]

mod behind;
mod files;
mod lifetime;
mod person;
mod secrets;
mod tasks;
