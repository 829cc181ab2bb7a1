#include "base/words.h"

#include <string.h>

// An edit changes, adds or drops a byte, or swaps two. Letter case is free.
static bool within_edits(const char *a, const char *b, int edits) {
    while (*a && lower_case(*a) == lower_case(*b)) {
        a++;
        b++;
    }
    if (!*a && !*b) {
        return true;
    }
    if (edits-- == 0) {
        return false;
    }
    bool swapped =
        *a && *b && lower_case(a[0]) == lower_case(b[1]) && lower_case(a[1]) == lower_case(b[0]);
    return (*a && within_edits(a + 1, b, edits)) || (*b && within_edits(a, b + 1, edits)) ||
           (*a && *b && within_edits(a + 1, b + 1, edits)) ||
           (swapped && within_edits(a + 2, b + 2, edits));
}

void suggestion_offer(suggestion *nearest, const char *candidate) {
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
