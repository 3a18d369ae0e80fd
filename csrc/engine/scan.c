/* Adding trials to a tally, block by block. */
#include "engine/kernels.h"
#include "engine/tally.h"
#include "kernels/table.h"

typedef double padded_block[BLOCK + PADDING];

/* Scores of one class that are on their way into bins. */
struct batch {
    _Alignas(64) double scores[2 * BLOCK + PADDING];
    size_t size;
};

static void count_weighted(detcost_tally *tally, int label, const double *scores,
                           const double *weights, const uint64_t *positions, size_t n) {
    const struct grid *grid = &tally->plan->grid;
    int exponent = weight_exponent(tally->plan->max_weight[label]);
    for (size_t i = 0; i < n; i++) {
        size_t bin = scores[i] < grid->axis.low ? 0
                     : scores[i] > grid->axis.high
                         ? grid->n_bins - 1
                         : bin_at(grid->segments, grid->segment_shift, positions[i]);
        count_one(tally->counts[label], bin);
        tally->masses[label][bin] += mass_of_weight(weights[i], exponent);
    }
    for (size_t i = 0; label == TAR && !tally->fractional_weights && i < n; i++)
        tally->fractional_weights =
            weights[i] < 0x1p52 && weights[i] != (double)(int64_t)weights[i];
}

static int refine(detcost_tally *tally, int label, const double *scores, const double *weights,
                  const uint64_t *positions, size_t n) {
    const detcost_plan *plan = tally->plan;
    uint32_t selected[2 * BLOCK];
    n = detcost_kernels()->scan->select(&plan->grid, plan->open_bins, positions, n, selected);
    int exponent = weights ? weight_exponent(plan->max_weight[label]) : 0;
    for (size_t i = 0; i < n; i++) {
        uint32_t index = selected[i];
        uint64_t key = key_of(scores[index]);
        uint32_t grid_bin = bin_at(plan->grid.segments, plan->grid.segment_shift, positions[index]);
        const struct range *range = find_range(plan, grid_bin, key);
        if (!range)
            continue;
        uint32_t bin = range->first_bin + (uint32_t)((key - range->low) >> range->shift);
        count_one(tally->counts[label], bin);
        extend(&tally->extents[bin], (struct extent){~key, key});
        if (weights)
            tally->masses[label][bin] += mass_of_weight(weights[index], exponent);
        if (plan->n_kept) {
            int status = keep(tally, key, 2 * bin + (uint32_t)label, weights ? weights[index] : 1);
            if (status)
                return status;
        }
    }
    return DETCOST_SUCCESS;
}

static int bin_batch(detcost_tally *tally, int label, struct batch *batch, const double *weights) {
    const struct scan_kernels *kernels = detcost_kernels()->scan;
    const detcost_plan *plan = tally->plan;
    _Alignas(64) uint64_t positions[2 * BLOCK + PADDING];
    size_t n = batch->size;
    batch->size = 0;
    if (!kernels->locate(&plan->grid, batch->scores, n, positions))
        return DETCOST_ENAN;
    if (plan->n_ranges)
        return refine(tally, label, batch->scores, weights, positions, n);
    if (weights)
        count_weighted(tally, label, batch->scores, weights, positions, n);
    else if (plan->extents)
        kernels->count_tied(&plan->grid, batch->scores, positions, n, tally->counts[label],
                            tally->extents);
    else
        kernels->count(&plan->grid, positions, n, tally->counts[label]);
    return DETCOST_SUCCESS;
}

/* What is summed over all the scores, wherever they fall. */
static int add_totals(detcost_tally *tally, int label, const double *scores, const double *weights,
                      size_t n) {
    const struct scan_kernels *kernels = detcost_kernels()->scan;
    const detcost_plan *plan = tally->plan;
    if (n > DETCOST_MAX_TRIALS - tally->n_trials[label])
        return DETCOST_ELIMIT;
    tally->n_trials[label] += n;
    if (plan->checksum)
        tally->checksum[label] += kernels->checksum(scores, n);
    for (size_t i = 0; plan->checksum && weights && i < n; i++)
        tally->checksum[label] += scramble(scramble(key_of(scores[i])) + bits_of(weights[i]));
    if (plan->sum_losses && n) {
        double scale = weights ? ldexp(1, -weight_exponent(plan->max_weight[label])) : 1;
        kernels->add_loss(scores, n, label == TAR ? -1 : 1, weights, scale, &tally->loss[label]);
    }
    return DETCOST_SUCCESS;
}

