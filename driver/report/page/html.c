/* The page's style sheet, and text as HTML. */
#include <stdlib.h>
#include <string.h>

#include "report/page/page.h"

const char *const state_classes[HOST_STATES] = {"pass", "warn", "open", "fail"};

/* A state has a colour, --ink, and a tint of it. Words or shapes say the same, for print in grey.
 */
static const char text_style[] =
    "* { box-sizing: border-box; -webkit-print-color-adjust: exact; print-color-adjust: exact }\n"
    "html { font: 14px/1.4 system-ui, sans-serif; color: #1c1c1c; background: #fff }\n"
    "body { max-width: 80rem; margin: 1.2rem auto; padding: 0 1rem; overflow-wrap: break-word }\n"
    ".pass { --ink: #0b6b32; --tint: #e6f4ea }\n"
    ".warn { --ink: #8a5300; --tint: #fef3d6 }\n"
    ".open { --ink: #4d5560; --tint: #eceef1 }\n"
    ".fail { --ink: #b01212; --tint: #fce8e6 }\n"
    ".aside, figcaption, dt { color: #555 }\n"
    "p { margin: .4rem 0 }\nul { margin: 0; padding-left: 1.2rem }\n"
    "dl { display: flex; flex-wrap: wrap; gap: .2rem 2.5rem; margin: .4rem 0 .7rem }\n"
    "dl div { max-width: 100% }\ndd { margin: 0; font-size: 1.15rem; font-weight: 600 }\n"
    "header { padding: .6rem 1rem; border-left: .5rem solid; color: var(--ink);\n"
    "         background: var(--tint) }\n"
    "h1 { font-size: 1.7rem; margin: 0 }\nheader p { font-size: 1.3rem; margin: 0 }\n"
    "h2 { font-size: 1.2rem; margin: 1.3rem 0 .3rem; break-after: avoid }\n"
    "h2 + p { break-after: avoid }\n"
    ".wide { overflow-x: auto }\ntable { border-collapse: collapse; width: 100% }\n"
    "tr { break-inside: avoid }\n"
    "th, td { text-align: left; vertical-align: top; padding: .22rem .9rem .22rem 0;\n"
    "         border-top: 1px solid #ddd }\n"
    "th { font-weight: 600 }\nthead th { color: #555; border: 0; vertical-align: bottom }\n"
    "td[class], td b { color: var(--ink); font-weight: 600; white-space: nowrap }\n"
    ".findings th:nth-child(2) { width: 18% }\n.findings td:first-child { width: 5rem }\n"
    ".findings td:last-child { width: 28% }\n.criteria td:nth-child(2) { width: 33% }\n"
    ".notes th { width: 11rem }\n.notes td, .findings tbody th { overflow-wrap: anywhere }\n"
    ".hosts { font-size: .9rem; font-variant-numeric: tabular-nums }\n"
    ".hosts :is(td, th):nth-last-child(-n+4) { text-align: right }\n"
    ".hosts td:nth-last-child(-n+4) { white-space: nowrap }\n"
    "a[class] { display: inline-block; min-width: 1.5em; padding: 0 .3em; margin-right: .2em;\n"
    "           border-radius: 1em; background: var(--ink); color: #fff; font-weight: 600;\n"
    "           font-size: .85rem; text-align: center; text-decoration: none }\n"
    "footer { break-inside: avoid }\nfooter > div { display: flex; gap: 2rem; margin-top: 3.5rem "
    "}\n"
    "footer span { flex: 1; border-top: 1px solid; color: #555 }\n"
    "@page { margin: 14mm; @bottom-right { content: counter(page) ' of ' counter(pages);\n"
    "                                      font: 8pt sans-serif } }\n"
    "@media print { html { font-size: 8.5pt } body { margin: 0; padding: 0; max-width: none }\n"
    "               .wide { overflow: visible } figure svg { max-width: 155mm } }\n";

static const char picture_style[] =
    "figure { margin: 0; break-inside: avoid }\n"
    "svg { width: 100%; max-width: 64rem; font-size: 11px }\n"
    ".mark { fill: none; stroke: #0050d8; stroke-width: 1.5 }\n"
    ".halo { fill: none; stroke: #fff; stroke-width: 3 }\n"
    ".label { fill: #0050d8; font-weight: 600; font-size: 12px }\n"
    ".tree { font-size: .85rem; --ink: #4d5560; --tint: #eceef1 }\n"
    ".below { display: flex; flex-wrap: wrap; margin-left: 1rem; padding-top: .5rem;\n"
    "         border-left: 2px solid #99a }\n"
    ".below > div { border-top: 2px solid #99a; padding: 0 0 .7rem .5rem }\n"
    ".pod { width: 100% }\n.leaf { width: 9.6rem; break-inside: avoid }\n"
    ".tree > .leaf { width: auto }\n"
    ".cut { display: flex; gap: .35rem; align-items: center; margin-left: .3rem;\n"
    "       line-height: 1.25; break-after: avoid }\n"
    ".cut u { flex: none; align-self: stretch; background: var(--ink) }\n"
    ".cut span { padding: .25rem 0 }\n"
    ".box { border: 1px solid var(--ink); border-radius: 3px; background: var(--tint);\n"
    "       padding: .2rem .4rem; overflow-wrap: anywhere; break-after: avoid }\n"
    ".leaf .box { break-after: auto }\n"
    ".box p { display: flex; flex-wrap: wrap; gap: 2px; margin: .2rem 0 }\n"
    "i { display: inline-block; width: .72rem; height: .72rem; background: #8fcba3 }\n"
    "i.warn { background: #f0a500; border-radius: 50% }\ni.fail { background: #b01212 }\n"
    "i.open { background: #fff; border: 1px solid #4d5560 }\n";

void write_element(FILE *stream, const char *before, const char *text, const char *after)
{
    fputs(before, stream);
    for (; *text; text++)
        if (strchr("<>&\"", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
    fputs(after, stream);
}

void write_and_free(FILE *stream, const char *before, char *text, const char *after)
{
    write_element(stream, before, text, after);
    free(text);
}

void write_badge(FILE *stream, const struct digest *digest, const struct digest_entry *entry)
{
    int number = (int)(entry - digest->entries) + 1;
    fprintf(stream, "<a class=\"%s\" href=\"#f%d\">%d</a>",
            severity_names[entry->finding->severity], number, number);
}

/* The title comes first, since its mark is looked for only at the start of a file. */
void write_head(FILE *stream, const char *title)
{
    write_element(stream,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<title>",
                  title, PAGE_MARK "\n");
    fprintf(stream,
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<link rel=\"icon\" href=\"data:,\">\n<style>\n%s%s</style>\n</head>\n<body>\n",
            text_style, picture_style);
}
