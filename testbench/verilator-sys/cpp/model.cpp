// The part of the binding that is compiled with each model.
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
