//! Ways to look at an election. Each is fed the run's events and their times, in order.

mod diagram;
mod listing;
mod marks;
mod summary;
mod timeline;
mod waveform;

pub use diagram::Diagram;
pub use listing::Listing;
pub use summary::{comparison_plot, comparison_table, stage_table};
pub use waveform::{ElectionVcd, event_word, node_rows, packet_word};
