"""The bcast module."""
from groups import CHECKED, ONCE, GroupCase, leaf_and_spine

VARIANTS = ["scatter-ring", "scatter-doubling", "scatter", "binomial", "native",
            "native-nonblocking"]
MIB = 1 << 20


class Delivery(GroupCase):
    def test_every_variant_on_mpich(self):
        for ranks in 2, 3, 5:
            with self.subTest(ranks=ranks):
                rows = self.sweep_rows("bcast:all", "--sizes", "0,2,100003", "--root", ranks - 1,
                                       *CHECKED, ranks=ranks)
                self.assert_delivered(rows, VARIANTS, 3)

    def test_every_variant_on_many_ranks(self):
        for ranks in 7, 16, 33:
            with self.subTest(ranks=ranks):
                rows = self.simulated_rows(leaf_and_spine([ranks]), "bcast:all", "--root", "0,5",
                                           "--sizes", "5,97,70001", *CHECKED)
                self.assert_delivered(rows, VARIANTS, 6)

    def test_open_mpi_with_cold_buffers_off_their_alignment(self):
        rows = self.sweep_rows("bcast:all", "--sizes", "97,1M", "--buffers", "cold", "--offset",
                               "1,3", *ONCE, ranks=3, mpi="openmpi")
        self.assert_delivered(rows, VARIANTS, 2)


class Timing(GroupCase):
    def test_time_is_the_slowest_ranks_and_leaves_the_barrier_out(self):
        fabric = leaf_and_spine([4], rate=1e9, latency_s=50e-6)
        fabric.host("node0003").receive_rate = 1e8
        row, = self.simulated_rows(fabric, "bcast:binomial", "--sizes", "1M", "--repeats", 3)
        # Two hops, 0 to 2 to 3. Rank 3 leaves the barrier one latency after the root.
        expected_us = (100 + MIB / 1e3) + (100 + MIB / 1e2)
        self.assertAlmostEqual(float(row["time_us"]), expected_us, delta=1)
        self.assert_close(row["mb_per_s"], MIB / expected_us)

    def test_the_scatters_rate_is_that_of_the_roots_link(self):
        row, = self.simulated_rows(leaf_and_spine([4], rate=1e9), "bcast:scatter", "--sizes", "4M",
                                   *ONCE)
        self.assert_close(row["mb_per_s"], 1000)

    def test_the_summary_says_where_the_scatter_overtakes_the_tree(self):
        done = self.simulate(leaf_and_spine([16]), "bcast:binomial", "bcast:scatter-ring",
                             "bcast:scatter", "--sizes", "64,1K,256K,1M")
        self.assertRegex(done.stdout, r"Fastest by size.*\n  among +bcast:binomial, "
                                      r"bcast:scatter-ring\n"
                                      r"  64 B to 1 KiB +bcast:binomial\n"
                                      r"  256 KiB to 1 MiB +bcast:scatter-ring\n$")


class Faults(GroupCase):
    def test_a_short_piece(self):
        self.assert_caught("short,0,500,1", "bcast:scatter", "--sizes", 1000, *ONCE,
                           saying="fewer than the 500 bytes due at offset 500")

    def test_a_piece_at_the_wrong_offset(self):
        self.assert_caught("stale,0,500", "bcast:scatter-ring", "--sizes", 1000, *CHECKED,
                           saying="rank 1")

    def test_a_flipped_bit(self):
        self.assert_caught("flip,1,1000,777", "bcast:native", "--sizes", 1000, *ONCE,
                           saying="offset 777")

    def test_a_message_sent_twice(self):
        self.assert_caught("twice,0,1000,0", "bcast:binomial", "--sizes", 1000, *CHECKED,
                           saying="a surplus message came from rank 0")

    def test_a_root_outside_the_job(self):
        self.assert_said_once(self.sweep("bcast", "--root", 2, status=2), "--root")
