#include "engine/kernels.h"
#include "engine/key.h"
#include "kernels/lanes.h"
#include "kernels/softplus.h"

/* The scores two blocks on arrive from memory while this block is being binned. */
INLINE void prefetch_beyond(const void *address) {
    __builtin_prefetch((const void *)((uintptr_t)address + 2 * BLOCK * sizeof(double)));
}

static void load_scores(const detcost_trials *trials, size_t start, size_t n, double sign,
                        double *out) {
    ptrdiff_t stride = trials->stride, first = (ptrdiff_t)start * stride;
    size_t i = 0;
    if (trials->single_precision) {
        const float *from = (const float *)trials->scores + first;
        for (; stride == 1 && i + LANES <= n; i += LANES) {
            prefetch_beyond(from + i);
            store(out + i, sign * load_float(from + i));
        }
        for (; i < n; i++)
            out[i] = sign * from[(ptrdiff_t)i * stride];
    } else {
        const double *from = (const double *)trials->scores + first;
        for (; stride == 1 && i + LANES <= n; i += LANES) {
            prefetch_beyond(from + i);
            store(out + i, sign * load(from + i));
        }
        for (; i < n; i++)
            out[i] = sign * from[(ptrdiff_t)i * stride];
    }
}

static size_t split(const double *values, const uint8_t *labels, size_t n, double *non,
                    double *tar) {
    size_t i = 0, n_tar = 0;
    for (; i + LANES <= n; i += LANES) {
        unsigned targets = lanes_labelled(labels + i);
        vf64 v = load(values + i);
        prefetch_beyond(values + i);
        append_lanes(non + i - n_tar, v, targets ^ ALL_LANES);
        n_tar += append_lanes(tar + n_tar, v, targets);
    }
    for (; i < n; i++) {
        non[i - n_tar] = tar[n_tar] = values[i];
        n_tar += labels[i] != 0;
    }
    return n_tar;
}

INLINE size_t filter_with(const double *scores, size_t n, const struct window *window,
                          size_t n_holes, double *inside, size_t *n_below) {
    const struct window own = *window;
    size_t i = 0, n_inside = 0, below = 0;
#pragma GCC unroll 2
    for (; i + LANES <= n; i += LANES) {
        vf64 v = load(scores + i);
        prefetch_beyond(scores + i);
        unsigned under = lanes_less(v, splat(own.low));
        unsigned outside = under | lanes_less(splat(own.high), v);
#pragma GCC unroll 8
        for (size_t hole = 0; hole < n_holes; hole++)
            outside |= lanes_between(splat(own.holes[hole].low), v, splat(own.holes[hole].high));
        below += count_lanes(under);
        n_inside += append_lanes(inside + n_inside, v, outside ^ ALL_LANES);
    }
    for (; i < n; i++) {
        double score = inside[n_inside] = scores[i];
        below += score < own.low;
        n_inside += !(score < own.low || score > own.high);
    }
    *n_below = below;
    return n_inside;
}

/* The narrower the vectors, the fewer holes repay their comparisons. */
static size_t filter(const double *scores, size_t n, const struct window *window, double *inside,
                     size_t *n_below) {
    if (window->n_holes > 2 && LANES > 4)
        return filter_with(scores, n, window, MAX_HOLES, inside, n_below);
    if (window->n_holes > 1 && LANES > 2)
        return filter_with(scores, n, window, 2, inside, n_below);
    if (window->n_holes)
        return filter_with(scores, n, window, 1, inside, n_below);
    return filter_with(scores, n, window, 0, inside, n_below);
}

INLINE vu64 squeeze(vf64 v, double gap) {
    vu64 from_gap = (vu64)maximum(magnitude(v), splat(gap)) - (vu64)splat(gap);
    vu64 if_negative = (vu64)(v < 0);
    return (from_gap ^ if_negative) - if_negative;
}

static bool locate(const struct grid *grid, double *scores, size_t n, uint64_t *positions) {
    const struct axis axis = grid->axis;
    const struct zone zone = zone_around(axis.focus);
    const vu64 middle = squeeze(splat(axis.focus), axis.gap) - grid->origin;
    vi64 nans = {0};
    store(scores + n, splat(axis.low));
    for (size_t i = 0; i < n; i += LANES) {
        vf64 v = load(scores + i);
        nans |= v != v;
        v = minimum(maximum(v, splat(axis.low)), splat(axis.high));
        vu64 position = squeeze(v, axis.gap) + middle;
        if (axis.focus != 0) {
            vf64 near = minimum(maximum(v, splat(zone.low)), splat(zone.high));
            position += squeeze(near - axis.focus, zone.gap) - squeeze(near, axis.gap);
        }
        memcpy(positions + i, &position, sizeof position);
    }
    return !lanes_less((vf64)(nans & (vi64)splat(-1)), splat(0));
}

