#include "wavefront/shade.cuh"

BLOCK_KERNEL(shade, WavefrontParams, 6) { shade_queue<Shading::Lambert>(params, thread_index); }
