/* One typed table per command feeds parsing, defaults, help, the man page and completion. */
#ifndef PIPESWEEP_OPTIONS_H
#define PIPESWEEP_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "base/names.h"
#include "base/problem.h"

/* Each type stores to a field of the C type beside it. */
enum option_type {
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_PATH,    /* const char *; completes as a file */
    OPTION_LIST,    /* struct names; may be given several times */
    OPTION_CHOICE,  /* int: the index in `argument`, "first|second"; -1 when unset */
    OPTION_COUNT,   /* uint64_t */
    OPTION_SIZE,    /* uint64_t, bytes */
    OPTION_SECONDS, /* double, above 0 */
    OPTION_PERCENT, /* double, as a fraction */
    OPTION_RATE,    /* double, MB/s, above 0 */
};

/* A table of these ends with a NULL name. */
struct option_spec {
    const char *name; /* without the dashes */
    enum option_type type;
    size_t offset;        /* of the field in the command's settings */
    const char *argument; /* what help calls the value; NULL for a flag */
    const char *help;
    const char *fallback; /* the default, as a user would type it; else the field is 0 or NULL */
    char letter;          /* the short form, if any */
    uint64_t minimum;     /* of a count or size */
    uint64_t maximum;     /* 0 for none */
    const char *heading;  /* starts a new section of the help */
    bool shown_only;      /* the fallback is for help; the field stays unset */
};

struct option_table {
    struct option_spec *items;
    size_t count;
};

/* A command line after parsing. */
struct invocation {
    int argc; /* the whole line, as main received it */
    char **argv;
    struct names operands;
    struct names given; /* the names of the options that the user gave */
    bool wants_help;
};

/* Stores one value, as if the user had typed it. The text must outlive the settings. */
bool option_store(const struct option_spec *option, const char *text, void *settings,
                  struct problem *problem);

/* Fills zeroed `settings` with the defaults and then from argv[2] on. Strict: no abbreviations, and
 * no option twice with different values. Call options_free whatever it returns. */
bool options_parse(const struct option_table *table, struct invocation *invocation, void *settings,
                   struct problem *problem);
void options_free(const struct option_table *table, struct invocation *invocation, void *settings);

bool option_given(const struct invocation *invocation, const char *name);

/* The command line, quoted for a shell. The caller frees it. */
char *invocation_text(const struct invocation *invocation);

#endif
