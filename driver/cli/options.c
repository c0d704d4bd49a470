#include "cli/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"

/* getopt_long gives this plus the index in the table for a long option. */
#define FIRST_LONG 256

static bool within_limits(const struct option_spec *option, const char *text, uint64_t value,
                          struct problem *problem)
{
    if (value < option->minimum)
        return REFUSE(problem, "%s is too small (at least %" PRIu64 ")", text, option->minimum);
    if (option->maximum && value > option->maximum)
        return REFUSE(problem, "%s is too large (at most %" PRIu64 ")", text, option->maximum);
    return true;
}

static bool above_zero(const char *text, double value, struct problem *problem)
{
    return value > 0 || REFUSE(problem, "%s is too small (it must be above 0)", text);
}

static bool store_choice(const char *list, const char *text, int *index, struct problem *problem)
{
    struct names choices = names_split(list, "|");
    bool known = names_choose(&choices, "value", text, index, problem);
    names_free(&choices);
    return known;
}

static bool store(const struct option_spec *option, const char *text, void *field,
                  struct problem *problem)
{
    switch (option->type) {
    case OPTION_FLAG:
        *(bool *)field = true;
        return true;
    case OPTION_TEXT:
    case OPTION_PATH:
        *(const char **)field = text;
        return *text || REFUSE(problem, "the value is empty");
    case OPTION_LIST:
        names_add(field, text);
        return true;
    case OPTION_CHOICE:
        return store_choice(option->argument, text, field, problem);
    case OPTION_COUNT:
    case OPTION_SIZE:
        return (option->type == OPTION_SIZE ? parse_size : parse_count)(text, field, problem) &&
               within_limits(option, text, *(uint64_t *)field, problem);
    case OPTION_SECONDS:
    case OPTION_RATE:
        return (option->type == OPTION_RATE ? parse_rate : parse_seconds)(text, field, problem) &&
               above_zero(text, *(double *)field, problem);
    case OPTION_PERCENT:
        return parse_percent(text, field, problem);
    }
    abort();
}

bool option_store(const struct option_spec *option, const char *text, void *settings,
                  struct problem *problem)
{
    if (store(option, text, (char *)settings + option->offset, problem))
        return true;
    problem_prefix(problem, "--%s", option->name);
    return false;
}

static bool store_defaults(const struct option_table *table, void *settings,
                           struct problem *problem)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->items[i];
        if (option->type == OPTION_CHOICE)
            *(int *)((char *)settings + option->offset) = -1;
        if (option->fallback && !option->shown_only &&
            !option_store(option, option->fallback, settings, problem))
            return false;
    }
    return true;
}

/* The table in getopt_long's terms, and what it has found so far. */
struct parser {
    const struct option_table *table;
    struct option *longs;
    char *letters;
    const char **values; /* by option */
};

static struct parser parser_create(const struct option_table *table)
{
    struct parser parser = {table, allocate(table->count + 2, sizeof *parser.longs), NULL,
                            allocate(table->count, sizeof *parser.values)};
    struct text_builder letters;
    /* Operands come back in place as option 1, and a missing value as ':'. */
    fputs("-:h", text_begin(&letters));
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->items[i];
        bool flag = option->type == OPTION_FLAG;
        parser.longs[i] = (struct option){option->name, flag ? no_argument : required_argument,
                                          NULL, FIRST_LONG + (int)i};
        if (option->letter)
            fprintf(letters.stream, "%c%s", option->letter, flag ? "" : ":");
    }
    parser.longs[table->count] = (struct option){"help", no_argument, NULL, 'h'};
    parser.letters = text_end(&letters);
    return parser;
}

static const struct option_spec *option_for(const struct option_table *table, int code)
{
    for (size_t i = 0; i < table->count; i++)
        if (code == FIRST_LONG + (int)i || (code && code == table->items[i].letter))
            return &table->items[i];
    return NULL;
}

