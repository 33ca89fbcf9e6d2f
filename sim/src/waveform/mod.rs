//! Waveform files.
