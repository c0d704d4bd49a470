/* A sound job only musters. While that lasts, the ranks call each other, and then hand in cards
 * that say whom they heard. Two clerks, the first rank and the last, collect those by MPI and from
 * the box. The one that knows most goes first, and ends the job. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "accept/roll/box.h"
#include "accept/roll/roll.h"
#include "accept/session.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cluster/launcher.h"
#include "cluster/watchdog.h"
#include "fabric/hostlist.h"
#include "modules/support/polling.h"

#define STEPS_A_TIMEOUT 12
#define LEAST_STEP_S 0.5
/* The clerks take turns: each if it holds most cards, then each if it does not. A turn is long
 * enough to end the job. */
#define TURNS 4
#define LEAST_TURN_S 2

/* When each thing is done. */
enum step {
    STEP_CALL_PARTNERS = 1,
    STEP_CALL_ALL, /* only a rank that has heard no other host */
    STEP_HAND_IN,
    /* From here on, a fault that every card bears out ends the job: an MPI may give up on a dead
     * peer before the timeout does. Anything else may be a rank that is slow to start. */
    STEP_PROOF,
    STEP_DEADLINE = 10,
};

enum tag {
    TAG_CALL = CONTROL_TAGS,
    TAG_CARD,
};

struct roll {
    MPI_Comm comm;
    int ranks;
    const struct launch *launch;
    const struct problem *problem;
    double step_s;
    double turn_s;
    double started_s;
    double handed_in_s;
    struct card card;
    struct card sent[2]; /* by tag: a send's buffer must not change */
    MPI_Request *sends;
    size_t send_count;
    struct card *cards; /* a clerk's, by rank */
    char *box;
    bool boxed;
};

static struct card own_card(const struct job *job, int rank, const char *name)
{
    struct card card = {.rank = rank, .rail = -1};
    snprintf(card.host, sizeof card.host, "%s", name);
    const struct adapters *adapters = &job->adapters;
    for (size_t i = 0; i < adapters->count && card.port_count < RAILS_MAX; i++) {
        const struct adapter *adapter = &adapters->items[i];
        if (!adapter->wanted)
            continue;
        card.rail = adapter == adapters->own ? card.port_count : card.rail;
        struct card_port *port = &card.ports[card.port_count++];
        memcpy(port->name, adapter->name, sizeof port->name);
        port->down = adapter->down;
    }
    return card;
}

/* Synchronous, so that none is left over if the ranks do meet. */
static void send_card(struct roll *roll, int rank, enum tag tag)
{
    MPI_Request request;
    if (rank != roll->card.rank &&
        MPI_Issend(&roll->sent[tag - TAG_CALL], sizeof(struct card), MPI_CHAR, rank, tag,
                   roll->comm, &request) == MPI_SUCCESS)
        *APPEND(roll->sends, roll->send_count) = request; // NOLINT: it is tested in all_sent
}

static bool all_sent(struct roll *roll)
{
    for (int done = 1; done && roll->send_count > 0; roll->send_count -= done)
        MPI_Test(&roll->sends[roll->send_count - 1], &done, MPI_STATUS_IGNORE);
    return roll->send_count == 0;
}

static void listen_for(struct roll *roll, enum tag tag)
{
    struct card *own = &roll->card;
    for (;;) {
        int sent = 0;
        struct card card;
        MPI_Iprobe(MPI_ANY_SOURCE, tag, roll->comm, &sent, MPI_STATUS_IGNORE);
        if (!sent || MPI_Recv(&card, sizeof card, MPI_CHAR, MPI_ANY_SOURCE, tag, roll->comm,
                              MPI_STATUS_IGNORE) != MPI_SUCCESS)
            return;
        if (strcmp(card.host, own->host) != 0 && !card_has_heard(own, card.rank) &&
            own->heard_count < (int)COUNT_OF(own->heard))
            own->heard[own->heard_count++] = card.rank;
        if (tag == TAG_CARD)
            roll->cards[card.rank] = card;
    }
}

/* The hosts of the srun that has started these very ranks, if there is one. */
static struct names listed_hosts(int ranks)
{
    const char *list = getenv("SLURM_STEP_NODELIST");
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    struct names hosts = {0};
    if (list && tasks && strtol(tasks, NULL, 10) == ranks &&
        !hostlist_expand(list, HOSTS_MAX, &hosts, &(struct problem){0}))
        names_free(&hosts);
    return hosts;
}

static _Noreturn void end_job(const struct roll *roll, const struct tally *tally)
{
    struct problem problem = *roll->problem;
    if (problem.status == STATUS_DONE)
        roll_record(tally, roll->launch, &problem);
    watchdog_abort(&problem);
}

