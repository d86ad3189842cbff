#define NO_PROJECTIONS
#include "cuda/trace.cuh"

BLOCK_KERNEL(trace, TraceParams, 8) { trace_queues<false, true>(params, thread_index); }
