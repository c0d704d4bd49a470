"""The modules rma, strided, tcp and memcpy, and the example of docs/writing-a-module.md."""
import os
import re
import unittest

from harness import BRIEF, BUILD, Case, launcher, program, read_notes, read_rows
from rigs.namespaces import Cluster, unavailable
from rigs.simulated import command, leaf_and_spine

MPIS = ["mpich", "openmpi"]
EVERY_VARIANT = ["rma:all", "strided:all", "tcp:all", "memcpy:all"]
EVERY_PATTERN = ["--pattern", "pingpong,stream,bidir,oneway", "--window", "3"]
VERIFY = ["--verify", "--samples", "1", "--repeats", "1"]
TWO_WAY = {"pingpong", "stream", "bidir"}
ATOMICS = ["rma:accumulate-flush", "rma:fetch-and-op-flush", "rma:compare-and-swap-flush"]
SMALL_CACHE = {"HWLOC_SYNTHETIC": "l2:1(size=65536) core:2 pu:1", "HWLOC_THISSYSTEM": "1"}
PATTERNS = {
    **{variant: {"oneway"} for variant in ATOMICS},
    **{f"rma:{way}-{end}": TWO_WAY for way in ("put", "get") for end in ("fence", "nofence")},
    "rma:put-flush": {"oneway"}, "rma:get-flush": {"oneway"}, "memcpy:libc": {"oneway"},
    "strided:am-put": TWO_WAY, "strided:am-get": TWO_WAY | {"oneway"},
    "strided:am-fastget": TWO_WAY | {"oneway"}, "strided:datatype": TWO_WAY,
    "tcp:spin": TWO_WAY, "tcp:sleep": TWO_WAY,
}
HEADER_BYTES = 20  # of an active message, and 4 more for each dimension past the first
STRIDE_AT = 16  # in that header
INBOX_BYTES = HEADER_BYTES + 2048  # what it is received into, with --chunk 2000


def patterns_of(rows):
    found = {}
    for row in rows:
        found.setdefault(f"{row['module']}:{row['variant']}", set()).add(row["pattern"])
    return found


class Delivery(Case):
    def test_every_variant_and_pattern_under_verify(self):
        for mpi in MPIS:
            rows = self.sweep_rows(*EVERY_VARIANT, *EVERY_PATTERN, *VERIFY, "--stride", "16",
                                   "--sizes", f"0,1,7,4099,{(3 << 20) + 1}", mpi=mpi)
            self.assertEqual(patterns_of(rows), PATTERNS)
            self.assertEqual({row["status"] for row in rows}, {"verify"})
            # The atomics take whole elements, which leaves them 4, 1 and 1 of the 5 sizes.
            self.assertEqual(len(rows), 5 * sum(map(len, PATTERNS.values())) - 9)

    def test_timed_loops_in_every_buffer_mode(self):
        """Unlike checks, these let one side run ahead, and bounce."""
        for mpi in MPIS:
            # A small cache keeps the cold pools small, and makes their walks wrap.
            rows = self.sweep_rows(*EVERY_VARIANT, *EVERY_PATTERN, "--buffers", "bounce,reuse,cold",
                                   "--sizes", "0,9,20001", "--samples", "1", "--repeats", "6",
                                   "--offset", "1,3", mpi=mpi, env=SMALL_CACHE)
            self.assertEqual(patterns_of(row for row in rows if row["buffers"] == "cold"), PATTERNS)
            self.assertEqual({row["status"] for row in rows}, {"ok"})

    def test_many_pairs_and_an_odd_rank(self):
        rows = self.sweep_rows(*EVERY_VARIANT, *EVERY_PATTERN, *BRIEF, "--sizes", "1,20001",
                               "--rma-window", "allocate,create", ranks=7, mpi="openmpi")
        self.assertEqual(patterns_of(rows), PATTERNS)
        self.assertEqual({(row["module"] == "memcpy", row["ranks"]) for row in rows},
                         {(False, "6"), (True, "3")})
        self.assertIn("rank 6", read_notes(self.folder / "rows.csv")["unpaired"])

    def test_sections_of_every_shape(self):
        rows = self.sweep_rows("strided:all", "--pattern", "bidir", "--window", "2", *VERIFY,
                               "--block", "1,8,100", "--stride", "100,131", "--chunk", "64,1000",
                               "--dimensions", "1,2,3", "--sizes", "0,99,2700,2911")
        self.assertEqual(len(rows), 4 * 18 * (3 * 2 + 1))

    def test_memcpy_needs_no_launcher(self):
        self.pipesweep("sweep", "memcpy", *BRIEF, "--sizes", "1M", "-o", "rows.csv")
        self.assertEqual(read_rows(self.folder / "rows.csv")[0]["ranks"], "1")

    def test_the_example_module(self):
        self.execute([*launcher("mpich", 2), BUILD / "mpich/tests/example", "sweep", "probe",
                      *VERIFY, "--sizes", "0,1,4099,3M", "-o", "rows.csv"])
        self.assertEqual([row["status"] for row in read_rows(self.folder / "rows.csv")],
                         4 * ["verify"])

    @unittest.skipUnless(os.environ.get("PIPESWEEP_SLOW"), "takes 17 GiB; set PIPESWEEP_SLOW=1")
    def test_messages_past_2_and_4_gib(self):
        sizes = [str((2 << 30) + 3), str((4 << 30) + 3)]
        for mpi in MPIS:
            for variant in "mpi", "rma:put-fence", "rma:get-flush":
                with self.subTest(mpi=mpi, variant=variant):
                    rows = self.sweep_rows(variant, *VERIFY, "--sizes", ",".join(sizes), mpi=mpi)
                    self.assertEqual([row["bytes"] for row in rows], sizes)


