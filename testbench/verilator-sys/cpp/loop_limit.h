// Ends a loop in the Verilog that would never end. It goes before a model's generated code.
#pragma once

// These come first, so that their own loops stay as they are.
#include "Vmodel__Syms.h"
#include "verilated.h"
#include "verilated_dpi.h"

// The turns that all loops together may take in one evaluation.
#define LOOP_LIMIT 100000000

inline thread_local uint32_t loop_turns = 0;

inline bool count_turn() {
    if (VL_UNLIKELY(++loop_turns > LOOP_LIMIT)) {
        vl_fatal(nullptr, 0, nullptr, "a loop does not end; it ran 10^8 times within one clock");
    }
    return true;
}

#define while(...) while (count_turn() && (__VA_ARGS__))
