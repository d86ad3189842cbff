#include "cuda/shade.cuh"

BLOCK_KERNEL(shade_layers, WavefrontParams, 2) { shade_queue<PathKind::Layered, Shading::Rich, true>(params, thread_index); }
