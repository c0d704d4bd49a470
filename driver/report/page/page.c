/* report.html: one page that needs no other file, no network and no script. */
#include "report/page/page.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "fabric/hostlist.h"

#define NOTE_BYTES_MOST 2000
/* Up to this many ports, every rail gets its pictures. Beyond, only so many rails do. */
#define PICTURED_PORTS_MOST 512
#define PICTURED_RAILS_MOST 3

static void write_list(FILE *stream, const char *heading, const struct names *items)
{
    if (items->count == 0)
        return;
    write_element(stream, "<h2>", heading, "</h2>\n<ul>\n");
    for (size_t i = 0; i < items->count; i++)
        write_element(stream, "<li>", items->items[i], "</li>\n");
    fputs("</ul>\n", stream);
}

/* Some notes grow with the job, as the ranks' bindings do. */
static char *shorten(const struct note *note)
{
    if (strcmp(note->key, "hosts") == 0) {
        struct names names = names_split(note->value, " ");
        names_sort(&names);
        char *hosts = hostlist_compress(&names);
        names_free(&names);
        return hosts;
    }
    const char *space =
        strlen(note->value) > NOTE_BYTES_MOST ? memrchr(note->value, ' ', NOTE_BYTES_MOST) : NULL;
    return space ? text_format("%.*s ...", (int)(space - note->value), note->value)
                 : text_copy(note->value);
}

static void write_notes(FILE *stream, const char *heading, const struct notes *notes)
{
    if (notes->count == 0)
        return;
    write_element(stream, "<h2>", heading, "</h2>\n<table class=\"notes\">\n");
    for (size_t i = 0; i < notes->count; i++) {
        write_element(stream, "<tr><th>", notes->items[i].key, "</th>");
        write_and_free(stream, "<td>", shorten(&notes->items[i]), "</td></tr>\n");
    }
    fputs("</table>\n", stream);
}

static void write_term(FILE *stream, const char *term, const char *text)
{
    if (!text || !*text)
        return;
    write_element(stream, "<div><dt>", term, "</dt>");
    write_element(stream, "<dd>", text, "</dd></div>\n");
}

/* The sheet that is signed has it too, since it may be printed by itself. */
static void write_identity(FILE *stream, const struct digest *digest)
{
    const struct notes *setup = &digest->acceptance->run.setup;
    fputs("<p class=\"aside\">Network acceptance by pipesweep " PIPESWEEP_VERSION, stream);
    if (notes_get(setup, "simulated"))
        fputs(". <strong>All times are simulated.</strong>", stream);
    fputs("</p>\n<dl>\n", stream);
    write_term(stream, "Cluster", notes_get(setup, "cluster"));
    int count = (int)digest->states.hosts.names.count;
    int *all = allocate(count, sizeof *all);
    for (int host = 0; host < count; host++)
        all[host] = host;
    char *hosts = roster_brief(&digest->states.hosts, all, count);
    write_term(stream, "Hosts", hosts);
    free(hosts);
    free(all);
    write_term(stream, "Buffers", notes_get(setup, NOTE_MEMORY));
    write_term(stream, "Job", notes_get(setup, "job"));
    const char *date = notes_get(setup, "date");
    struct tm time = {0};
    struct label plain;
    if (date && strptime(date, "%Y-%m-%dT%H:%M:%SZ", &time) &&
        strftime(plain.text, sizeof plain.text, "%Y-%m-%d %H:%M UTC", &time) > 0)
        date = plain.text;
    write_term(stream, "Measured", date);
    fputs("</dl>\n", stream);
}

static void write_verdict(FILE *stream, const struct digest *digest)
{
    enum status status = verdict_status(&digest->acceptance->verdict);
    fprintf(stream, "<header class=\"%s\">",
            status == STATUS_FAILED ? "fail"
            : status == STATUS_DONE ? "pass"
                                    : "warn");
    write_element(stream, "<h1>", digest->headline, "</h1>");
    write_element(stream, "<p>", digest->tally, "</p></header>\n");
}

