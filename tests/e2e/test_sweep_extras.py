"""What a sweep adds to its curves: rank counts, `all`, the mean, overlap, steps and contention."""
import os
import re
import sys

from groups import CHECKED, ONCE, GroupCase, leaf_and_spine
from harness import BUILD, launcher, program, read_notes, read_rows


class RankCounts(GroupCase):
    def test_each_count_gives_what_a_launch_of_that_size_gives(self):
        arguments = ["bcast:binomial", "collective:allgather", "ring", "--sizes", "64K",
                     "--samples", "1"]
        rows = self.simulated_rows(leaf_and_spine([8]), *arguments, "--ranks", "2,5,8")
        self.assertEqual(read_notes(self.folder / "rows.csv")["groups"],
                         "2 ranks on 2 hosts | 5 ranks on 5 hosts | 8 ranks on 8 hosts")
        for ranks in 2, 5, 8:
            alone = self.simulated_rows(leaf_and_spine([ranks]), *arguments)
            within = [row for row in rows if row["ranks"] == str(ranks)]
            self.assertEqual(len(within), 3)
            for ours, theirs in zip(within, alone):
                self.assert_close(ours["time_us"], float(theirs["time_us"]), 0.03)
                self.assert_close(ours["mb_per_s"], float(theirs["mb_per_s"]), 0.03)

    def test_pairs_are_added_and_an_odd_count_repeats_no_curve(self):
        rows = self.simulated_rows(leaf_and_spine([8], rate=1e9), "--sizes", "1M",
                                   "--ranks", "2,3,6", *ONCE)
        self.assertEqual([row["ranks"] for row in rows], ["2", "6"])
        for row in rows:
            self.assert_close(row["mb_per_s"], 500 * int(row["ranks"]))
        self.assertEqual(read_notes(self.folder / "rows.csv")["unpaired"].count("sits out"), 2)

    def test_one_slow_pair_sets_the_time_and_only_its_share_of_the_mean(self):
        fabric = leaf_and_spine([4], rate=1e9)
        fabric.hosts[1].send_rate = 2.5e8
        row, = self.simulated_rows(fabric, "--sizes", "1M", "--pattern", "stream", *ONCE)
        self.assert_close(row["time_us"], 4 * 1048.6)
        self.assert_close(row["time_mean_us"], 2.5 * 1048.6)

    def test_every_module_delivers_among_fewer_ranks_than_were_started(self):
        rows = self.sweep_rows("all", "--sizes", "1000", "--ranks", "2,4", *CHECKED, ranks=5,
                               mpi="openmpi")
        modules = re.findall(r"^(\w+): ", self.pipesweep("modules").stdout, re.MULTILINE)
        self.assertEqual({row["module"] for row in rows}, set(modules))
        self.assertEqual({row["status"] for row in rows}, {"verify"})
        self.assertEqual(
            [(row["variant"], row["ranks"]) for row in rows if row["module"] == "collective"],
            [(variant, ranks) for variant in ("allreduce", "reduce", "allgather", "alltoall",
                                              "barrier") for ranks in "24"])

    def test_a_count_that_cannot_be_had_is_refused(self):
        for count, words in ("2,4", "more than the 2"), ("0", "--ranks"), ("two", "--ranks"), \
                ("2,1", "with --ranks 1"):
            self.assert_said_once(self.sweep("--ranks", count, status=2), words)


class Ring(GroupCase):
    def test_an_uneven_start_does_not_add_to_the_latency(self):
        for hosts in 2, 7:
            row, = self.simulated_rows(leaf_and_spine([hosts], latency_s=500e-6), "ring",
                                       "--sizes", "8")
            self.assert_close(row["time_us"], 1000, 0.025)
            self.assert_close(row["time_mean_us"], 1000, 0.025)


