#include "cli/command.h"

#include "cli/files.h"
#include "cli/system.h"

#include <stdlib.h>

static const command *const commands[] = {
    &compile_command, &check_command,  &inspect_command, &init_command,
    &schema_command,  &import_command, &tune_command,
};

static const option_spec common_options[] = {
    {"diagnostics-format", "FORM", "gcc (file:line:column) or msvc (file(line,column))",
     .common = true},
    {"help", .help = "show this help", .letter = 'h', .common = true},
};

struct given_option {
    const char *name, *value;
};

const char *option_nth(const invocation *call, const char *name, size_t nth) {
    for (size_t i = 0; i < call->option_count; i++) {
        if (strcmp(call->options[i].name, name) == 0 && nth-- == 0) {
            return call->options[i].value;
        }
    }
    return NULL;
}

exit_code run_to_end(invocation *call, void (*run)(invocation *call)) {
    void *mark = mark_memory();
    if (setjmp(call->end) == 0) {
        run(call);
    }
    remove_unfinished(call);
    free_since(mark);
    return call->code;
}

void end_run(invocation *call, exit_code code) {
    call->code = code;
    longjmp(call->end, 1);
}

void refuse_usage(invocation *call, const char *why) {
    print_problem(SEVERITY_ERROR, NULL, "%s", why);
    fprintf(stderr, "See 'poolc %s%s--help'.\n", call->command.name ? call->command.name : "",
            call->command.name ? " " : "");
    end_run(call, EXIT_BAD_USAGE);
}

static const char *spell(const option_spec *option, bool briefly) {
    const char *name = briefly && option->letter ? formatted("-%c", option->letter)
                                                 : formatted("--%s", option->name);
    return option->value
               ? formatted(option->may_lack_value ? "%s[=%s]" : "%s %s", name, option->value)
               : name;
}

