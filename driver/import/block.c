#include "import/block.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define LIMIT_OPTIONS 16
#define LIMIT_REMARKS 64

void scan_remark(struct scan *scan, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct names *remarks = scan->remarks;
    if (remarks->count <= LIMIT_REMARKS)
        names_add(remarks, remarks->count < LIMIT_REMARKS ? text : "and more of the like");
}

void block_set(struct block *block, enum curve_key key, const char *text)
{
    snprintf(block->keys[key].text, sizeof block->keys[key].text, "%s", text);
}

void block_describe(struct block *block, const char *module, const char *variant,
                    const char *pattern, const char *buffers)
{
    block_set(block, KEY_MODULE, module);
    block_set(block, KEY_VARIANT, variant);
    block_set(block, KEY_PATTERN, pattern);
    block_set(block, KEY_BUFFERS, buffers);
    block->unusable = NULL;
}

void block_add_option(struct block *block, const char *name, const char *value)
{
    char *option = text_format("%s=%.40s", name, value);
    for (char *at = option; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (names_find(&block->options, option) < 0 && block->options.count < LIMIT_OPTIONS)
        names_add(&block->options, option);
    free(option);
}

void block_drop_option(struct block *block, const char *name)
{
    struct names kept = {0};
    for (size_t i = 0; i < block->options.count; i++) {
        const char *option = block->options.items[i];
        if (strncmp(option, name, strlen(name)) != 0 || option[strlen(name)] != '=')
            names_add(&kept, option);
    }
    names_free(&block->options);
    block->options = kept;
}

void block_free(struct block *block)
{
    free(block->rows);
    names_free(&block->options);
    *block = (struct block){0};
}

int block_row_width(const struct block *block)
{
    return block->column_count + block->row_per_group - block->sizeless;
}

struct block_row block_row_at(uint64_t bytes)
{
    struct block_row row = {bytes};
    for (int role = 0; role < ROLE_COUNT; role++)
        row.readings[role] = (struct printed){NAN, NAN};
    return row;
}

bool is_whole_number(const char *word)
{
    return *word && !word[strspn(word, DIGITS)] && strlen(word) <= 15;
}

size_t decimals_of(const char *word)
{
    const char *point = strchr(word, '.');
    return point ? strlen(point + 1) : 0;
}

bool printed_of(const char *word, double factor, struct printed *reading)
{
    char *end;
    reading->value = strtod(word, &end) * factor;
    reading->error = 0.5 * pow(10, -(double)decimals_of(word)) * factor;
    return isdigit((unsigned char)*word) && !*end && !word[strspn(word, DIGITS ".")] &&
           strlen(word) < 40;
}

struct moved bytes_moved(struct printed time_us, struct printed mb_per_s)
{
    /* With a little slack for the tools' own arithmetic. */
    return (struct moved){
        fmax(time_us.value - time_us.error, 0) * (mb_per_s.value - mb_per_s.error) / 1.001,
        (time_us.value + time_us.error) * (mb_per_s.value + mb_per_s.error) / 0.999};
}
