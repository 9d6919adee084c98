//! Scope, views, redaction and verified actions, for any [`desktop::Desktop`].
//!
//! Every surface goes through [`Engine`], so none can get around the scope, the redaction, the
//! target checks or the read-back. Nothing here knows an operating system or a protocol.

mod act;
mod cells;
mod element;
mod engine;
mod error;
#[cfg(test)]
mod fake;
pub mod fields;
pub mod files;
pub mod fill;
pub mod forms;
mod indexes;
mod label;
mod lease;
mod ocr;
mod reader;
pub mod record;
mod scope;
mod secrets;
mod snapshot;
pub mod steps;
pub mod text;
mod token;
mod view;
pub mod window;

pub use cells::Span;
pub use engine::{Attendant, Engine, Settings};
pub use error::{Code, Error, Result};
pub use scope::{Consent, ScopeSpec};
pub use secrets::quote;
pub use token::new_token;
