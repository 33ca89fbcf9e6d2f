// The C interface to a model. It is compiled once, with Verilator's runtime.
#include "bridge.h"

#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

#include "verilated.h"
#include "verilated_syms.h"

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {

struct Instance {
    VerilatedContext context;
    Vmodel* model = nullptr;
    std::string failure;
    void (*evaluate)(Vmodel*) = start_model;
    // Undefined bits are all 0 or all 1 if this is, and are otherwise drawn with it as the seed.
    uint64_t undefined = 0;
    std::minstd_rand random;
};

thread_local Instance* entered = nullptr;

[[noreturn]] void halt(const char* file, int line, const std::string& reason) {
    const std::string place = file && *file ? file + (':' + std::to_string(line)) + ": " : "";
    throw std::runtime_error{place + reason};
}

bool is_bits(VerilatedVarType type) {
    return type == VLVT_UINT8 || type == VLVT_UINT16 || type == VLVT_UINT32 || type == VLVT_UINT64
           || type == VLVT_WDATA;
}

// Returns null, or the reason why the model stopped.
template <typename Work>
const char* catching(Instance* instance, Work work) {
    try {
        work();
        return nullptr;
    } catch (const std::exception& error) {
        instance->failure = error.what();
        return instance->failure.c_str();
    }
}

}  // namespace

void vl_finish(const char* file, int line, const char*) { halt(file, line, "$finish"); }

void vl_stop(const char* file, int line, const char*) {
    halt(file, line, "$stop, $error or a failed assertion");
}

void vl_fatal(const char* file, int line, const char*, const char* reason) {
    halt(file, line, reason);
}

uint64_t undefined_bits(int width) {
    uint64_t bits = 0;
    for (int bit = 0; bit < width; ++bit) {
        bits = bits << 1 | (entered->undefined < 2 ? entered->undefined : entered->random() >> 16 & 1);
    }
    return bits;
}

// The runtime finds its context through the thread, and an instance may move between threads.
EXPORT void verilator_sys_enter(Instance* instance) {
    entered = instance;
    Verilated::threadContextp(&instance->context);
}

EXPORT Instance* verilator_sys_create(uint64_t undefined) {
    auto instance = std::make_unique<Instance>();
    instance->context.threads(1);
    instance->undefined = undefined;
    instance->random.seed(undefined * 0x9e3779b9);
    verilator_sys_enter(instance.get());
    try {
        instance->model = create_model(&instance->context);
    } catch (const std::exception&) { return nullptr; }
    return instance.release();
}

EXPORT void verilator_sys_check_assertions(Instance* instance, bool on) {
    instance->context.assertOn(on);
}

EXPORT void verilator_sys_destroy(Instance* instance) {
    verilator_sys_enter(instance);
    destroy_model(instance->model);
    delete instance;
}

EXPORT const char* verilator_sys_evaluate(Instance* instance) {
    const auto evaluate = std::exchange(instance->evaluate, evaluate_model);
    return catching(instance, [&] { evaluate(instance->model); });
}

EXPORT const char* verilator_sys_run(Instance* instance, const RisingCycles* cycles) {
    return catching(instance, [&] { run_model(instance->model, *cycles); });
}

EXPORT void verilator_sys_describe(Instance* instance, Visitor visit, void* visitor) {
    describe_ports(instance->model, visit, visitor);
    for (const auto& [path, scope] : *instance->context.scopeNameMap()) {
        if (!scope->varsp()) continue;
        for (const auto& [name, variable] : *scope->varsp()) {
            if (variable.isParam() || variable.udims() > 1 || !is_bits(variable.vltype())) continue;
            const bool is_array = variable.udims() == 1;
            const Description description{path,
                                          name,
                                          variable.datap(),
                                          variable.entSize(),
                                          variable.left(0),
                                          variable.right(0),
                                          is_array ? variable.low(1) : 0,
                                          is_array ? static_cast<uint32_t>(variable.elements(1)) : 0,
                                          0};
            visit(visitor, &description);
        }
    }
}
