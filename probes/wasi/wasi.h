// The probe as a WebAssembly module. It has one process, no signals and no /proc, and shares the rest with probes/src.
#pragma once
#include "../src/probe.h"

// plain.c or wasix.c. Each returns 0 or an errno.
int place_call(const char *target, const char *payload, size_t size, long long timeout, bool *connected);
int has_network(void);
