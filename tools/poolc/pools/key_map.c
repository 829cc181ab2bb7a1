#include "pools/key_map.h"

#include "base/words.h"
#include "syntax/hints.h"

typedef struct {
    diagnostics *found;
    const key_spec *keys;
    int count;
    key_map *out;
    bool ran_together; // Two pools in one map: every further repeat has the same cause.
    bool false_indent; // Likewise for unknown keys, once a line is indented with no-break spaces.
    name_map free_keys;
    arena memory;
} key_reader;

static bool is_empty(const node *value) {
    return value->kind == NODE_NULL && value->length == 0;
}

static phrase explain_unknown(const key_reader *reader, const field *unknown) {
    span typed = node_text(unknown->key.node);
    phrase why;
    if (find_slip(typed, &why)) {
        return say("; %s", why.text);
    }
    if (unknown->map->flow && is_empty(unknown->value.node)) {
        return say("; inside { } a comma ends a value, so write numbers without one, lists in [ ] "
                   "and other text in quotes");
    }
    if (reader->keys == &document_keys[KEY_POOLS] &&
        same_word(typed, document_keys[KEY_DEFAULTS].name)) {
        return say("; a profile has no defaults, so list each pool that it changes under 'pools'");
    }
    if (find_key(pool_keys, POOL_KEY_COUNT, typed) >= 0) {
        return say("; it belongs to a pool, so put it under a '- name:' in 'pools'");
    }
    if (find_key(document_keys, DOCUMENT_KEY_COUNT, typed) >= 0) {
        return say("; it belongs at the top level, with no indentation");
    }
    suggestion nearest = {.typed = typed.at};
    phrase known = say("; the keys here are");
    for (int i = 0; i < reader->count; i++) {
        suggestion_offer(&nearest, reader->keys[i].name);
        if (reader->keys[i].synonym) {
            suggestion_offer(&nearest, reader->keys[i].synonym);
        }
        known = say("%s%s %s", known.text, i ? "," : "", reader->keys[i].name);
    }
    const char *free_keys = reader->keys == document_keys ? " and any that starts with 'x-'" : "";
    return did_you_mean(nearest.best, say("%s%s", known.text, free_keys).text);
}

static void report_repeat(diagnostics *found, const field *first, const field *again,
                          const char *cause) {
    report_error(found, site_of(again->key), "the key %s is repeated from line %u%s",
                 quote(node_text(again->key.node)).text, (unsigned)first->key.node->at.line, cause);
    report_note(found, first->key.node->at, "it is first given here");
}

bool is_first_field(diagnostics *found, name_map *seen, arena *memory, const field *next) {
    name_slot *slot = name_map_add(seen, next->key.node->text);
    if (!slot->value) {
        slot->value = memcpy(arena_allocate(memory, sizeof *next), next, sizeof *next);
        return check_key_count(found, seen->count, next->key.node->at); // Merges add up.
    }
    if (is_repeat(slot->value, next)) {
        report_repeat(found, slot->value, next, "");
    }
    return false;
}

static void sort_field(void *user, const field *next) {
    key_reader *reader = user;
    key_map *out = reader->out;
    span typed = node_text(next->key.node);
    if (reader->keys == document_keys && (starts_with(typed, "x-") || starts_with(typed, "X-"))) {
        is_first_field(reader->found, &reader->free_keys, &reader->memory, next);
        return;
    }
    int key = find_key(reader->keys, reader->count, typed);
    if (key < 0 && reader->false_indent) {
        return;
    }
    if (key < 0) {
        span start = typed;
        reader->false_indent = start.at < start.end && is_invisible(take_character(&start));
        report_error(reader->found, site_of(next->key), "unknown key %s%s", quote(typed).text,
                     explain_unknown(reader, next).text);
        out->doubtful = true;
    } else if (!(out->present & 1U << key)) {
        out->present |= 1U << key;
        out->fields[key] = *next;
    } else if (is_repeat(&out->fields[key], next) && !reader->ran_together) {
        reader->ran_together = reader->keys == pool_keys &&
                               (key == KEY_NAME || (out->fields[key].written == next->map->first &&
                                                    out->present & 1U << KEY_NAME));
        out->doubtful |= reader->ran_together;
        report_repeat(reader->found, &out->fields[key], next,
                      reader->ran_together ? "; if a new pool starts here, its '-' is missing"
                                           : "");
    }
}

void read_key_map(diagnostics *found, yaml_value map, const key_spec *keys, int count,
                  key_map *out) {
    key_reader reader = {.found = found, .keys = keys, .count = count, .out = out};
    out->present = 0;
    out->doubtful = false;
    bool whole = visit_fields(found, map, sort_field, &reader);
    bool excused = out->doubtful || !whole;
    out->doubtful = excused;
    for (int key = 0; key < count; key++) {
        if (!(out->present & 1U << key) || !is_empty(out->fields[key].value.node)) {
            continue;
        }
        if (!excused) {
            report_error(
                found, site_of(out->fields[key].key), "%s has no value; %s", keys[key].name,
                keys == pool_keys ? say("it takes %s", describe_values(&keys[key]).text).text
                : &keys[key] == &document_keys[KEY_POOLS]
                    ? "list pools under it, or write 'pools: []'"
                    : "indent its keys under it, or remove it");
        }
        out->present &= ~(1U << key);
        out->doubtful = true;
    }
    if (reader.free_keys.count) {
        name_map_free(&reader.free_keys);
        arena_free(&reader.memory);
    }
}

void report_shape(diagnostics *found, yaml_value value, const char *wanted) {
    phrase why;
    if (value.node->kind == NODE_TEXT && find_slip(node_text(value.node), &why)) {
        report_error(found, site_of(value), "%s", why.text);
    } else if (value.node->kind != NODE_BROKEN) {
        report_error(found, site_of(value), "%s", wanted);
    }
}
