#include "cuda/merge.cuh"

BLOCK_KERNEL(merge, WavefrontParams, 2) { merge_queue<Shading::Rich>(params, thread_index); }
