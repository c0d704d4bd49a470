#include "fabric/cabling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "fabric/thresholds.h"
#include "fabric/tiers.h"

/* Where a switch's port leads. */
enum side {
    TO_HOSTS,
    DOWN,
    LEVEL,
    UP,
    SIDES
};

struct ports {
    int count[SIDES];
    struct port_speed fastest[SIDES];
    int uplinks;
    double uplink_mb_per_s; /* the fastest one's */
    double load;            /* what the other ports can carry together */
};

struct survey {
    const struct topology *topology;
    const int *group_of;
    struct tiers tiers;
    struct ports *ports; /* by switch */
    struct oddity *oddities;
    size_t count;
};

static void add_slow_port(struct survey *survey, struct oddity oddity,
                          const struct port_speed *speed, const struct port_speed *usual)
{
    oddity.mb_per_s = speed->mb_per_s;
    oddity.usual_mb_per_s = usual->mb_per_s;
    oddity.evidence = text_format("runs at %s, and its like at %s", speed->text, usual->text);
    *APPEND(survey->oddities, survey->count) = oddity;
}

static int count_value(const double *values, int count, double value)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += values[i] == value;
    return found;
}

/* The index of the commonest value; of two as common, the greater. */
static int commonest(const double *values, int count)
{
    int best = 0;
    int most = count_value(values, count, values[0]);
    for (int i = 1; i < count; i++) {
        int found = values[i] == values[best] ? 0 : count_value(values, count, values[i]);
        if (found > most || (found == most && values[i] > values[best])) {
            best = i;
            most = found;
        }
    }
    return best;
}

/* Puts the job's ports of one switch and group next to each other. */
static int compare_places(const void *first, const void *second, void *context)
{
    const struct survey *survey = context;
    const struct attachment *all = survey->topology->attachments;
    int a = *(const int *)first;
    int b = *(const int *)second;
    int order = all[a].switch_index - all[b].switch_index;
    return order ? order : survey->group_of[a] - survey->group_of[b];
}

/* A host's adapters can differ by design, so a port's like are the other hosts' adapters of the
 * same name, or failing that, any of theirs. The port itself comes first. */
static int find_like_ports(const struct attachment *all, int index, const int *place, int count,
                           int *like)
{
    int found = 0;
    like[found++] = index;
    for (int any_name = 0; any_name <= 1 && found == 1; any_name++)
        for (int i = 0; i < count; i++)
            if (strcmp(all[place[i]].host, all[index].host) != 0 &&
                (any_name || strcmp(all[place[i]].adapter, all[index].adapter) == 0))
                like[found++] = place[i];
    return found;
}

static void check_place(struct survey *survey, const int *place, int count)
{
    const struct attachment *all = survey->topology->attachments;
    int *like = allocate(count, sizeof *like);
    double *rates = allocate(count, sizeof *rates);
    for (int i = 0; i < count; i++) {
        const struct attachment *port = &all[place[i]];
        if (port->speed.mb_per_s == survey->ports[port->switch_index].fastest[TO_HOSTS].mb_per_s)
            continue;
        int found = find_like_ports(all, place[i], place, count, like);
        for (int j = 0; j < found; j++)
            rates[j] = all[like[j]].speed.mb_per_s;
        const struct port_speed *usual = &all[like[commonest(rates, found)]].speed;
        /* Several at one speed, and over a quarter, may be hosts of an older generation. */
        int sharing = count_value(rates, found, rates[0]);
        bool certain = sharing == 1 || 4 * sharing <= found;
        if (rates[0] < usual->mb_per_s)
            add_slow_port(survey, (struct oddity){ODD_HOST_PORT, place[i], .certain = certain},
                          &port->speed, usual);
    }
    free(rates);
    free(like);
}

static void check_host_ports(struct survey *survey)
{
    const struct topology *topology = survey->topology;
    int *order = allocate(topology->attachment_count, sizeof *order);
    int count = 0;
    for (size_t i = 0; i < topology->attachment_count; i++)
        if (survey->group_of[i] >= 0 && topology->attachments[i].speed.mb_per_s > 0)
            order[count++] = (int)i;
    qsort_r(order, count, sizeof *order, compare_places, survey);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_places(&order[first], &order[end], survey) == 0)
            end++;
        check_place(survey, order + first, end - first);
    }
    free(order);
}

static enum side side_of(const struct survey *survey, const struct cable *cable, int end)
{
    const struct standing *of = survey->tiers.of;
    int rise = of[cable->switches[!end]].tier - of[cable->switches[end]].tier;
    return rise > 0 ? UP : rise < 0 ? DOWN : LEVEL;
}

