#include "cli/files.h"
#include "pools/keys.h"

static void add_key(buffer *out, const key_spec *key) {
    buffer_format(out, "    # %s\n", key->description);
    if (key->type != TYPE_TEXT) {
        buffer_format(out, "    # It takes %s.", describe_values(key).text);
        if (!key->required && key->type != TYPE_NAMES) {
            buffer_format(out, " Default: %s.", format_number(key, 0).text);
        }
        buffer_text(out, "\n");
    }
    const char *margin = key == pool_keys ? "  - " : key->required ? "    " : "    # ";
    buffer_format(out, "%s%s: %s\n\n", margin, key->name, key->example);
}

static exit_code run(invocation *call) {
    buffer out = {0};
    buffer_format(&out,
                  "# Object pools for poolc. 'poolc check' finds mistakes in this file, and "
                  "'poolc compile' builds it.\n\n"
                  "# %s\n# defaults:\n#   prewarm: all\n\npools:\n",
                  document_keys[KEY_DEFAULTS].description);
    for (pool_key key = 0; key < POOL_KEY_COUNT; key++) {
        add_key(&out, &pool_keys[key]);
    }
    buffer_format(&out,
                  "# %s\n# profiles:\n#   mobile:\n#     pools:\n#       - name: %s\n"
                  "#         maxCount: 80\n",
                  document_keys[KEY_PROFILES].description, pool_keys[KEY_NAME].example);
    const char *path = call->operand_count ? call->operands[0] : "pools.yaml";
    exit_code code = write_new_file(call, (output){path, out.data, out.size});
    buffer_free(&out);
    return code;
}

const command init_command = {
    .name = "init",
    .operands = "[FILE]",
    .most = 1,
    .summary = "Write a commented pool file to start from.",
    .details = "FILE is pools.yaml unless given. An existing file is never overwritten.\n",
    .run = run,
};
