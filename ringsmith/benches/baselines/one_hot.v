// A self-correcting one-hot counter: cell 0 is set only when no cell before the last is, so spare
// ones drain away within N clocks. It steps on every clock and ignores `go`.
module one_hot (
  input  wire        clk,
  input  wire [63:0] go,
  output reg  [63:0] token
);
  initial token = 64'd0;
  always @(posedge clk) token <= {token[62:0], ~|token[62:0]};
  wire unused = &{1'b0, go};
endmodule
