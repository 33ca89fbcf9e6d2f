//! iCE40 boards, the bitstream flow and the serial monitor for Ringsmith.
