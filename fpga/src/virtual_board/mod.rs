//! The virtual_board layer.
