#include <string.h>

#include "manual/manual.h"

int main(int argc, char **argv)
{
    const char *kind = argc == 2 ? argv[1] : "";
    if (strcmp(kind, "man") == 0) {
        write_man_page();
    } else if (strcmp(kind, "bash") == 0) {
        write_completion();
    } else if (strcmp(kind, "markdown") == 0) {
        write_markdown();
    } else {
        fputs("Usage: manual man|bash|markdown\n", stderr);
        return STATUS_USAGE;
    }
    return fflush(stdout) == 0 ? STATUS_DONE : STATUS_INCOMPLETE;
}
