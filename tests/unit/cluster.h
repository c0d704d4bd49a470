/* A leaf-and-spine cluster on paper, for tests of the verdict: its times follow from its links. */
#ifndef PIPESWEEP_TEST_CLUSTER_H
#define PIPESWEEP_TEST_CLUSTER_H

#include "unit.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/units.h"
#include "modules/support/random.h"
#include "verdict/folder.h"

#define PAPER_HOSTS 256
#define PAPER_RATE 12500.0 /* MB/s */

struct cluster {
    int hosts;
    int leaf_count;
    int leaf_of[PAPER_HOSTS];
    double rates[PAPER_HOSTS][2]; /* sending and receiving */
    double latency_us[PAPER_HOSTS];
    double uplink_rates[PAPER_HOSTS];
    double uplink_us[PAPER_HOSTS];
    int link[2];       /* a pair, which is slower by... */
    double link_share; /* ...this factor on its rate; 0 for none */
    uint64_t random;
    struct acceptance acceptance;
};

static inline double between(struct cluster *cluster, double low, double high)
{
    return low + (high - low) * (double)random_below(&cluster->random, 1000001) / 1e6;
}

/* Hosts n0, n1, ... with links that stray by 2%. The sizes end with 0. */
static inline void cluster_create(struct cluster *cluster, const int *sizes, double uplink_rate,
                                  double uplink_us, uint64_t seed)
{
    *cluster = (struct cluster){.random = seed};
    struct problem problem = {0};
    int index;
    for (; sizes[cluster->leaf_count]; cluster->leaf_count++) {
        cluster->uplink_rates[cluster->leaf_count] = uplink_rate * between(cluster, 0.98, 1.02);
        cluster->uplink_us[cluster->leaf_count] = uplink_us * between(cluster, 0.98, 1.02);
        for (int i = 0; i < sizes[cluster->leaf_count]; i++) {
            int host = cluster->hosts++;
            cluster->leaf_of[host] = cluster->leaf_count;
            cluster->rates[host][0] = PAPER_RATE * between(cluster, 0.98, 1.02);
            cluster->rates[host][1] = PAPER_RATE * between(cluster, 0.98, 1.02);
            cluster->latency_us[host] = between(cluster, 0.49, 0.51);
            char name[16];
            snprintf(name, sizeof name, "n%d", host);
            assert_true(readings_host(&cluster->acceptance.readings, name, &index, &problem));
        }
    }
    cluster->acceptance.criteria.tolerances = default_tolerances;
}

static inline void cluster_add_size(struct cluster *cluster, uint64_t bytes)
{
    int index;
    assert_true(readings_size(&cluster->acceptance.readings, bytes, &index, &(struct problem){0}));
}

static inline void cluster_tell_topology(struct cluster *cluster)
{
    struct topology *topology = &cluster->acceptance.criteria.topology;
    for (int leaf = 0; leaf < cluster->leaf_count; leaf++)
        APPEND(topology->switches, topology->switch_count)->name = text_format("s%d", leaf);
    for (int host = 0; host < cluster->hosts; host++)
        *APPEND(topology->attachments, topology->attachment_count) =
            (struct attachment){.host = text_copy(cluster->acceptance.readings.hosts.items[host]),
                                .switch_index = cluster->leaf_of[host]};
}

/* `sharing` is the number of flows on the sender's uplink and on the receiver's. */
static inline double cluster_time_us(const struct cluster *cluster, int src, int dst,
                                     uint64_t bytes, const int sharing[2])
{
    double latency_us = cluster->latency_us[src] + cluster->latency_us[dst];
    double rate = fmin(cluster->rates[src][0], cluster->rates[dst][1]);
    int leaves[] = {cluster->leaf_of[src], cluster->leaf_of[dst]};
    if (cluster->link_share > 0 && src + dst == cluster->link[0] + cluster->link[1] &&
        (src == cluster->link[0] || src == cluster->link[1]))
        rate *= cluster->link_share;
    for (int end = 0; leaves[0] != leaves[1] && end < 2; end++) {
        latency_us += cluster->uplink_us[leaves[end]];
        rate = fmin(rate, cluster->uplink_rates[leaves[end]] / sharing[end]);
    }
    return latency_us + (double)bytes / rate;
}

static inline int compare_texts(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

/* The failures, as "host n1, link n2 n3" in the order of the names. The caller frees the text. */
static inline char *failures_of(const struct verdict *verdict)
{
    struct names failures = {0};
    for (size_t i = 0; i < verdict->findings.count; i++) {
        const struct finding *finding = &verdict->findings.items[i];
        if (finding->severity == SEVERITY_FAIL)
            sentence_add(&failures, "%s%s%s", kind_names[finding->kind],
                         *finding->subject ? " " : "", finding->subject);
    }
    if (failures.count > 0)
        qsort(failures.items, failures.count, sizeof *failures.items, compare_texts);
    char *text = names_join(&failures, ", ");
    names_free(&failures);
    return text;
}

#endif
