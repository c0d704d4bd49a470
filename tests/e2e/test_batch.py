"""The batch module."""
from collections import Counter

from groups import CHECKED, ONCE, GroupCase, leaf_and_spine

VARIANTS = ["batched", "routed", "direct"]


def unequal_hosts(round_robin=True):
    return leaf_and_spine([2, 1], ranks_per_host=[3, 1, 4], round_robin=round_robin)


class Delivery(GroupCase):
    def test_every_variant_on_mpich(self):
        for ranks in 2, 3, 5:
            with self.subTest(ranks=ranks):
                rows = self.sweep_rows("batch:all", "--sizes", "0,1,8,100,9000", "--records", 1500,
                                       *CHECKED, ranks=ranks)
                self.assert_delivered(rows, VARIANTS, 5)

    def test_every_variant_on_33_ranks_with_fewer_records_than_ranks_and_more(self):
        rows = self.simulated_rows(leaf_and_spine([11], ranks_per_host=[3]), "batch:all", "--sizes",
                                   24, "--batch-size", 50, "--records", "1,70", *CHECKED)
        self.assert_delivered(rows, VARIANTS, 2)

    def test_no_deadlock_past_the_eager_limit(self):
        for mpi in "mpich", "openmpi":
            with self.subTest(mpi=mpi):
                rows = self.sweep_rows("batch:all", "--sizes", "20K,300K", "--records", 100,
                                       "--batch-size", "256K", *CHECKED, ranks=3, mpi=mpi)
                self.assert_delivered(rows, VARIANTS, 2)

    def test_no_deadlock_in_routing_when_no_send_is_buffered(self):
        for round_robin in False, True:
            rows = self.simulated_rows(
                unequal_hosts(round_robin), "batch:routed", "--sizes", "8,40K,200K", "--records",
                60, "--batch-size", "128K", *CHECKED, settings=["smpi/send-is-detached-thresh:0"])
            self.assert_delivered(rows, ["routed"], 3)


class Messages(GroupCase):
    def traced(self, fabric, *arguments):
        """How often each (source, destination, bytes) was sent in one operation."""
        self.simulate(fabric, *arguments, *CHECKED, settings=[
            "tracing:yes", "tracing/smpi:yes", "tracing/smpi/format:TI", "tracing/filename:trace"])
        sends = Counter()
        for name in (self.folder / "trace").read_text().split():
            for words in map(str.split, (self.folder / name).read_text().splitlines()):
                if words[1] == "isend":
                    sends[int(words[0]), int(words[2]), int(words[4])] += 1
        return sends

    def test_routed_batches_enter_a_host_by_its_first_rank_which_hands_them_on(self):
        fabric = unequal_hosts()
        host = fabric.placement()
        ranks = range(len(host))
        arguments = ["--sizes", 8, "--records", 200]  # one batch from each rank to each other

        def routes(variant):
            sends = self.traced(fabric, variant, *arguments)
            return Counter((source, target) for source, target, _ in sends.elements())

        straight = routes("batch:batched")
        self.assertEqual(set(straight), {(a, b) for a in ranks for b in ranks if a != b})
        expected = Counter()
        for (source, target), count in straight.items():
            first = host.index(host[target])
            if host[source] == host[target] or target == first:
                expected[source, target] += count
            else:
                expected[source, first] += count
                expected[first, target] += count
        self.assertNotEqual(expected, straight)
        self.assertEqual(routes("batch:routed"), expected)

    def test_a_batch_leaves_when_the_next_record_would_not_fit(self):
        sends = self.traced(leaf_and_spine([2]), "batch", "--sizes", "30,101", "--records", 10,
                            "--batch-size", 100)
        operations = sends[0, 1, 30]
        self.assertGreater(operations, 0)
        self.assertEqual({size: count / operations for (source, _, size), count in sends.items()
                          if source == 0}, {90: 3, 30: 1, 101: 10})


class Results(GroupCase):
    def test_time_is_per_record_and_rates_are_over_all_ranks(self):
        row, = self.simulated_rows(leaf_and_spine([2], rate=1e8), "batch", "--sizes", 100,
                                   "--records", 8000, *ONCE)
        self.assert_close(row["time_us"], 1)
        self.assert_close(row["msg_per_s"], 2e6)
        self.assert_close(row["mb_per_s"], 200)

    def test_batch_sizes_are_curves_that_the_summary_ranks(self):
        fabric = leaf_and_spine([2], latency_s=5e-6)
        arguments = ["batch", "batch:direct", "--sizes", 8, "--records", 500, "--batch-size",
                     "16,4096"]
        self.assertEqual([row["options"] for row in self.simulated_rows(fabric, *arguments)],
                         ["batch-size=16 records=500", "batch-size=4K records=500", "records=500"])
        self.assertRegex(self.simulate(fabric, *arguments).stdout,
                         r"Fastest by size.*\n  8 B +batch:batched batch-size=4K")

    def test_the_default_count_suits_large_records(self):
        self.assert_delivered(self.sweep_rows("batch:all", "--sizes", "4M", *ONCE), VARIANTS, 1)

    def test_what_cannot_fit_is_refused(self):
        for size in "1M", "1000G":
            done = self.sweep("batch", "--sizes", size, "--records", 4000000000, status=2)
            self.assert_said_once(done, "of memory", "--records")


class Faults(GroupCase):
    def test_a_batch_sent_twice(self):
        for number, saying in (0, "rank 1"), (2, "a surplus message came from rank 0"):
            self.assert_caught(f"twice,0,80,{number}", "batch", "--sizes", 8, "--records", 30,
                               "--batch-size", 80, *CHECKED, saying=saying)

    def test_one_record_in_place_of_another(self):
        self.assert_caught("stale,1,8", "batch:direct", "--sizes", 8, "--records", 30, *CHECKED,
                           saying="offset 8:")

    def test_a_batch_cut_within_a_record(self):
        self.assert_caught("short,0,80,3", "batch", "--sizes", 8, "--records", 30, "--batch-size",
                           80, *ONCE, saying="ends within a record")
