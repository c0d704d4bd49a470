/* Writing JSON to a stream, which the caller checks. docs/automation.md describes the files.
 *
 * Each value takes its key first, which is NULL inside a list. Whatever is given, the output is
 * valid: a byte that is not UTF-8 becomes U+FFFD, and NaN and infinity become null. */
#ifndef PIPESWEEP_JSON_H
#define PIPESWEEP_JSON_H

#include <stdio.h>

#include "base/names.h"
#include "base/notes.h"

/* Stands near the start of each of our files, before the name of its format. */
#define JSON_MARK "\"format\": \"pipesweep-"

struct json;

/* Opens the outermost object, with the format "pipesweep-NAME". json_end closes and frees it. */
struct json *json_begin(FILE *stream, const char *name, int version);
void json_end(struct json *json);

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_list(struct json *json, const char *key);
void json_close_list(struct json *json);

void json_null(struct json *json, const char *key);
void json_flag(struct json *json, const char *key, bool value);
/* NULL and "" are null, like an empty cell. */
void json_text(struct json *json, const char *key, const char *text);
/* Six digits, as in a CSV file. */
void json_number(struct json *json, const char *key, double value);
/* Unrounded: for counts, sizes, and figures that the user gave. */
void json_exact(struct json *json, const char *key, double value);
void json_names(struct json *json, const char *key, const struct names *names);
void json_notes(struct json *json, const char *key, const struct notes *notes);

/* The fields "verdict" and "exit_status". */
void json_verdict(struct json *json, enum status status);
extern const char *const verdict_words[]; /* by status */

#endif
