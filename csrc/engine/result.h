/* Reading the answers off cells of which none is open. */
#ifndef DETCOST_ENGINE_RESULT_H
#define DETCOST_ENGINE_RESULT_H

#include "curves/cost.h"
#include "engine/cells.h"

int detcost_result_from_cells(const struct cells *cells, const struct goals *goals,
                              detcost_result **result);

/* The rules that read the two points of the empirical ROC around its crossing of the diagonal.
 * Returns the index of the nearer one. */
size_t detcost_empirical_eers(const struct cells *cells, const struct goals *goals,
                              detcost_result *result);

#endif
