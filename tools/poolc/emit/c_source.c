#include "emit/c_source.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_symbol(buffer *out, const char *before, span stem, const char *after) {
    buffer_text(out, before);
    buffer_repeat(out, '_', stem.at < stem.end && *stem.at >= '0' && *stem.at <= '9');
    add_c_identifier(out, stem);
    buffer_text(out, after);
}

static void add_declarations(buffer *out, span stem) {
    buffer_text(out, "#include <stddef.h>\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    add_symbol(out, "extern const unsigned char ", stem, "_blob[];\n");
    add_symbol(out, "extern const size_t ", stem, "_blob_size;\n");
    buffer_text(out, "#ifdef __cplusplus\n}\n#endif\n");
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

span emit_header(const poolc_definition *pools, size_t count, const span *stem) {
    const char **names = new_memory(count * sizeof *names);
    // The guard follows the content, so that headers with one file name can be included together.
    poolc_key guard = 0;
    for (size_t i = 0; i < count; i++) {
        names[i] = pools[i].name;
        guard += pools[i].key * (pools[i].key >> 32 | 1);
    }
    qsort(names, count, sizeof *names, compare_names);

    buffer *out = buffer_format(&(buffer){0}, GENERATED_BANNER);
    for (int line = 0; line < 2; line++) {
        buffer_format(out, "#%s POOLC_KEYS_%016" PRIX64, line ? "define" : "ifndef", guard);
        add_symbol(out, stem ? "_" : "", stem ? *stem : span_of(""), "\n");
    }
    buffer_text(out, "\n#include <stdint.h>\n");
    if (stem) {
        add_declarations(out, *stem);
    }
    buffer_text(out, "\n");
    for (size_t i = 0; i < count; i++) {
        buffer_text(out, "#define POOL_");
        add_c_identifier(out, span_of(names[i]));
        buffer_format(out, " UINT64_C(0x%016" PRIx64 ")\n", poolc_key_of(names[i]));
    }
    buffer_text(out, "\n#endif\n");
    return buffer_span(out);
}

span emit_embedded(span blob, span stem) {
    const char *digits = "0123456789abcdef";
    buffer *out = buffer_format(&(buffer){0}, GENERATED_BANNER);
    add_declarations(out, stem);
    add_symbol(out, "\nconst unsigned char ", stem, "_blob[] = {");
    for (size_t i = 0; i < span_size(blob); i++) {
        buffer_text(out, i % 16 ? ",0x" : i ? ",\n    0x" : "\n    0x");
        buffer_add(out, (char[]){digits[(unsigned char)blob.at[i] >> 4], digits[blob.at[i] & 15]},
                   2);
    }
    add_symbol(out, "\n};\nconst size_t ", stem, "_blob_size = ");
    add_symbol(out, "sizeof ", stem, "_blob;\n");
    return buffer_span(out);
}
