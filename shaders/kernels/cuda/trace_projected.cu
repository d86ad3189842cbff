// For a scene whose cut-outs may be projected, which would cost any other its registers.
#include "cuda/trace.cuh"

BLOCK_KERNEL(trace, TraceParams, 8) { trace_queues<false, true>(params, thread_index); }
BLOCK_KERNEL(trace_instances, TraceParams, 6) { trace_queues<true, true>(params, thread_index); }
