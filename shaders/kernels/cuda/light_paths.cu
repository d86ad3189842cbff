#include "cuda/light_paths.cuh"

BLOCK_KERNEL(carry_photons, WavefrontParams, 4) { carry_queue<Shading::Full>(params, thread_index); }
