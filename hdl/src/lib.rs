//! rust-hdl descriptions of ring algorithms, and the Verilog made from them.
