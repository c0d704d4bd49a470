#include "accept/roll/box.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "folder/folder.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

char *box_path(const char *folder)
{
    const char *stem = folder ? folder : "accept";
    int length = (int)strlen(stem);
    while (length > 1 && stem[length - 1] == '/')
        length--;
    return text_format("%.*s.roll-call%s%s", length, stem, variable("SLURM_JOB_ID"),
                       variable("PMIX_NAMESPACE"));
}

static char *card_path(const char *box, int rank)
{
    return text_format("%s/rank-%d", box, rank);
}

bool box_put(const char *box, const struct card *card)
{
    /* This fails if another rank makes the same folder meanwhile, which does no harm. */
    folder_create(box, &(struct problem){0});
    char *path = card_path(box, card->rank);
    FILE *stream = fopen(path, "we");
    free(path);
    if (!stream)
        return false;
    bool whole = fwrite(card, sizeof *card, 1, stream) == 1;
    return fclose(stream) == 0 && whole;
}

static bool is_sound(const struct card *card, int rank, int ranks)
{
    bool sound = card->rank == rank && memchr(card->host, 0, sizeof card->host) &&
                 (unsigned)card->port_count <= RAILS_MAX && card->rail >= -1 &&
                 card->rail < card->port_count &&
                 (unsigned)card->heard_count <= COUNT_OF(card->heard);
    for (int i = 0; sound && i < card->port_count; i++)
        sound = memchr(card->ports[i].name, 0, sizeof card->ports[i].name);
    for (int i = 0; sound && i < card->heard_count; i++)
        sound = card->heard[i] >= 0 && card->heard[i] < ranks;
    return sound;
}

/* Gives the time at which it was put, by the file system's clock, or NAN. */
static double read_card(const char *box, int rank, int ranks, struct card *card)
{
    char *path = card_path(box, rank);
    FILE *stream = fopen(path, "re");
    free(path);
    if (!stream)
        return NAN;
    struct stat file;
    bool sound = fstat(fileno(stream), &file) == 0 && fread(card, sizeof *card, 1, stream) == 1 &&
                 is_sound(card, rank, ranks);
    fclose(stream);
    return sound ? (double)file.st_mtim.tv_sec + 1e-9 * (double)file.st_mtim.tv_nsec : NAN;
}

void box_read(const char *box, struct card *cards, int ranks, int own, double span_s)
{
    /* Opening the folder makes an NFS client forget which names it had found missing. */
    DIR *listing = opendir(box);
    if (!listing)
        return;
    closedir(listing);
    struct card card;
    double own_s = read_card(box, own, ranks, &card);
    for (int rank = 0; rank < ranks; rank++)
        if ((!*cards[rank].host || cards[rank].starting) &&
            read_card(box, rank, ranks, &card) >= own_s - span_s)
            cards[rank] = card;
}

static void remove_card(const char *box, int rank)
{
    char *path = card_path(box, rank);
    unlink(path);
    free(path);
}

void box_withdraw(const char *box, int rank)
{
    remove_card(box, rank);
    rmdir(box);
}

bool box_claim(const char *box, int ranks, int own)
{
    char *claimed = text_format("%s-%d", box, own);
    bool first = rename(box, claimed) == 0 || errno != ENOENT;
    for (int rank = 0; rank < ranks; rank++)
        remove_card(claimed, rank);
    rmdir(claimed);
    free(claimed);
    return first;
}
