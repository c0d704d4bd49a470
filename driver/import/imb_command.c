#include "import/imb_command.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

/* They set a curve apart where they are not as usual. IMB's other options choose the benchmarks,
 * sizes and repetitions, or show in the tables. */
static const struct {
    const char *argument, *usual;
    const char *option;
    bool collectives_only;
} settings[] = {
    {"-contig_type", "base", "contig-type"},      {"-sync", "on", "sync", true},
    {"-imb_barrier", "off", "imb-barrier", true}, {"-warm_up", "on", "warm-up"},
    {"-thread_level", "single", "thread-level"},  {"-map", "1x1", "map"},
};
_Static_assert(COUNT_OF(settings) == IMB_SETTINGS, "a scan has room for each");

/* IMB takes several words for each. */
static const char *on_or_off(const char *value)
{
    static const char *const words[][2] = {
        {"off", "on"}, {"0", "1"}, {"no", "yes"}, {"disable", "enable"}, {"false", "true"}};
    for (size_t i = 0; i < 2 * COUNT_OF(words); i++)
        if (strcasecmp(value, words[i / 2][i % 2]) == 0)
            return words[0][i % 2];
    return value;
}

static void set(struct label *label, const char *text)
{
    snprintf(label->text, sizeof label->text, "%s", text);
}

/* The GPU build's "host" is memory that the GPU's driver has pinned, and its "cpu" is ordinary. */
static const char *memory_named(const char *type)
{
    return strcmp(type, "host") == 0 ? "pinned" : strcmp(type, "cpu") == 0 ? "" : type;
}

static void read_word(struct scan *scan, const char *word)
{
    const char *before = scan->imb.last_word.text;
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (strcmp(before, settings[i].argument) == 0)
            set(&scan->imb.settings[i], on_or_off(word));
    if (strcmp(before, "-window_size") == 0 && is_whole_number(word))
        snprintf(scan->imb.window.text, sizeof(struct label), "%lu", strtoul(word, NULL, 10));
    if (strcmp(before, "-root_shift") == 0)
        scan->imb.root_shifts = strcmp(on_or_off(word), "on") == 0;
    if (strcmp(before, "-mem_alloc_type") == 0)
        set(&scan->imb.memory, memory_named(word));
    if (strstr(word, "IMB-MPI1-GPU"))
        set(&scan->imb.memory, "device");
    scan->imb.cold |= strcmp(word, "-off_cache") == 0;
    set(&scan->imb.last_word, word);
}

void imb_read_command(struct scan *scan, const char *text)
{
    struct names words = names_split(text, SPACES "=");
    for (size_t i = 0; i < words.count; i++)
        if (*words.items[i])
            read_word(scan, words.items[i]);
    names_free(&words);
    const char *before = notes_get(&scan->result->notes, "command");
    if (!before || strlen(before) < 1000)
        notes_set(&scan->result->notes, "command", "%s%s%s", before ? before : "",
                  before ? " " : "", text);
}

void imb_add_settings(struct scan *scan)
{
    struct block *block = &scan->block;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = scan->imb.settings[i].text;
        if (*value && strcmp(value, settings[i].usual) != 0 &&
            (block->collective || !settings[i].collectives_only))
            block_add_option(block, settings[i].option, value);
    }
    if (scan->imb.cold)
        block_set(block, KEY_BUFFERS, "cold");
}
