#include "roc.h"

/* By continued fractions where products would overflow. */
int compare_fractions(wide a, wide b, wide c, wide d) {
    if (!((a | b | c | d) >> 64))
        return (a * d > c * b) - (a * d < c * b);
    if (a / b != c / d)
        return a / b > c / d ? 1 : -1;
    a %= b;
    c %= d;
    return a && c ? compare_fractions(d, c, b, a) : (a > 0) - (c > 0);
}

/* part / whole, rounded once: long division, with a last bit that tells of any remainder. */
static double rate(wide part, wide whole) {
    if (!part || !(whole >> 53))
        return (double)part / (double)whole;
    uint64_t digits = 0;
    int places = 0;
    for (; !(digits >> 60); places++) {
        digits = 2 * digits + (part >= whole);
        part = 2 * (part >= whole ? part - whole : part);
    }
    return ldexp((double)(2 * digits + (part > 0)), -places);
}

static int by_score(const void *a, const void *b) {
    double x = ((const struct trial *)a)->score, y = ((const struct trial *)b)->score;
    return (x > y) - (x < y);
}

static bool is_steeper_after(const struct roc_point *a, const struct roc_point *b,
                             const struct roc_point *c) {
    if (a->fa == b->fa || b->fa == c->fa)
        return a->fa != b->fa;
    return compare_fractions(b->miss - a->miss, a->fa - b->fa, c->miss - b->miss, b->fa - c->fa) <
           0;
}

static void find_vertices(struct roc *roc) {
    size_t *vertices = roc->vertices, n = 0;
    for (size_t i = 0; i < roc->size; i++) {
        while (n >= 2 && !is_steeper_after(&roc->points[vertices[n - 2]],
                                           &roc->points[vertices[n - 1]], &roc->points[i]))
            n--;
        vertices[n++] = i;
    }
    roc->n_vertices = n;
}

static wide mass_of(const struct trial *trial, const int shift[2]) {
    double scaled = ldexp(trial->weight, shift[trial->target]);
    CHECK(scaled == floor(scaled));
    return (wide)scaled * trial->copies;
}

struct roc make_roc(const struct list *list, bool negate) {
    struct trial *sorted = calloc(list->size, sizeof *sorted);
    struct roc roc = {.points = calloc(list->size + 1, sizeof *roc.points),
                      .vertices = calloc(list->size + 1, sizeof *roc.vertices)};
    CHECK(sorted && roc.points && roc.vertices);
    size_t n = 0;
    double heaviest[2] = {0, 0};
    bool whole_targets = true;
    for (const struct trial *trial = list->at; trial < list->at + list->size; trial++) {
        if (trial->weight == 0)
            continue;
        sorted[n] = *trial;
        sorted[n++].score *= negate ? -1 : 1;
        heaviest[trial->target] = fmax(heaviest[trial->target], trial->weight);
        whole_targets &= !trial->target || trial->weight == floor(trial->weight);
    }
    qsort(sorted, n, sizeof *sorted, by_score);

    int shift[2];
    for (int label = 0; label < 2; label++)
        shift[label] = list->weighted ? 78 - ilogb(heaviest[label]) : 0;
    roc.one_target = whole_targets && shift[1] > 0 ? (wide)1 << shift[1] : 1;

    struct roc_point point = {0};
    for (size_t i = 0; i < n; i++) {
        point.fa += sorted[i].target ? 0 : mass_of(&sorted[i], shift);
        point.n_fa += sorted[i].target ? 0 : sorted[i].copies;
    }
    roc.all_non = point.fa;
    for (size_t i = 0; i < n; i++) {
        point.threshold = sorted[i].score;
        if (i == 0 || sorted[i].score != sorted[i - 1].score)
            roc.points[roc.size++] = point;
        if (sorted[i].target) {
            point.miss += mass_of(&sorted[i], shift);
            point.n_miss += sorted[i].copies;
        } else {
            point.fa -= mass_of(&sorted[i], shift);
            point.n_fa -= sorted[i].copies;
        }
    }
    roc.all_tar = point.miss;
    point.threshold = point.threshold == INFINITY ? NAN : INFINITY;
    roc.points[roc.size++] = point;
    for (size_t i = 0; i < roc.size; i++) {
        roc.points[i].p_miss = rate(roc.points[i].miss, roc.all_tar);
        roc.points[i].p_fa = rate(roc.points[i].fa, roc.all_non);
    }
    free(sorted);
    find_vertices(&roc);
    return roc;
}

void free_roc(struct roc *roc) {
    free(roc->points);
    free(roc->vertices);
}
