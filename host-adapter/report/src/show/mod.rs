//! A report as text, as a page and as JSON.

mod charts;
mod headline;
mod html;
mod json;
mod outline;
mod terminal;
