/* Sorting the sample and the few scores whose order matters. */
#ifndef DETCOST_ENGINE_SORT_H
#define DETCOST_ENGINE_SORT_H

#include <stddef.h>
#include <stdint.h>

struct record {
    uint64_t key;
    double weight; /* negative for a non-target */
};

/* By key, in time linear in n whatever the keys. `scratch` has room for n records. */
void detcost_sort_records(struct record *records, struct record *scratch, size_t n);

#endif
