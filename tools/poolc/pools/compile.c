#include "pools/compile.h"

#include "pools/resolve.h"

// Spaces around an id cannot be part of it, since a pool file could not name such a prefab.
static bool read_prefab_list(const source *list, name_map *ids, arena *memory,
                             diagnostic_sink sink) {
    diagnostics found = {.files = list};
    bool fits = check_size(&found, list, 0);
    for (span rest = source_body(list); fits && rest.at < rest.end;) {
        span id = trimmed(take_line(&rest));
        phrase why;
        if (!is_clean_text(id, &why)) {
            report_error(&found, here(source_locate(list, 0, id.at)),
                         "this line %s; the list must be UTF-8 text with one prefab id a line",
                         why.text);
            break;
        }
        if (id.at < id.end) {
            char *copy = arena_text(memory, id.at, span_size(id));
            name_map_add(ids, copy)->value = copy;
        }
    }
    return diagnostics_finish(&found, sink);
}

bool compile_pools(const source *files, size_t count, compile_options options, diagnostic_sink sink,
                   pool_set *out) {
    *out = (pool_set){0};
    diagnostics found = {.files = files};
    project all = {.values = {.found = &found, .memory = &out->memory}};
    name_map prefabs = {0};
    bool valid =
        !options.prefabs || read_prefab_list(options.prefabs, &prefabs, &all.entries, sink);
    for (size_t i = 0; i < count && !found.stopped; i++) {
        project_read_file(&all, (uint16_t)i);
    }
    resolve_pools(&all, options, options.prefabs && valid ? &prefabs : NULL, out);
    valid &= diagnostics_finish(&found, sink);
    name_map_free(&prefabs);
    project_free(&all);
    if (!valid) {
        pool_set_free(out);
    }
    return valid;
}

void pool_set_free(pool_set *set) {
    arena_free(&set->memory);
    *set = (pool_set){0};
}
