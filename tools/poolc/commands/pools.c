// Every command but tune.
#include "cli/files.h"
#include "cli/system.h"
#include "cli/watch.h"
#include "emit/blob_writer.h"
#include "emit/c_source.h"
#include "emit/listing.h"
#include "unity/import.h"

#include <stdlib.h>

#define PREFABS_OPTION                                                                             \
    { "prefabs", "LIST", .help = "allow only the prefab ids in this file, one a line" }

// The file's name without its folder and extension.
static span stem_of(const char *path) {
    span name = span_of(system_file_name(path));
    const char *dot = strrchr(name.at, '.');
    return dot ? (span){name.at, dot} : name;
}

static exit_code compile_once(invocation *call) {
    const char *header_path = option_value(call, "header"),
               *embed_path = option_value(call, "embed");
    pool_set set;
    exit_code code = load_pools(call, (compile_options){.macro_names = header_path != NULL}, &set);
    if (code) {
        return code;
    }
    size_t size = 0;
    unsigned char *blob =
        allocated(blob_write(set.pools, set.count, set.groups, set.group_count, &size));
    buffer header = {0}, embedded = {0};
    span stem = stem_of(embed_path ? embed_path : "");
    if (header_path) {
        emit_header(&header, set.pools, set.count, embed_path ? &stem : NULL);
    }
    if (embed_path) {
        emit_embedded(&embedded, blob, size, stem);
    }
    // The blob is first, since build rules take its date for that of all the outputs.
    const output outputs[] = {
        {option_value(call, "output"), blob, size, "blob", .signature = BLOB_MAGIC},
        {header_path, header.data, header.size, "header", HEADER_SIGNATURE, .keep_if_same = true},
        {embed_path, embedded.data, embedded.size, "C array", .signature = EMBEDDED_SIGNATURE}};
    code = write_outputs(call, outputs, COUNT_OF(outputs));
    free(blob);
    if (code || !option_value(call, "watch")) {
        return code;
    }
    buffer line = {0};
    buffer_format(&line, "Compiled %s pool%s into ", with_commas(set.count),
                  set.count == 1 ? "" : "s");
    add_terminal_text(&line, span_of(outputs[0].path));
    buffer_text(&line, "\n");
    return print_result(call, &line);
}

static exit_code run_compile(invocation *call) {
    if (!option_value(call, "watch")) {
        return compile_once(call);
    }
    return strcmp(option_value(call, "output"), "-") == 0
               ? usage_error(call, "--watch writes the blob again and again, so -o must be a file")
               : watch_inputs(call, compile_once);
}

const command compile_command = {
    .name = "compile",
    .operands = "FILE...",
    .fewest = 1,
    .most = MOST_SOURCES,
    .summary = "Compile pool files into a blob.",
    .options = {{"output", "BLOB", .help = "the blob to write", .letter = 'o', .required = true},
                {"header", "FILE.h", .help = "also write a POOL_Name key for each pool"},
                {"embed", "FILE.c", .help = "also write the blob as the C array FILE_blob"},
                PROFILE_OPTION,
                PREFABS_OPTION,
                {"watch", .help = "compile again whenever an input changes"}},
    .run = run_compile,
};

static exit_code run_check(invocation *call) {
    pool_set set;
    return load_pools(call, (compile_options){.every_profile = true}, &set);
}

const command check_command = {
    .name = "check",
    .operands = "FILE...",
    .fewest = 1,
    .most = MOST_SOURCES,
    .summary = "Report the mistakes in pool files, and write nothing.",
    .details = "Without --profile, it checks the base pools and every profile.\n",
    .options = {PROFILE_OPTION, PREFABS_OPTION},
    .run = run_check,
};

