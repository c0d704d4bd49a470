"""The irregular module."""
from groups import CHECKED, ONCE, GroupCase, leaf_and_spine

VARIANTS = ["planned", "alltoallv", "neighbor", "plan-reduce", "plan-consensus"]
SIMULATED = [variant for variant in VARIANTS if variant != "neighbor"]
PATTERNS = {
    "empty": ["--items", 0],
    "self-only": ["--neighbors", 0],
    "all-to-one": ["--skew", 100],
    "dense": ["--neighbors", 1000, "--items", 200],
    "sparse, with idle ranks": ["--neighbors", 1, "--items", 1, "--skew", 30],
}
BOTH_SIZES = ["--item-sizes", "same,varying"]


class Delivery(GroupCase):
    def test_every_variant_on_mpich(self):
        for ranks in 2, 3, 5:
            with self.subTest(ranks=ranks):
                rows = self.sweep_rows("irregular:all", "--sizes", "1,5000", "--item-sizes",
                                       "varying", "--neighbors", 2, *CHECKED, ranks=ranks)
                self.assert_delivered(rows, VARIANTS, 2)

    def test_every_pattern_on_mpich(self):
        for name, pattern in PATTERNS.items():
            with self.subTest(name):
                rows = self.sweep_rows("irregular:all", "--sizes", "0,3,1000", *pattern,
                                       *BOTH_SIZES, *CHECKED)
                self.assert_delivered(rows, VARIANTS, 6)

    def test_every_pattern_on_open_mpi(self):
        rows = self.sweep_rows("irregular:all", "--sizes", "1,3000", "--items", "0,1,40",
                               "--neighbors", "0,2,6", "--skew", "0,100", *BOTH_SIZES, *CHECKED,
                               ranks=7, mpi="openmpi")
        self.assert_delivered(rows, VARIANTS, 72)

    def test_every_pattern_on_33_ranks(self):
        for name, pattern in PATTERNS.items():
            with self.subTest(name):
                rows = self.simulated_rows(leaf_and_spine([16, 16, 1]), "irregular:all", "--sizes",
                                           7, "--item-sizes", "varying", *pattern, *CHECKED)
                self.assert_delivered(rows, SIMULATED, 1)

    def test_consensus_waits_for_a_distant_sender(self):
        fabric = leaf_and_spine([5])
        fabric.host("node0003").send_rate = 1e5
        rows = self.simulated_rows(fabric, "irregular:plan-consensus", "--sizes", 8, *CHECKED)
        self.assert_delivered(rows, ["plan-consensus"], 1)


class Results(GroupCase):
    def test_time_and_rates_of_all_to_one(self):
        row, = self.simulated_rows(leaf_and_spine([5], rate=1e8), "irregular", "--skew", 100,
                                   "--items", 10, "--sizes", 10000, *ONCE)
        self.assert_close(row["time_us"], 4000)  # four ranks' items over the hot rank's link
        self.assert_close(row["mb_per_s"], 5 * 10 * 10000 / 4000)
        self.assert_close(row["msg_per_s"], 5 * 10 / 4000e-6)

    def test_planning_and_the_barrier_are_timed_apart_from_the_exchange(self):
        plain, barrier, plan = self.simulated_rows(
            leaf_and_spine([4], latency_s=50e-6), "irregular:planned", "irregular:plan-reduce",
            "--barrier", "off,on", "--neighbors", 0, "--sizes", 8, *ONCE)
        self.assertLess(float(plain["time_us"]), 1)
        self.assertGreater(float(barrier["time_us"]), 100)
        self.assertGreater(float(plan["time_us"]), 100)
        self.assertEqual(plan["mb_per_s"], "")

    def test_simgrid_refuses_neighbor_with_the_reason(self):
        done = self.simulate(leaf_and_spine([2]), "irregular:neighbor", status=2)
        self.assert_said_once(done, "no graph communicators")

    def test_what_cannot_fit_is_refused(self):
        done = self.sweep("irregular", "--sizes", "1G", "--items", 100000, status=2)
        self.assert_said_once(done, "of memory", "--items")
        done = self.sweep("irregular:alltoallv", "--sizes", "20M", "--skew", 100, status=2)
        self.assert_said_once(done, "2 GiB", "--items")


class Faults(GroupCase):
    ALL_TO_ONE = ["--skew", 100, "--items", 10, "--sizes", 8]

    def test_a_missing_item(self):
        self.assert_caught("short,1,80,8", "irregular", *self.ALL_TO_ONE, *ONCE,
                           saying="offset 152")

    def test_items_sent_twice(self):
        self.assert_caught("twice,1,80,0", "irregular", *self.ALL_TO_ONE, *CHECKED,
                           saying="a surplus message came from rank 1")

    def test_a_flipped_bit(self):
        self.assert_caught("flip,0,0,99", "irregular:alltoallv", *self.ALL_TO_ONE, *ONCE,
                           saying="offset 99")

    def test_a_wrong_plan(self):
        for count, saying in (9, "lacks items of rank 1"), (11, "11 items from rank 1"):
            self.assert_caught(f"miscount,1,4,{count}", "irregular:plan-consensus",
                               *self.ALL_TO_ONE, *ONCE, saying=saying)
