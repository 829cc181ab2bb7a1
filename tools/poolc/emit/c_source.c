#include "emit/c_source.h"

#include <inttypes.h>
#include <stdlib.h>

// What the C names of the blob start with.
static const char *symbol_for(const char *stem) {
    return formatted("%s%s", *stem >= '0' && *stem <= '9' ? "_" : "", c_identifier(stem));
}

static const char *declarations(const char *stem) {
    return formatted("#include <stddef.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
                     "extern const unsigned char %s_blob[];\nextern const size_t %s_blob_size;\n"
                     "#ifdef __cplusplus\n}\n#endif\n",
                     symbol_for(stem), symbol_for(stem));
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const poolc_definition *)a)->name, ((const poolc_definition *)b)->name);
}

span emit_header(const poolc_definition *pools, size_t count, const char *stem) {
    poolc_definition *sorted = copy_of(pools, count * sizeof *pools);
    qsort(sorted, count, sizeof *sorted, compare_names);
    // The guard follows the content, so that headers with one file name can be included together.
    poolc_key guard = 0;
    for (size_t i = 0; i < count; i++) {
        guard += pools[i].key * (pools[i].key >> 32 | 1);
    }
    const char *macro = formatted("POOLC_KEYS_%016" PRIX64 "%s%s", guard, stem ? "_" : "",
                                  stem ? symbol_for(stem) : "");
    buffer out = {0};
    buffer_format(&out, GENERATED_BANNER "#ifndef %s\n#define %s\n\n#include <stdint.h>\n%s\n",
                  macro, macro, stem ? declarations(stem) : "");
    for (size_t i = 0; i < count; i++) {
        buffer_format(&out, "#define POOL_%s UINT64_C(0x%016" PRIx64 ")\n",
                      c_identifier(sorted[i].name), sorted[i].key);
    }
    return buffer_span(buffer_format(&out, "\n#endif\n"));
}

span emit_embedded(span blob, const char *stem) {
    const char *digits = "0123456789abcdef", *symbol = symbol_for(stem);
    buffer out = {0};
    buffer_format(&out, GENERATED_BANNER "%s\nconst unsigned char %s_blob[] = {",
                  declarations(stem), symbol);
    for (size_t i = 0; i < span_size(blob); i++) {
        unsigned char byte = (unsigned char)blob.at[i];
        buffer_text(&out, i % 16 ? ",0x" : i ? ",\n    0x" : "\n    0x");
        buffer_add(&out, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
    }
    buffer_format(&out, "\n};\nconst size_t %s_blob_size = sizeof %s_blob;\n", symbol, symbol);
    return buffer_span(&out);
}