static bool refuse_unknown(const struct option_table *table, const char *word, const char *command,
                           struct problem *problem)
{
    struct names names = {0};
    for (size_t i = 0; i < table->count; i++)
        names_add(&names, table->items[i].name);
    names_add(&names, "help");
    char *typed = text_format("%.*s", (int)strcspn(word, "="), word);
    const char *nearest = names_nearest(&names, typed + strspn(typed, "-"));
    if (nearest)
        problem_set(problem, STATUS_USAGE, "unknown option %s; did you mean --%s?", typed, nearest);
    else
        problem_set(problem, STATUS_USAGE, "unknown option %s (see pipesweep %s --help)", typed,
                    command);
    free(typed);
    names_free(&names);
    return false;
}

/* Whether an option's value is really the next option. A label may start with a dash. */
static bool is_option(const struct option_spec *option, const char *value)
{
    return value[0] == '-' && (value[1] == '-' || (value[1] && option->type == OPTION_PATH));
}

/* Takes what getopt_long made of `word`. */
static bool take_option(struct parser *parser, int code, const char *word,
                        struct invocation *invocation, void *settings, struct problem *problem)
{
    bool rejected = code == '?' || code == ':';
    const struct option_spec *option = option_for(parser->table, rejected ? optopt : code);
    bool abbreviated = option && word[1] == '-' && strcspn(word + 2, "=") != strlen(option->name);
    if (!option || abbreviated)
        return refuse_unknown(parser->table, word, invocation->argv[1], problem);
    if (code == '?')
        return REFUSE(problem, "--%s takes no value", option->name);
    if (code == ':' || (optarg && !strchr(word, '=') && is_option(option, optarg)))
        return REFUSE(problem, "--%s needs a value (%s)", option->name, option->argument);

    const char **earlier = &parser->values[option - parser->table->items];
    if (*earlier && optarg && option->type != OPTION_LIST && strcmp(*earlier, optarg) != 0)
        return REFUSE(problem, "--%s is given twice, as \"%s\" and as \"%s\"", option->name,
                      *earlier, optarg);
    *earlier = optarg;
    names_add(&invocation->given, option->name);
    return option_store(option, optarg ? optarg : "", settings, problem);
}

bool options_parse(const struct option_table *table, struct invocation *invocation, void *settings,
                   struct problem *problem)
{
    int argc = invocation->argc - 1;
    char **argv = invocation->argv + 1;
    struct parser parser = parser_create(table);
    bool ok = store_defaults(table, settings, problem);
    optind = 0;
    while (ok) {
        const char *word = argv[optind ? optind : 1];
        int code = getopt_long(argc, argv, parser.letters, parser.longs, NULL);
        if (code == -1)
            break;
        if (code == 1)
            names_add(&invocation->operands, optarg);
        else if (code == 'h')
            invocation->wants_help = true;
        else
            ok = take_option(&parser, code, word, invocation, settings, problem);
    }
    for (int i = optind; ok && i < argc; i++)
        names_add(&invocation->operands, argv[i]);
    free(parser.longs);
    free(parser.letters);
    free(parser.values);
    return ok;
}

void options_free(const struct option_table *table, struct invocation *invocation, void *settings)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->items[i].type == OPTION_LIST)
            names_free((struct names *)((char *)settings + table->items[i].offset));
    names_free(&invocation->operands);
    names_free(&invocation->given);
}

bool option_given(const struct invocation *invocation, const char *name)
{
    return names_find(&invocation->given, name) >= 0;
}

static void write_quoted(FILE *stream, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "%+,-./:=@_";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, stream);
        return;
    }
    fputc('\'', stream);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\'", stream);
        fputc(*word, stream);
    }
    fputc('\'', stream);
}

char *invocation_text(const struct invocation *invocation)
{
    struct text_builder line;
    fputs("pipesweep", text_begin(&line));
    for (int i = 1; i < invocation->argc; i++) {
        fputc(' ', line.stream);
        write_quoted(line.stream, invocation->argv[i]);
    }
    return text_end(&line);
}