static void write_findings(FILE *stream, const struct digest *digest)
{
    fputs("<h2>Findings</h2>\n", stream);
    if (digest->count == 0) {
        fputs(digest->acceptance->verdict.gaps.count ? "<p>None so far.</p>\n" : "<p>None.</p>\n",
              stream);
        return;
    }
    fputs("<div class=\"wide\"><table class=\"findings\">\n<thead><tr><th></th><th>where</th>"
          "<th>what was found</th><th>what to do</th></tr></thead>\n",
          stream);
    for (size_t i = 0; i < digest->count; i++) {
        const struct digest_entry *entry = &digest->entries[i];
        const char *severity = severity_names[entry->finding->severity];
        fprintf(stream, "<tr id=\"f%zu\"><td class=\"%s\">", i + 1, severity);
        write_badge(stream, digest, entry);
        write_element(stream, " ", severity, "</td>");
        write_element(stream, "<th>", entry->title, "</th>");
        write_element(stream, "<td>", entry->evidence, "</td>");
        write_element(stream, "<td>", entry->advice, "</td></tr>\n");
    }
    fputs("</table></div>\n", stream);
    if (digest->findings_left > 0)
        fprintf(stream, "<p>findings.csv has %zu more.</p>\n", digest->findings_left);
}

/* In a large cluster: the rails of the gravest findings, or else the first. Gives how many of those
 * that were measured are left out. */
static int choose_rails(const struct digest *digest, bool chosen[RAILS_MAX])
{
    const struct acceptance *acceptance = digest->acceptance;
    bool all =
        acceptance->run.rails.count * acceptance->readings.hosts.names.count <= PICTURED_PORTS_MOST;
    int count = 0;
    for (size_t i = 0; i < digest->count && count < PICTURED_RAILS_MOST; i++) {
        int rail = digest->entries[i].rail;
        if (rail != NO_RAIL && rail != RAIL_ALL && !chosen[rail]) {
            chosen[rail] = true;
            count++;
        }
    }
    int left_out = 0;
    for (int rail = 0; rail < RAILS_MAX; rail++) {
        bool measured = acceptance->rails[rail].passes > 0;
        chosen[rail] = measured && (chosen[rail] || all || count++ == 0);
        left_out += measured && !chosen[rail];
    }
    return left_out;
}

static void write_pictures(FILE *stream, const struct digest *digest)
{
    bool chosen[RAILS_MAX] = {false};
    int left_out = choose_rails(digest, chosen);
    for (int rail = 0; rail < RAILS_MAX; rail++) {
        if (!chosen[rail])
            continue;
        const struct survey *survey = &digest->acceptance->rails[rail].survey;
        const char *name = rail_name(&digest->acceptance->run, rail);
        char *suffix = text_format("%s%s", name ? " on rail " : "", name ? name : "");
        write_switches(stream, digest, rail, suffix);
        for (int map = 1; map >= 0; map--)
            write_heat_map(stream, digest, rail, &survey->maps[map], suffix);
        free(suffix);
    }
    if (left_out > 0)
        fprintf(stream, "<p class=\"aside\">Rails that were judged, but are not drawn: %d.</p>\n",
                left_out);
}

static void write_signature(FILE *stream, const struct digest *digest)
{
    fputs("<footer><h2>Sign-off</h2>\n", stream);
    write_identity(stream, digest);
    write_element(stream, "<p>The verdict is <strong>", digest->headline, "</strong>");
    write_element(stream, *digest->tally ? ". " : "", digest->tally,
                  ".</p>\n<p>&#9744; accepted &emsp; &#9744; accepted with reservations &emsp; "
                  "&#9744; not accepted</p>\n"
                  "<div><span>Name</span><span>Date</span><span>Signature</span></div></footer>\n");
}

void report_write_page(FILE *stream, const struct report *report)
{
    const struct verdict *verdict = &report->acceptance->verdict;
    struct digest digest;
    digest_create(&digest, report);
    write_head(stream, digest.headline);
    write_identity(stream, &digest);
    write_verdict(stream, &digest);
    if (report->run_criteria)
        write_element(stream, "<p><strong>" JUDGED_AGAIN, report->run_criteria, ".</strong></p>\n");
    write_list(stream, "Why it is incomplete", &verdict->gaps);
    write_criteria(stream, &digest);
    write_findings(stream, &digest);
    write_list(stream, "What this verdict does not say", &verdict->remarks);
    write_hosts(stream, &digest);
    write_pictures(stream, &digest);
    write_notes(stream, "Figures", &digest.facts);
    write_notes(stream, "Set-up", &report->acceptance->run.setup);
    write_signature(stream, &digest);
    fputs("</body>\n</html>\n", stream);
    digest_free(&digest);
}