static const struct port_speed *faster(const struct port_speed *a, const struct port_speed *b)
{
    return a->mb_per_s >= b->mb_per_s ? a : b;
}

/* What the switch at one end reaches on ports like this cable's. With no other on that side, the
 * rest of its ports tell, and `alone` is set. */
static const struct port_speed *reached_at(const struct survey *survey, const struct cable *cable,
                                           int end, bool *alone)
{
    const struct ports *ports = &survey->ports[cable->switches[end]];
    enum side side = side_of(survey, cable, end);
    const struct port_speed *reached = &ports->fastest[side];
    if (ports->count[side] == 1) {
        *alone = true;
        for (int other = 0; other < SIDES; other++)
            reached = faster(reached, &ports->fastest[other]);
    }
    return reached;
}

static bool in_mesh(const struct survey *survey, const struct cable *cable)
{
    const struct standing *a = &survey->tiers.of[cable->switches[0]];
    const struct standing *b = &survey->tiers.of[cable->switches[1]];
    return a->tier == b->tier || (a->hosts > 0 && b->hosts > 0);
}

static long lanes(const struct port_speed *speed)
{
    return strtol(speed->text, NULL, 10);
}

/* How many cables of a mesh run at a rate. */
struct cable_class {
    double mb_per_s;
    size_t cables;
};

static struct cable_class *find_class(struct cable_class **classes, size_t *count, double mb_per_s)
{
    for (size_t i = 0; i < *count; i++)
        if ((*classes)[i].mb_per_s == mb_per_s)
            return &(*classes)[i];
    struct cable_class *added = APPEND(*classes, *count);
    added->mb_per_s = mb_per_s;
    return added;
}

/* A link runs as fast as the slower of its switches can, so a cable is odd only if both do better
 * elsewhere. That leaves an older leaf or spine alone. */
static void check_cables(struct survey *survey)
{
    const struct topology *topology = survey->topology;
    struct cable_class *classes = NULL;
    size_t class_count = 0;
    for (size_t i = 0; i < topology->cable_count; i++)
        if (in_mesh(survey, &topology->cables[i]))
            find_class(&classes, &class_count, topology->cables[i].speed.mb_per_s)->cables++;
    for (size_t i = 0; i < topology->cable_count; i++) {
        const struct cable *cable = &topology->cables[i];
        bool alone = false;
        const struct port_speed *a = reached_at(survey, cable, 0, &alone);
        const struct port_speed *b = reached_at(survey, cable, 1, &alone);
        const struct port_speed *usual = faster(a, b) == a ? b : a;
        double rate = cable->speed.mb_per_s;
        if (rate == 0 || rate >= usual->mb_per_s)
            continue;
        size_t sharing =
            in_mesh(survey, cable) ? find_class(&classes, &class_count, rate)->cables : 1;
        if (sharing >= CLASS_CABLES_MIN &&
            sharing * CLASS_SWITCHES_PER_CABLE >= topology->switch_count)
            continue;
        bool certain = sharing == 1 && (!alone || lanes(&cable->speed) < lanes(usual));
        add_slow_port(survey, (struct oddity){ODD_CABLE, (int)i, .certain = certain}, &cable->speed,
                      usual);
    }
    free(classes);
}

/* Marks, with the switch's own index, those that have an uplink to a switch that it has one to. */
static void mark_sharers(const struct tiers *tiers, int here, int *marks)
{
    const struct neighbours *neighbours = &tiers->neighbours;
    for (int i = neighbours->first[here]; i < neighbours->first[here + 1]; i++) {
        int upper = neighbours->switches[i];
        if (!tiers_is_uplink(tiers, here, upper) || marks[upper] == here)
            continue;
        marks[upper] = here;
        for (int j = neighbours->first[upper]; j < neighbours->first[upper + 1]; j++)
            if (tiers_is_uplink(tiers, neighbours->switches[j], upper))
                marks[neighbours->switches[j]] = here;
    }
}

/* A switch's like are in other pods, with uplinks as fast to the same switches; part-filled ones
 * count only if there are no others. The switch itself comes first. */
static int find_like_switches(const struct survey *survey, int here, int *marks, int *like)
{
    const struct standing *of = survey->tiers.of;
    const struct ports *own = &survey->ports[here];
    mark_sharers(&survey->tiers, here, marks);
    int found = 0;
    like[found++] = here;
    for (int any_load = 0; any_load <= 1 && found == 1; any_load++)
        for (int i = 0; i < (int)survey->topology->switch_count; i++) {
            const struct ports *other = &survey->ports[i];
            bool cabled_alike = own->uplinks == 0 ? of[i].island == of[here].island
                                                  : marks[i] == here && other->uplink_mb_per_s ==
                                                                            own->uplink_mb_per_s;
            if (cabled_alike && of[i].tier == of[here].tier && of[i].pod != of[here].pod &&
                !of[i].meshed && !of[i].aside &&
                (any_load || other->load >= FULL_SHARE * own->load))
                like[found++] = i;
        }
    return found;
}

