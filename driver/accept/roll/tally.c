/* A rank is alone if it heard no other host and none heard it. That is its own fault only if most
 * of its peers are not alone: else the fabric is down, or it has nobody to talk to. */
#include "accept/roll/tally.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "folder/run.h"

struct evidence {
    bool *met;        /* by rank: not alone */
    bool missing_met; /* some rank without a card was heard */
    struct share {
        int ranks;
        int met;
    } all, rails[1 + RAILS_MAX], *hosts;
    struct names starting;   /* hosts */
    size_t hosts_with_cards; /* which come first */
};

int roll_partners(int rank, int ranks, int partners[PARTNERS_MAX])
{
    int count = 0;
    for (long step = 1; step < ranks; step *= 2) {
        partners[count++] = (int)((rank + step) % ranks);
        partners[count++] = (int)((rank - step + ranks) % ranks);
    }
    return count;
}

bool card_has_heard(const struct card *card, int rank)
{
    for (int i = 0; i < card->heard_count; i++)
        if (card->heard[i] == rank)
            return true;
    return false;
}

static void weigh(struct tally *tally, struct evidence *evidence)
{
    const struct card *cards = tally->cards;
    for (int rank = 0; rank < tally->ranks; rank++)
        for (int i = 0; i < cards[rank].heard_count; i++)
            evidence->met[rank] = evidence->met[cards[rank].heard[i]] = true;
    for (int rank = 0; rank < tally->ranks; rank++) {
        if (tally->host_of[rank] < 0) {
            tally->missing++;
            evidence->missing_met |= evidence->met[rank];
            continue;
        }
        if (cards[rank].starting)
            sentence_add(&evidence->starting, "%s", cards[rank].host);
        struct share *shares[] = {&evidence->all, &evidence->rails[1 + cards[rank].rail],
                                  &evidence->hosts[tally->host_of[rank]]};
        for (size_t i = 0; i < COUNT_OF(shares); i++) {
            shares[i]->ranks++;
            shares[i]->met += evidence->met[rank];
        }
    }
}

/* Whether most ranks of a share met someone, leaving out `own` that did not. */
static bool most_met(const struct tally *tally, struct share share, int own)
{
    return 2 * share.met > share.ranks + tally->missing - own;
}

static void blame_lonely(struct tally *tally, const struct evidence *evidence)
{
    for (int rank = 0; rank < tally->ranks; rank++) {
        const struct card *card = &tally->cards[rank];
        if (tally->host_of[rank] < 0 || evidence->met[rank])
            continue;
        struct share host = evidence->hosts[tally->host_of[rank]];
        /* A rank without a card may be of this host, and may have got through. */
        bool whole = host.met == 0 && !evidence->missing_met;
        if (whole && most_met(tally, evidence->all, host.ranks))
            sentence_add(&tally->unreachable, "%s", card->host);
        else if (card->rail >= 0 && most_met(tally, evidence->rails[1 + card->rail], 1))
            sentence_add(&tally->unreachable, "%s %s", card->host, card->ports[card->rail].name);
    }
}

/* Several hosts without a card may reach each other, behind a switch that is cut off. */
static void blame_cardless(struct tally *tally, const struct evidence *evidence)
{
    size_t first = evidence->hosts_with_cards;
    const struct names *hosts = &tally->hosts.names;
    if (hosts->count == first + 1 && tally->missing > 0 && !evidence->missing_met &&
        most_met(tally, evidence->all, tally->missing))
        names_add(&tally->unreachable, hosts->items[first]);
}

/* A port that most other hosts have down too is just not cabled. */
static void blame_ports(struct tally *tally, const struct evidence *evidence)
{
    const struct card *cards = tally->cards;
    size_t hosts = evidence->hosts_with_cards;
    const struct card **card_of = allocate(hosts, sizeof(const struct card *));
    struct names down = {0};
    for (int rank = 0; rank < tally->ranks; rank++) {
        if (tally->host_of[rank] >= 0)
            card_of[tally->host_of[rank]] = &cards[rank];
        for (int port = 0; port < cards[rank].port_count; port++)
            if (cards[rank].ports[port].down)
                sentence_add(&down, "%s", cards[rank].ports[port].name);
    }
    for (size_t i = 0; i < down.count; i++) {
        struct names lacking = {0};
        size_t up = 0;
        for (size_t host = 0; host < hosts; host++)
            for (const struct card_port *port = card_of[host]->ports;
                 port < card_of[host]->ports + card_of[host]->port_count; port++)
                if (strcmp(port->name, down.items[i]) == 0 && port->down)
                    names_add(&lacking, card_of[host]->host);
                else
                    up += strcmp(port->name, down.items[i]) == 0;
        for (size_t host = 0; 2 * up > hosts - 1 && host < lacking.count; host++)
            sentence_add(&tally->ports_down, "%s %s", lacking.items[host], down.items[i]);
        names_free(&lacking);
    }
    names_free(&down);
    free(card_of);
}

