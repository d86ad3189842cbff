#include "wavefront/trace.cuh"

BLOCK_KERNEL(trace, WavefrontParams, TRACE_BLOCKS) { trace_queues<Tracing::Opaque>(params, thread_index); }
