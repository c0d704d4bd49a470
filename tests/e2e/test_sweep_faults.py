"""Bad usage, corrupt data, stalls and interruptions."""
import os
import signal
import time
from pathlib import Path

from harness import BRIEF, TIMEOUT_S, Case, launcher, program, read_notes, read_rows

ENDLESS = ["--sizes", "8,4K", "--samples", "100000000"]


class Usage(Case):
    def test_refusals_come_once_with_the_cause(self):
        for arguments, cause in [
            (["--sizes", "4Q"], '--sizes: "4Q" is not a size'),
            (["--sizes", "4K:1K"], "runs backwards"),
            (["--sizes", "8,,9"], '"" is not a size'),
            (["--szies", "8"], "did you mean --sizes?"),
            (["--size", "8"], "did you mean --sizes?"),
            (["-x"], "unknown option -x"),
            (["--sizes"], "--sizes needs a value"),
            (["-o", "--quick"], "--output needs a value"),
            (["-o", "-q"], "--output needs a value"),
            (["--quick=1"], "takes no value"),
            (["--samples", "0"], "at least 1"),
            (["--repeats", "-3"], "not a whole number"),
            (["--timeout", "nan"], "not a time"),
            (["--sizes", "8", "--sizes", "9"], "given twice"),
            (["mip"], "did you mean mpi?"),
            (["mpi:sned"], "did you mean send?"),
            (["--pattern", "steam"], "did you mean stream?"),
            (["--pattern", "group"], "no group pattern"),
            (["--pattern", "stream", "--buffers", "bounce"], "no reply to bounce"),
            (["--window", "4"], "need --pattern stream or bidir"),
            (["--source", "any"], "not an option of these variants"),
            (["--sizes", "1T"], "of memory"),
            (["-o", "missing/out.csv"], "No such file or directory"),
            (["-o", "."], "Is a directory"),
        ]:
            with self.subTest(arguments):
                done = self.sweep(*arguments, status=2)
                self.assert_said_once(done, cause)
                self.assertEqual((done.stdout, os.listdir(self.folder)), ("", []))

    def test_once_on_open_mpi_too_and_for_a_command(self):
        self.assert_said_once(self.sweep("--szies", mpi="openmpi", ranks=4, status=2), "--sizes")
        self.assert_said_once(self.execute(self.launched("swep"), status=2), "did you mean sweep?")

    def test_one_rank_is_told_how_to_launch(self):
        self.assert_said_once(self.pipesweep("sweep", status=2), "mpiexec -n 2")

    def test_the_wrong_launcher_names_both_mpis(self):
        for starter, built, plugin in ("mpich", "openmpi", "pmix"), ("openmpi", "mpich", "pmi2"):
            done = self.execute([*launcher(starter, 2), program(built), "sweep"], status=2,
                                env={"LSAN_OPTIONS": "detect_leaks=0"})  # Open MPI's own
            self.assert_said_once(done, "wrong launcher", "MPICH", "Open MPI", f"--mpi={plugin}")

    def test_srun_s_mpi_option_is_one_that_this_slurm_has(self):
        def ask(mpi, listed, status=0):
            srun = self.folder / "srun"
            srun.write_text(f"#!/bin/sh\nprintf 'srun: %s\\n' {listed} >&2\n")
            srun.chmod(0o755)
            return self.execute([program(mpi), "--srun-mpi"], status, env={"PATH": self.folder})

        self.assert_said_once(self.pipesweep("--srun-mpi", status=2, env={"PATH": self.folder}),
                              "srun", "not found")
        self.assertEqual(ask("mpich", "none pmix pmi2 cray_shasta").stdout, "pmi2\n")
        self.assertEqual(ask("openmpi", "none pmi2 pmix pmix_v3").stdout, "pmix\n")
        self.assertEqual(ask("openmpi", "none pmi2").stdout, "pmi2\n")
        self.assert_said_once(ask("mpich", "none pmix", status=2), "--mpi=pmi2", "lacks")

    def test_ranks_with_different_arguments(self):
        command = [*launcher("mpich", 1), program(), "sweep", "--sizes", "8", ":",
                   "-n", "1", program(), "sweep", "--sizes", "9"]
        self.assert_said_once(self.execute(command, status=2), "different arguments")

    def test_help_and_version_come_once(self):
        self.assertEqual(self.sweep("--help").stdout.count("Examples:"), 1)
        self.assertRegex(self.pipesweep("--version").stdout, r"^pipesweep \d.*\nMPICH")
        self.assertIn("anysource", self.pipesweep("modules").stdout)

    def test_a_full_disk_is_no_success(self):
        self.assert_said_once(self.sweep("-o", "/dev/full", status=2), "No space left")
        with open("/dev/full", "w") as full:
            done = self.pipesweep("sweep", "memcpy", "--sizes", "8", *BRIEF,
                                  stdout=full, status=3)
        self.assert_said_once(done, "cannot write the table")


