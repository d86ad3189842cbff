// Nested dielectrics (after Schmidt and Budge 2002). A path lists the bodies that it is in, and the thinnest of them fills
// the space: a bottle's wall beats the wine that is modelled into it, and ice and bubbles beat their drink.
#pragma once
#include "media/medium.cuh"
#include "surface.cuh"

constexpr u32 NO_PLACE = NEST_PLACES;

// What a path writes into its nest if it goes through a surface.
struct NestChange {
    u32 place, word;
};

// What a surface with an inside is to one path.
struct Boundary {
    NestChange change;
    bool is_entering;
    // It lies within a thinner body, so that light meets no other index there.
    bool is_hidden;
    // The thinnest of the other bodies, and of all beyond the surface.
    u32 outer_place, place_beyond;
    u32 outer_part, part_beyond;
};

DEVICE Nest nest_of(const Job& job, u32 slot, u32 path_flags) {
    return path_flags & PATH_IS_NESTED ? job.samples.nests[slot] : Nest{{NO_BODY, NO_BODY, NO_BODY, NO_BODY}};
}

DEVICE void change_nest(const Job& job, u32 slot, u32 path_flags, NestChange change) {
    if (change.place == NO_PLACE) return;
    Nest nest = nest_of(job, slot, path_flags);
    UNROLL for (u32 place = 0; place < NEST_PLACES; place++) nest.bodies[place] = place == change.place ? change.word : nest.bodies[place];
    job.samples.nests[slot] = nest;
}

DEVICE bool is_thinner(const Geometry& geometry, u32 part, u32 other) {
    const float own = geometry.bodies[part].thickness, others = geometry.bodies[other].thickness;
    return own != others ? own < others : part < other;
}

// `has_no_back` takes a first hit for a way in, whichever way its face is turned.
DEVICE Boundary boundary_at(const Job& job, u32 slot, u32 path_flags, const Surface& surface, bool has_no_back) {
    const Geometry& geometry = job.geometry;
    const bool is_front = surface.point.is_front;
    u32 part = part_number_of(geometry, surface.object, surface.part);
    const Body own = geometry.bodies[part];
    const bool is_sheet = own.flags & BODY_IS_SHEET;
    if (!(path_flags & PATH_IS_NESTED)) {
        if (is_sheet || (!is_front && !has_no_back)) return {{NO_PLACE, NO_BODY}, is_front, false, NO_PLACE, NO_PLACE, NO_BODY, NO_BODY};
        return {{0, is_front ? part : part | ENTERED_FROM_BEHIND}, true, false, NO_PLACE, 0, NO_BODY, part};
    }
    const Nest nest = job.samples.nests[slot];
    // A solid may be made of several parts, and a path may leave it through another than it came in by.
    u32 match = NO_PLACE, matched_word = NO_BODY, likeness = 0, free_place = NO_PLACE;
    UNROLL for (u32 place = 0; place < NEST_PLACES; place++) {
        const u32 word = nest.bodies[place], other = word & ~ENTERED_FROM_BEHIND;
        if (word == NO_BODY) {
            free_place = place;
            continue;
        }
        const Body& body = geometry.bodies[other];
        const u32 like = other == part ? 3 : body.material == own.material ? 2 : body.mesh == own.mesh && body.ior == own.ior;
        if (like > likeness) likeness = like, match = place, matched_word = word;
    }
    if (is_sheet) match = free_place = NO_PLACE;
    Boundary boundary = {{NO_PLACE, NO_BODY}, false, false, NO_PLACE, NO_PLACE, NO_BODY, NO_BODY};
    boundary.is_entering = match == NO_PLACE ? is_front || has_no_back : is_front != (matched_word == (part | ENTERED_FROM_BEHIND));
    if (boundary.is_entering) boundary.change = {free_place, is_front ? part : part | ENTERED_FROM_BEHIND};
    else if (match != NO_PLACE) boundary.change.place = match, part = matched_word & ~ENTERED_FROM_BEHIND;

    UNROLL for (u32 place = 0; place < NEST_PLACES; place++) {
        const u32 other = nest.bodies[place] & ~ENTERED_FROM_BEHIND;
        if (nest.bodies[place] == NO_BODY || place == boundary.change.place) continue;
        if (boundary.outer_place == NO_PLACE || is_thinner(geometry, other, boundary.outer_part)) boundary.outer_place = place, boundary.outer_part = other;
    }
    const bool is_beaten = boundary.outer_place != NO_PLACE && is_thinner(geometry, boundary.outer_part, part);
    boundary.is_hidden = is_beaten && own.ior >= 1.0f && !(geometry.bodies[boundary.outer_part].flags & BODY_IS_APART);
    const bool fills_beyond = boundary.is_entering && !is_beaten && free_place != NO_PLACE;
    boundary.place_beyond = fills_beyond ? free_place : boundary.outer_place;
    boundary.part_beyond = fills_beyond ? part : boundary.outer_part;
    return boundary;
}

// What a path has of its flags and its `Passage::medium` on one side of a surface.
struct Side {
    u32 flags, medium;
};

constexpr u32 FLAGS_OF_SIDE = PATH_IS_NESTED | PATH_IS_IN_MEDIUM;

template <Shading S> DEVICE Side side_within(const Job& job, u32 slot, u32 place, u32 part) {
    if (place == NO_PLACE) return {0, 0};
    if constexpr (S == Shading::Rich) {
        return {largest(job.samples.journeys[slot].media[place].extinction) > 0.0f ? FLAGS_OF_SIDE : PATH_IS_NESTED, place};
    } else {
        const u32 material = job.geometry.bodies[part].material;
        return {job.materials.finishes[material].flags & MATERIAL_ABSORBS ? FLAGS_OF_SIDE : PATH_IS_NESTED, material};
    }
}

// Fills a new path's nest and journey. `bodies` are those that it starts in.
DEVICE void start_journey(const Job& job, u32 slot, const u32 (&bodies)[NEST_PLACES]) {
    if (bodies[0] != NO_BODY) job.samples.nests[slot] = {{bodies[0], bodies[1], bodies[2], bodies[3]}};
    if (!job.surroundings.is_rich) return;
    Journey& journey = job.samples.journeys[slot];
    journey.is_dispersed = journey.steps = journey.draws = 0;
    KEEP_LOOP for (u32 place = 0; place < NEST_PLACES && bodies[place] != NO_BODY; place++) journey.media[place] = plain_medium_of(job, bodies[place]);
}
