#include "base/memory.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/problem.h"

static void *granted(void *memory)
{
    if (!memory) {
        notify("out of memory");
        exit(STATUS_INCOMPLETE);
    }
    return memory;
}

void *allocate(size_t count, size_t item_bytes)
{
    return granted(calloc(count ? count : 1, item_bytes ? item_bytes : 1));
}

void *grow(void *items, size_t count, size_t item_bytes)
{
    bool full = (count & (count - 1)) == 0;
    if (full)
        items = granted(reallocarray(items, count ? 2 * count : 1, item_bytes));
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}

char *text_copy(const char *text)
{
    return granted(strdup(text));
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return granted(length < 0 ? NULL : text);
}

FILE *text_begin(struct text_builder *builder)
{
    builder->stream = granted(open_memstream(&builder->text, &builder->length));
    return builder->stream;
}

char *text_end(struct text_builder *builder)
{
    return granted(fclose(builder->stream) == 0 ? builder->text : NULL);
}

void text_print(struct text_builder *builder, FILE *stream)
{
    char *text = text_end(builder);
    fputs(text, stream);
    fflush(stream);
    free(text);
}