static int add_weighted(detcost_tally *tally, int label, const double *scores,
                        const double *weights, size_t n, struct batch *batch) {
    padded_block positive;
    double max_weight = tally->plan->max_weight[label];
    size_t size = 0;
    for (size_t i = 0; i < n; i++) {
        double score = batch->scores[size] = scores[i], weight = positive[size] = weights[i];
        if (isnan(score))
            return DETCOST_ENAN;
        if (!(weight >= 0 && weight <= max_weight))
            return DETCOST_EDOM;
        size += weight > 0;
    }
    batch->size = size;
    int status = add_totals(tally, label, batch->scores, positive, size);
    return status ? status : bin_batch(tally, label, batch, positive);
}

static int add_class(detcost_tally *tally, int label, const double *scores, const double *weights,
                     size_t n, struct batch *batch) {
    if (weights)
        return add_weighted(tally, label, scores, weights, n, batch);
    const detcost_plan *plan = tally->plan;
    size_t n_below, n_inside = detcost_kernels()->scan->filter(
                        scores, n, &plan->window, batch->scores + batch->size, &n_below);
    batch->size += n_inside;
    if (!plan->n_ranges) {
        count_many(tally->counts[label], 0, n_below);
        count_many(tally->counts[label], plan->n_bins - 1, n - n_below - n_inside);
    }
    int status = add_totals(tally, label, scores, NULL, n);
    return status || batch->size < BLOCK / 2 ? status : bin_batch(tally, label, batch, NULL);
}

static int add_labelled(detcost_tally *tally, const double *scores, const uint8_t *labels,
                        const double *weights, size_t n, struct batch batches[2]) {
    const struct scan_kernels *kernels = detcost_kernels()->scan;
    _Alignas(64) padded_block class_scores[2], class_weights[2];
    size_t n_tar = kernels->split(scores, labels, n, class_scores[NON], class_scores[TAR]);
    if (weights &&
        kernels->split(weights, labels, n, class_weights[NON], class_weights[TAR]) != n_tar)
        return DETCOST_ECHANGED;
    int status = DETCOST_SUCCESS;
    for (int label = NON; label <= TAR && !status; label++)
        status = add_class(tally, label, class_scores[label], weights ? class_weights[label] : NULL,
                           label == TAR ? n_tar : n - n_tar, &batches[label]);
    return status;
}

int detcost_tally_add(detcost_tally *tally, const detcost_trials *trials) {
    if (!tally || !trials || tally->fingerprint != tally->plan->fingerprint)
        return DETCOST_EINVAL;
    const detcost_plan *plan = tally->plan;
    if (trials->length && (!trials->scores || plan_is_weighted(plan) != (trials->weights != NULL)))
        return DETCOST_EINVAL;

    bool in_place = !trials->single_precision && trials->stride == 1 && !plan->negate;
    _Alignas(64) padded_block converted;
    struct batch batches[2];
    batches[NON].size = batches[TAR].size = 0;
    int status = DETCOST_SUCCESS, label = trials->are_targets;
    for (size_t start = 0; start < trials->length && !status; start += BLOCK) {
        size_t n = trials->length - start < BLOCK ? trials->length - start : BLOCK;
        const double *scores = in_place ? (const double *)trials->scores + start : converted;
        const double *weights = trials->weights ? trials->weights + start : NULL;
        if (!in_place)
            detcost_kernels()->scan->load(trials, start, n, plan->negate ? -1 : 1, converted);
        status = trials->labels
                     ? add_labelled(tally, scores, trials->labels + start, weights, n, batches)
                     : add_class(tally, label, scores, weights, n, &batches[label]);
    }
    for (label = NON; label <= TAR && !status; label++)
        if (batches[label].size)
            status = bin_batch(tally, label, &batches[label], NULL);
    return status;
}
