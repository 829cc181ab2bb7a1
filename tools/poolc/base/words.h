// Matching the words that people type, and guessing at the ones that they mistype.
#ifndef POOLC_BASE_WORDS_H
#define POOLC_BASE_WORDS_H

#include "base/text.h"

static inline int lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/// Equal but for ASCII letter case, and any `_` and `-` in `typed`.
static inline bool same_word(span typed, const char *word) {
    for (const char *at = typed.at; at < typed.end; at++) {
        if (*word && (*at == *word || lower_case(*at) == lower_case(*word))) {
            word++;
        } else if (*at != '_' && *at != '-') {
            return false;
        }
    }
    return !*word;
}

/// Set `typed` and offer each candidate. `best` stays NULL unless one is close.
typedef struct {
    const char *typed, *best;
    int edits;
} suggestion;

void suggestion_offer(suggestion *nearest, const char *candidate);

/// "; did you mean 'best'?", or `otherwise` if `best` is NULL.
phrase did_you_mean(const char *best, const char *otherwise);

#endif
