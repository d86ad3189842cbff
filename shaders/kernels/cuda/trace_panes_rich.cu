#include "cuda/trace_panes.cuh"

BLOCK_KERNEL(trace_panes, TraceParams, 2) { trace_glazed_rays<Shading::Rich>(params, thread_index); }