class Corruption(Case):
    def test_each_fault_is_caught_at_its_rank_size_and_offset(self):
        for fault, arguments, rank, offset in [
            ("flip,1,4099,4098", [], 1, 4098),
            ("flip,0,4099,17", ["--verify"], 0, 17),
            ("overrun,1,4099,0", [], 1, 4099),
            ("stale,0,4099", [], 1, 0),
            ("stale,1,4099", ["--verify", "--pattern", "bidir"], 0, 0),
            ("short,0,4099,1", ["--pattern", "stream"], 1, 4098),
            ("short,1,4099,99", ["mpi:burst", "--buffers", "cold"], 0, 4000),
        ]:
            with self.subTest(fault):
                done = self.sweep("--sizes", "8,4099", *BRIEF, *arguments, fault=fault, status=1)
                self.assertRegex(done.stderr, f"corrupt data at rank {rank} on .* size 4099 bytes, "
                                              f"offset {offset}:")

    def test_it_outranks_a_later_stall(self):
        arguments = ["sweep", "--sizes", "8,4K", *BRIEF, "--timeout", "2"]
        first = self.launched(*arguments, ranks=1, fault="flip,0,8,1")
        second = self.launched(*arguments, ranks=1, fault="stall_in_check,1,4096")
        done = self.execute([*first, ":", *second[1:]], status=1)
        self.assertRegex(done.stderr, "(?s)stalled.*corrupt data at rank 0")

    def test_the_file_says_which_size(self):
        self.sweep("--sizes", "8,100,200", *BRIEF, "-o", "out.csv", fault="flip,1,100,5",
                   mpi="openmpi", status=1)
        self.assertEqual(read_notes(self.folder / "out.csv")["status"], "corrupt")
        self.assertEqual([row["status"] for row in read_rows(self.folder / "out.csv")],
                         ["ok", "corrupt", "ok"])


class Unfinished(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "out.csv").write_text("an earlier result\n")
        self.partial = self.folder / "out.incomplete.csv"

    def assert_kept(self):
        self.assertEqual((self.folder / "out.csv").read_text(), "an earlier result\n")
        self.assertEqual(read_notes(self.partial)["status"], "incomplete")
        self.assertEqual([row["status"] for row in read_rows(self.partial)], ["incomplete"] * 2)

    def start_endless(self, *arguments, **options):
        process = self.start(self.launched("sweep", *ENDLESS, "-o", "out.csv", *arguments,
                                           **options))
        deadline = time.monotonic() + TIMEOUT_S
        while not self.partial.exists():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
        return process

    def ranks_of(self, pid):
        """The process ids of the ranks below a launcher."""
        children = [int(child) for task in Path(f"/proc/{pid}/task").iterdir()
                    for child in (task / "children").read_text().split()]
        return [rank for child in children for rank in self.ranks_of(child)] or [pid]

    def test_a_stall_names_both_ends_module_and_size(self):
        for mpi, stalled in ("mpich", 1), ("mpich", 0), ("openmpi", 1):
            with self.subTest(mpi=mpi, stalled=stalled):
                done = self.sweep(*ENDLESS, "--repeats", "1", "--timeout", "2", "-o", "out.csv",
                                  mpi=mpi, fault=f"stall,{stalled},4096,300", status=3)
                self.assertRegex(done.stderr, r"rank \d on \S+: stalled.*with rank \d on \S+, "
                                              r"in mpi:send at 4 KiB")
                self.assert_kept()
                self.partial.unlink()

    def test_bystanders_let_the_stalled_pair_speak(self):
        done = self.sweep(*ENDLESS, "--repeats", "1", "--timeout", "3", "-o", "out.csv", ranks=5,
                          mpi="openmpi", fault="stall,3,4096,300", status=3)
        self.assertRegex(done.stderr, r"rank 2 on \S+: stalled.*\(with rank 3 ")
        self.assertNotRegex(done.stderr, r"rank [014] on \S+: stalled")
        self.assert_kept()

    def test_a_sample_longer_than_the_timeout_is_no_stall(self):
        self.sweep("--sizes", "64", "--samples", "1", "--repeats", "30", "--timeout", "2",
                   "-o", "out.csv", ranks=3, mpi="openmpi", fault="slow,1,64,100000")
        self.assertEqual(os.listdir(self.folder), ["out.csv"])
        self.assertGreater(float(read_rows(self.folder / "out.csv")[0]["time_us"]), 50000)

    def test_a_rank_that_never_starts(self):
        command = [*launcher("mpich", 1), program(), "sweep", "--timeout", "1", ":",
                   "-n", "1", "sleep", "5"]
        done = self.execute(command, status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assert_said_once(done, "stalled", "starting MPI")

    def test_an_interrupt_keeps_what_was_measured(self):
        process = self.start_endless()
        os.kill(self.ranks_of(process.pid)[1], signal.SIGTERM)
        done = self.finish(process, status=3)
        self.assertIn("interrupted", done.stderr)
        self.assertIn("4 KiB", done.stdout)
        self.assert_kept()

    def test_so_does_a_kill(self):
        process = self.start_endless()
        os.kill(self.ranks_of(process.pid)[0], signal.SIGKILL)
        self.assertNotEqual(self.finish(process, status=None).returncode, 0)
        self.assert_kept()

    def test_an_error_of_mpi_is_incomplete(self):
        done = self.sweep("--sizes", "64", "--timeout", "2", fault="error,1,64", status=3)
        self.assertRegex(done.stderr, r"rank 1 on \S+: MPI failed: .*mpi:send at 64 B")
