#include "import/nccl_row.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define LAUNCHER_TAG "]<stdout>:"

/* A name comes before any that it starts with. */
static const struct {
    const char *name;
    uint64_t bytes;
} types[] = {
    {"int8", 1},     {"uint8", 1},    {"int32", 4},  {"uint32", 4},   {"int64", 8},  {"uint64", 8},
    {"half", 2},     {"float", 4},    {"double", 8}, {"bfloat16", 2}, {"f8e4m3", 1}, {"f8e5m2", 1},
    {"fp8_e4m3", 1}, {"fp8_e5m2", 1}, {"bf16", 2},   {"int", 4},      {"char", 1},
};

static const char *const redops[] = {"none", "sum", "prod", "max", "min", "avg", "mulsum"};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static struct label label_of(const char *text, size_t length)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%.*s", (int)length, text);
    return label;
}

/* Past spaces and Open MPI's "[1,0]<stdout>:". */
static const char *next_word(const char *at)
{
    for (;;) {
        at += strspn(at, SPACES);
        const char *tag = *at == '[' ? at + 1 + strspn(at + 1, DIGITS ",") : NULL;
        if (!tag || !starts_with(tag, LAUNCHER_TAG))
            return at;
        at = tag + strlen(LAUNCHER_TAG);
    }
}

static struct label take_word(const char **at)
{
    const char *word = next_word(*at);
    size_t length = strcspn(word, SPACES "[");
    *at = word + length;
    return label_of(word, length);
}

bool nccl_printed(const char *word, double factor, struct printed *reading)
{
    size_t length = strcspn(word, "e");
    const char *exponent = word[length] && word[length + 1] == '+' ? word + length + 2 : "";
    if (word[length] && !(is_whole_number(exponent) && strlen(exponent) <= 2))
        return false;
    return printed_of(label_of(word, length).text, factor * pow(10, strtod(exponent, NULL)),
                      reading);
}

/* The root, or a count of wrong items. Each ends a piece, so a host name may follow at once. */
static struct label last_of_piece(const char *word)
{
    static const char *const complete[] = {"-1", "N/A", "0"};
    for (size_t i = 0; i < COUNT_OF(complete); i++)
        if (starts_with(word, complete[i]))
            return label_of(word, strlen(complete[i]));
    return label_of(word, strspn(word, DIGITS));
}

/* "8 2 float sum -1". Gives the rest of the line, or NULL if it starts otherwise. */
static const char *read_start(struct nccl_row *row, bool has_root, const char *at)
{
    struct label size = take_word(&at);
    struct label count = take_word(&at);
    struct label word = take_word(&at);
    size_t type = 0;
    while (type < COUNT_OF(types) && !starts_with(word.text, types[type].name))
        type++;
    if (!is_whole_number(size.text) || !is_whole_number(count.text) || type == COUNT_OF(types))
        return NULL;
    *row = (struct nccl_row){strtoull(size.text, NULL, 10),
                             strtoull(count.text, NULL, 10) * types[type].bytes, .open = true};
    row->kind.type = label_of(types[type].name, strlen(types[type].name));
    /* Some versions leave the column of the operation blank. */
    for (size_t i = 0; i < COUNT_OF(redops); i++) {
        if (starts_with(next_word(at), redops[i])) {
            row->kind.redop = label_of(redops[i], i > 0 ? strlen(redops[i]) : 0);
            take_word(&at);
            break;
        }
    }
    word = has_root ? last_of_piece(take_word(&at).text) : row->kind.root;
    row->kind.root = is_whole_number(word.text) ? word : row->kind.root;
    return at;
}

static bool is_piece(const char *at)
{
    struct printed figure;
    for (int i = 0; i < FIGURE_WRONG; i++)
        if (!nccl_printed(take_word(&at).text, 1, &figure))
            return false;
    return true;
}

/* Reads the places that follow, until the line ends or other text begins. */
static void read_places(struct nccl_row *row, const struct nccl_layout *layout, const char *at)
{
    while (row->open && is_piece(at)) {
        struct label *figures = row->figures[row->places];
        for (int column = 0; column < layout->stride; column++) {
            struct label word = take_word(&at);
            if (column < FIGURES)
                figures[column] = column == FIGURE_WRONG ? last_of_piece(word.text) : word;
        }
        if (!*figures[FIGURE_WRONG].text)
            return;
        row->open = ++row->places < layout->places;
    }
}

static bool is_garbled_row(const char *at)
{
    bool has_decimals = strchr(at, '.') != NULL;
    struct label size = take_word(&at);
    struct label count = take_word(&at);
    int others = 0;
    while (*take_word(&at).text)
        others++;
    return is_whole_number(size.text) && is_whole_number(count.text) && others > FIGURES &&
           has_decimals;
}

enum nccl_progress nccl_row_read(struct nccl_row *row, const struct nccl_layout *layout,
                                 const char *line)
{
    bool was_open = row->open;
    const char *rest = read_start(row, layout->has_root, line);
    if (rest && was_open)
        return NCCL_LOST;
    if (!row->open)
        return is_garbled_row(line) ? NCCL_LOST : NCCL_NOTHING;
    read_places(row, layout, rest ? rest : line);
    return row->open ? NCCL_NOTHING : NCCL_ROW;
}
