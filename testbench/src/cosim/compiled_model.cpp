// Both passes of a step, for a ring of N cells. `END` marks the first word and the last, where the
// ring closes; the loop over the words between them can then be vectorized.
typedef __UINT64_TYPE__ word;
enum { WORDS = (N + 63) / 64, LAST_LANE = (N - 1) % 64 };
typedef word plane[WORDS];
#define INLINE static inline __attribute__((always_inline))

template <bool END> INLINE word left(const plane p, int w) {
  return p[w] << 1 | (END && w == 0 ? p[WORDS - 1] >> LAST_LANE : p[w - 1] >> 63);
}

template <bool END> INLINE word right(const plane p, int w) {
  return p[w] >> 1 | (END && w == WORDS - 1 ? (p[0] & 1) << LAST_LANE : p[w + 1] << 63);
}

template <bool END> INLINE word used(int w) {
  return END && w == WORDS - 1 ? ~word(0) >> (63 - LAST_LANE) : ~word(0);
}

// passes

template <class Pass> INLINE void run(plane* m) {
  enum { TARGETS = sizeof Pass::targets / sizeof(int) };
  plane out[TARGETS];
  Pass::template at<true>(m, out, 0);
  for (int w = 1; w < WORDS - 1; w++) Pass::template at<false>(m, out, w);
  if (WORDS > 1) Pass::template at<true>(m, out, WORDS - 1);
#pragma GCC unroll 128
  for (int t = 0; t < TARGETS; t++) __builtin_memcpy(m[Pass::targets[t]], out[t], sizeof(plane));
}

INLINE void step(plane* m) {
  run<advance>(m);
  run<observe>(m);
}

INLINE void save(word* to, const plane* from, int planes) {
#pragma GCC unroll 256
  for (int p = 0; p < planes; p++) to[p] = from[p][0];
}

// The planes are copied to locals, which the compiler can keep in registers.
template <bool ALL_GO> INLINE void burst(word* memory) {
  enum { COUNTS = PLANES - ENABLED - 2 };
  plane m[PLANES];
#pragma GCC unroll 256
  for (int p = 0; p < PLANES; p++) m[p][0] = memory[p];
  const word asked = memory[LENGTH] < BURST ? memory[LENGTH] : BURST;
  word k = 0;
  for (; k < asked && m[ENABLED][0]; k++) {
    const word drawn = memory[DRAWN + k], enabled = m[ENABLED][0];
    if (ALL_GO) m[GO][0] = used<true>(0);
    else memory[DRAWN + k] = m[GO][0] = drawn | (enabled & -word((drawn & enabled) == 0));
    step(m);
    save(memory + LOGGED + k * GO, m, GO);
    save(memory + COUNTED + k * COUNTS, m + ENABLED + 2, COUNTS);
  }
  save(memory, m, PLANES);
  memory[LENGTH] = k;
}

// With every `go` high, a step need not wait to learn whether any cell would move.
INLINE bool all_go(const word* memory) {
  word all = used<true>(0);
  for (word k = 0; k < memory[LENGTH] && k < BURST; k++) all &= memory[DRAWN + k];
  return all == used<true>(0);
}

extern "C" __SIZE_TYPE__ ringsmith_kernel_words() { return MEMORY; }

extern "C" void ringsmith_kernel_step(word* memory) {
  if constexpr (WORDS == 1) {
    if (memory[LENGTH]) return all_go(memory) ? burst<true>(memory) : burst<false>(memory);
  }
  step(reinterpret_cast<plane*>(memory));
}