class Faults(Case):
    def run_with(self, fault, variant, *options, status=1):
        return self.sweep(variant, "--sizes", "1001", *VERIFY, *options, fault=fault, status=status)

    def assert_caught(self, fault, variant, offset, *options):
        with self.subTest(fault=fault, variant=variant):
            self.assertRegex(self.run_with(fault, variant, *options).stderr,
                             rf"rank 1 on .*size 1001 bytes, offset {offset}\b")

    def assert_all_caught(self, variant, rank, flipped=500, cut=998):
        self.assert_caught(f"flip,{rank},1001,500", variant, flipped)
        self.assert_caught(f"stale,{rank},1001", variant, r"\d")
        self.assert_caught(f"short,{rank},1001,3", variant, cut)

    def test_rma(self):
        for variant in PATTERNS:
            if variant.startswith(("rma:put", "rma:get")):
                self.assert_all_caught(variant, rank=int("get" in variant))

    def test_tcp(self):
        self.assert_all_caught("tcp", rank=1)

    def test_strided(self):
        flipped, cut = 62 * 64 + 4, 124 * 64 + 6
        self.assert_all_caught("strided:am-fastget", 1, flipped, cut)
        for variant in "strided:am-put", "strided:am-get":
            self.assert_caught(f"flip,1,{INBOX_BYTES},{HEADER_BYTES + 500}", variant, flipped,
                               "--chunk", "2000")
            self.assert_caught(f"stale,0,{HEADER_BYTES + 1001}", variant, r"\d")
            self.assert_caught(f"short,0,{HEADER_BYTES + 1001},3", variant, cut)
        self.assert_caught("scribble,1,1001,65", "strided:datatype", 65)

    def test_a_write_into_a_gap(self):
        self.assert_caught("scribble,1,1001,8", "strided:datatype", "8: 0x.. was written where no")
        # The stride of 80 arrives as 64, which still fits the array.
        self.assert_caught(f"flip,1,{INBOX_BYTES},{STRIDE_AT}", "strided:am-put",
                           "64: 0x.. was written", "--chunk", "2000", "--stride", "80")

    def test_a_bad_header_is_not_used(self):
        for offset, cause in [(STRIDE_AT, "at stride 80 is not a section"), (0, "handler 16 of 4"),
                              (2, "flags 0x10")]:
            done = self.run_with(f"flip,1,{INBOX_BYTES},{offset}", "strided:am-put",
                                 "--chunk", "2000")
            self.assertIn(cause, done.stderr)

    def test_the_counts_of_further_dimensions_travel_and_are_checked(self):
        # The last count grows by 4096, which moves blocks into the gap after a row or a plane.
        for dimensions in 2, 3:
            extra = 4 * (dimensions - 1)
            done = self.run_with(f"flip,1,{INBOX_BYTES + extra},{HEADER_BYTES + extra - 3}",
                                 "strided:am-put", "--chunk", "2000", "--dimensions", dimensions)
            self.assertIn("where no data belongs", done.stderr)

    def test_a_bad_request_is_not_served(self):
        done = self.run_with(f"flip,0,{INBOX_BYTES},{HEADER_BYTES + STRIDE_AT - 4}",
                             "strided:am-get", "--chunk", "2000")
        self.assertIn("at stride 80 is not a section", done.stderr)

    def test_an_error_on_a_window_is_status_3(self):
        self.assertRegex(self.run_with("error,0,1001", "rma:put-flush", status=3).stderr,
                         "rank 0 .*MPI failed.*rma:put-flush")

    def test_polling_needs_the_unified_model(self):
        self.assert_said_once(self.run_with("separate,0,0", "rma:put-nofence", status=2), "unified")

    def test_flags_follow_a_flush_and_gets_stay_in_their_epoch(self):
        for variant in "rma:put-nofence", "rma:get-fence":
            self.sweep(variant, "--pattern", "pingpong,bidir", *BRIEF, "--sizes", "1001",
                       fault="audit,0,0")


