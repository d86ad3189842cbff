#include "wavefront/shade.cuh"

BLOCK_KERNEL(shade, WavefrontParams, 5) { shade_queue<Shading::Simple>(params, thread_index); }
