#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_gen.h>

#include "base/memory.h"
#include "base/units.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

const char *const verdict_words[] = {
    [STATUS_DONE] = "passed", [STATUS_FAILED] = "failed", [STATUS_INCOMPLETE] = "incomplete"};

struct json {
    yajl_gen generator;
};

/* The length of the character at `text`, or 0 if it is not UTF-8 as RFC 3629 has it. YAJL's own
 * check passes surrogates and overlong forms, which readers refuse. */
static size_t character_bytes(const unsigned char *text)
{
    unsigned first = text[0];
    size_t bytes = first < 0x80 ? 1 : first < 0xC2 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    unsigned low = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
    unsigned high = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < bytes; i++, low = 0x80, high = 0xBF)
        if (text[i] < low || text[i] > high)
            return 0;
    return first > 0xF4 ? 0 : bytes;
}

static void write_string(struct json *json, const char *text)
{
    char *valid = allocate(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER));
    char *end = valid;
    while (*text) {
        size_t bytes = character_bytes((const unsigned char *)text);
        end = bytes ? mempcpy(end, text, bytes) : stpcpy(end, REPLACEMENT_CHARACTER);
        text += bytes ? bytes : 1;
    }
    yajl_gen_string(json->generator, (const unsigned char *)valid, end - valid);
    free(valid);
}

/* Writes the key, if there is one, and gives the generator for its value. */
static yajl_gen after_key(struct json *json, const char *key)
{
    if (key)
        write_string(json, key);
    return json->generator;
}

static void print(void *stream, const char *text, size_t length)
{
    fwrite(text, 1, length, stream);
}

struct json *json_begin(FILE *stream, const char *name, int version)
{
    struct json *json = allocate(1, sizeof *json);
    json->generator = yajl_gen_alloc(NULL);
    yajl_gen_config(json->generator, yajl_gen_beautify, 1);
    yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
    yajl_gen_config(json->generator, yajl_gen_print_callback, print, stream);
    json_open_object(json, NULL);
    char *format = text_format("pipesweep-%s", name);
    json_text(json, "format", format);
    free(format);
    json_exact(json, "format_version", version);
    return json;
}

void json_end(struct json *json)
{
    json_close_object(json);
    yajl_gen_free(json->generator);
    free(json);
}

void json_open_object(struct json *json, const char *key)
{
    yajl_gen_map_open(after_key(json, key));
}

void json_close_object(struct json *json)
{
    yajl_gen_map_close(json->generator);
}

void json_open_list(struct json *json, const char *key)
{
    yajl_gen_array_open(after_key(json, key));
}

void json_close_list(struct json *json)
{
    yajl_gen_array_close(json->generator);
}

void json_null(struct json *json, const char *key)
{
    yajl_gen_null(after_key(json, key));
}

void json_flag(struct json *json, const char *key, bool value)
{
    yajl_gen_bool(after_key(json, key), value);
}

void json_text(struct json *json, const char *key, const char *text)
{
    after_key(json, key);
    if (text && *text)
        write_string(json, text);
    else
        json_null(json, NULL);
}

static void write_number(struct json *json, const char *key, int digits, double value)
{
    struct label number;
    int length = snprintf(number.text, sizeof number.text, "%.*g", digits, value);
    if (isfinite(value))
        yajl_gen_number(after_key(json, key), number.text, length);
    else
        json_null(json, key);
}

void json_number(struct json *json, const char *key, double value)
{
    write_number(json, key, 6, value);
}

void json_exact(struct json *json, const char *key, double value)
{
    write_number(json, key, 15, value);
}

void json_names(struct json *json, const char *key, const struct names *names)
{
    json_open_list(json, key);
    for (size_t i = 0; i < names->count; i++)
        write_string(json, names->items[i]);
    json_close_list(json);
}

void json_verdict(struct json *json, enum status status)
{
    json_text(json, "verdict", verdict_words[status]);
    json_exact(json, "exit_status", status);
}

void json_notes(struct json *json, const char *key, const struct notes *notes)
{
    json_open_object(json, key);
    for (size_t i = 0; i < notes->count; i++) {
        write_string(json, notes->items[i].key);
        write_string(json, notes->items[i].value);
    }
    json_close_object(json);
}
