/* Holds a verdict against the faults that were planted. */
#include "faults.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/names.h"

enum match {
    UNRELATED,
    FOLLOWS, /* true because of the fault, but not where it is */
    NAMES,
};

/* A finding, with a flag for each host of its subject. */
struct claim {
    const struct planted *planted;
    const struct planted_finding *finding;
    bool *named;
};

static bool is_kind(const struct claim *claim, const char *kind)
{
    return strcmp(claim->finding->kind, kind) == 0;
}

/* Faulty hosts may be left out, or put in: without a file, a late one's leaf is in doubt. */
static bool subject_is(const struct claim *claim, int cut)
{
    const struct paper *paper = claim->planted->paper;
    bool any = false;
    for (int host = 0; cut >= 0 && host < paper->hosts; host++) {
        bool behind = paper_is_behind(paper, cut, host);
        if (claim->named[host] != behind && !is_faulty_host(claim->planted, host))
            return false;
        any |= behind && claim->named[host];
    }
    return any;
}

static bool names_cut(const struct claim *claim, int cut)
{
    if (!subject_is(claim, cut))
        return false;
    return is_kind(claim, "group") || is_kind(claim, "switch") ||
           (is_kind(claim, "cable") && claim->planted->paper->cuts[cut].cables == 1);
}

/* Without routes, a fault is placed by the ends of the pairs that it slows. A leaf that holds an
 * end of each is a fair answer for its pod. If another leaf or pod explains them as well, so is
 * the fabric. */
static enum match match_by_ends(const struct claim *claim, const struct planted_fault *fault)
{
    const struct paper *paper = claim->planted->paper;
    bool fabric = fault->place == AT_SPINE;
    for (int cut = 0; cut < paper->leaves + paper->pods; cut++) {
        if (fault->trace.ends[cut] < fault->trace.pairs)
            continue;
        bool finer = cut < paper->leaves && (fault->cut < 0 || fault->cut >= paper->leaves);
        if ((cut == fault->cut || finer) && names_cut(claim, cut))
            return NAMES;
        fabric |= fault->cut >= 0 &&
                  !paper_is_behind(paper, cut, paper->host_at[paper->cuts[fault->cut].first_slot]);
    }
    bool lone_pair = fault->trace.pairs <= 2 && is_kind(claim, "link");
    return lone_pair || (fabric && is_kind(claim, "fabric")) ? NAMES : UNRELATED;
}

static int crossings(const struct planted_fault *fault, int cable)
{
    return fault->trace.crossings[2 * cable] + fault->trace.crossings[2 * cable + 1];
}

/* Whether the element lists `cable`, and beside it only cables that carry all the pairs
 * that the fault slows. A cable of -1 is any. */
static bool lists_cable(const struct claim *claim, const struct planted_fault *fault, int cable)
{
    const struct paper *paper = claim->planted->paper;
    char *element = text_format(" or %s or ", claim->finding->element);
    size_t unexplained = strlen(element) - strlen(" or ");
    bool listed = cable < 0;
    for (int other = paper->hosts; other < (int)paper->cable_count; other++) {
        if (crossings(fault, other) < fault->trace.pairs)
            continue;
        char *part = text_format(" or %s or ", paper_cable_name(paper, other).text);
        if (strstr(element, part)) {
            unexplained -= strlen(part) - strlen(" or ");
            listed |= other == cable;
        }
        free(part);
    }
    free(element);
    return is_kind(claim, "cable") && listed && unexplained == 0;
}

static enum match match_by_routes(const struct claim *claim, const struct planted_fault *fault)
{
    const struct paper *paper = claim->planted->paper;
    bool named;
    if (fault->place == AT_CABLE) {
        named = lists_cable(claim, fault, fault->number);
    } else {
        /* Between two leaves, one cable may carry all the pairs of a spine. */
        const char *spine = paper->nodes[paper->hosts + paper->leaves + fault->number].name;
        named = (is_kind(claim, "switch") && strcmp(claim->finding->element, spine) == 0) ||
                lists_cable(claim, fault, -1);
    }
    if (named)
        return NAMES;
    return match_by_ends(claim, fault) == NAMES ? FOLLOWS : UNRELATED;
}

