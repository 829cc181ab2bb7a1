// Growing arrays of any type. They are utarray's, and running out of memory ends the program.
#ifndef POOLC_BASE_ARRAY_H
#define POOLC_BASE_ARRAY_H

#include "base/memory.h"

#define utarray_oom() out_of_memory()
#include <utarray.h>

/// An empty array. Free it with utarray_done.
#define ARRAY_OF(type) ((UT_array){.icd.sz = sizeof(type)})

/// The first item, to be indexed as a C array.
#define ITEMS(type, array) ((type *)(void *)(array)->d)

static inline void array_add(UT_array *array, const void *item) {
    utarray_push_back(array, item);
}

#endif
