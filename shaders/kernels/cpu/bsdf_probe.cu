// Lets tests evaluate and sample materials.
#include "abi/material_probe.h"
#include "base/kernel.cuh"
#include "material/material.cuh"

template <Shading S> DEVICE void probe(const BsdfProbeParams& params, u32 index) {
    const BsdfQuery& query = params.queries[index];
    const SurfacePoint point = {query.position, query.to_viewer, query.distance, query.is_front != 0,
                                query.geometric_normal, query.shading_normal, query.uv, query.color,
                                query.tangent, query.tangent_sign, query.edge1, query.edge2,
                                query.uv_edge1, query.uv_edge2, query.uv};
    MaterialAt<S> material = material_at<S>(params.table, query.material, point);
    if constexpr (S == Shading::Rich) {
        if (query.wavelength > 0.0f) material.eta = index_at(query.wavelength, material.layers.ior, material.detail.dispersion);
    }
    const Bsdf<S> bsdf = make_bsdf<S>(params.table, material, point);
    const BsdfValue lit = evaluate_bsdf(bsdf, query.to_light);
    const BsdfSample sample = sample_bsdf(bsdf, {query.random.x, query.random.y}, query.random.z);
    params.answers[index] = {lit.value, lit.pdf, sample.direction, sample.weight, sample.pdf, sample.is_delta,
                             bsdf.has_rough_lobe(), bsdf.transmits(), bsdf.albedo(),
                             interior_transmittance(params.table, query.material, point)};
}

KERNEL(probe_lambert, BsdfProbeParams) { probe<Shading::Lambert>(params, thread_index); }
KERNEL(probe_simple, BsdfProbeParams) { probe<Shading::Simple>(params, thread_index); }
KERNEL(probe_full, BsdfProbeParams) { probe<Shading::Full>(params, thread_index); }
KERNEL(probe_rich, BsdfProbeParams) { probe<Shading::Rich>(params, thread_index); }
