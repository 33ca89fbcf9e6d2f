// A three-bit arbiter written by hand, for `--rtl` and the library to check.
module hand_arbiter #(
  parameter N = 11
) (
  input  wire         clk,
  input  wire [N-1:0] req,
  output wire [N-1:0] grant
);
  reg [N-1:0] e = 0, t = 0, ready = 0, granted = 0;

  // Cell 0 sees its neighbour inverted, so every cell looks for a difference.
  wire [N-1:0] enabled = e ^ {e[N-2:0], ~e[N-1]};
  wire [N-1:0] token = t ^ {t[N-2:0], ~t[N-1]};

  assign grant = req & token & (enabled | granted);

  wire [N-1:0] moves = enabled & ~grant;
  wire [N-1:0] may_pass = t | ready;

  always @(posedge clk) begin
    e <= e ^ moves;
    t <= t ^ (moves & token & may_pass);
    ready <= (moves & token & ~may_pass) | (~moves & ready);
    granted <= grant;
  end
endmodule
