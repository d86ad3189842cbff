#include "cuda/trace_panes.cuh"

BLOCK_KERNEL(trace_panes, TraceParams, 4) { trace_glazed_rays<Shading::Full>(params, thread_index); }
