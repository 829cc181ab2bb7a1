// Every command but tune.
#include "cli/files.h"
#include "cli/system.h"
#include "emit/blob_writer.h"
#include "emit/c_source.h"
#include "emit/listing.h"
#include "unity/import.h"

#define PREFABS_OPTION                                                                             \
    { "prefabs", "LIST", .help = "allow only the prefab ids in this file, one a line" }

// The file's name without its folder and extension.
static const char *stem_of(const char *path) {
    const char *name = system_file_name(path), *dot = strrchr(name, '.');
    return dot ? copy_of(name, (size_t)(dot - name)) : name;
}

static void compile_once(invocation *call) {
    const char *header = option_value(call, "header"), *embed = option_value(call, "embed");
    pool_set set = load_pools(call, (compile_options){.macro_names = header != NULL});
    const char *stem = embed ? stem_of(embed) : NULL;
    span blob = blob_write(&set);
    span keys = header ? emit_header(set.pools, set.count, stem) : (span){0};
    span array = embed ? emit_embedded(blob, stem) : (span){0};
    // The blob is first, since build rules take its date for that of all the outputs.
    output outputs[] = {{option_value(call, "output"), blob, "blob", .signature = BLOB_MAGIC},
                        {header, keys, "header", HEADER_SIGNATURE, .keep_if_same = true},
                        {embed, array, "C array", .signature = EMBEDDED_SIGNATURE}};
    write_outputs(call, outputs, COUNT_OF(outputs));
    if (option_value(call, "watch")) {
        print_result(call,
                     span_of(formatted("Compiled %s pool%s into %s\n", with_commas(set.count),
                                       set.count == 1 ? "" : "s", for_terminal(outputs[0].path))));
    }
}

static void run_compile(invocation *call) {
    if (!option_value(call, "watch")) {
        compile_once(call);
    } else if (strcmp(option_value(call, "output"), "-") == 0) {
        usage_error(call, "--watch writes the blob again and again, so -o must be a file");
    } else {
        watch_inputs(call, compile_once);
    }
}

const command compile_command = {
    .name = "compile",
    .operands = "FILE...",
    .summary = "Compile pool files into a blob.",
    .options = {{"output", "BLOB", .help = "the blob to write", .letter = 'o', .required = true},
                {"header", "FILE.h", .help = "also write a POOL_Name key for each pool"},
                {"embed", "FILE.c", .help = "also write the blob as the C array FILE_blob"},
                PROFILE_OPTION,
                PREFABS_OPTION,
                {"watch", .help = "compile again whenever an input changes"}},
    .run = run_compile,
};

static void run_check(invocation *call) {
    load_pools(call, (compile_options){.every_profile = true});
}

const command check_command = {
    .name = "check",
    .operands = "FILE...",
    .summary = "Report the mistakes in pool files, and write nothing.",
    .details = "Without --profile, it checks the base pools and every profile.\n",
    .options = {PROFILE_OPTION, PREFABS_OPTION},
    .run = run_check,
};

static void run_inspect(invocation *call) {
    // The header says how much to read, so that a huge file of another kind is refused at once.
    const char *path = call->operands[0];
    FILE *file = open_input(call, path);
    buffer blob = {0}, out = {0};
    read_up_to(call, path, file, BLOB_HEADER_SIZE, &blob);
    blob_view view;
    if (poolc_blob_header(&view, (unsigned char *)blob.data, blob.size, &(poolc_error){0})) {
        read_up_to(call, path, file, view.size + 1, &blob);
    }
    fclose(file);
    pool_set set;
    const char *fault = decompile_blob(blob.data, blob.size, &set);
    if (fault) {
        fail_run(call, EXIT_BAD_INPUT, path, "%s", fault);
    }
    bool json = option_value(call, "json"), yaml = option_value(call, "yaml");
    (json ? emit_pool_json : yaml ? emit_pool_file : emit_pool_table)(&out, &set);
    print_result(call, buffer_span(&out));
}

const command inspect_command = {
    .name = "inspect",
    .operands = "BLOB",
    .summary = "List the pools and capped groups in a blob.",
    .options = {{"json", .help = "print JSON instead of a table"},
                {"yaml", .help = "print a pool file that compiles to the same pools",
                 .excludes = "json"}},
    .run = run_inspect,
};

static void run_init(invocation *call) {
    static const char starter[] = {
#include "starter.inc"
    };
    const char *path = call->operand_count ? call->operands[0] : "pools.yaml";
    write_new_file(call, path, (span){starter, starter + sizeof starter});
}

const command init_command = {
    .name = "init",
    .operands = "[FILE]",
    .summary = "Write a commented pool file to start from.",
    .details = "FILE is pools.yaml unless given. An existing file is never overwritten.\n",
    .run = run_init,
};

static void run_schema(invocation *call) {
    static const char schema[] = {
#include "schema.inc"
    };
    print_result(call, (span){schema, schema + sizeof schema});
}

const command schema_command = {
    .name = "schema",
    .operands = "",
    .summary = "Print the JSON Schema of pool files, for editors.",
    .run = run_schema,
};

static void run_import(invocation *call) {
    const char **lists = new_memory((call->option_count + 1) * sizeof *lists);
    unity_keys keys = {.lists = lists,
                       .name = option_value(call, "name"),
                       .prefab = option_value(call, "prefab"),
                       .max = option_value(call, "max"),
                       .prewarm = option_value(call, "prewarm"),
                       .unlimited = option_value(call, "unlimited") != NULL,
                       .each = option_value(call, "each") != NULL};
    while ((lists[keys.list_count] = option_nth(call, "list", keys.list_count))) {
        keys.list_count++;
    }
    buffer out = {0};
    diagnostics found = {.files = read_operands(call)};
    call->code = import_unity(&found, call->operand_count, keys, &out) ? EXIT_DONE : EXIT_BAD_INPUT;
    print_diagnostics(&found);
    print_result(call, buffer_span(&out));
}

const command import_command = {
    .name = "import",
    .operands = "UNITY_FILE...",
    .summary = "Print the pools of Unity's assets, or of JSON files, as a pool file.",
    .details = "With --prewarm and no --max, the pools are unlimited.\n",
    .options = {{"list", "KEY", .help = "a list of pools (default: poolList)", .repeats = true},
                {"each", .help = "each component or asset is one pool, in place of a list",
                 .excludes = "list"},
                {"name", "KEY", .help = "an entry's name (default: name)"},
                {"prefab", "KEY", .help = "an entry's prefab (default: prefab)"},
                {"max", "KEY", .help = "an entry's limit (default: maxCount)"},
                {"prewarm", "KEY", .help = "an entry's initial size"},
                {"unlimited", .help = "the entries have no limit, so make the pools unlimited",
                 .excludes = "max"}},
    .run = run_import,
};
