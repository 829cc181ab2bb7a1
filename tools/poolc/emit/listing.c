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
    poolc_load_size(blob, size, NULL, &error); // Only a load checks the rules between records.
    if (error.code == POOLC_BAD_BLOB || !poolc_blob_open(&view, blob, size, &error)) {
        return formatted("%s", error.message);
    }
    *out = (pool_set){.format_version = view.version};
    const char *fault = NULL;
    out->groups = new_memory(view.group_count * sizeof *out->groups);
    for (uint32_t i = 0; i < view.group_count; i++) {
        poolc_definition group = poolc_blob_group(&view, i);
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

static const char *text_of(const poolc_definition *record, pool_key key, notation form) {
    return format_setting(&pool_keys[key], get_field(record, &pool_keys[key]), form);
}

static bool is_default(const poolc_definition *record, pool_key key) {
    setting value = get_field(record, &pool_keys[key]);
    return !pool_keys[key].example &&
           (pool_keys[key].type == TYPE_NAMES ? !value.names || !*value.names : !value.number);
}

static void add_listing(buffer *out, section list, const poolc_definition *records, size_t count) {
    text_row *rows = new_memory((count + 2) * sizeof *rows);
    unsigned column = 0, right_aligned = 0;
    for (pool_key each = 0; each < KEY_COUNT; each++) {
        const key_spec *key = &lists[list].keys[each];
        bool is_shown = each < KEY_PRIORITY; // The other keys get a column only if they are used.
        for (size_t i = 0; i < count; i++) {
            is_shown |= !is_default(&records[i], each);
        }
        if (key->name && is_shown) {
            rows[0].cells[column] = list == SECTION_GROUPS && column == 0 ? "group" : key->name;
            for (size_t i = 0; i < count; i++) {
                rows[i + 1].cells[column] = text_of(&records[i], each, AS_CELL);
            }
            right_aligned |= (key->type == TYPE_COUNT ? 1U : 0U) << column++;
        }
    }
    add_table(out, rows, right_aligned);
}

void emit_pool_table(buffer *out, const pool_set *set) {
    add_listing(out, SECTION_POOLS, set->pools, set->count);
    if (set->group_count) {
        buffer_text(out, "\n");
        add_listing(out, SECTION_GROUPS, set->groups, set->group_count);
    }
}

static void add_json_list(buffer *out, section list, const poolc_definition *records,
                          size_t count) {
    buffer_format(out, ", \"%s\": [", document_keys[list].name);
    for (size_t i = 0; i < count; i++) {
        buffer_format(out, "%s\n  {\"name\": %s", i ? "," : "", for_json(records[i].name));
        if (list == SECTION_POOLS) {
            buffer_format(out, ", \"key\": \"0x%016" PRIx64 "\"", records[i].key);
        }
        for (pool_key key = KEY_NAME + 1; key < KEY_COUNT; key++) {
            if (lists[list].keys[key].name) {
                buffer_format(out, ", \"%s\": %s", pool_keys[key].name,
                              text_of(&records[i], key, AS_JSON));
            }
        }
        buffer_text(out, "}");
    }
    buffer_text(out, count ? "\n]" : "]");
}

void emit_pool_json(buffer *out, const pool_set *set) {
    buffer_format(out, "{\"formatVersion\": %u", (unsigned)set->format_version);
    add_json_list(out, SECTION_POOLS, set->pools, set->count);
    add_json_list(out, SECTION_GROUPS, set->groups, set->group_count);
    buffer_text(out, "}\n");
}

static void add_yaml_list(buffer *out, section list, const poolc_definition *records,
                          size_t count) {
    buffer_format(out, "%s:%s\n", document_keys[list].name, count ? "" : " []");
    for (size_t i = 0; i < count; i++) {
        for (pool_key key = 0; key < KEY_COUNT; key++) {
            if (lists[list].keys[key].name && !is_default(&records[i], key)) {
                buffer_format(out, "%s%s: %s\n", key ? "  " : "- ", pool_keys[key].name,
                              text_of(&records[i], key, AS_YAML));
            }
        }
    }
}

void emit_pool_file(buffer *out, const pool_set *set) {
    if (set->group_count) {
        add_yaml_list(out, SECTION_GROUPS, set->groups, set->group_count);
    }
    add_yaml_list(out, SECTION_POOLS, set->pools, set->count);
}
