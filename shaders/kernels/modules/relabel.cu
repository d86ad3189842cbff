// Brings the flags and light numbers in a tree's triangles up to date with the materials.
#include "abi/relabel.h"
#include "base/kernel.cuh"

DEVICE u32 light_of(const Buffer<LitTriangle>& lit, u32 id) {
    u32 low = 0, high = lit.len;
    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (lit[middle].id < id) low = middle + 1;
        else high = middle;
    }
    return low < lit.len && lit[low].id == id ? lit[low].light : NO_LIGHT;
}

KERNEL(relabel, RelabelParams) {
    Triangle& triangle = params.triangles[thread_index];
    const u32 material = triangle.material & ~TRIANGLE_HAS_CUTOUT;
    const u32 flagged = material | params.material_flags[material], light = light_of(params.lit_triangles, triangle.id);
    if (triangle.material != flagged) triangle.material = flagged;
    if (triangle.light != light) triangle.light = light;
}
