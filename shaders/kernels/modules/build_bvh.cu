// Builds a BVH on the device. `fast_builder.rs` launches the kernels in the order of these files.
//
// No kernel reads what another thread of the same launch writes, so none needs a fence or waits for a thread.
#include "builder/sort.cuh"
#include "builder/cluster.cuh"
#include "builder/collapse.cuh"
#include "builder/compress.cuh"
