// Puts a flip-flop behind every port of the block, and reaches them all through two pins.
module @NAME@_timing_harness (
  input  wire clk,
  input  wire serial_in,
  output wire serial_out
);
  reg  [@N@-1:0] inputs, outputs, folded;
  wire [@N@-1:0] result;

  @NAME@ block (.clk({@CLOCKS@{clk}}), .@INPUT@(inputs), .@OUTPUT@(result));

  always @(posedge clk) begin
    inputs  <= {inputs[@N@-2:0], serial_in};
    outputs <= result;
    folded  <= {folded[@N@-2:0], 1'b0} ^ outputs;
  end
  assign serial_out = folded[@N@-1];
endmodule
