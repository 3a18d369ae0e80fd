/* Turning a fuzzer's bytes into numbers, trials and edits. Past the end, every byte is 0. */
#ifndef DETCOST_FUZZ_INPUT_H
#define DETCOST_FUZZ_INPUT_H

#include "engine/drive.h"

struct input {
    const uint8_t *next, *end;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

uint64_t take(struct input *input, int n_bytes);

/* Any double, NaN too; often small, extreme, or close to `previous`. */
double take_double(struct input *input, double previous);

/* The rest of the input as at least two trials, with both classes and no NaN. Free `at`. */
struct list take_list(struct input *input);

/* Valid bytes with the rest of the input applied to them as edits. Free the result. */
uint8_t *take_edits(struct input *input, const uint8_t *bytes, size_t *size);

/* A seeded list and query, with an engine that is up to three passes into them. */
struct scene {
    uint64_t random;
    struct list list;
    struct questions questions;
    detcost_engine *engine;
};

/* Returns the plan of the next pass, or NULL if the engine has finished. */
const detcost_plan *take_scene(struct input *input, struct scene *scene);
void free_scene(struct scene *scene);

#endif