/* Whether a switch may have been given fewer uplinks than `usual` for its fewer or older hosts. */
static bool fits_its_load(const struct ports *own, const struct ports *usual)
{
    double share = own->load / usual->load;
    double needed = share * usual->uplinks;
    return own->fastest[TO_HOSTS].mb_per_s != usual->fastest[TO_HOSTS].mb_per_s ||
           own->uplinks >= (share < FULL_SHARE ? floor(needed) : needed);
}

static void compare_uplinks(struct survey *survey, const int *like, int count)
{
    double *uplinks = allocate(count, sizeof *uplinks);
    for (int i = 0; i < count; i++)
        uplinks[i] = survey->ports[like[i]].uplinks;
    const struct ports *own = &survey->ports[like[0]];
    const struct ports *usual = &survey->ports[like[commonest(uplinks, count)]];
    for (int i = 0; i < count; i++)
        if (uplinks[i] == usual->uplinks && survey->ports[like[i]].load > usual->load)
            usual = &survey->ports[like[i]];
    /* Several switches do not lose the same number of cables, more than one, by chance. */
    bool planned = count_value(uplinks, count, uplinks[0]) > 1 && usual->uplinks > own->uplinks + 1;
    if (own->uplinks < usual->uplinks)
        *APPEND(survey->oddities, survey->count) = (struct oddity){
            .kind = ODD_UPLINKS,
            .index = like[0],
            .mb_per_s = own->uplinks * usual->uplink_mb_per_s,
            .usual_mb_per_s = usual->uplinks * usual->uplink_mb_per_s,
            .certain = !planned && !fits_its_load(own, usual),
            .evidence = text_format("has %d uplink%s, and %s like it have %d", own->uplinks,
                                    own->uplinks == 1 ? "" : "s",
                                    survey->tiers.of[like[0]].tier == 0 ? "leaves" : "switches",
                                    usual->uplinks),
        };
    free(uplinks);
}

static void check_uplinks(struct survey *survey)
{
    int count = (int)survey->topology->switch_count;
    int *marks = allocate(count, sizeof *marks);
    int *like = allocate(count, sizeof *like);
    memset(marks, -1, count * sizeof *marks);
    for (int i = 0; i < count; i++) {
        const struct standing *standing = &survey->tiers.of[i];
        if (standing->tier >= 0 && !standing->meshed && !standing->aside)
            compare_uplinks(survey, like, find_like_switches(survey, i, marks, like));
    }
    free(like);
    free(marks);
}

static void add_port(struct ports *ports, enum side side, const struct port_speed *speed,
                     bool uplink)
{
    ports->count[side]++;
    ports->fastest[side] = *faster(speed, &ports->fastest[side]);
    if (uplink) {
        ports->uplinks++;
        ports->uplink_mb_per_s = MAX(ports->uplink_mb_per_s, speed->mb_per_s);
    } else {
        /* Where no speed is known, this counts the ports. */
        ports->load += MAX(speed->mb_per_s, 1);
    }
}

size_t cabling_oddities(const struct topology *topology, const int *group_of,
                        struct oddity **oddities)
{
    *oddities = NULL;
    if (!topology->cabled)
        return 0;
    struct survey survey = {topology, group_of, tiers_find(topology, group_of),
                            allocate(topology->switch_count, sizeof *survey.ports)};
    for (size_t i = 0; i < topology->attachment_count; i++) {
        const struct attachment *attachment = &topology->attachments[i];
        add_port(&survey.ports[attachment->switch_index], TO_HOSTS, &attachment->speed, false);
    }
    for (size_t i = 0; i < topology->cable_count; i++) {
        const struct cable *cable = &topology->cables[i];
        for (int end = 0; end < 2; end++)
            add_port(&survey.ports[cable->switches[end]], side_of(&survey, cable, end),
                     &cable->speed,
                     tiers_is_uplink(&survey.tiers, cable->switches[end], cable->switches[!end]));
    }
    check_host_ports(&survey);
    check_cables(&survey);
    check_uplinks(&survey);
    free(survey.ports);
    tiers_free(&survey.tiers);
    *oddities = survey.oddities;
    return survey.count;
}

void oddities_free(struct oddity *oddities, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(oddities[i].evidence);
    free(oddities);
}
