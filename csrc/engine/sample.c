#include <stdlib.h>

#include "engine/mass.h"
#include "engine/sample.h"

/* Empirical: the sample grows with the root of the list, up to this many draws. */
#define MAX_DRAWS 131072
/* How many labels a draw looks through, so that it finds the rare class too. */
#define LABEL_WINDOW 128

static void take(struct sample *sample, const detcost_trials *trials, size_t index, double sign,
                 int label, double stands_for) {
    ptrdiff_t at = (ptrdiff_t)index * trials->stride;
    double score = trials->single_precision ? ((const float *)trials->scores)[at]
                                            : ((const double *)trials->scores)[at];
    if (isnan(score))
        return;
    sample->records[sample->size++] =
        (struct record){key_of(sign * score), label == TAR ? stands_for : -stands_for};
    sample->drawn[label]++;
    sample->trials[label] += stands_for;
}

static void take_each_class(struct sample *sample, const detcost_trials *trials, size_t start,
                            size_t window, double sign, double stands_for) {
    const uint8_t *labels = trials->labels + start;
    uint8_t found[2] = {0};
    for (size_t i = 0; i < window; i++)
        found[TAR] += labels[i] != 0;
    found[NON] = (uint8_t)(window - found[TAR]);
    for (int label = NON; label <= TAR; label++) {
        size_t i = 0;
        while (found[label] && i + 1 < window && (labels[i] != 0) != label)
            i++;
        if (found[label])
            take(sample, trials, start + i, sign, label,
                 stands_for * found[label] / (double)window);
    }
}

int detcost_sample_draw(struct sample *sample, const detcost_trials *trials, double sign,
                        double scale) {
    size_t length = trials->length;
    size_t draws = (size_t)fmin(fmin(sqrt((double)length * scale) + 8, MAX_DRAWS), (double)length);
    if (draws == 0)
        return DETCOST_SUCCESS;
    struct record *records = realloc(sample->records, (sample->size + 2 * draws) * sizeof *records);
    if (!records)
        return DETCOST_ENOMEM;
    sample->records = records;

    /* One draw from each stretch, since lists are ordered by speaker or condition; at a random
     * place in it, since they are periodic too. */
    size_t stretch = length / draws, window = 1;
    if (trials->labels)
        window = stretch < LABEL_WINDOW ? stretch : LABEL_WINDOW;
    double spacing = (double)length / (double)draws;
    for (size_t i = 0; i < draws; i++) {
        size_t start = (size_t)(spacing * (double)i);
        start += (size_t)((mass_t)scramble(i + 1) * (stretch - window + 1) >> 64);
        start = start + window > length ? length - window : start;
        if (trials->labels)
            take_each_class(sample, trials, start, window, sign, spacing * scale);
        else
            take(sample, trials, start, sign, trials->are_targets, spacing * scale);
    }
    return DETCOST_SUCCESS;
}
