// What the part of the binding that knows the model's class (model.cpp) offers the rest.
#pragma once

#include <cstddef>
#include <cstdint>

class VerilatedContext;
class Vmodel;

// Mirrored by `Description` in src/ffi.rs.
struct Description {
    const char* scope;  // Null for a port.
    const char* name;
    void* data;
    size_t word_bytes;
    int32_t left, right;
    int32_t first_word;
    uint32_t words;  // 0 unless it is an array.
    uint32_t direction;  // 0 internal, 1 input, 2 output, 3 inout.
};

// Mirrors `Piece` in src/bus.rs. Here it is always a whole integer.
struct Piece {
    void* address;
    uint64_t mask;
    uint8_t bytes, from, to;
    bool is_whole;
};

// Mirrored by `Pieces` in src/ffi.rs.
struct Pieces {
    const Piece *first, *last;
    const Piece* begin() const { return first; }
    const Piece* end() const { return last; }
};

// Cycles of a clock that only rises, over inputs and outputs that are integers of one size.
// Mirrored by `RisingCycles` in src/ffi.rs.
struct RisingCycles {
    Pieces inputs, last_levels, outputs;
    size_t count;
    const uint64_t* input_words;
    uint64_t* output_words;
};

using Visitor = void (*)(void* visitor, const Description*);

Vmodel* create_model(VerilatedContext* context);
void start_model(Vmodel* model);
void destroy_model(Vmodel* model);
void evaluate_model(Vmodel* model);
void run_model(Vmodel* model, const RisingCycles& cycles);
void describe_ports(Vmodel* model, Visitor visit, void* visitor);
