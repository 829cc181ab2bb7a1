// Any asset is refused with an error, or imports as a pool file that compiles.
#include "fuzz_diagnostics.h"
#include "pools/compile.h"
#include "unity/import.h"

static void check_import(const source *asset, unity_keys keys) {
    diagnostics found = {.files = asset};
    buffer yaml = {0};
    bool valid = import_unity(&found, 1, keys, &yaml);
    check_diagnostics(&found, valid);
    if (valid) {
        pool_set set;
        diagnostics again = {.files = &(source){"pools.yaml", yaml.data, yaml.size, NULL}};
        require(compile_pools(&again, 1, (compile_options){0}, &set) && again.kept_count == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void *mark = mark_memory();
    source asset = {"pools.asset", size ? (const char *)data : "", size, NULL};
    check_import(&asset, (unity_keys){0});
    check_import(&asset, (unity_keys){(const char *[]){"pools", "arrows"}, 1 + size % 2,
                                      .name = "tag", .prewarm = "size"});
    check_import(&asset, (unity_keys){.unlimited = true});
    check_import(&asset, (unity_keys){.each = true, .max = "limit"});
    free_since(mark);
    return 0;
}
