#include "tune/labels.h"

#include <assert.h>

static uint64_t count_at_peak(const label_table *labels, const label_count *counted) {
    return counted->peak == labels->peak ? counted->at_peak : 0;
}

static label_count *add_label(label_table *labels, const char *text, label_count counts) {
    size_t length = strlen(text);
    label_count *added = resize_memory(NULL, sizeof *added + length + 1);
    *added = counts;
    added->text = memcpy(added + 1, text, length + 1);
    HASH_ADD_KEYPTR(hh, labels->first, added->text, length, added);
    return added;
}

static void drop_label(label_table *labels, label_count *dropped) {
    labels->others.at_peak += count_at_peak(labels, dropped);
    labels->others.never_ended += dropped->never_ended;
    assert(dropped != labels->first || !dropped->hh.prev); // The analyzer cannot see this.
    HASH_DEL(labels->first, dropped);
    free_memory(dropped);
}

// Keeps the labels that a life has now or had at the peak, and a limited number of the others.
static void sweep(label_table *labels) {
    size_t only_never_ended = 0;
    label_count *each, *next;
    HASH_ITER(hh, labels->first, each, next) {
        if (each->holders == 0 && count_at_peak(labels, each) == 0 &&
            (each->never_ended == 0 || only_never_ended++ >= MOST_LABELS)) {
            drop_label(labels, each);
        }
    }
    labels->kept = HASH_COUNT(labels->first);
}

static label_count *find_or_add(label_table *labels, const char *text) {
    label_count *found = NULL;
    HASH_FIND_STR(labels->first, text, found);
    if (!found && HASH_COUNT(labels->first) > 2 * labels->kept + MOST_LABELS) {
        sweep(labels);
    }
    return found ? found : add_label(labels, text, (label_count){0});
}

life_label labels_begin_life(label_table *labels, bool sets_peak) {
    labels->lives++;
    labels->peak = sets_peak ? labels->lives : labels->peak;
    labels->none.holders++;
    return (life_label){&labels->none, labels->lives};
}

void labels_set(label_table *labels, life_label *life, const char *text) {
    life->counts->holders--;
    life->counts = *text ? find_or_add(labels, text) : &labels->none;
    life->counts->holders++;
}

void labels_end_life(label_table *labels, life_label life) {
    if (life.number <= labels->peak) {
        life.counts->at_peak = count_at_peak(labels, life.counts) + 1;
        life.counts->peak = labels->peak;
    }
    life.counts->holders--;
}

static int compare_labels(const label_count *a, const label_count *b) {
    return a->at_peak != b->at_peak           ? (a->at_peak > b->at_peak ? -1 : 1)
           : a->never_ended != b->never_ended ? (a->never_ended > b->never_ended ? -1 : 1)
                                              : strcmp(a->text, b->text);
}

void labels_sort(label_table *labels) {
    if (!labels->first) {
        return;
    }
    add_label(labels, "", labels->none);
    label_count *each, *next;
    HASH_ITER(hh, labels->first, each, next) {
        each->at_peak = count_at_peak(labels, each);
    }
    HASH_SORT(labels->first, compare_labels);
    size_t count = 0;
    HASH_ITER(hh, labels->first, each, next) {
        if (each->at_peak + each->never_ended == 0 || count++ >= MOST_LABELS) {
            drop_label(labels, each);
        }
    }
    if (labels->others.at_peak + labels->others.never_ended > 0) {
        add_label(labels, "(other labels)", labels->others);
    }
}
