// Wraps one module for the native build, which defines MODULE_SOURCE and MODULE_SYMBOL.
#include "base/target.cuh"

namespace {
#include MODULE_SOURCE
}

extern "C" void* MODULE_SYMBOL(const char* kernel_name) {
    return reinterpret_cast<void*>(KernelEntry::find(kernel_name));
}
