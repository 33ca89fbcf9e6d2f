// The part of the binding that is compiled with each model.
#include <cstring>

#include "Vmodel.h"
#include "Vmodel___024root.h"
#include "bridge.h"
#include "facts.h"

#ifdef ROOT_EVALUATOR
void ROOT_EVALUATOR(Vmodel___024root*);
#endif

// Every way into the model restarts the count: its constructor and destructor have loops too.
static void restart_loop_count() {
#ifdef LOOP_LIMIT
    loop_turns = 0;
#endif
}

Vmodel* create_model(VerilatedContext* context) {
    restart_loop_count();
    return new Vmodel{context};
}

void start_model(Vmodel* model) {
    restart_loop_count();
    model->eval();
}

void destroy_model(Vmodel* model) {
    restart_loop_count();
    delete model;
}

void evaluate_model(Vmodel* model) {
    restart_loop_count();
#ifdef ROOT_EVALUATOR
    // Beyond this call, eval() only starts the model and serves threads, which we have none of.
    // That takes as long as a small design does.
    ROOT_EVALUATOR(model->rootp);
#else
    model->eval();
#endif
}

// The cycles are a copy, which no store into the model can change.
template <typename Integer>
static void run_sized(Vmodel* model, RisingCycles cycles) {
    for (; cycles.count > 0; --cycles.count) {
        for (const Piece& input : cycles.inputs) {
            const Integer value = *cycles.input_words++ & input.mask;
            std::memcpy(input.address, &value, sizeof value);
        }
        for (const Piece& level : cycles.last_levels) *static_cast<uint8_t*>(level.address) = 0;
        evaluate_model(model);
        for (const Piece& output : cycles.outputs) {
            Integer value;
            std::memcpy(&value, output.address, sizeof value);
            *cycles.output_words++ = value;
        }
    }
}

void run_model(Vmodel* model, const RisingCycles& cycles) {
    switch (cycles.outputs.first->bytes) {
    case 1: return run_sized<uint8_t>(model, cycles);
    case 2: return run_sized<uint16_t>(model, cycles);
    case 4: return run_sized<uint32_t>(model, cycles);
    default: return run_sized<uint64_t>(model, cycles);
    }
}

void describe_ports([[maybe_unused]] Vmodel* model, [[maybe_unused]] Visitor visit,
                    [[maybe_unused]] void* visitor) {
#define PORT(member, name, direction, left, right) \
    { \
        const Description port{ \
            nullptr, name, &model->member, sizeof model->member, left, right, 0, 0, direction}; \
        visit(visitor, &port); \
    }
    PORTS
}