/* Sorted or tied scores come in long runs, and adding them one by one would wait on one counter. */
INLINE bool share_a_bin(const struct grid *grid, const uint64_t *positions, size_t n) {
    unsigned shift = grid->segments[positions[0] >> grid->segment_shift].shift;
    uint64_t differences = positions[0] ^ positions[n - 1];
    if (differences >> shift)
        return false;
    for (size_t i = 0; i < n; i++)
        differences |= positions[0] ^ positions[i];
    return !(differences >> shift);
}

static void count(const struct grid *grid, const uint64_t *positions, size_t n,
                  struct counts counts) {
    const struct segment *segments = grid->segments;
    const unsigned segment_shift = grid->segment_shift;
    for (size_t start = 0, end; start < n; start = end) {
        end = start + 128 < n ? start + 128 : n;
        if (share_a_bin(grid, positions + start, end - start)) {
            count_many(counts, bin_at(segments, segment_shift, positions[start]), end - start);
            continue;
        }
#pragma GCC unroll 4
        for (size_t i = start; i < end; i++)
            count_one(counts, bin_at(segments, segment_shift, positions[i]));
    }
}

static void count_tied(const struct grid *grid, const double *scores, const uint64_t *positions,
                       size_t n, struct counts counts, struct extent *extents) {
    const struct segment *segments = grid->segments;
    const unsigned segment_shift = grid->segment_shift;
    for (size_t i = 0; i < n; i++) {
        uint32_t bin = bin_at(segments, segment_shift, positions[i]);
        uint64_t key = key_of(scores[i]);
        count_one(counts, bin);
        if (__builtin_expect(key > extents[bin].high || ~key > extents[bin].inverted_low, 0))
            extend(&extents[bin], (struct extent){~key, key});
    }
}

static size_t select_bins(const struct grid *grid, const uint64_t *bitmap,
                          const uint64_t *positions, size_t n, uint32_t *selected) {
    const struct segment *segments = grid->segments;
    const unsigned segment_shift = grid->segment_shift;
    size_t n_selected = 0;
    /* A store whose address waits on these loads would halve the speed, so a mask comes first. */
    for (size_t start = 0; start < n; start += 64) {
        uint64_t chosen = 0;
#pragma GCC unroll 4
        for (size_t i = start + 64 < n ? start + 64 : n; i-- > start;) {
            uint32_t bin = bin_at(segments, segment_shift, positions[i]);
            chosen = 2 * chosen + (bitmap[bin >> 6] >> (bin & 63) & 1);
        }
        for (; chosen; chosen &= chosen - 1)
            selected[n_selected++] = (uint32_t)start + (uint32_t)__builtin_ctzll(chosen);
    }
    return n_selected;
}

/* (1 + a)(1 + b) - 1. A running product in this form needs one logarithm for a whole block, and
 * keeps the digits of terms far below 1. A block of 512 terms stays below 2^512. */
INLINE vf64 compound(vf64 a, vf64 b) {
    return multiply_add(a, b, a + b);
}

static void add_loss(const double *scores, size_t n, double sign, const double *weights,
                     double weight_scale, struct loss *loss) {
    vf64 linear = {0}, curved = {0};
    for (size_t i = 0; i < n; i += LANES) {
        bool whole = i + LANES <= n;
        vf64 x = sign * (whole ? load(scores + i) : load_some(scores + i, n - i, -sign * INFINITY));
        vf64 excess = maximum(x, splat(0)), tail = exp_of_negative(magnitude(x));
        if (weights) {
            vf64 weight = whole ? load(weights + i) : load_some(weights + i, n - i, 0);
            weight *= weight_scale;
            /* An infinite loss stays infinite even if its weight underflows. */
            vf64 weighted = select_lanes(excess == INFINITY, excess, excess * weight);
            linear = multiply_add(weighted, splat(LINEAR_SCALE), linear);
            curved = multiply_add(log_one_plus(tail), weight, curved);
        } else {
            linear = multiply_add(excess, splat(LINEAR_SCALE), linear);
            curved = compound(curved, tail);
        }
    }
    sum_add(&loss->linear, sum_lanes(linear));
    if (weights) {
        sum_add(&loss->curved, sum_lanes(curved));
    } else {
        vf64 product = {0};
        for (int lane = 0; lane < LANES; lane++)
            product = compound(product, splat(curved[lane]));
        sum_add(&loss->curved, log1p(product[0]));
    }
}

INLINE vu64 hash(vf64 scores) {
    vu64 x = (vu64)(scores + 0.0) + 0x9e3779b97f4a7c15;
    x = (x << 32 | x >> 32) + multiply_halves(x, x >> 32);
    return x + multiply_halves(x ^ 0x6659fd93, x >> 32);
}

static uint64_t checksum(const double *scores, size_t n) {
    vu64 sums = {0};
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        sums += hash(load(scores + i));
    uint64_t sum = 0;
    for (; i < n; i++)
        sum += hash(splat(scores[i]))[0];
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

const struct scan_kernels ISA_NAME(detcost_scan_kernels) = {
    .load = load_scores,
    .split = split,
    .filter = filter,
    .locate = locate,
    .count = count,
    .count_tied = count_tied,
    .select = select_bins,
    .add_loss = add_loss,
    .checksum = checksum,
};
