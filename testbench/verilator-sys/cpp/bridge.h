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

using Visitor = void (*)(void* visitor, const Description*);

Vmodel* create_model(VerilatedContext* context);
void start_model(Vmodel* model);
void destroy_model(Vmodel* model);
void evaluate_model(Vmodel* model);
void describe_ports(Vmodel* model, Visitor visit, void* visitor);
