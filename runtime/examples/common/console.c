#include "console.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void complain(const char *format, ...) {
    char line[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (const unsigned char *c = (const unsigned char *)line; *c; c++) {
        bool wide_control = c[0] == 0xC2 && c[1] >= 0x80 && c[1] < 0xA0;
        bool control = (*c < ' ' && *c != '\n') || *c == 0x7F;
        fputc(control || wide_control ? '?' : *c, stderr);
        c += wide_control;
    }
    fputc('\n', stderr);
}

static void print_help(const char *program, const Option *options) {
    printf("usage: %s [OPTION...]\n", program);
    for (const Option *option = options; option->name; option++) {
        int width = 20 - (int)strlen(option->name);
        printf("  %s %-*s %s\n", option->name, width, option->flag ? "" : option->value,
               option->help);
    }
}

static int parse_number(const char *program, const Option *option, const char *text) {
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < option->least || number > option->most) {
        complain("%s: %s takes a whole number from %d to %d, not '%s'", program, option->name,
                 option->least, option->most, text);
        exit(EXIT_USAGE);
    }
    return (int)number;
}

void parse_options(const char *program, const Option *options, char **argv) {
    while (*++argv) {
        if (strcmp(*argv, "--help") == 0) {
            print_help(program, options);
            exit(EXIT_SUCCESS);
        }
        const Option *option = options;
        while (option->name && strcmp(option->name, *argv) != 0) {
            option++;
        }
        if (!option->name) {
            complain("%s: unknown option '%s'; try --help", program, *argv);
            exit(EXIT_USAGE);
        }
        if (option->flag) {
            *option->flag = true;
        } else if (!*++argv) {
            complain("%s: %s needs a value: %s", program, option->name, option->value);
            exit(EXIT_USAGE);
        } else if (option->text) {
            *option->text = *argv;
        } else {
            *option->number = parse_number(program, option, *argv);
        }
    }
}

Limit limit_of(uint32_t max_count) {
    Limit limit = max_count ? (Limit){"unlimited"} : (Limit){"disabled"};
    if (max_count && max_count != POOLC_UNLIMITED) {
        snprintf(limit.text, sizeof limit.text, "%" PRIu32, max_count);
    }
    return limit;
}

void print_pools(const poolc_manager *manager) {
    size_t size = poolc_describe(manager, NULL, 0) + 1;
    char *table = malloc(size);
    if (table) {
        poolc_describe(manager, table, size);
        fputs(table, stdout);
    }
    free(table);
}
