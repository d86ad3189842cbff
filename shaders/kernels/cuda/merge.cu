#include "cuda/merge.cuh"

BLOCK_KERNEL(find_photons, WavefrontParams, 8) { find_for_queue(params, thread_index); }
BLOCK_KERNEL(merge, WavefrontParams, 4) { merge_queue<Shading::Full>(params, thread_index); }
