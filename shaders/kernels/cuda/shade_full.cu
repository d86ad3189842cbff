#include "wavefront/shade.cuh"

BLOCK_KERNEL(shade, WavefrontParams, 4) { shade_queue<Shading::Full>(params, thread_index); }
