"""The collective module."""
from groups import CHECKED, ONCE, GroupCase, leaf_and_spine

MOVING = ["allreduce", "reduce", "reduce-scatter", "allgather", "alltoall", "gather", "scatter"]
DATATYPES = "byte,char,int,long,float,double"
MIB = 1 << 20


def named(*variants):
    return [f"collective:{variant}" for variant in variants]


class Delivery(GroupCase):
    def assert_all_delivered(self, rows, sizes, datatypes=1, barriers=("barrier", "ibarrier")):
        variants = [*MOVING, *(f"i{name}" for name in MOVING)]
        self.assert_delivered(rows, variants * sizes * datatypes + list(barriers), 1)

    def test_every_variant_and_datatype_on_mpich(self):
        for ranks in 1, 2:
            with self.subTest(ranks=ranks):
                rows = self.sweep_rows("collective:all", "--sizes", "0,1,27,100003", "--root",
                                       ranks - 1, "--datatype", DATATYPES, *CHECKED, ranks=ranks)
                self.assert_all_delivered(rows, 4, datatypes=6)

    def test_open_mpi_with_cold_buffers_off_their_alignment(self):
        rows = self.sweep_rows("collective:all", "--sizes", "97,70001", "--buffers", "cold",
                               "--offset", "1,3", "--datatype", "char,double", "--root", 1, *ONCE,
                               ranks=3, mpi="openmpi")
        self.assert_all_delivered(rows, 2, datatypes=2)

    def test_many_ranks(self):
        for ranks in 7, 33:
            with self.subTest(ranks=ranks):
                rows = self.simulated_rows(leaf_and_spine([ranks]), "collective:all", "--root", 5,
                                           "--sizes", "0,1001", *CHECKED)
                self.assert_all_delivered(rows, 2, barriers=["barrier"])


class Rows(GroupCase):
    def test_sizes_are_whole_items_and_options_name_the_curve(self):
        rows = self.sweep_rows(*named("ireduce", "alltoall", "barrier"), "--sizes", "0,1,3,11",
                               *ONCE, ranks=1)
        self.assertEqual([(row["variant"], row["options"], int(row["bytes"])) for row in rows],
                         [*(("ireduce", "datatype=float root=0", size) for size in (0, 4, 8)),
                          *(("alltoall", "datatype=byte", size) for size in (0, 1, 3, 11)),
                          ("barrier", "", 0)])
        self.assertEqual((rows[-1]["mb_per_s"], rows[-1]["bus_mb_per_s"]), ("", ""))

    def test_the_bus_bandwidth_is_the_rate_of_the_links(self):
        # With algorithms that move no more than nccl-tests reckons with.
        rows = self.simulated_rows(
            leaf_and_spine([4], rate=1e9), *named(*MOVING), "--sizes", "4M", *ONCE,
            settings=["smpi/allreduce:lr", "smpi/allgather:ring", "smpi/alltoall:ring",
                      "smpi/reduce:flat_tree", "smpi/reduce_scatter:mpich_pair"])
        # The size that nccl-tests counts, and what crosses the busiest link, in vectors or blocks.
        known = {"allreduce": (1, 1.5), "reduce": (1, 3), "reduce-scatter": (1, 0.75),
                 "allgather": (4, 3), "alltoall": (4, 3), "gather": (4, 3), "scatter": (4, 3)}
        self.assert_delivered(rows, MOVING, 1)
        for row in rows:
            with self.subTest(row["variant"]):
                counted, crossing = known[row["variant"]]
                self.assert_close(row["time_us"], crossing * 4 * MIB / 1000)
                self.assert_close(row["mb_per_s"], 1000 * counted / crossing)
                # A flat reduce sends the root three vectors, where one would do.
                self.assert_close(row["bus_mb_per_s"],
                                  1000 / 3 if row["variant"] == "reduce" else 1000)

    def test_other_curves_leave_no_denormals_to_add_up(self):
        self.sweep("collective:allreduce", "collective:scatter", "batch", "irregular", "strided",
                   "--sizes", "64K", "--samples", 3, "--repeats", 1,
                   fault="picky,0,65536 picky,1,65536")

    def test_only_the_two_forms_of_an_operation_are_ranked(self):
        done = self.simulate(leaf_and_spine([4]), *named("gather", "igather", "scatter"),
                             "--sizes", "1K,1M")
        self.assertRegex(done.stdout, r"among +collective:gather, collective:igather\n")

    def test_help_gives_both_defaults_of_the_datatype_and_both_meanings_of_root(self):
        text = " ".join(self.pipesweep("sweep", "--help").stdout.split())
        for part in ("reductions add up (default: float)", "other collectives (default: byte)",
                     "the rank that broadcasts", "of reduce, gather and scatter"):
            self.assertIn(part, text)


