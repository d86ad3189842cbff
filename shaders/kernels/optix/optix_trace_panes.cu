#include "optix/panes.cuh"

OPTIX_PROGRAM(raygen, optix_trace_panes) { trace_glazed_ray<Shading::Full>(); }
