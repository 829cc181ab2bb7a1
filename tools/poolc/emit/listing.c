#include "emit/listing.h"

#include "emit/table.h"
#include "pools/values.h"

#include <inttypes.h>

_Static_assert((int)KEY_COUNT <= (int)MOST_COLUMNS, "the table has a column for each key");

// ---- Reading a blob

// Gives the first fault of all the texts.
static const char *check_text(const char *earlier, const char *text) {
    const char *why = earlier ? NULL : why_unclean(span_of(text));
    return why ? formatted("the blob is damaged: %s %s; compile it again", quote_name(text), why)
               : earlier;
}

const char *decompile_blob(const void *blob, size_t size, pool_set *out) {
    blob_view view;
    poolc_error error;
    if (!poolc_blob_open(&view, blob, size, &error)) {
        return formatted("%s", error.message);
    }
    *out = (pool_set){.format_version = view.version};
    const char *fault = NULL;
    out->groups = new_memory(view.group_count * sizeof *out->groups);
    for (uint32_t i = 0; i < view.group_count; i++) {
        blob_group group = poolc_blob_group(&view, i);
        if (group.max_count) {
            out->groups[out->group_count++] = group;
        }
        fault = check_text(fault, group.name);
    }
    out->pools = new_memory(view.pool_count * sizeof *out->pools);
    for (uint32_t i = 0, membership = 0; i < view.pool_count; i++) {
        poolc_definition pool = poolc_blob_pool(&view, i);
        const char **groups = new_memory((pool.group_count + 1) * sizeof *groups);
        for (uint32_t nth = 0; nth < pool.group_count; nth++) {
            groups[nth] = poolc_blob_group(&view, poolc_blob_membership(&view, membership++)).name;
        }
        pool.groups = groups;
        out->pools[out->count++] = pool;
        fault = check_text(check_text(fault, pool.name), pool.prefab);
    }
    return fault;
}

// ---- Printing

static size_t count_of(const pool_set *set, section list) {
    return list == SECTION_POOLS ? set->count : set->group_count;
}

static setting value_at(const pool_set *set, section list, size_t index, const key_spec *key) {
    return list == SECTION_POOLS ? get_field(&set->pools[index], key)
                                 : get_field(&set->groups[index], key);
}

static bool is_default(const key_spec *key, setting value) {
    return !key->example &&
           (key->type == TYPE_NAMES ? !value.names || !*value.names : !value.number);
}

static bool is_used(const pool_set *set, section list, const key_spec *key) {
    bool used = false;
    for (size_t i = 0; i < count_of(set, list); i++) {
        used |= !is_default(key, value_at(set, list, i, key));
    }
    return used;
}

static void add_listing(buffer *out, const pool_set *set, section list) {
    text_row *rows = new_memory((count_of(set, list) + 2) * sizeof *rows);
    unsigned column = 0, right_aligned = 0;
    for (pool_key each = 0; each < KEY_COUNT; each++) {
        const key_spec *key = &lists[list].keys[each];
        bool is_common = each < KEY_PRIORITY; // The other keys get a column only if they are used.
        if (key->name && (is_common || is_used(set, list, key))) {
            rows[0].cells[column] = list == SECTION_GROUPS && column == 0 ? "group" : key->name;
            for (size_t i = 0; i < count_of(set, list); i++) {
                rows[i + 1].cells[column] =
                    format_setting(key, value_at(set, list, i, key), AS_CELL);
            }
            right_aligned |= (key->type == TYPE_COUNT ? 1U : 0U) << column++;
        }
    }
    add_table(out, rows, right_aligned);
}

void emit_pool_table(buffer *out, const pool_set *set) {
    add_listing(out, set, SECTION_POOLS);
    if (set->group_count) {
        buffer_text(out, "\n");
        add_listing(out, set, SECTION_GROUPS);
    }
}

static void add_json_list(buffer *out, const pool_set *set, section list) {
    const key_spec *keys = lists[list].keys;
    buffer_format(out, ", \"%s\": [", document_keys[list].name);
    for (size_t i = 0; i < count_of(set, list); i++) {
        buffer_text(out, i ? ",\n  {" : "\n  {");
        for (pool_key key = 0; key < KEY_COUNT; key++) {
            if (keys[key].name) {
                buffer_format(
                    out, "%s\"%s\": %s", key ? ", " : "", keys[key].name,
                    format_setting(&keys[key], value_at(set, list, i, &keys[key]), AS_JSON));
            }
            if (key == KEY_NAME && list == SECTION_POOLS) {
                buffer_format(out, ", \"key\": \"0x%016" PRIx64 "\"", set->pools[i].key);
            }
        }
        buffer_text(out, "}");
    }
    buffer_text(out, count_of(set, list) ? "\n]" : "]");
}

void emit_pool_json(buffer *out, const pool_set *set) {
    buffer_format(out, "{\"formatVersion\": %u", (unsigned)set->format_version);
    add_json_list(out, set, SECTION_POOLS);
    add_json_list(out, set, SECTION_GROUPS);
    buffer_text(out, "}\n");
}

static void add_yaml_list(buffer *out, const pool_set *set, section list) {
    const key_spec *keys = lists[list].keys;
    buffer_format(out, "%s:%s\n", document_keys[list].name, count_of(set, list) ? "" : " []");
    for (size_t i = 0; i < count_of(set, list); i++) {
        for (pool_key key = 0; key < KEY_COUNT; key++) {
            if (keys[key].name && !is_default(&keys[key], value_at(set, list, i, &keys[key]))) {
                buffer_format(
                    out, "%s%s: %s\n", key ? "  " : "- ", keys[key].name,
                    format_setting(&keys[key], value_at(set, list, i, &keys[key]), AS_YAML));
            }
        }
    }
}

void emit_pool_file(buffer *out, const pool_set *set) {
    if (set->group_count) {
        add_yaml_list(out, set, SECTION_GROUPS);
    }
    add_yaml_list(out, set, SECTION_POOLS);
}