/* False if the other clerk has taken over. */
static bool take_turn(struct roll *roll, int step)
{
    int rank = roll->card.rank;
    int ranks = roll->ranks;
    roll->cards[rank] = roll->card;
    box_read(roll->box, roll->cards, ranks, rank, roll->handed_in_s - roll->started_s);
    struct names listed = listed_hosts(ranks);
    struct tally tally;
    tally_cards(&tally, roll->cards, ranks, &listed);
    names_free(&listed);
    bool proven = tally.missing == 0 && tally_has_fault(&tally);
    int turn = (2 * tally.missing < ranks ? 0 : TURNS / 2) + (rank != 0);
    bool due = (step - (proven ? STEP_PROOF : STEP_DEADLINE)) * roll->step_s >= turn * roll->turn_s;
    if (due && (!roll->boxed || box_claim(roll->box, ranks, rank)))
        end_job(roll, &tally);
    tally_free(&tally);
    return !due;
}

/* False once this rank has nothing left to do but answer. */
static bool take_step(struct roll *roll, int step)
{
    int ranks = roll->ranks;
    int partners[PARTNERS_MAX];
    switch (step) {
    case STEP_CALL_PARTNERS:
        for (int i = roll_partners(roll->card.rank, ranks, partners); i-- > 0;)
            send_card(roll, partners[i], TAG_CALL);
        return true;
    case STEP_CALL_ALL:
        for (int rank = 0; roll->card.heard_count == 0 && rank < ranks; rank++)
            send_card(roll, rank, TAG_CALL);
        return true;
    case STEP_HAND_IN:
        roll->sent[1] = roll->card;
        send_card(roll, 0, TAG_CARD);
        send_card(roll, ranks - 1, TAG_CARD);
        roll->boxed = box_put(roll->box, &roll->card);
        roll->handed_in_s = clock_seconds();
        return roll->cards;
    default:
        return take_turn(roll, step);
    }
}

/* Lets the clerks tell a rank that is slow to start from one that is gone. */
static void on_slow_start(void *context, enum danger danger, const struct problem *cause)
{
    (void)cause;
    struct roll *roll = context;
    if (danger == DANGER_STALL)
        roll->boxed = box_put(roll->box, &roll->card);
    else if (danger == DANGER_END && roll->card.rank == 0)
        box_claim(roll->box, roll->ranks, 0);
    else if (danger == DANGER_END)
        box_withdraw(roll->box, roll->card.rank);
}

/* A process has one, as it has one watchdog. */
static struct roll the_roll;

static void before_mpi(const struct job *job, const struct launch *launch)
{
    const struct request *request = launch->context;
    struct launcher launcher = launcher_detect();
    char name[sizeof the_roll.card.host] = {0};
    gethostname(name, sizeof name - 1);
    the_roll = (struct roll){
        .launch = launch,
        .ranks = (int)launcher.ranks,
        .step_s = fmax(launch->timeout_s / STEPS_A_TIMEOUT, LEAST_STEP_S),
        .card =
            own_card(job, (int)launcher.rank, launcher_node_name() ? launcher_node_name() : name),
        .turn_s = fmax(launch->timeout_s / STEPS_A_TIMEOUT, LEAST_TURN_S),
        .started_s = clock_seconds(),
        .box = box_path(request->folder),
    };
    the_roll.card.starting = true;
    watchdog_on_danger(on_slow_start, &the_roll);
}

static void call_roll(const struct job *job, const char *own_name, const struct problem *problem)
{
    watchdog_on_danger(NULL, NULL);
    struct roll *roll = &the_roll;
    const struct control *control = &job->control;
    roll->comm = control->comm;
    roll->ranks = control->ranks;
    roll->problem = problem;
    roll->sent[0] = roll->card = own_card(job, control->rank, own_name);
    if (control->rank == 0 || control->rank == control->ranks - 1)
        roll->cards = allocate(control->ranks, sizeof *roll->cards);
    watchdog_doing("calling the roll");
    watchdog_waiting(STEP_DEADLINE * roll->step_s + TURNS * roll->turn_s, !roll->cards);

    struct muster muster = {0};
    unsigned polls = 0;
    double due_s = clock_seconds() + roll->step_s;
    for (int step = 1; !control_muster(control, &muster, all_sent(roll)); polling_pause(&polls)) {
        listen_for(roll, TAG_CALL);
        listen_for(roll, TAG_CARD);
        /* From the end of the last step, so that a rank which was held up still listens. */
        if (clock_seconds() > due_s)
            due_s = take_step(roll, step++) ? clock_seconds() + roll->step_s : INFINITY;
    }
    if (roll->boxed)
        box_withdraw(roll->box, control->rank);
    free(roll->box);
    free(roll->cards);
    free(roll->sends);
}

const struct roll_call *const roll_call = &(const struct roll_call){before_mpi, call_roll};
