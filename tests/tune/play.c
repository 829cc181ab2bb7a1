// A stand-in for a game: `play BLOB TRACE FLAGS` makes the calls on stdin, records them, and prints
// each pool's peak, evictions and refusals. A line is `verb subject number`, split by tabs. The
// subject is a pool, a group or a blob, or else the number of an earlier acquire, from 0.
#include <poolc/poolc.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static poolc_handle handles[1 << 20];
static size_t acquires;

static bool bind_any(void *user, const char *id, poolc_prefab *out) {
    (void)user;
    out->size = strlen(id) > 0;
    return true;
}

// As a game does, it keeps the first pool's pointer past a reload that removes it.
static poolc_pool *pool_named(poolc_manager *manager, const char *name) {
    static poolc_pool *first;
    first = first ? first : poolc_pool_at(manager, NULL, 0);
    return strcmp(poolc_pool_definition(first).name, name) == 0 ? first
                                                                : poolc_find(manager, name, NULL);
}

static void call(poolc_manager *manager, const char *verb, const char *subject, double number) {
    poolc_handle handle = handles[strtoul(subject, NULL, 10) % (sizeof handles / sizeof *handles)];
    if (strcmp(verb, "acquire") == 0) {
        poolc_pool *pool = pool_named(manager, subject);
        handles[acquires++] = poolc_acquire_with(pool, (int)number, NULL).handle;
    } else if (strcmp(verb, "release") == 0) {
        (void)(number != 0 ? poolc_discard(manager, handle) : poolc_release(manager, handle));
    } else if (strcmp(verb, "touch") == 0) {
        poolc_touch(manager, handle);
    } else if (strcmp(verb, "pin") == 0) {
        poolc_pin(manager, handle, number != 0);
    } else if (strcmp(verb, "after") == 0) {
        poolc_release_after(manager, handle, number);
    } else if (strcmp(verb, "advance") == 0) {
        poolc_advance(manager, number);
    } else if (strcmp(verb, "clear") == 0) {
        poolc_release_all(pool_named(manager, subject));
    } else if (strcmp(verb, "group") == 0) {
        poolc_release_group(manager, subject);
    } else if (strcmp(verb, "reload") != 0 || poolc_reload_file(manager, subject, NULL)) {
        exit(1);
    }
}

int main(int argc, char **argv) {
    FILE *trace = argc == 4 ? fopen(argv[2], "wb") : NULL;
    if (!trace) {
        return 2;
    }
    poolc_options options = {.resolver.resolve = bind_any,
                             .trace = {poolc_write_to_file, trace},
                             .flags = (uint32_t)strtoul(argv[3], NULL, 10)};
    poolc_manager *manager = poolc_load_file(argv[1], &options, NULL);
    char verb[16];
    char subject[256];
    char number[32];
    while (scanf("%15[^\t]\t%255[^\t]\t%31s\n", verb, subject, number) == 3) {
        call(manager, verb, subject, strtod(number, NULL));
    }
    for (size_t i = 0; i < poolc_pools(manager, NULL, 0); i++) {
        poolc_stats stats = poolc_pool_stats(poolc_pool_at(manager, NULL, i));
        printf("%lu %lu %lu\n", (unsigned long)stats.peak, (unsigned long)stats.evicted,
               (unsigned long)stats.refused);
    }
    poolc_unload(manager);
    return fclose(trace) != 0 || !manager;
}
