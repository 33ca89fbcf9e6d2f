// Puts a flip-flop behind every port of the block, and reaches them all through two pins.
// With EMPTY set the block is left out, which shows what the harness itself costs.
module @NAME@_timing_harness #(parameter EMPTY = 0) (
  input  wire clk,
  input  wire serial_in,
  output wire serial_out
);
  reg  [@LASTCELL@:0] inputs, outputs, folded;
  wire [@LASTCELL@:0] result;

  @NAME@ block (.clk({@CLOCKS@{clk}}), .@INPUT@(inputs), .@OUTPUT@(result));

  always @(posedge clk) begin
    inputs  <= inputs << 1 | serial_in;
    outputs <= EMPTY ? ~inputs : result;
    folded  <= {folded, inputs[@LASTCELL@]} ^ outputs;
  end
  assign serial_out = folded[@LASTCELL@];
endmodule
