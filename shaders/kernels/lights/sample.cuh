// What every kind of light returns when it is sampled.
#pragma once
#include "abi/job.h"
#include "traversal/ray.cuh"

struct LightSample {
    Vec3 direction;
    // How far the shadow ray goes.
    float distance;
    Vec3 radiance;
    // Per steradian, or a plain chance for a point. 0 when there is no sample.
    float pdf;
    // No ray can hit it, so it gets the whole weight.
    u32 is_point;
    u32 light;
};

// The angle of (x, y) in turns, for y >= 0. The polynomial is Abramowitz and Stegun's 4.4.49.
DEVICE float half_turn_angle(float y, float x) {
    const float ratio = minimum(y, fabsf(x)) / maximum(maximum(y, fabsf(x)), 1e-30f), r2 = ratio * ratio;
    const float terms[] = {-0.0161657367f, 0.0429096138f, -0.0752896400f, 0.1065626393f,
                           -0.1420889944f, 0.1999355085f, -0.3333314528f, 1.0f};
    float sum = 0.0028662257f;
    UNROLL for (float term : terms) sum = multiply_add(sum, r2, term);
    float turns = sum * ratio * (0.5f * INVERSE_PI);
    turns = y > fabsf(x) ? 0.25f - turns : turns;
    return x < 0.0f ? 0.5f - turns : turns;
}