class Atomics(Case):
    def test_every_datatype_in_whole_elements(self):
        # On an allocated window, Open MPI 4 crashes in a compare-and-swap of a long.
        for mpi, window in ("mpich", "allocate"), ("openmpi", "create"):
            rows = self.sweep_rows(*ATOMICS, "--datatype", "char,int,long", "--samples", "1",
                                   "--repeats", "20", "--verify", "--sizes", "0,3,9001",
                                   "--rma-window", window, mpi=mpi)
            self.assertEqual([int(row["bytes"]) for row in rows],
                             [0, 3, 9001, 0, 4, 9000, 0, 8, 9000, 1, 4, 8, 1, 4, 8])
            self.assertEqual({row["status"] for row in rows}, {"verify"})

    def test_they_have_tails_and_are_not_ranked(self):
        done = self.sweep(*ATOMICS, "rma:put-flush", "--sizes", "8", "--tail", "--samples", "6",
                          "--repeats", "2", "-o", "rows.csv")
        self.assertEqual([float(row["p99_us"]) > 0 for row in read_rows(self.folder / "rows.csv")],
                         4 * [True])
        self.assertNotIn("Fastest", done.stdout)

    def test_one_check_catches_each_fault(self):
        add, fetch, swap = ATOMICS
        target, origin = "the target's new value", "the value that the origin fetched"
        for variant, faults in [
            (add, dict(put=target, twice=target, lost=target)),
            (fetch, dict(put=target, twice=target, lost=target, misfetch=origin, unfetched=origin)),
            (swap, dict(put=target, twice=origin, lost=target, misfetch=origin, unfetched=origin)),
        ]:
            for fault, saying in faults.items():
                with self.subTest(variant=variant, fault=fault):
                    done = self.sweep(variant, *BRIEF, "--datatype", "char,long", "--sizes", "8",
                                      "-o", "rows.csv", fault=f"{fault},0,1 {fault},0,8", status=1)
                    self.assertIn(saying, done.stderr)
                    self.assertEqual([row["status"] for row in read_rows(self.folder / "rows.csv")],
                                     2 * ["corrupt"])

    def test_only_the_check_has_a_swap_that_succeeds(self):
        done = self.sweep(ATOMICS[2], "--datatype", "char", "--buffers", "reuse,cold", *BRIEF,
                          fault="swaps,0,1", env=SMALL_CACHE)
        swaps = re.findall("kept|swapped", done.stderr)
        self.assertEqual(swaps[-4:], 2 * ["kept", "swapped"])
        self.assertEqual(set(swaps[:-4]), {"kept"})


