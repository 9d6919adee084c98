//! The pace of the pointer.

use std::time::Duration;

/// Toolkits sample a drag once a frame, and start none that is over within one.
pub const DRAG_STEP: Duration = Duration::from_millis(12);
/// Chromium takes presses with one timestamp for one press.
pub const BETWEEN_CLICKS: Duration = Duration::from_millis(3);