// The header says how much to read, so that a huge file of another kind is refused at once.
static exit_code read_blob(invocation *call, const char *path, buffer *blob) {
    FILE *file = open_input(call, path);
    if (!file) {
        return EXIT_IO_ERROR;
    }
    poolc_error ignored;
    exit_code code = read_up_to(call, path, file, BLOB_HEADER_SIZE, blob);
    if (!code) {
        uint64_t size = poolc_blob_size((unsigned char *)blob->data, blob->size, &ignored);
        code = read_up_to(call, path, file, size + 1, blob);
    }
    fclose(file);
    return code;
}

static exit_code run_inspect(invocation *call) {
    bool json = option_value(call, "json"), yaml = option_value(call, "yaml");
    if (json && yaml) {
        return usage_error(call, "choose one of --json and --yaml");
    }
    buffer blob = {0}, out = {0};
    pool_set set = {0};
    exit_code code = read_blob(call, call->operands[0], &blob);
    const char *fault = code ? NULL : decompile_blob(blob.data, blob.size, &set);
    if (fault) {
        print_problem(&call->errors, SEVERITY_ERROR, call->operands[0], "%s", fault);
        code = EXIT_BAD_INPUT;
    }
    if (!code) {
        (json ? emit_pool_json : yaml ? emit_pool_file : emit_pool_table)(&out, &set);
        code = print_result(call, &out);
    }
    return code;
}

const command inspect_command = {
    .name = "inspect",
    .operands = "BLOB",
    .fewest = 1,
    .most = 1,
    .summary = "List the pools and capped groups in a blob.",
    .options = {{"json", .help = "print JSON instead of a table"},
                {"yaml", .help = "print a pool file that compiles to the same pools"}},
    .run = run_inspect,
};

static exit_code run_init(invocation *call) {
    static const char starter[] = {
#include "starter.inc"
    };
    const char *path = call->operand_count ? call->operands[0] : "pools.yaml";
    return write_new_file(call, path, starter, sizeof starter);
}

const command init_command = {
    .name = "init",
    .operands = "[FILE]",
    .most = 1,
    .summary = "Write a commented pool file to start from.",
    .details = "FILE is pools.yaml unless given. An existing file is never overwritten.\n",
    .run = run_init,
};

static exit_code run_schema(invocation *call) {
    static const char schema[] = {
#include "schema.inc"
    };
    return write_new_file(call, "-", schema, sizeof schema);
}

const command schema_command = {
    .name = "schema",
    .summary = "Print the JSON Schema of pool files, for editors.",
    .run = run_schema,
};

static exit_code run_import(invocation *call) {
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
    if ((keys.max && keys.unlimited) || (lists[0] && keys.each)) {
        return usage_error(call, "choose one of %s",
                           lists[0] && keys.each ? "--list and --each" : "--max and --unlimited");
    }
    source *files;
    exit_code code = read_operands(call, &files);
    if (code) {
        return code;
    }
    buffer out = {0};
    diagnostics found = {.files = files};
    bool valid = import_unity(&found, call->operand_count, keys, &out);
    print_diagnostics(&call->errors, &found);
    code = out.data ? print_result(call, &out) : EXIT_DONE;
    return code || valid ? code : EXIT_BAD_INPUT;
}

const command import_command = {
    .name = "import",
    .operands = "UNITY_FILE...",
    .fewest = 1,
    .most = MOST_SOURCES,
    .summary = "Print the pools of Unity's assets, or of JSON files, as a pool file.",
    .details = "With --prewarm and no --max, the pools are unlimited.\n",
    .options = {{"list", "KEY", .help = "a list of pools (default: poolList)", .repeats = true},
                {"each", .help = "each component or asset is one pool, in place of a list"},
                {"name", "KEY", .help = "an entry's name (default: name)"},
                {"prefab", "KEY", .help = "an entry's prefab (default: prefab)"},
                {"max", "KEY", .help = "an entry's limit (default: maxCount)"},
                {"prewarm", "KEY", .help = "an entry's initial size"},
                {"unlimited", .help = "the entries have no limit, so make the pools unlimited"}},
    .run = run_import,
};
