/* Pool-adjacent-violators on real values. The hull has its own exact sweep, on integers. */
#include <math.h>
#include <stdlib.h>

#include "detcost/curves.h"

int detcost_pav(const double *sums, const double *sizes, size_t n, uint64_t *widths,
                double *heights, size_t *n_pools) {
    if (!n || !sums || !widths || !heights || !n_pools)
        return DETCOST_EINVAL;
    double total_size = sizes ? 0 : (double)n, magnitude = 0;
    for (size_t i = 0; sizes && i < n; i++)
        total_size += sizes[i] > 0 ? sizes[i] : NAN;
    if (!isfinite(total_size))
        return DETCOST_EDOM;
    struct pool {
        double sum, size;
    } *pools = malloc(n * sizeof *pools);
    if (!pools)
        return DETCOST_ENOMEM;

    /* The newest pool stays in registers. Until the end, `widths` holds where each pool stops. */
    size_t closed = 0;
    struct pool top = {sums[0], sizes ? sizes[0] : 1};
    for (size_t i = 1; i < n; i++) {
        struct pool next = {sums[i], sizes ? sizes[i] : 1};
        magnitude += fabs(next.sum);
        if (top.sum * next.size < next.sum * top.size) {
            widths[closed] = i;
            pools[closed++] = top;
            top = next;
            continue;
        }
        top = (struct pool){top.sum + next.sum, top.size + next.size};
        for (; closed && pools[closed - 1].sum * top.size >= top.sum * pools[closed - 1].size;
             closed--)
            top = (struct pool){top.sum + pools[closed - 1].sum, top.size + pools[closed - 1].size};
    }
    widths[closed] = n;
    pools[closed++] = top;

    bool finite = isfinite((magnitude + fabs(sums[0])) * total_size);
    for (size_t i = closed; i-- > 0;) {
        widths[i] -= i ? widths[i - 1] : 0;
        heights[i] = pools[i].sum / pools[i].size;
        finite &= isfinite(heights[i]) != 0;
    }
    free(pools);
    *n_pools = closed;
    return finite ? DETCOST_SUCCESS : DETCOST_ENAN;
}