static void write_end(FILE *stream, const char *before, const struct card *card)
{
    fprintf(stream, "%s%s", before, card->host);
    if (card->rail >= 0)
        fprintf(stream, " (%s)", card->ports[card->rail].name);
}

static void write_unanswered_calls(FILE *stream, const struct tally *tally)
{
    const struct card *cards = tally->cards;
    for (int rank = 0; rank < tally->ranks; rank++) {
        int partners[PARTNERS_MAX];
        for (int i = 0, count = roll_partners(rank, tally->ranks, partners); i < count; i++) {
            const struct card *caller = &cards[partners[i]];
            if (tally->host_of[caller->rank] == tally->host_of[rank] ||
                card_has_heard(&cards[rank], caller->rank))
                continue;
            write_end(stream, "some hosts cannot reach each other, such as ", &cards[rank]);
            write_end(stream, " and ", caller);
            fputs(caller->rail == cards[rank].rail
                      ? ", which proves no fault in either"
                      : "; if the rails are separate networks, take one at a time with --adapter",
                  stream);
            return;
        }
    }
    fputs("the ranks did not meet in time, though each answered the roll call", stream);
}

/* Lists the hosts of some entries, each of which may have an adapter after its host. */
static void write_hosts(FILE *stream, const char *before, char *const *entries, size_t count)
{
    struct names hosts = {0};
    for (size_t i = 0; i < count; i++) {
        char *host = entry_host(entries[i]);
        sentence_add(&hosts, "%s", host);
        free(host);
    }
    names_sort(&hosts);
    char *brief = names_brief(&hosts);
    fprintf(stream, "%s%s", before, brief);
    free(brief);
    names_free(&hosts);
}

static void write_missing(FILE *stream, const struct tally *tally, const struct evidence *evidence)
{
    const struct names *hosts = &tally->hosts.names;
    size_t first = evidence->hosts_with_cards;
    int rank = 0;
    while (tally->host_of[rank] >= 0)
        rank++;
    if (hosts->count > first)
        write_hosts(stream, "no word came from ", hosts->items + first, hosts->count - first);
    else if (tally->missing == 1)
        fprintf(stream, "no word came from rank %d, whose host is not known", rank);
    else
        fprintf(stream, "no word came from rank %d and %d more, whose hosts are not known", rank,
                tally->missing - 1);
}

static char *summarize(const struct tally *tally, const struct evidence *evidence)
{
    struct text_builder summary;
    FILE *stream = text_begin(&summary);
    if (tally->unreachable.count > 0)
        write_hosts(stream, "the roll call did not reach ", tally->unreachable.items,
                    tally->unreachable.count);
    else if (tally->ports_down.count > 0)
        write_hosts(stream, "the roll call failed, and a port is down on ", tally->ports_down.items,
                    tally->ports_down.count);
    else if (evidence->starting.count > 0)
        write_hosts(stream, "MPI did not finish starting on ", evidence->starting.items,
                    evidence->starting.count);
    else if (tally->missing > 0)
        write_missing(stream, tally, evidence);
    else
        write_unanswered_calls(stream, tally);
    return text_end(&summary);
}

static void enter_hosts(struct tally *tally, struct evidence *evidence, const struct names *listed)
{
    struct problem ignored; /* A host that cannot be entered stays without a name. */
    for (int rank = 0; rank < tally->ranks; rank++)
        if (!roster_add(&tally->hosts, tally->cards[rank].host, &tally->host_of[rank], &ignored))
            tally->host_of[rank] = -1;
    size_t known = evidence->hosts_with_cards = tally->hosts.names.count;
    /* A list that lacks one of those is another job's, or names hosts in another way. */
    for (size_t host = 0; host < known; host++)
        if (names_find(listed, tally->hosts.names.items[host]) < 0)
            return;
    int index;
    for (size_t i = 0; i < listed->count; i++)
        roster_add(&tally->hosts, listed->items[i], &index, &ignored);
}

void tally_cards(struct tally *tally, const struct card *cards, int ranks,
                 const struct names *listed)
{
    *tally = (struct tally){cards, .host_of = allocate(ranks, sizeof(int)), .ranks = ranks};
    struct evidence evidence = {allocate(ranks, sizeof(bool)),
                                .hosts = allocate(ranks, sizeof(struct share))};
    enter_hosts(tally, &evidence, listed);
    weigh(tally, &evidence);
    /* MPI_Init can hang on a sound host for another's fault, so silence then proves nothing. */
    if (evidence.starting.count == 0) {
        blame_lonely(tally, &evidence);
        blame_cardless(tally, &evidence);
    }
    blame_ports(tally, &evidence);
    tally->summary = summarize(tally, &evidence);
    names_free(&evidence.starting);
    free(evidence.hosts);
    free(evidence.met);
}

bool tally_has_fault(const struct tally *tally)
{
    return tally->unreachable.count + tally->ports_down.count > 0;
}

void tally_free(struct tally *tally)
{
    roster_free(&tally->hosts);
    free(tally->host_of);
    names_free(&tally->unreachable);
    names_free(&tally->ports_down);
    free(tally->summary);
}