class Delayed(GroupCase):
    def delayed_row(self, delays, *arguments):
        """Each rank has its own delays, as tests/faults/delays.c takes them."""
        words = [f"LD_PRELOAD={BUILD / 'mpich/tests/libdelays.so'}", program(), "sweep", *arguments,
                 "--sizes", "1K", "--samples", "31", "--repeats", "1", "-o", "rows.csv"]
        self.execute([*launcher("mpich", 1), "env", f"DELAYS={delays[0]}", *words, ":",
                      "-n", "1", "env", f"DELAYS={delays[1]}", *words])
        return read_rows(self.folder / "rows.csv")[0]

    def test_one_late_rank_sets_the_time_and_half_of_the_mean(self):
        row = self.delayed_row(["0,0,0", "0,0,400"], "collective:iallreduce")
        self.assertGreater(float(row["time_us"]), 400)
        self.assert_close(row["time_mean_us"], float(row["time_us"]) / 2, 0.15)

    def test_only_what_passes_by_itself_is_hidden(self):
        for operand, delays, hidden in (("mpi", "0,400,0", 100), ("mpi", "400,0,0", 0),
                                        ("collective:iallreduce", "100,200,100", 50)):
            row = self.delayed_row([delays] * 2, operand, "--overlap")
            self.assertAlmostEqual(float(row["overlap_percent"]), hidden, delta=15, msg=delays)

    def test_what_takes_the_core_from_the_computation_is_not_hidden(self):
        row = self.delayed_row(["0,400,0,signal"] * 2, "collective:iallreduce", "--overlap")
        self.assertLess(float(row["overlap_percent"]), 25)

    def test_what_cannot_overlap_is_refused(self):
        for arguments in (["collective:allreduce"], ["--pattern", "pingpong"], ["--verify"]):
            self.assert_said_once(self.sweep(*arguments, "--overlap", status=2), "--overlap")


class Steps(GroupCase):
    def find(self, factors, *arguments):
        done = self.simulate(leaf_and_spine([2]), "--sizes", "1K:64K", "-o", "rows.csv", *arguments,
                             settings=["network/model:SMPI", "smpi/bw-factor:0:1",
                                       f"smpi/lat-factor:{factors}"])
        return re.findall(r"step .* at (\d+) B, .* at (\d+) B", done.stdout)

    def test_a_rise_and_a_fall_are_found_to_the_byte_and_add_no_rows(self):
        # SimGrid adds 16 bytes to a message, and a factor holds above its size.
        for buffers in "bounce", "reuse":
            self.assertEqual(self.find("0:1;2382:3;20015:1.5", "--buffers", buffers),
                             [("2366", "2367"), ("19999", "20000")])
        self.assertEqual(len(read_rows(self.folder / "rows.csv")), 37)
        self.assertRegex(read_notes(self.folder / "rows.csv")["steps"],
                         r"^mpi:send, pingpong, reuse buffers, 2 ranks: .* 2367 B \| .* 20000 B$")

    def test_sizes_too_far_apart_are_said_not_to_have_been_searched(self):
        self.simulated_rows(leaf_and_spine([2]), "--sizes", "8,4K,1M")
        self.assertTrue(read_notes(self.folder / "rows.csv")["steps"].endswith(
            ": not searched from 8 B to 1048576 B"))

    def test_a_smooth_curve_has_none(self):
        self.assertEqual(self.find("0:1"), [])
        self.assertTrue(read_notes(self.folder / "rows.csv")["steps"].endswith(": none"))


class Contention(GroupCase):
    def test_another_process_on_a_rank_s_core_is_named_in_place_of_the_budget(self):
        cores = [str(core) for core in sorted(os.sched_getaffinity(0))[:2]]
        for core in cores:
            self.start(["taskset", "-c", core, sys.executable, "-c",
                        "import time\nwhile time.process_time() < 20: pass"])
        done = self.execute(["taskset", "-c", ",".join(cores),
                             *self.launched("sweep", "--sizes", "1M", "--budget", "0.3",
                                            "--precision", "0.001%", "-o", "rows.csv")])
        self.assertIn("had the core of rank",
                      read_notes(self.folder / "rows.csv")["disturbed"])
        self.assertIn("since other processes had the cores", done.stdout)
        self.assertNotIn("--budget narrows", done.stdout)
