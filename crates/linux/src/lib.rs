//! The Linux back end.

#![cfg(target_os = "linux")]

mod apps;
mod atspi;
mod display;
pub mod headless;
mod linux;
mod ocr;
pub mod probe;
pub mod process;
pub mod session;
mod wayland;
mod x11;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use linux::{Linux, Options};

fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
