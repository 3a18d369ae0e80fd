/* Unsigned integers as bytes, seven bits at a time. A failure sticks, so callers check once. */
#ifndef DETCOST_ENGINE_WIRE_H
#define DETCOST_ENGINE_WIRE_H

#include <stdlib.h>

#include "engine/mass.h"

struct writer {
    uint8_t *bytes;
    size_t size, capacity;
    bool failed;
};

static inline void put(struct writer *writer, uint64_t value) {
    if (writer->size + 10 > writer->capacity) {
        size_t capacity = 2 * writer->capacity + 4096;
        uint8_t *grown = writer->failed ? NULL : realloc(writer->bytes, capacity);
        if ((writer->failed = !grown))
            return;
        writer->bytes = grown;
        writer->capacity = capacity;
    }
    uint8_t *next = writer->bytes + writer->size;
    for (; value >= 128; value >>= 7)
        *next++ = (uint8_t)(value | 128);
    *next++ = (uint8_t)value;
    writer->size = (size_t)(next - writer->bytes);
}

static inline int finish_writing(struct writer *writer, uint8_t **bytes, size_t *size) {
    if (writer->failed)
        free(writer->bytes);
    *bytes = writer->failed ? NULL : writer->bytes;
    *size = writer->failed ? 0 : writer->size;
    return writer->failed ? DETCOST_ENOMEM : DETCOST_SUCCESS;
}

struct reader {
    const uint8_t *next, *end;
    bool failed;
};

/* Gives 0, and fails, for a value above `limit` or past the end. */
static inline uint64_t get(struct reader *reader, uint64_t limit) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        uint8_t byte = *reader->next++;
        value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128 && value <= limit)
            return value;
        if (byte < 128)
            break;
    }
    reader->failed = true;
    return 0;
}

static inline double get_double(struct reader *reader) {
    return double_of(get(reader, UINT64_MAX));
}

/* Finite and not negative. */
static inline double get_magnitude(struct reader *reader) {
    return double_of(get(reader, INFINITY_BITS - 1));
}

static inline int finish_reading(const struct reader *reader) {
    return reader->failed || reader->next != reader->end ? DETCOST_EFORMAT : DETCOST_SUCCESS;
}

#endif
