#include <float.h>
#include <stdlib.h>

#include "detcost/status.h"
#include "engine/grid.h"
#include "engine/key.h"
#include "kernels/kernels.h"

static bool is_subnormal(double x) {
    return bits_of(fabs(x)) - 1 < bits_of(DBL_MIN) - 1;
}

int detcost_grid_init(struct grid *grid, double low, double high, double gap, size_t max_segments) {
    /* In a process that flushes subnormals, such a bound would not hold positions in the table. */
    *grid = (struct grid){
        .low = is_subnormal(low) ? -DBL_MIN : low,
        .high = is_subnormal(high) ? DBL_MIN : high,
        .gap = is_subnormal(gap) ? DBL_MIN : gap,
    };
    grid->origin = detcost_grid_position(grid, grid->low);
    grid->span = detcost_grid_position(grid, grid->high);
    grid->segment_shift = shift_for_parts(grid->span, max_segments);
    grid->n_segments = (size_t)(grid->span >> grid->segment_shift) + 1;
    grid->segments = calloc(grid->n_segments, sizeof *grid->segments);
    return grid->segments ? DETCOST_SUCCESS : DETCOST_ENOMEM;
}

int detcost_grid_number_bins(struct grid *grid) {
    uint64_t next_bin = 1;
    for (size_t i = 0; i < grid->n_segments; i++) {
        struct segment *segment = &grid->segments[i];
        uint64_t start = (uint64_t)i << grid->segment_shift;
        uint64_t further_bins = (segment_end(grid, i) - start) >> segment->shift;
        if (next_bin + further_bins + 2 > MAX_BINS)
            return DETCOST_ELIMIT;
        segment->offset = (uint32_t)(next_bin - (start >> segment->shift));
        next_bin += further_bins + 1;
    }
    grid->n_bins = next_bin + 1;
    return DETCOST_SUCCESS;
}

uint64_t detcost_grid_position(const struct grid *grid, double score) {
    double scores[1 + PADDING] = {score};
    uint64_t positions[PADDING];
    detcost_kernels()->scan->locate(grid, scores, 1, positions);
    return positions[0];
}

uint64_t detcost_grid_lowest_key(const struct grid *grid, uint64_t position) {
    if (position == 0)
        return key_of(grid->low);
    uint64_t squeezed = KEY_ZERO + grid->origin + position;
    return squeezed > KEY_ZERO ? squeezed + bits_of(grid->gap) : squeezed - bits_of(grid->gap);
}