class Sockets(Case):
    def test_short_reads_and_writes(self):
        for rank in 0, 1:
            self.sweep("tcp", *EVERY_PATTERN[2:], "--pattern", "pingpong,bidir", *VERIFY,
                       "--sizes", "0,1001", fault=f"dribble,{rank},0,7")

    def test_bidir_past_small_buffers(self):
        rows = self.sweep_rows("tcp:all", "--pattern", "bidir", "--window", "2", *VERIFY,
                               "--socket-buffer", "128K", "--sizes", "4M")
        self.assertEqual({row["options"] for row in rows}, {"socket-buffer=128K"})

    def test_it_listens_on_loopback_and_not_for_long(self):
        done = self.sweep("tcp", *BRIEF, "--sizes", "1", fault="watch,1,0")
        self.assertEqual(re.findall(".*listening.*", done.stderr), ["listening on 127.0.0.1"])

    def test_strangers_are_not_taken_for_the_peer(self):
        self.sweep("tcp", *VERIFY, "--sizes", "1001", fault="strangers,0,0,33")

    def test_a_broken_connection_is_status_3(self):
        done = self.sweep("tcp", *BRIEF, "--sizes", "1001", fault="hangup,0,1001", status=3)
        self.assertRegex(done.stderr, "connection .* broke")


class Refusals(Case):
    def test_each_gives_its_reason_once(self):
        for words, reason in [
            ("rma:put-flush --pattern pingpong", "only oneway"),
            ("rma:get-flush --buffers bounce", "no reply to bounce"),
            ("strided --block 128", "--stride must be at least --block"),
            ("strided --dimensions 4", "--dimensions"),
            ("strided --stride 1G --dimensions 3", "lower --sizes or --stride"),
            ("strided:datatype --block 1 --sizes 2G", "2^31 - 1 blocks"),
            ("tcp --interface nosuch0", '"nosuch0"'),
            ("tcp --socket-buffer 512M", "net.core.wmem_max"),
        ]:
            with self.subTest(words):
                self.assert_said_once(self.sweep(*words.split(), status=2), reason)

    def test_a_simulation_runs_what_it_can(self):
        done = self.execute(command(leaf_and_spine([2]), self.folder, "sweep", *EVERY_VARIANT,
                                    *BRIEF, "--sizes", "0,1001", "-o", "rows.csv",
                                    library=BUILD / "simgrid/pipesweep.so"))
        self.assertEqual(set(patterns_of(read_rows(self.folder / "rows.csv"))),
                         {"strided:am-put", "strided:am-get", "strided:datatype"})
        self.assertIn("skipping tcp:spin: it needs real hosts", done.stderr)


@unittest.skipIf(unavailable(), unavailable())
class BetweenHosts(Case):
    def test_every_variant_over_tcp(self):
        with Cluster(2) as cluster:
            for mpi in MPIS:
                self.execute([*cluster.launcher(mpi), program(mpi), "sweep", *EVERY_VARIANT,
                              *EVERY_PATTERN, *BRIEF, "--sizes", "0,7,100001", "-o", "rows.csv"])
                self.assertEqual(patterns_of(read_rows(self.folder / "rows.csv")), PATTERNS)

    def test_no_variant_beats_the_wire(self):
        with Cluster(2, rate="200mbit") as cluster:
            self.execute([*cluster.launcher(), program(), "sweep", *EVERY_VARIANT[:3], *BRIEF,
                          "--sizes", "256K", "-o", "rows.csv"])
        # The link lets a burst of 16 KiB through at once.
        for row in read_rows(self.folder / "rows.csv"):
            self.assertLess(float(row["mb_per_s"]), 25 * 256 / 240, row)

    def test_tcp_takes_the_interface_that_is_named(self):
        with Cluster(2) as cluster:
            for number, host in enumerate(cluster.hosts, 1):
                self.execute([*cluster.on(host), "ip", "address", "add", f"10.88.0.{number}/24",
                              "dev", "eth0", "label", "eth0:b"])
            for words, network in ([], "10.77.0"), (["--interface", "eth0:b"], "10.88.0"):
                self.execute([*cluster.launcher(), program(), "sweep", "tcp", *words, *BRIEF,
                              "--sizes", "1", "-o", "rows.csv"])
                self.assertRegex(read_notes(self.folder / "rows.csv")["transport"],
                                 f"tcp from {network}.1 .* to {network}.2 ")
