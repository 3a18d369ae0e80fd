/* curves.h on any numbers, in order or not: no access out of bounds, and outputs of sound shape. */
#include "detcost/curves.h"
#include "detcost/fusion.h"
#include "input.h"

static double *take_array(struct input *input, size_t n) {
    double *values = malloc(n * sizeof *values);
    for (size_t i = 0; i < n; i++)
        values[i] = take_double(input, i ? values[i - 1] : 0);
    return values;
}

static void fuzz_sorted(const double *a, size_t n_a, const double *b, size_t n_b) {
    size_t room = n_a + n_b + 1, n_points;
    double *p_miss = malloc(room * sizeof *p_miss), *p_fa = malloc(room * sizeof *p_fa), eer;
    CHECK_OK(detcost_sorted_roc(a, n_a, b, n_b, p_miss, p_fa, &n_points));
    CHECK(n_points <= room);
    CHECK_OK(detcost_curve_eer(p_miss, p_fa, n_points, &eer));
    CHECK(eer >= 0 && eer <= 1);
    free(p_miss);
    free(p_fa);

    uint64_t *below = malloc(n_a * sizeof *below), *not_above = malloc(n_a * sizeof *not_above);
    detcost_sorted_ranks(a, n_a, b, n_b, below, not_above);
    for (size_t i = 0; i < n_a; i++)
        CHECK(below[i] <= not_above[i] && not_above[i] <= n_b);
    free(below);
    free(not_above);

    double *out = malloc(n_a * sizeof *out);
    detcost_matrix column = {.data = a, .n_rows = n_a, .n_columns = 1, .row_stride = 1};
    int status = detcost_map_steps(&column, b, n_b - 1, b, out);
    CHECK(!status || status == DETCOST_ENAN);
    free(out);
}

static void fuzz_pairs(const double *a, const double *b, size_t n, bool option) {
    double figure, prior = 0.3;
    uint64_t index;
    CHECK_OK(detcost_curve_min_dcf(a, b, n, &prior, 1, option, &figure, &index));
    CHECK(index < n);
    if (!detcost_curve_eer(a, b, n, &figure))
        CHECK(isfinite(figure));

    uint64_t *widths = malloc(n * sizeof *widths), covered = 0;
    double *heights = malloc(n * sizeof *heights);
    size_t n_pools;
    if (!detcost_pav(a, option ? b : NULL, n, widths, heights, &n_pools)) {
        for (size_t i = 0; i < n_pools; i++) {
            CHECK(!isnan(heights[i]) && (i == 0 || heights[i] >= heights[i - 1]));
            covered += widths[i];
        }
        CHECK(covered == n);
    }
    free(widths);
    free(heights);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct input input = {data, data + size};
    size_t n_a = 1 + take(&input, 1) % 40, n_b = 1 + take(&input, 1) % 40;
    bool option = take(&input, 1) & 1;
    double *a = take_array(&input, n_a), *b = take_array(&input, n_b);
    fuzz_sorted(a, n_a, b, n_b);
    fuzz_pairs(a, b, n_a < n_b ? n_a : n_b, option);
    free(a);
    free(b);
    return 0;
}
