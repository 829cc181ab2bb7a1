// The table of poolc_describe.
#include "base/error.h"
#include "load/catalog.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    char *buffer;
    size_t capacity, length;
    int name_width;
} description;

POOLC_PRINTF(2, 3) static void add_to_description(description *out, const char *format, ...) {
    size_t room = out->length < out->capacity ? out->capacity - out->length : 0;
    va_list args;
    va_start(args, format);
    out->length += (size_t)vsnprintf(room ? out->buffer + out->length : NULL, room, format, args);
    va_end(args);
}

static int count_characters(const char *text) {
    int count = 0;
    for (; *text; text++) {
        count += ((unsigned char)*text & 0xC0) != 0x80;
    }
    return count;
}

static void widen_for(description *out, const char *name) {
    int width = count_characters(name);
    out->name_width = width > out->name_width ? width : out->name_width;
}

static void describe_columns(description *out, const char *noun) {
    add_to_description(out, "%-*s %7s %9s %7s %8s %8s %10s\n", out->name_width, noun, "live",
                       "maxCount", "peak", "evicted", "refused", "bytes");
}

// Doubles print alike in every C library, and hold these counts exactly.
static void describe_row(description *out, const char *name, uint32_t max_count,
                         poolc_stats stats) {
    add_to_description(out, "%s%*s %7.0f", name, out->name_width - count_characters(name), "",
                       (double)stats.live);
    if (max_count == 0 || max_count == POOLC_UNLIMITED) {
        add_to_description(out, " %9s", max_count ? "unlimited" : "disabled");
    } else {
        add_to_description(out, " %9.0f", (double)max_count);
    }
    add_to_description(out, " %7.0f %8.0f %8.0f %10.0f\n", (double)stats.peak,
                       (double)stats.evicted, (double)stats.refused, (double)stats.bytes);
}

size_t poolc_describe(const poolc_manager *manager, char *buffer, size_t capacity) {
    description out = {buffer, buffer ? capacity : 0, 0, count_characters("group")};
    const catalog *in = manager ? manager->catalog : &(catalog){0};
    for (uint32_t i = 0; i < in->declared; i++) {
        widen_for(&out, in->pools[i]->definition.name);
    }
    for (uint32_t i = 0; i < in->group_count; i++) {
        widen_for(&out, in->groups[i].limit > 0 ? in->groups[i].name : "");
    }
    describe_columns(&out, "pool");
    for (uint32_t i = 0; i < in->declared; i++) {
        const poolc_pool *pool = in->pools[i];
        describe_row(&out, pool->definition.name, pool->definition.max_count,
                     poolc_pool_stats(pool));
    }
    for (uint32_t i = 0, caps = 0; i < in->group_count; i++) {
        const pool_group *group = &in->groups[i];
        if (group->limit > 0) {
            if (caps++ == 0) {
                describe_columns(&out, "group");
            }
            describe_row(&out, group->name, group->max_count.in_force,
                         poolc_catalog_group_stats(group));
        }
    }
    return out.length;
}
