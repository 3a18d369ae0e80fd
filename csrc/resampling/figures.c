/* From the cuts that a resample kept to cells, which the library's one set of metrics reads. */
#include <stdlib.h>

#include "engine/landmarks.h"
#include "engine/result.h"
#include "resampling/batch.h"

/* One resample: its totals, and the powers of two that make its sums into masses below 2^62. */
struct resample {
    struct goals goals;
    double scale[2];
    int lane;
};

static struct resample resample_of(const struct batch *batch, int lane) {
    struct resample resample = {.goals = batch->resampler->goals, .lane = lane};
    for (int label = NON; label <= TAR; label++) {
        double total = batch->sums[label].mass.of[lane];
        resample.scale[label] = ldexp(1, 62 - weight_exponent(fmax(total, 0x1p-900)));
        resample.goals.n_trials[label] = (uint64_t)(total * resample.scale[label]);
        resample.goals.total[label] = resample.goals.n_trials[label];
    }
    double unit = batch->resampler->classes[TAR].whole_unit * resample.scale[TAR];
    resample.goals.target_unit = unit >= 1 && unit < 0x1p62 ? (uint64_t)unit : 1;
    return resample;
}

static int start_cells(struct cells *cells, size_t most) {
    if (most >= cells->capacity) {
        free(cells->at);
        cells->at = malloc(2 * most * sizeof *cells->at);
        cells->capacity = cells->at ? 2 * most : 0;
        if (!cells->at)
            return DETCOST_ENOMEM;
    }
    cells->size = 0;
    cells->at[0] = (struct cell){.bin = NO_BIN};
    return DETCOST_SUCCESS;
}

/* End a cell at a point, unless the resample has drawn nothing since the last one. The counts are
 * the masses, and `bin` says where the point came from. */
static void end_cell(struct cells *cells, const struct resample *resample, const double below[2],
                     uint64_t high, size_t origin) {
    struct cell *cell = &cells->at[cells->size];
    cell->high = high;
    cell->bin = (uint32_t)origin;
    for (int label = NON; label <= TAR; label++) {
        cell[1].n_below[label] = (uint64_t)(int64_t)(below[label] * resample->scale[label]);
        cell[1].below[label] = cell[1].n_below[label];
    }
    cells->size += cell_size(cell) > 0;
}

/* The EER rules other than the hull's need every step of the cell in which the rates cross. */
static int read_crossing(struct batch *batch, const struct resample *resample,
                         detcost_result *result) {
    const detcost_resampler *self = batch->resampler;
    struct cells *cells = &batch->cells;
    int lane = resample->lane;
    size_t after =
        detcost_find_landmark(cells->at, 0, cells->size, RATES_CROSSED, 0, &resample->goals);
    const struct kept *to = &batch->kept[lane][cells->at[after - 1].bin], *from = to - 1;
    const struct step *start = &self->steps[self->cuts[from->cut].step];
    size_t n_inside = self->cuts[to->cut].step - self->cuts[from->cut].step - 1;
    for (int label = NON; label <= TAR && n_inside; label++) {
        struct running_sums sums = {.done = start->below[label]};
        sums.mass.of[lane] = from->below[label];
        batch->kernels->accumulate(&self->classes[label], label, batch->draws, start + 1, n_inside,
                                   &sums, batch->masses[label]);
    }
    int status = start_cells(cells, n_inside + 3);
    if (status)
        return status;
    end_cell(cells, resample, from->below, 0, 0);
    for (size_t i = 0; i < n_inside; i++) {
        double below[2] = {batch->masses[NON][i].of[lane], batch->masses[TAR][i].of[lane]};
        end_cell(cells, resample, below, 0, 0);
    }
    end_cell(cells, resample, to->below, 0, 0);
    end_cell(cells, resample, batch->kept[lane][batch->n_kept[lane] - 1].below, 0, 0);
    detcost_empirical_eers(cells, &resample->goals, result);
    return DETCOST_SUCCESS;
}

static double mean_loss(const struct batch *batch, int label, int lane) {
    const struct ordered_class *class = &batch->resampler->classes[label];
    const struct running_sums *sums = &batch->sums[label];
    return class->infinite_loss ? INFINITY
                                : sums->loss.of[lane] / sums->mass.of[lane] / class->loss_scale;
}

int detcost_batch_figures(struct batch *batch, int lane, double *figures) {
    const detcost_resampler *self = batch->resampler;
    struct resample resample = resample_of(batch, lane);
    if (!resample.goals.total[NON] || !resample.goals.total[TAR]) {
        for (size_t j = 0; j < figures_in_a_row(self); j++)
            figures[j] = NAN;
        return DETCOST_SUCCESS;
    }
    int status = start_cells(&batch->cells, batch->n_kept[lane]);
    if (status)
        return status;
    const struct kept *kept = batch->kept[lane];
    for (size_t i = 1; i < batch->n_kept[lane]; i++)
        end_cell(&batch->cells, &resample, kept[i].below, self->cuts[kept[i].cut].high, i);

    detcost_result *result;
    if ((status = detcost_result_from_cells(&batch->cells, &resample.goals, &result)))
        return status;
    if (self->rule != DETCOST_EER_HULL)
        status = read_crossing(batch, &resample, result);
    figures[DETCOST_FIGURE_EER] = result->eer[self->rule];
    figures[DETCOST_FIGURE_CLLR] =
        cllr_of_losses(mean_loss(batch, TAR, lane), mean_loss(batch, NON, lane));
    figures[DETCOST_FIGURE_MIN_CLLR] = result->min_cllr;
    size_t n_priors = self->goals.query.n_priors;
    for (size_t k = 0; k < n_priors; k++) {
        figures[DETCOST_FIGURE_DCFS + k] = result->min_dcf[k];
        figures[DETCOST_FIGURE_DCFS + n_priors + k] = result->act_dcf[k];
    }
    detcost_result_free(result);
    return status;
}
