// All that differs between the PTX build and the native build of the shared code.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using i32 = int;
using u64 = unsigned long long;

#ifdef CANDELA_VALIDATE
constexpr bool VALIDATE = true;
#else
constexpr bool VALIDATE = false;
#endif

#ifdef __CUDACC__

#define DEVICE __device__ __forceinline__
#ifdef CANDELA_OPTIX
// OptiX's own calls, with which validation throws, work only where they are inlined into a program.
#define DEVICE_NOINLINE DEVICE
#else
#define DEVICE_NOINLINE __device__ __noinline__
#endif
// For plain arithmetic, which OptiX can call too.
#define DEVICE_FORMULA __device__ __noinline__
#define UNROLL _Pragma("unroll")
#define KEEP_LOOP _Pragma("unroll 1")

DEVICE u32 bits_of(float x) { return __float_as_uint(x); }
DEVICE float float_from_bits(u32 bits) { return __uint_as_float(bits); }
DEVICE u32 count_bits(u32 x) { return __popc(x); }
DEVICE u32 leading_zeros(u32 x) { return __clz(x); }
DEVICE u32 reverse_bits(u32 x) { return __brev(x); }
DEVICE float minimum(float a, float b) { return fminf(a, b); }
DEVICE float maximum(float a, float b) { return fmaxf(a, b); }
DEVICE float inverse_sqrt(float x) { return rsqrtf(x); }
DEVICE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
// A product that is rounded by itself, and never fused into a later sum.
DEVICE float rounded_product(float a, float b) { return __fmul_rn(a, b); }
// Kernels are built with fast math, so `/` may be two ulps off. This one is correctly rounded.
DEVICE float rounded_quotient(float a, float b) { return __fdiv_rn(a, b); }
DEVICE void sin_cos_of_turns(float turns, float& sine, float& cosine) {
    // The hardware's sine is most exact between -pi and pi.
    __sincosf(6.2831853f * (turns - rintf(turns)), &sine, &cosine);
}

// Atomics return the old value.
DEVICE u32 atomic_add(u32& word, u32 value) { return atomicAdd(&word, value); }
DEVICE u64 atomic_add(u64& word, u64 value) { return atomicAdd(&word, value); }
DEVICE u32 atomic_min(u32& word, u32 value) { return atomicMin(&word, value); }
DEVICE u32 atomic_max(u32& word, u32 value) { return atomicMax(&word, value); }
DEVICE u32 atomic_exchange(u32& word, u32 value) { return atomicExch(&word, value); }
DEVICE void memory_fence() { __threadfence(); }

#else

#include <math.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define DEVICE inline __attribute__((always_inline))
#define DEVICE_NOINLINE __attribute__((noinline, unused))
#define DEVICE_FORMULA DEVICE_NOINLINE
#define UNROLL _Pragma("GCC unroll 8")
#define KEEP_LOOP _Pragma("GCC unroll 1")

// Each module is compiled once for each instruction set, so nothing here may be merged across objects.
// The build includes a module inside an unnamed namespace of its own, after the system headers above.
namespace {

DEVICE u32 bits_of(float x) {
    u32 bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}
DEVICE float float_from_bits(u32 bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}
DEVICE u32 count_bits(u32 x) { return __builtin_popcount(x); }
DEVICE u32 leading_zeros(u32 x) { return x ? __builtin_clz(x) : 32; }
DEVICE u32 reverse_bits(u32 x) {
    x = __builtin_bswap32(x);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    return (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
}
// As on the GPU, a NaN in `a` gives `b`. Unlike there, a NaN in `b` stays.
DEVICE float minimum(float a, float b) { return a < b ? a : b; }
DEVICE float maximum(float a, float b) { return a > b ? a : b; }
DEVICE float inverse_sqrt(float x) { return 1.0f / sqrtf(x); }
DEVICE float multiply_add(float a, float b, float c) {
#ifdef __FP_FAST_FMAF
    return fmaf(a, b, c);
#else
    return a * b + c;
#endif
}
// The native build never contracts by itself.
DEVICE float rounded_product(float a, float b) { return a * b; }
DEVICE float rounded_quotient(float a, float b) { return a / b; }
DEVICE void sin_cos_of_turns(float turns, float& sine, float& cosine) {
    // Taylor series of the half angle, which is within a quarter turn of zero.
    const float x = 3.14159265f * (turns - rintf(turns)), x2 = x * x;
    float s = -1.0f / 39916800.0f, c = 1.0f / 479001600.0f;
    const float sine_terms[] = {1.0f / 362880.0f, -1.0f / 5040.0f, 1.0f / 120.0f, -1.0f / 6.0f, 1.0f};
    const float cosine_terms[] = {-1.0f / 3628800.0f, 1.0f / 40320.0f, -1.0f / 720.0f, 1.0f / 24.0f, -0.5f, 1.0f};
    UNROLL for (float term : sine_terms) s = multiply_add(s, x2, term);
    UNROLL for (float term : cosine_terms) c = multiply_add(c, x2, term);
    s *= x;
    sine = 2.0f * s * c;
    cosine = (c - s) * (c + s);
}

#ifdef __AVX2__
// Swaps rows and columns in each half.
DEVICE void transpose_halves(__m256 (&rows)[4]) {
    const __m256 a = _mm256_unpacklo_ps(rows[0], rows[1]), b = _mm256_unpacklo_ps(rows[2], rows[3]);
    const __m256 c = _mm256_unpackhi_ps(rows[0], rows[1]), d = _mm256_unpackhi_ps(rows[2], rows[3]);
    rows[0] = _mm256_shuffle_ps(a, b, 0x44), rows[1] = _mm256_shuffle_ps(a, b, 0xee);
    rows[2] = _mm256_shuffle_ps(c, d, 0x44), rows[3] = _mm256_shuffle_ps(c, d, 0xee);
}
#endif

// Atomics return the old value.
DEVICE u32 atomic_add(u32& word, u32 value) { return __atomic_fetch_add(&word, value, __ATOMIC_SEQ_CST); }
DEVICE u64 atomic_add(u64& word, u64 value) { return __atomic_fetch_add(&word, value, __ATOMIC_SEQ_CST); }
DEVICE u32 atomic_min(u32& word, u32 value) {
    u32 old = __atomic_load_n(&word, __ATOMIC_SEQ_CST);
    while (value < old && !__atomic_compare_exchange_n(&word, &old, value, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {}
    return old;
}
DEVICE u32 atomic_max(u32& word, u32 value) {
    u32 old = __atomic_load_n(&word, __ATOMIC_SEQ_CST);
    while (value > old && !__atomic_compare_exchange_n(&word, &old, value, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {}
    return old;
}
DEVICE u32 atomic_exchange(u32& word, u32 value) { return __atomic_exchange_n(&word, value, __ATOMIC_SEQ_CST); }
DEVICE void memory_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

}  // namespace

#endif
