// The watertight ray-triangle test of Woop, Benthin and Wald 2013.
#pragma once
#include "traversal/ray.cuh"

// a.x * b.y - a.y * b.x with the right sign, and to two ulps even for a sliver (Kahan's method). So two
// triangles always agree on which side of their shared edge a ray passes.
DEVICE float edge_function(Vec3 a, Vec3 b) {
#if defined(__CUDACC__) || defined(__FP_FAST_FMAF)
    const float product = rounded_product(a.y, b.x);
    return fmaf(a.x, b.y, -product) - fmaf(a.y, b.x, -product);
#else
    return float(double(a.x) * b.y - double(a.y) * b.x);
#endif
}

struct TriangleTest {
    // The corners' weights, not yet divided by their sum.
    Vec3 weights;
    Vec3 depths;

    DEVICE TriangleTest(const PreparedRay& ray, const Triangle& triangle) {
        const Vec3 a = ray.shear.to_local(triangle.a - ray.origin);
        const Vec3 b = ray.shear.to_local(triangle.b - ray.origin);
        const Vec3 c = ray.shear.to_local(triangle.c - ray.origin);
        weights = {edge_function(b, c), edge_function(c, a), edge_function(a, b)};
        depths = {a.z, b.z, c.z};
    }

    DEVICE bool is_inside() const { return (smallest(weights) >= 0.0f) | (largest(weights) <= 0.0f); }
    DEVICE float sum() const { return weights.x + weights.y + weights.z; }
    // NaN for a triangle that is seen edge on.
    DEVICE float distance() const { return dot(weights, depths) / sum(); }
    DEVICE Vec3 barycentrics() const { return weights / sum(); }
};
