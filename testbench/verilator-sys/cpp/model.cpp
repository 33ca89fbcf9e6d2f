// The part of the binding that is compiled with each model.
#include "Vmodel.h"
#include "bridge.h"

Vmodel* create_model(VerilatedContext* context) { return new Vmodel{context}; }

void destroy_model(Vmodel* model) { delete model; }

void evaluate_model(Vmodel* model) { model->eval(); }

void describe_ports([[maybe_unused]] Vmodel* model, [[maybe_unused]] Visitor visit,
                    [[maybe_unused]] void* visitor) {
#define PORT(member, name, direction, left, right) \
    { \
        const Description port{ \
            nullptr, name, &model->member, sizeof model->member, left, right, 0, 0, direction}; \
        visit(visitor, &port); \
    }
#include "ports.inc"
}
