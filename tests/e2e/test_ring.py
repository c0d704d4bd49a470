"""The ring module: delivery, injected faults, and rates on links whose true values are known."""
import os
import unittest

from groups import CHECKED, ONCE, GroupCase, leaf_and_spine

VARIANTS = ["sendrecv", "exchange"]
MIB = 1 << 20


class Ring(GroupCase):
    def test_delivery_on_few_and_many_ranks(self):
        sizes = ["--sizes", "0,1,63,64,4099,70001"]
        for mpi, ranks in ("mpich", 2), ("openmpi", 3):
            self.assert_delivered(self.sweep_rows("ring:all", *CHECKED, *sizes, mpi=mpi,
                                                  ranks=ranks), VARIANTS, 6)
        for ranks in 2, 4, 33:
            rows = self.simulated_rows(leaf_and_spine([ranks]), "ring:all", *ONCE, *sizes)
            self.assert_delivered(rows, VARIANTS, 6)
            self.assertEqual({(row["pattern"], row["ranks"]) for row in rows},
                             {("ring", str(ranks))})

    def test_cold_buffers_with_offsets_and_tails(self):
        rows = self.sweep_rows("ring:all", "--buffers", "cold", "--offset", "1,3", "--tail",
                               "--samples", "1", "--repeats", "6", "--sizes", "20001",
                               env={"HWLOC_SYNTHETIC": "l2:1(size=65536) core:2 pu:1",
                                    "HWLOC_THISSYSTEM": "1"})
        self.assert_delivered(rows, VARIANTS, 1)
        self.assertTrue(all(float(row["p99_us"]) > 0 for row in rows))

    @unittest.skipUnless(os.environ.get("PIPESWEEP_SLOW"), "takes 17 GiB; set PIPESWEEP_SLOW=1")
    def test_messages_past_2_gib(self):
        for mpi in "mpich", "openmpi":
            rows = self.sweep_rows("ring:all", *CHECKED, "--sizes", (2 << 30) + 3, mpi=mpi)
            self.assert_delivered(rows, VARIANTS, 1)

    def test_faults_are_caught(self):
        for variant in VARIANTS:
            for fault, saying in [("flip,1,1001,500", "offset 500:"), ("stale,0,1001", "rank 0 "),
                                  ("short,0,1001,3", "offset 998:"),
                                  ("overrun,1,1001,0", "offset 1001:")]:
                with self.subTest(variant=variant, fault=fault):
                    self.assert_caught(fault, f"ring:{variant}", *ONCE, "--sizes", "1001",
                                       saying=saying)

    def test_a_message_that_goes_the_wrong_way_is_caught(self):
        self.assert_caught("cross,0,1001", "ring:exchange", *ONCE, "--sizes", "1001",
                           saying="corrupt data at rank 1")
        self.assert_caught("reverse,0,1001 reverse,1,1001 reverse,2,1001", "ring:sendrecv", *ONCE,
                           "--sizes", "1001", saying="size 1001 bytes", ranks=3, mpi="openmpi")

    def test_a_surplus_empty_message_is_caught(self):
        self.assert_caught("twice,0,0,0", "ring:exchange", *ONCE, "--sizes", "0", saying="surplus")

    def test_the_rate_counts_every_message_once(self):
        """Each host's link carries one message each way in sendrecv, and two in exchange."""
        for ranks in 2, 5:
            rows = self.simulated_rows(leaf_and_spine([ranks], rate=1e9), "ring:all",
                                       "--sizes", "1M")
            for row, messages in zip(rows, (1, 2)):
                self.assert_close(row["time_us"], messages * MIB / 1000)
                self.assert_close(row["mb_per_s"], ranks * 1000)
                self.assert_close(row["msg_per_s"], ranks * 1e9 / MIB)

    def test_the_slowest_link_sets_the_time(self):
        fabric = leaf_and_spine([6], rate=1e9)
        fabric.hosts[3].send_rate = 2.5e8
        rows = self.simulated_rows(fabric, "ring:all", "--sizes", "1M", "--repeats", "8")
        for row, messages in zip(rows, (1, 2)):
            self.assert_close(row["time_us"], messages * MIB / 250)

    def test_the_variants_are_not_ranked_against_each_other(self):
        done = self.simulate(leaf_and_spine([3]), "ring:all", "--sizes", "1K,1M")
        self.assertIn("ring:exchange", done.stdout)
        self.assertNotIn("Fastest", done.stdout)