static enum match match(const struct claim *claim, const struct planted_fault *fault)
{
    const struct paper *paper = claim->planted->paper;
    if (fault->place == AT_HOST) {
        /* A host that is alone on its leaf has no reading that spares the uplinks. */
        int leaf = paper->leaf_of[fault->number];
        bool alone = paper->cuts[leaf].hosts == 1 && names_cut(claim, leaf);
        return alone || (is_kind(claim, "host") && claim->named[fault->number]) ? NAMES : UNRELATED;
    }
    if (fault->place == AT_ALL_HOSTS || fault->place == AT_ALL_CUTS)
        return is_kind(claim, "fabric") ? NAMES : UNRELATED;
    if (fault->place != AT_CUT && claim->planted->file == PLANTED_ROUTES)
        return match_by_routes(claim, fault);
    return match_by_ends(claim, fault);
}

struct outcome {
    unsigned errors;
    char *why;
    size_t *naming, *related; /* how many findings, for each fault */
};

__attribute__((format(printf, 3, 4))) static void note(struct outcome *outcome, unsigned error,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!outcome->errors)
        vsnprintf(outcome->why, 400, format, arguments);
    va_end(arguments);
    outcome->errors |= error;
}

static void check_finding(const struct planted *planted, const struct planted_finding *finding,
                          struct outcome *outcome)
{
    const struct paper *paper = planted->paper;
    struct claim claim = {planted, finding, allocate(paper->hosts, sizeof(bool))};
    struct names subject = names_split(finding->subject, " ");
    for (int host = 0; host < paper->hosts; host++) {
        claim.named[host] = names_find(&subject, paper->nodes[host].name) >= 0;
        if (claim.named[host] && is_kind(&claim, "host") && !is_faulty_host(planted, host))
            note(outcome, PLANTED_SOUND_DRAINED, "n%d is sound, but was drained", host);
    }
    bool explained = false;
    for (size_t i = 0; i < planted->fault_count; i++) {
        enum match found = match(&claim, &planted->faults[i]);
        outcome->naming[i] += found == NAMES;
        outcome->related[i] += found != UNRELATED;
        explained |= found != UNRELATED;
    }
    if (!explained)
        note(outcome, planted->sound ? PLANTED_SOUND_FAILED : PLANTED_MISPLACED,
             "no fault is at %s \"%s\" (%.200s)", finding->kind, finding->element,
             finding->subject);
    names_free(&subject);
    free(claim.named);
}

unsigned planted_check(const struct planted *planted, int status,
                       const struct planted_finding *findings, size_t count, char why[400])
{
    static const unsigned missed[] = {
        [AT_HOST] = PLANTED_HOST_MISSED,   [AT_ALL_HOSTS] = PLANTED_HOST_MISSED,
        [AT_CABLE] = PLANTED_CABLE_MISSED, [AT_SPINE] = PLANTED_CABLE_MISSED,
        [AT_CUT] = PLANTED_CUT_MISSED,     [AT_ALL_CUTS] = PLANTED_CUT_MISSED,
    };
    size_t faults = planted->fault_count;
    struct outcome outcome = {0, why, allocate(faults, sizeof(size_t)),
                              allocate(faults, sizeof(size_t))};
    *why = '\0';
    for (size_t i = 0; i < count; i++)
        check_finding(planted, &findings[i], &outcome);
    if (planted->sound && status != STATUS_DONE)
        note(&outcome, PLANTED_SOUND_FAILED, "a sound fabric ended with status %d", status);
    for (size_t i = 0; i < faults; i++) {
        const struct planted_fault *fault = &planted->faults[i];
        if (!outcome.naming[i] || status != STATUS_FAILED)
            note(&outcome, missed[fault->place], "missed, with status %d and %zu findings: %s",
                 status, count, fault->text);
        if (outcome.related[i] > 2 || count > 2 * faults)
            note(&outcome, PLANTED_TOO_MANY, "%zu findings for %zu faults", count, faults);
    }
    free(outcome.naming);
    free(outcome.related);
    return outcome.errors;
}