class Refusals(GroupCase):
    def test_a_root_outside_the_job(self):
        self.assert_said_once(self.sweep("collective:gather", "--root", 2, status=2), "--root")

    def test_more_items_than_an_int_counts(self):
        done = self.sweep("collective:allreduce", "--sizes", "8G", status=2)
        self.assert_said_once(done, "2^31 items")

    def test_memory_is_counted_before_it_is_taken(self):
        for variant, need in ("alltoall", "64.0 TiB"), ("gather", "1.00 TiB"):
            done = self.simulate(leaf_and_spine([64]), *named(variant), "--sizes", "8G",
                                 "--datatype", "double", status=2)
            self.assert_said_once(done, f"need {need} of memory", "lower --sizes")


class Faults(GroupCase):
    def assert_wrong_sum(self, fault, variant, size, *arguments):
        self.assert_caught(fault, *named(variant), "--sizes", size, *(arguments or ONCE),
                           saying="the sum over 2 ranks")

    def test_a_rank_left_out_of_a_sum_of_one_byte(self):
        self.assert_wrong_sum("lost,1,1", "allreduce", 1, "--datatype", "byte", *ONCE)

    def test_a_rank_counted_twice(self):
        self.assert_wrong_sum("doubled,0,4", "allreduce", 4)

    def test_one_rank_in_place_of_another(self):
        self.assert_wrong_sum("lost,1,4 doubled,0,4", "allreduce", 4)

    def test_the_maximum_in_place_of_the_sum(self):
        self.assert_wrong_sum("maximum,0,8 maximum,1,8", "reduce", 8, "--datatype", "long", *ONCE)

    def test_the_result_of_an_earlier_check(self):
        self.assert_wrong_sum("repeated,0,1 repeated,1,1", "iallreduce", 1, "--datatype", "char",
                              "--verify", "--samples", 1, "--repeats", 2)

    def test_no_result(self):
        self.assert_wrong_sum("skipped,1,12", "iallreduce", 12)

    def test_another_ranks_part_of_the_sum(self):
        self.assert_wrong_sum("misplaced,0,4,1 misplaced,1,4,1", "reduce-scatter", 8)

    def test_blocks_in_the_wrong_order(self):
        for fault, variant in (("swapped", "gather"), ("swapped", "allgather"),
                               ("misplaced", "alltoall"), ("misplaced", "scatter")):
            with self.subTest(variant):
                self.assert_caught(f"{fault},0,3,1", *named(variant), "--sizes", 3, *ONCE,
                                   saying="rank 0 on")

    def test_a_barrier_that_does_not_wait_for_one_rank(self):
        # With many checks, since a busy machine can hold the early rank up for one.
        for variant, late in ("barrier", 0), ("ibarrier", 1):
            with self.subTest(variant):
                done = self.sweep(*named(variant), "--verify", "--samples", 1, "--repeats", 200,
                                  fault=f"unawaited,0,0,{late} unawaited,1,0,{late}", status=1)
                self.assertIn(f"rank {1 - late} left the barrier before rank {late} had entered it",
                              done.stderr)