static span overview(void) {
    buffer out = {0};
    buffer_text(&out, "usage: poolc COMMAND [ARGUMENT...]\n\n"
                      "Compiles YAML object pools into a blob for the poolc runtime.\n\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        buffer_format(&out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
    buffer_text(
        &out,
        "\n'poolc COMMAND --help' lists a command's options, and 'poolc --version' the version.\n"
        "Exit codes: 0 done, 1 bad input, 2 bad usage, 3 a file could not be read or written.\n");
    return buffer_span(&out);
}

static span help_for(const command *chosen) {
    buffer out = {0};
    buffer_format(&out, "usage: poolc %s%s%s", chosen->name, *chosen->operands ? " " : "",
                  chosen->operands);
    for (const option_spec *option = chosen->options; !option->common; option++) {
        buffer_format(&out, option->required ? " %s%s" : " [%s]%s", spell(option, true),
                      option->repeats ? "..." : "");
    }
    buffer_format(&out, "\n\n%s\n%s\n", chosen->summary, chosen->details ? chosen->details : "");
    for (const option_spec *option = chosen->options; option->name; option++) {
        const char *letter = option->letter ? formatted("-%c,", option->letter) : "";
        buffer_format(&out, "  %-3s %-26s %s\n", letter, spell(option, false), option->help);
    }
    return buffer_span(&out);
}

static bool needs_value(const option_spec *option) {
    return option->value && !option->may_lack_value;
}

static void add_option(invocation *call, const option_spec *option, const char *value) {
    if (value ? !*value || starts_with(span_of(value), "--") : needs_value(option)) {
        usage_error(call, "--%s needs a value: %s", option->name, spell(option, true));
    }
    if (!option->repeats && option_value(call, option->name)) {
        usage_error(call, "--%s is given twice", option->name);
    }
    call->options[call->option_count++] = (struct given_option){option->name, value ? value : ""};
}

// Whether `-ovalue` is more likely `-o=value`, or the long name with one dash, as in `-out:value`.
static bool is_misspelt(const option_spec *option, const char *typed) {
    return typed[2] == ':' || strchr(typed, '=') || strncmp(typed + 1, option->name, 3) == 0;
}

// `--name`, `--name value`, `--name=value`, `-h`, `-o value` or `-ovalue`.
static void read_option(invocation *call, const char *typed) {
    const char *name = typed + strspn(typed, "-");
    suggestion nearest = {.typed = copy_of(name, strcspn(name, "="))};
    for (const option_spec *option = call->command.options; option->name; option++) {
        span rest = span_of(typed);
        bool is_long = take_prefix(&rest, formatted("--%s", option->name));
        bool is_short =
            !is_long && option->letter && take_prefix(&rest, (char[]){'-', option->letter, '\0'});
        if ((is_long || is_short) && !*rest.at) {
            add_option(call, option, needs_value(option) && *call->words ? *call->words++ : NULL);
            return;
        }
        if (option->value && is_short && is_misspelt(option, typed)) {
            usage_error(call, "%s is ambiguous; write %s or --%s=%s", quote_name(typed),
                        spell(option, true), option->name, option->value);
        }
        if (option->value && (is_long ? take_prefix(&rest, "=") : is_short)) {
            add_option(call, option, rest.at);
            return;
        }
        suggestion_offer(&nearest, option->name);
    }
    usage_error(call, "unknown option %s%s", quote_name(typed),
                did_you_mean(nearest.best ? formatted("--%s", nearest.best) : NULL, ""));
}

static void read_arguments(invocation *call) {
    for (bool takes_options = true; *call->words;) {
        const char *typed = *call->words++;
        if (!takes_options || typed[0] != '-' || !typed[1]) {
            call->operands[call->operand_count++] = typed;
        } else if (strcmp(typed, "--") == 0) {
            takes_options = false;
        } else {
            read_option(call, typed);
        }
    }
}

static void run_command(invocation *call) {
    const command *chosen = &call->command;
    read_arguments(call);
    if (option_value(call, "help")) {
        print_result(call, help_for(chosen));
        return;
    }
    const char *form = option_value(call, "diagnostics-format");
    prints_for_msvc = form && strcmp(form, "msvc") == 0;
    if (form && !prints_for_msvc && strcmp(form, "gcc") != 0) {
        usage_error(call, "--diagnostics-format takes gcc or msvc, not %s", quote_name(form));
    }
    size_t most = strstr(chosen->operands, "...") ? MOST_SOURCES : *chosen->operands ? 1 : 0;
    if (call->operand_count == 0 && most > 0 && *chosen->operands != '[') {
        usage_error(call, "%s needs %s", chosen->name, chosen->operands);
    }
    if (call->operand_count > most) {
        usage_error(call, "too many arguments, from %s on", quote_name(call->operands[most]));
    }
    for (const option_spec *option = chosen->options; option->name; option++) {
        if (option->required && !option_value(call, option->name)) {
            usage_error(call, "%s needs %s", chosen->name, spell(option, true));
        }
        if (option->excludes && option_value(call, option->name) &&
            option_value(call, option->excludes)) {
            usage_error(call, "choose one of --%s and --%s", option->excludes, option->name);
        }
    }
    chosen->run(call);
}

static void choose_command(invocation *call, const char *typed) {
    suggestion nearest = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(typed, commands[i]->name) == 0) {
            call->command = *commands[i];
            option_spec *end = call->command.options;
            while (end->name) {
                end++;
            }
            memcpy(end, common_options, sizeof common_options);
            return;
        }
        suggestion_offer(&nearest, commands[i]->name);
    }
    usage_error(call, "unknown command %s%s", quote_name(typed), did_you_mean(nearest.best, ""));
}

static void dispatch(invocation *call) {
    const char *first = *call->words++;
    if (!first) {
        usage_error(call, "a command is needed, such as 'poolc compile pools.yaml -o pools.bin'");
    }
    bool help =
        strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0;
    if (strcmp(first, "--version") == 0) {
        print_result(call, span_of("poolc " POOLC_VERSION "\n"));
    } else if (!help) {
        choose_command(call, first);
        run_command(call);
    } else if (*call->words) {
        choose_command(call, *call->words);
        print_result(call, help_for(&call->command));
    } else {
        print_result(call, overview());
    }
}

int run_command_line(int argc, char **argv) {
    const char *no_colour = getenv("NO_COLOR");
    prints_colour = !(no_colour && *no_colour) && system_stderr_is_terminal();
    invocation call = {.words = argv + (argc > 0),
                       .operands = new_memory((size_t)argc * sizeof *call.operands),
                       .options = new_memory((size_t)argc * sizeof *call.options)};
    return (int)run_to_end(&call, dispatch);
}
