/* Every number that a verdict turns on, with its reason. docs/verdict.md explains the rules. */
#ifndef PIPESWEEP_THRESHOLDS_H
#define PIPESWEEP_THRESHOLDS_H

/* The user's tolerances, unless given. Sites fail bandwidth at 5 to 10% and latency at 15 to 20%,
 * and a sound link's payload is a little over 90% of its line rate. */
#define DEFAULT_TOLERANCES                                                                         \
    (struct tolerances)                                                                            \
    {                                                                                              \
        .bandwidth = 0.1, .warning = 0.05, .latency = 0.2, .line_share = 0.9                       \
    }
/* Latency has no warning of its own. It comes at this share of the tolerance, so that a host on
 * the edge is seen. */
#define LATENCY_WARNING_SHARE 0.75
/* A reading exactly at a tolerance is beyond it, and one exactly at a limit meets it, however six
 * digits have rounded them. */
#define ROUNDING 1e-6

/* A slow reading counts once it has stayed slow this often by itself. With a link disturbed 5% of
 * the time, that and the readings before it happen to one pair in 60 million. */
#define RETESTS 4
/* The retests are spread over this long, to outlast a dip. A soak test allows them at most this
 * share of its duration. */
#define RETEST_SPAN_S 0.25
#define RETEST_SPAN_SHARE 0.1
/* One slow partner could be the way between the two, so a host is slow with this many. */
#define WITNESSES 2
/* Where leaves are unknown, one slow cable can make a host receive slowly from all but its own
 * leaf. This many partners find one of those in 98% of fabrics of 32 leaves. */
#define BLIND_WITNESSES 128

/* A median of fewer hosts or leaves than this cannot tell which of them is the odd one. */
#define PEERS_LEAST 3
/* Hosts that are slow together are their switch's fault from this many on. */
#define SWITCH_HOSTS_LEAST 4
/* A pair is held to its slower host's best reading, which it can miss by this much by chance. */
#define SCATTER 1.03
/* A fault explains the pairs behind it unless they are this much slower still. */
#define CLEARLY_WORSE 1.5
/* A reading this close to the usual one met no contention, since sharing a cable halves a rate. */
#define UNDISTURBED 1.05

/* Of a host's pairs that were slow under load, this many are tried on quiet cables. A leaf has no
 * more cables than hosts, so they all miss one given cable with a chance of e^-12. */
#define SAMPLES_A_HOST 12
/* With routes, a cable that no fast reading has crossed is tried with this many different pairs,
 * so that the other cables on their ways drop out. */
#define CABLE_TRIES 3

/* A further switch adds at least a tenth to a latency. Hosts and cables alike differ by less, and
 * the least of many readings by 3%. */
#define HOP_CLASS_WIDTH 1.08
#define HOP_CLASS_NOISE 1.03
/* The fastest switches take 90 ns, and a way between leaves has two more than one within. */
#define HOP_LEAST_US 0.05
/* A hop must also stand out from the noise. This takes the median deviation of half a sum of three
 * readings to the whole range of one. */
#define NOISE_MULTIPLE 10
/* In a dragonfly or torus, far more than this share of distances lies between a tree's classes. */
#define MISFIT_SHARE 0.1
/* Cables between switches differ by tens of metres, at 5 ns each. So a way between leaves gets the
 * tolerance of at least this latency, which at 20% is 45 m on each of its two cables. */
#define CABLED_LATENCY_US 2.25
/* A leaf may be this many times as far as others are from each other, behind a further switch. */
#define REMOTE_MOST 3

/* A cut that carries too little is loaded this often, with other partners, before it fails. */
#define LOAD_ATTEMPTS 3
/* Without routes, this many probes of a level show whether flows collide, and on how fast a cable.
 */
#define SCOUTING_PROBES 16
/* Where cables are faster than a host's link, a probe fills a given one about one time in three. */
#define PROBES_A_CUT 12
/* Among more flows than this on one cable, the share of one is lost in the scatter. */
#define CROWD_MOST 16
/* So many crowds in a row that turn out to be on several cables end the search for a wider one. */
#define CROWD_TRIES 8
/* Fixed routes share cables unevenly by chance. With n flows for each host link's worth of
 * capacity, that costs a sound cut at most this much over n. */
#define ROUTE_LUCK 1.5
/* Flows whose rates stray less than this share from their mean met no such luck. */
#define EVEN_FLOWS 0.1
/* Load halves the rate of more pairs within a leaf than this only if it is several switches. */
#define CROWDED_SHARE 0.03
/* Where no leaves show, hosts that load slows this much more than the rest hide a narrow cut. */
#define UNEVEN_LOAD 1.25

/* In ibnetdiscover's output, a switch with less than this share of another's load is part-filled,
 * not just short of a host. */
#define FULL_SHARE 0.75
/* In a torus or dragonfly, so many slower cables are a class of their own: at least three, and one
 * for every eight switches. */
#define CLASS_CABLES_MIN 3
#define CLASS_SWITCHES_PER_CABLE 8

/* Packet headers and flow control leave this share of a PCIe link for data. */
#define PCIE_PAYLOAD_SHARE 0.85
/* Smaller messages need not fill a port, so its own rate is no line rate for them. */
#define PORT_RATE_BYTES_LEAST (1 << 20)
/* A port has carried a host's traffic with this share of its bytes. Split over two ports, it has
 * half; the rest is for other programs. */
#define OWN_PORT_SHARE 0.75

/* Every pair sends both ways, so a port that has sent less than this share of what it received, or
 * the reverse, has had one direction go another way. */
#define ONE_WAY_SHARE 0.1
/* On all adapters together, the typical host is at this rank among its like. It is above the median
 * since a slow host also slows its partners. */
#define TOGETHER_TYPICAL 0.75

/* A soak test holds each pass to the median of this many first sound ones, not to its luckiest. */
#define HISTORY_PASSES 5

#endif
