#include "cuda/light_paths.cuh"

BLOCK_KERNEL(carry_photons, WavefrontParams, 2) { carry_queue<Shading::Rich>(params, thread_index); }
