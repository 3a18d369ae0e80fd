#include <stdlib.h>

#include "engine/cells.h"

int detcost_cells_make_room(struct cells *cells, const struct goals *goals) {
    /* A cell that hides nothing from its neighbours' hull hides nothing from the whole one, so
     * pruning as the cells arrive keeps the list short and in the cache. */
    if (cells->size - cells->n_pruned >= 4096) {
        int status = detcost_prune(cells, cells->n_pruned, false, goals);
        if (status)
            return status;
    }
    if (cells->size + 1 < cells->capacity)
        return DETCOST_SUCCESS;
    size_t capacity = cells->capacity ? cells->capacity + cells->capacity / 2 : 512;
    struct cell *grown = realloc(cells->at, capacity * sizeof *grown);
    if (!grown)
        return DETCOST_ENOMEM;
    if (!cells->at)
        grown[0] = (struct cell){.bin = NO_BIN};
    cells->at = grown;
    cells->capacity = capacity;
    return DETCOST_SUCCESS;
}

/* Along the hull, the ratio of targets to non-targets rises strictly from segment to segment. */
static bool bends_upward(const struct cell *a, const struct cell *b, const struct cell *c) {
    return product_is_less(b->below[TAR] - a->below[TAR], c->below[NON] - b->below[NON],
                           c->below[TAR] - b->below[TAR], b->below[NON] - a->below[NON]);
}

size_t detcost_sweep(const struct cell *points, size_t first, size_t last, size_t *vertices) {
    /* Only a point with non-targets before it and targets after it can be a vertex. */
    size_t n_candidates = 1;
    vertices[0] = first;
    for (size_t i = first + 1; i < last; i++) {
        vertices[n_candidates] = i;
        bool after_non = cell_count(&points[i - 1], NON), before_tar = cell_count(&points[i], TAR);
        n_candidates += after_non & before_tar;
    }
    vertices[n_candidates++] = last;

    size_t n = 1;
    for (size_t i = 1; i < n_candidates; i++) {
        const struct cell *next = &points[vertices[i]];
        while (n > 1 && !bends_upward(&points[vertices[n - 2]], &points[vertices[n - 1]], next))
            n--;
        vertices[n++] = vertices[i];
    }
    return n;
}
