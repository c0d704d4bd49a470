/* Which lines of different sides show the same curve. */
#include <stdlib.h>
#include <string.h>

#include "import/likeness.h"
#include "plot/chart.h"
#include "results/curve_names.h"

static bool agree_where_known(const struct line *first, const struct line *second)
{
    bool agree = true;
    for (int key = 0; key < KEY_COUNT && agree; key++)
        agree = keys_may_agree((struct named_curve){&first->name, first->imported},
                               (struct named_curve){&second->name, second->imported}, key);
    return agree;
}

typedef bool agreements[FIGURE_LIMIT_CURVES];

/* Whether the lines that agree with this one also agree with each other, with no further line, and
 * are one a side. Else it would be a guess which of them are the same. */
static bool is_clear(const struct chart *chart, agreements *agree, size_t index)
{
    size_t next_side = 0;
    for (size_t i = 0; i < chart->line_count; i++) {
        if (!agree[index][i])
            continue;
        if (chart->lines[i].side < next_side || memcmp(agree[i], agree[index], sizeof *agree) != 0)
            return false;
        next_side = chart->lines[i].side + 1;
    }
    return true;
}

static bool are_equal(const struct line *first, const struct line *second)
{
    return first->is_mean == second->is_mean && curve_order(&first->name, &second->name) == 0;
}

void chart_find_kinds(const struct chart *chart, struct kinds *kinds)
{
    const struct line *lines = chart->lines;
    agreements *agree = allocate(chart->line_count, sizeof *agree);
    for (size_t i = 0; i < chart->line_count; i++)
        for (size_t j = 0; j < chart->line_count; j++)
            agree[i][j] = agree_where_known(&lines[i], &lines[j]);

    struct result *names = &kinds->names;
    for (size_t i = 0; i < chart->line_count; i++) {
        bool clear = is_clear(chart, agree, i);
        size_t twin = 0;
        while (clear ? !agree[i][twin] : !are_equal(&lines[i], &lines[twin]))
            twin++;
        kinds->of_line[i] = twin < i ? kinds->of_line[twin] : names->curve_count;
        if (twin == i)
            *APPEND(names->curves, names->curve_count) = lines[i].name;
        else if (!lines[i].imported)
            names->curves[kinds->of_line[i]] = lines[i].name;
    }
    free(agree);
}
