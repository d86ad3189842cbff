#define NO_PROJECTIONS
#include "cuda/trace.cuh"

BLOCK_KERNEL(trace, TraceParams, 6) { trace_queues<true, true>(params, thread_index); }
