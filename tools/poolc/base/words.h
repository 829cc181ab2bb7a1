// Matching the words that people type, and guessing at the ones that they mistype.
#ifndef POOLC_BASE_WORDS_H
#define POOLC_BASE_WORDS_H

#include "base/text.h"

/// Equal but for ASCII letter case, and any `_` and `-` in `typed`.
bool same_word(span typed, const char *word);

/// Set `typed` and offer each candidate. `best` stays NULL unless one is close.
typedef struct {
    const char *typed, *best;
    int edits;
} suggestion;

/// A NULL candidate is ignored.
void suggestion_offer(suggestion *nearest, const char *candidate);

/// "; did you mean 'best'?", or `otherwise` if `best` is NULL.
phrase did_you_mean(const char *best, const char *otherwise);

#endif
