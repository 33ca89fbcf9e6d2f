// Turns a flip-flop into one on the global clock that takes a new value only while CLK is 1.
module \$dff #(parameter WIDTH = 1, parameter CLK_POLARITY = 1) (
  input  wire CLK,
  input  wire [WIDTH-1:0] D,
  output wire [WIDTH-1:0] Q
);
  \$ff #(.WIDTH(WIDTH)) _TECHMAP_REPLACE_ (.D(CLK ? D : Q), .Q(Q));
endmodule
