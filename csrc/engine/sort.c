#include "engine/sort.h"
#include "engine/key.h"

#define INSERTION_LIMIT 16
#define MAX_BUCKETS 512

static void insertion_sort(struct record *records, size_t n) {
    for (size_t i = 1; i < n; i++) {
        struct record moving = records[i];
        size_t place = i;
        for (; place > 0 && records[place - 1].key > moving.key; place--)
            records[place] = records[place - 1];
        records[place] = moving;
    }
}

/* Leaves every record within INSERTION_LIMIT of its place. Each level takes at least four bits
 * off the span of the keys, so the recursion is at most 16 deep. */
static void distribute(struct record *records, struct record *scratch, size_t n) {
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < n; i++) {
        low = records[i].key < low ? records[i].key : low;
        high = records[i].key > high ? records[i].key : high;
    }
    if (low == high)
        return;

    unsigned shift = shift_for_parts(high - low, 2 * n < MAX_BUCKETS ? 2 * n : MAX_BUCKETS);
    size_t n_buckets = ((high - low) >> shift) + 1, next[MAX_BUCKETS], largest = 0;
    memset(next, 0, n_buckets * sizeof *next);
    for (size_t i = 0; i < n; i++)
        next[(records[i].key - low) >> shift]++;
    for (size_t bucket = 0, start = 0; bucket < n_buckets; bucket++) {
        size_t size = next[bucket];
        largest = size > largest ? size : largest;
        next[bucket] = start;
        start += size;
    }
    for (size_t i = 0; i < n; i++)
        scratch[next[(records[i].key - low) >> shift]++] = records[i];
    memcpy(records, scratch, n * sizeof *records);

    if (largest <= INSERTION_LIMIT)
        return;
    for (size_t bucket = 0, start = 0; bucket < n_buckets; start = next[bucket++])
        if (next[bucket] - start > INSERTION_LIMIT)
            distribute(records + start, scratch, next[bucket] - start);
}

void detcost_sort_records(struct record *records, struct record *scratch, size_t n) {
    if (n > INSERTION_LIMIT)
        distribute(records, scratch, n);
    insertion_sort(records, n);
}
