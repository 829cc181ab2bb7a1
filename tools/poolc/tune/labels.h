// What a pool held at its peak, and what it never ended, by the labels that the game gave its
// lives.
//
// A label may come after the peak. So a life is counted only when it ends, under the label that it
// has then, if it had begun by the latest peak.
#ifndef POOLC_TUNE_LABELS_H
#define POOLC_TUNE_LABELS_H

#include "base/name_map.h"

enum { MOST_LABELS = 1000 };

typedef struct {
    uint64_t at_peak, never_ended;
    uint64_t peak;    // The one that `at_peak` was counted for.
    uint64_t holders; // The lives that have it now.
    const char *text;
    UT_hash_handle hh;
} label_count;

/// What a replayed life carries.
typedef struct {
    label_count *counts; // Those of its label, or the table's `none`.
    uint64_t number;
} life_label;

/// Zero is empty.
typedef struct {
    label_count *first;
    label_count none, others; // The second has those that were dropped, to keep memory bounded.
    uint64_t lives;           // That have begun.
    uint64_t peak;            // The number of the life that set it.
    size_t kept;              // After the latest sweep.
} label_table;

life_label labels_begin_life(label_table *labels, bool sets_peak);
void labels_set(label_table *labels, life_label *life, const char *text);
void labels_end_life(label_table *labels, life_label life);

/// Once every life has ended, this lists the labels from `first`, with the most at the peak first.
/// After MOST_LABELS, one more has the sums of the rest.
void labels_sort(label_table *labels);

#endif
