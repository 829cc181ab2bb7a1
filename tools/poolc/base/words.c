#include "base/words.h"

#include <string.h>

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool same_word(span typed, const char *word) {
    for (const char *at = typed.at; at < typed.end; at++) {
        if (*at != '_' && *at != '-' && (!*word || lower(*at) != lower(*word++))) {
            return false;
        }
    }
    return !*word;
}

// An edit changes, adds or drops a byte, or swaps two. Letter case is free.
static bool within_edits(const char *a, const char *b, int edits) {
    while (*a && lower(*a) == lower(*b)) {
        a++;
        b++;
    }
    if (!*a && !*b) {
        return true;
    }
    if (edits-- == 0) {
        return false;
    }
    bool swapped = *a && *b && lower(a[0]) == lower(b[1]) && lower(a[1]) == lower(b[0]);
    return (*a && within_edits(a + 1, b, edits)) || (*b && within_edits(a, b + 1, edits)) ||
           (*a && *b && within_edits(a + 1, b + 1, edits)) ||
           (swapped && within_edits(a + 2, b + 2, edits));
}

void suggestion_offer(suggestion *nearest, const char *candidate) {
    if (!candidate) {
        return;
    }
    size_t length = strlen(candidate);
    int most = nearest->best ? nearest->edits - 1 : (length > 2) + (length > 5);
    for (int edits = most; edits >= 0 && within_edits(nearest->typed, candidate, edits); edits--) {
        nearest->best = candidate;
        nearest->edits = edits;
    }
}

phrase did_you_mean(const char *best, const char *otherwise) {
    return best ? say("; did you mean %s?", quote_name(best).text) : say("%s", otherwise);
}
