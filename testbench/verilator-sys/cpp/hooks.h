// Settings that Verilator's runtime and every model are compiled with.
#pragma once

#include <cstdint>
#include <cstdio>

// The runtime would end the whole process. bridge.cpp supplies functions that report instead.
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL

// Our vl_fatal throws. Told so, the compiler folds much of the scheduler away.
[[noreturn]] void VL_FATAL_MT(const char*, int, const char*, const char*);

// Standard output belongs to the host program, so $display goes to standard error.
#define VL_PRINTF(...) std::fprintf(stderr, __VA_ARGS__)
#define VL_VPRINTF(format, arguments) std::vfprintf(stderr, format, arguments)

// Time is the context's, not that of an sc_time_stamp() in the host.
#define VL_TIME_CONTEXT

// Generated code may call these for a value that the Verilog leaves undefined. They take the
// arguments of Verilator's VL_RAND_RESET_I, _Q and _W, and bridge.cpp supplies the bits.
uint64_t undefined_bits(int width);

template <typename... Unused>
uint32_t undefined_I(int width, Unused...) {
    return undefined_bits(width);
}

template <typename... Unused>
uint64_t undefined_Q(int width, Unused...) {
    return undefined_bits(width);
}

template <typename Words, typename... Unused>
void undefined_W(int width, Words& words, Unused...) {
    for (int low = 0; low < width; low += 32) {
        words[low / 32] = undefined_bits(width - low < 32 ? width - low : 32);
    }
}
