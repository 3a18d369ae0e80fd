/* A damaged plan is refused, or else it is safe to use and to write again. */
#include "input.h"

static void use(const detcost_plan *plan, struct scene *scene) {
    uint8_t *bytes;
    size_t size;
    detcost_plan *copy;
    CHECK_OK(detcost_plan_write(plan, &bytes, &size));
    CHECK_OK(detcost_plan_read(bytes, size, &copy));
    CHECK(detcost_plan_bins(copy) == detcost_plan_bins(plan));
    detcost_plan_free(copy);
    detcost_bytes_free(bytes);

    detcost_tally *tally;
    CHECK_OK(detcost_tally_alloc(plan, &tally));
    int status = add_list(tally, &scene->list, &scene->random);
    CHECK(status != DETCOST_ENAN && status != DETCOST_ENOMEM);
    detcost_tally_free(tally);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct input input = {data, data + size};
    struct scene scene;
    const detcost_plan *plan = take_scene(&input, &scene);
    if (plan) {
        uint8_t *bytes;
        CHECK_OK(detcost_plan_write(plan, &bytes, &size));
        uint8_t *damaged = take_edits(&input, bytes, &size);
        detcost_plan *read;
        int status = detcost_plan_read(damaged, size, &read);
        CHECK(status ? status == DETCOST_EFORMAT && !read : read != NULL);
        if (read)
            use(read, &scene);
        detcost_plan_free(read);
        detcost_bytes_free(bytes);
        free(damaged);
    }
    free_scene(&scene);
    return 0;
}
