// Any text is refused with an error, or compiles to a blob that opens and survives a round trip
// through YAML.
#include "../blobs.h"
#include "emit/listing.h"
#include "fuzz_diagnostics.h"

static unsigned char *compile(const char *text, size_t length, compile_options options,
                              size_t *size) {
    source files[] = {{"pools.yaml", text, length, NULL}, {"ids.txt", text, length / 4, NULL}};
    diagnostics found = {.files = files};
    pool_set set;
    bool valid = compile_pools(&found, 1, options, &set);
    check_diagnostics(&found, valid);
    unsigned char *blob = valid ? make_blob(set, size) : NULL;
    return blob;
}

static void check_round_trip(const char *text, size_t length, compile_options options) {
    size_t size = 0, size_again = 0;
    unsigned char *blob = compile(text, length, options, &size);
    if (!blob) {
        return;
    }
    pool_set set;
    require(!decompile_blob(blob, size, &set));
    buffer yaml = {0};
    emit_pool_file(&yaml, &set);
    unsigned char *again = compile(yaml.data, yaml.size, (compile_options){0}, &size_again);
    require(again && size_again == size && memcmp(again, blob, size) == 0);
    free(again);
    free(blob);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void *mark = mark_memory();
    const char *text = size ? (const char *)data : "";
    check_round_trip(text, size, (compile_options){.every_profile = true, .macro_names = true});
    check_round_trip(text, size, (compile_options){.profile = "mobile"});
    check_round_trip(text, size, (compile_options){.has_prefab_list = true});
    free_since(mark);
    return 0;
}
