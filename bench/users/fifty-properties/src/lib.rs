//! Fifty ordinary properties: 20 woven into code, and 30 named ones. Without the feature `properties`, only the code is
//! left, and the `build` group reports the difference in compile time.

pub mod functions;
#[cfg(feature = "properties")]
pub mod named;
pub mod values;
