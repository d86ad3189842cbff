// Parallel locally-ordered clustering (Meister and Bittner 2018): in each round, clusters that are each other's
// best partner among their neighbours on the curve are merged, and the list is closed up.
//
// The host launches several rounds without looking, so there may be more threads than clusters.
#pragma once
#include "builder/subtree.cuh"

constexpr u32 GROUP_SIZE = 1 << BUILD_GROUP_BITS;
// Few clusters leave the card idle, and form the top of the tree, so they look further.
constexpr u32 FEW_CLUSTERS = 32768;
constexpr u32 NEAR_RADIUS = 16;
constexpr u32 FAR_RADIUS = 64;
// With more clusters than this, a round must merge one in every `MIN_PROGRESS`.
constexpr u32 PATIENT_CLUSTERS = 256;
constexpr u32 MIN_PROGRESS = 64;

DEVICE const BuildRound& this_round(const BuildParams& params) { return params.status[0].rounds[params.step & 1]; }
DEVICE BuildRound& next_round(const BuildParams& params) { return params.status[0].rounds[~params.step & 1]; }

// Pairing off neighbours halves the list, whatever the input. That bounds both the height and the rounds.
DEVICE bool must_pair_off(BuildRound round) {
    const u32 levels_if_balanced = 32 - leading_zeros(round.clusters - 1);
    const bool stalled = round.clusters_before > PATIENT_CLUSTERS &&
                         round.clusters_before - round.clusters < round.clusters_before / MIN_PROGRESS;
    return stalled || round.height + levels_if_balanced >= MAX_HEIGHT;
}

DEVICE u32 best_partner(const BuildParams& params, u32 index, u32 count) {
    const u32 radius = count <= FEW_CLUSTERS ? FAR_RADIUS : NEAR_RADIUS;
    const BuildCluster cluster = params.clusters.load(index);
    u32 partner = index, lowest_rank = ~0u;
    const u32 end = minimum(index + radius + 1, count);
    UNROLL for (u32 other = index - minimum(index, radius); other < end; other++) {
        const Bounds merged = enclosing(cluster, params.clusters.load(other));
        // Areas within 1% tie, and ties favour the pairs (0, 1), (2, 3) and so on. Otherwise equal or smoothly
        // growing triangles would each prefer the same side, and merge one pair in a round.
        const u32 first = minimum(index, other), distance = maximum(index, other) - first;
        const u32 rank = (bits_of(half_area(merged.high - merged.low)) & 0xffff0000u) | distance << 1 | (first & 1);
        if (other != index && rank < lowest_rank) {
            lowest_rank = rank;
            partner = other;
        }
    }
    return partner;
}

// Calls `visit(first, index)` for each level of `absorbed_sums`: where it starts, and which sum covers `word`.
template <class Visit> DEVICE void for_each_sum_level(u32 clusters, u32 word, Visit visit) {
    u32 first = 0;
    for (u32 last = (clusters - 1) >> 2 * BUILD_GROUP_BITS; last > 0; last >>= BUILD_GROUP_BITS) {
        word >>= BUILD_GROUP_BITS;
        visit(first, word);
        first += last + 1;
    }
}

KERNEL(find_partners, BuildParams) {
    const BuildRound round = this_round(params);
    if (thread_index >= round.clusters) return;
    if (thread_index == 0) next_round(params) = {round.clusters, round.clusters, round.height};
    // A round uses fewer sums than it has clusters.
    if (thread_index < params.absorbed_sums.len) params.absorbed_sums[thread_index] = 0;
    params.partners[thread_index] = must_pair_off(round) ? minimum(thread_index ^ 1, round.clusters - 1)
                                                         : best_partner(params, thread_index, round.clusters);
}

// One thread for each word of `absorbed`.
KERNEL(mark_absorbed, BuildParams) {
    const u32 clusters = this_round(params).clusters, first = thread_index * GROUP_SIZE;
    if (first >= clusters) return;
    u32 marks = 0;
    UNROLL for (u32 bit = 0; bit < GROUP_SIZE; bit++) {
        const u32 index = minimum(first + bit, clusters - 1), partner = params.partners[index];
        marks |= u32((params.partners[partner] == index) & (partner > index)) << bit;
    }
    params.absorbed[thread_index] = marks;
    const u32 count = count_bits(marks);
    atomic_add(next_round(params).clusters, 0u - count);
    for_each_sum_level(clusters, thread_index, [&](u32 level, u32 sum) {
        atomic_add(params.absorbed_sums[level + sum], count);
    });
}

DEVICE u32 absorbed_before(const BuildParams& params, u32 index, u32 clusters) {
    const u32 word = index / GROUP_SIZE;
    u32 count = count_bits(params.absorbed[word] & ((1u << index % GROUP_SIZE) - 1));
    for (u32 other = word - word % GROUP_SIZE; other < word; other++) count += count_bits(params.absorbed[other]);
    for_each_sum_level(clusters, word, [&](u32 level, u32 sum) {
        for (u32 other = sum - sum % GROUP_SIZE; other < sum; other++) count += params.absorbed_sums[level + other];
    });
    return count;
}

KERNEL(merge_clusters, BuildParams) {
    const BuildRound round = this_round(params);
    if (thread_index >= round.clusters) return;
    const u32 partner = params.partners[thread_index];
    const bool merges = partner != thread_index && params.partners[partner] == thread_index;
    if (merges && partner > thread_index) return;

    BuildCluster cluster = params.clusters.load(thread_index);
    if (merges) {
        const BuildCluster absorbed = params.clusters.load(partner);
        const BuildNode node = join(params, absorbed, cluster);
        params.binary_nodes[absorbed.spare_node] = node;
        cluster = {node.low, u32(params.triangles.len) + absorbed.spare_node, node.high, cluster.spare_node};
        if (height_in(node.plan) > round.height) atomic_max(next_round(params).height, height_in(node.plan));
    }
    params.next_clusters[thread_index - absorbed_before(params, thread_index, round.clusters)] = cluster;
}
