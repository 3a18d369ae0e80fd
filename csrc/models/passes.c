/* The entry points of the passes over a matrix of scores: checks, then a kernel. */
#include <stdlib.h>

#include "detcost/logistic.h"
#include "kernels/table.h"
#include "models/kernels.h"

static bool is_readable(const detcost_matrix *scores) {
    return scores && scores->n_columns && (!scores->n_rows || !scores->data != !scores->data_float);
}

int detcost_fuse_linear(const detcost_matrix *scores, const double *weights, double offset,
                        double *fused) {
    if (!is_readable(scores) || !weights || (scores->n_rows && !fused))
        return DETCOST_EINVAL;
    bool all_finite = detcost_kernels()->models->linear(scores, weights, offset, fused);
    return all_finite ? DETCOST_SUCCESS : DETCOST_ENAN;
}

int detcost_map_steps(const detcost_matrix *scores, const double *edges, size_t n_edges,
                      const double *levels, double *mapped) {
    if (!is_readable(scores) || scores->n_columns != 1 || (n_edges && !edges) || !levels ||
        (scores->n_rows && !mapped))
        return DETCOST_EINVAL;
    bool no_nan = detcost_kernels()->models->steps(scores, edges, n_edges, levels, mapped);
    return no_nan ? DETCOST_SUCCESS : DETCOST_ENAN;
}

int detcost_logistic_sums(const detcost_logistic *model, const detcost_matrix *scores,
                          const uint8_t *labels, double *sums) {
    if (!model || !model->centres || !model->scales || !model->theta || !is_readable(scores) ||
        (scores->n_rows && !labels) || !sums)
        return DETCOST_EINVAL;
    if (scores->n_columns > DETCOST_MAX_SYSTEMS)
        return DETCOST_ELIMIT;
    size_t bytes = (scores->n_columns + LOGISTIC_EXTRA_COLUMNS) * MATRIX_BLOCK * sizeof(double);
    double *workspace = aligned_alloc(64, bytes);
    if (!workspace)
        return DETCOST_ENOMEM;
    detcost_kernels()->models->logistic(model, scores, labels, workspace, sums);
    free(workspace);
    return DETCOST_SUCCESS;
}
