// Settings that Verilator's runtime and every model are compiled with.
#pragma once

#include <cstdio>

// The runtime would end the whole process. bridge.cpp supplies functions that report instead.
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL

// Standard output belongs to the host program, so $display goes to standard error.
#define VL_PRINTF(...) std::fprintf(stderr, __VA_ARGS__)
#define VL_VPRINTF(format, arguments) std::vfprintf(stderr, format, arguments)

// Time is the context's, not that of an sc_time_stamp() in the host.
#define VL_TIME_CONTEXT
