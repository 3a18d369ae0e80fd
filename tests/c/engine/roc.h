/* The oracle's empirical ROC and its hull. */
#ifndef DETCOST_TESTS_ROC_H
#define DETCOST_TESTS_ROC_H

#include "list.h"

__extension__ typedef unsigned __int128 wide;

struct roc_point {
    double threshold; /* on the scores as evaluated, which lower_is_target negates */
    wide miss, fa;    /* weights, as integers */
    uint64_t n_miss, n_fa;
    double p_miss, p_fa;
};

struct roc {
    struct roc_point *points; /* from accepting everything to rejecting everything */
    size_t size;
    size_t *vertices, n_vertices;
    wide all_tar, all_non;
    wide one_target; /* the step of Kaldi's rule: a weight of 1, or the least if that has none */
};

struct roc make_roc(const struct list *list, bool negate);
void free_roc(struct roc *roc);

/* The sign of a / b - c / d, for positive b and d. */
int compare_fractions(wide a, wide b, wide c, wide d);

#endif
