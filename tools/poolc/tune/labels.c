#include "tune/labels.h"

#include <stdlib.h>

static uint64_t count_at_peak(const label_table *table, const label_count *counted) {
    return counted->peak == table->peak ? counted->at_peak : 0;
}

// Keeps the labels that a life has now or had at the peak, and a limited number of the others.
static void sweep(label_table *table) {
    name_map kept = {0};
    size_t only_never_ended = 0;
    for (const name_slot *slot = table->by_text.first; slot; slot = slot->hh.next) {
        label_count *each = slot->value;
        if (each->holders > 0 || count_at_peak(table, each) > 0 ||
            (each->never_ended > 0 && only_never_ended++ < MOST_LABELS)) {
            name_map_add(&kept, each->text)->value = each;
        } else {
            table->others.never_ended += each->never_ended;
            free(each);
        }
    }
    name_map_free(&table->by_text);
    table->by_text = kept;
    table->kept = name_map_count(&kept);
}

static label_count *find_or_add(label_table *table, const char *text) {
    label_count *found = name_map_get(&table->by_text, text);
    if (!found) {
        if (name_map_count(&table->by_text) > 2 * table->kept + MOST_LABELS) {
            sweep(table);
        }
        size_t size = strlen(text) + 1;
        found = allocated(malloc(sizeof *found + size));
        *found = (label_count){.text = memcpy(found + 1, text, size)};
        name_map_add(&table->by_text, found->text)->value = found;
    }
    return found;
}

void labels_set(label_table *table, life_label *life, const char *text) {
    if (life->label) {
        life->label->holders--;
    }
    life->label = *text ? find_or_add(table, text) : NULL;
    if (life->label) {
        life->label->holders++;
        table->is_used = true;
    }
}

void labels_add_never_ended(label_table *table, life_label life) {
    (life.label ? life.label : &table->none)->never_ended++;
}

void labels_end_life(label_table *table, life_label life) {
    if (life.number <= table->peak) {
        label_count *counted = life.label ? life.label : &table->none;
        counted->at_peak = count_at_peak(table, counted) + 1;
        counted->peak = table->peak;
    }
    if (life.label) {
        life.label->holders--;
    }
}

// ---- The results ----

static int compare_labels(const void *first, const void *second) {
    const label_count *a = first, *b = second;
    return a->at_peak != b->at_peak           ? (a->at_peak > b->at_peak ? -1 : 1)
           : a->never_ended != b->never_ended ? (a->never_ended > b->never_ended ? -1 : 1)
                                              : strcmp(a->text, b->text);
}

static void add_to_list(label_list *list, const label_table *table, const label_count *added) {
    label_count copy = {.text = added->text ? added->text : "",
                        .at_peak = count_at_peak(table, added),
                        .never_ended = added->never_ended};
    if (copy.at_peak + copy.never_ended > 0) {
        list->items[list->count++] = copy;
    }
}

label_list labels_list(const label_table *table, arena *memory) {
    label_list list = {.others = table->others};
    list.others.text = "(other labels)";
    if (!table->is_used) {
        return list;
    }
    list.items =
        arena_allocate(memory, (name_map_count(&table->by_text) + 1) * sizeof(label_count));
    add_to_list(&list, table, &table->none);
    for (const name_slot *slot = table->by_text.first; slot; slot = slot->hh.next) {
        add_to_list(&list, table, slot->value);
    }
    qsort(list.items, list.count, sizeof(label_count), compare_labels);
    for (; list.count > MOST_LABELS; list.count--) {
        list.others.at_peak += list.items[list.count - 1].at_peak;
        list.others.never_ended += list.items[list.count - 1].never_ended;
    }
    return list;
}

void labels_free(label_table *table) {
    for (const name_slot *slot = table->by_text.first; slot; slot = slot->hh.next) {
        free(slot->value);
    }
    name_map_free(&table->by_text);
    *table = (label_table){0};
}
