#include "optix/panes.cuh"

OPTIX_PROGRAM(raygen, optix_trace_panes_rich) { trace_glazed_ray<Shading::Rich>(); }
