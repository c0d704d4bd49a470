"""A run ends, with the right status and nothing lost, whatever its disk and its ranks do."""
import os
import shutil
import subprocess
import time

from harness import BRIEF, BUILD, Case, program, read_notes, read_rows

ENDLESS = ["--sizes", "8,4K", "--samples", "100000000", "-q", "-o", "out.csv"]
# No control message has 7 bytes, so a fault at that size hits only the measurement.
ACCEPT = ["accept", "--per-rank", "--sizes", "7,64K", "--repeats", "1", "--tolerance", "99.9",
          "-q", "-o", "out"]
# Opening a folder takes this many calls of fsync.
OPENING = 6


class Ending(Case):
    def accept(self, *arguments, fault=None, **options):
        command = self.launched(*ACCEPT, *arguments, ranks=4, mpi="openmpi", fault=fault)
        return self.start(command, **options)

    def ended(self, process, status):
        """For a run with a timeout of seconds, which must not take half a minute."""
        try:
            process.wait(timeout=20)
        except subprocess.TimeoutExpired:
            process.terminate()  # Open MPI's ranks are not in the launcher's process group.
            self.finish(process, None)
            self.fail(f"{process.args} did not end")
        return self.finish(process, status)


class FrozenDisk(Ending):
    def test_the_timeout_ends_a_sweep_which_still_shows_its_table(self):
        for faults in "freeze,0,0", "freeze,0,0 stall,1,4096,300":
            with self.subTest(faults):
                command = self.launched("sweep", *ENDLESS, "--repeats", "1", "--timeout", "2",
                                        fault=faults)
                done = self.ended(self.start(command), 3)
                self.assertIn("stalled", done.stderr)
                self.assertIn("4 KiB", done.stdout)

    def test_sigterm_ends_a_sweep_at_a_checkpoint_and_at_its_last_write(self):
        preload = {"LD_PRELOAD": str(BUILD / "mpich/tests/libfaults.so"), "FAULT": "freeze,0,0"}
        for arguments in ENDLESS, ["--sizes", "8", *BRIEF, "-o", "out.csv"]:
            with self.subTest(arguments):
                process = self.start([program(), "sweep", "memcpy", *arguments], env=preload)
                self.assertEqual(process.stderr.readline(), "frozen\n")
                process.terminate()
                self.assertIn("interrupted", self.ended(process, 3).stderr)

    def test_the_timeout_ends_an_acceptance(self):
        process = self.accept("--timeout", "2", "--duration", "60", fault=f"freeze,0,0,{OPENING}")
        self.assertRegex(self.ended(process, 3).stderr, r"rank 0 on \S+: stalled")


class StoppedRank(Ending):
    def test_the_others_do_not_wait_long_for_rank_0(self):
        process = self.accept("--timeout", "2", "--duration", "60", fault=f"halt,0,0,{OPENING}")
        self.assertIn("stalled", self.ended(process, 3).stderr)

    def test_nor_for_a_baseline_that_is_never_read(self):
        (self.folder / "before").mkdir()
        for name in "links.csv", "run.csv":
            os.mkfifo(self.folder / "before" / name)
        process = self.accept("--timeout", "2", "--baseline", "before")
        self.assertIn("reading the criteria", self.ended(process, 3).stderr)


class Pause(Ending):
    def test_a_short_one_is_noted_but_not_judged(self):
        done = self.finish(self.accept("--samples", "1", fault="renames,0,0 nap,1,7,900000"))
        shutil.rmtree(self.folder / "out")
        before = self.finish(self.accept("--samples", "1", fault="renames,0,0"))
        self.assertGreater(done.stderr.count("run.csv"), before.stderr.count("run.csv"))
        self.assertEqual(done.stderr.count("findings.csv"), before.stderr.count("findings.csv"))


class Corruption(Ending):
    def test_it_outranks_a_stall_that_keeps_it_from_the_other_ranks(self):
        command = self.launched("sweep", "--sizes", "4K", *BRIEF, "--timeout", "3", ranks=4,
                                mpi="openmpi", fault="flip,1,4096,1 stall_in_check,2,4096")
        self.assertIn("corrupt data at rank 1", self.ended(self.start(command), 1).stderr)
        process = self.accept("--timeout", "3", fault="flip,3,7,1 stall_in_check,1,65536")
        self.assertIn("corrupt data at rank 3", self.ended(process, 1).stderr)

    def test_and_a_frozen_disk(self):
        process = self.accept("--timeout", "2", fault=f"flip,2,7,3 freeze,0,0,{OPENING}")
        self.ended(process, 1)


class Pictures(Ending):
    def test_they_need_no_fork_and_survive_a_failed_verdict(self):
        self.finish(self.accept(fault="nofork,0,0 flip,2,7,3"), 1)
        self.assertIn("<svg", (self.folder / "out/report.html").read_text())


class OneName(Ending):
    def interrupt(self, meanwhile):
        process = self.start([program(), "sweep", "memcpy", *ENDLESS])
        while not any(self.folder.glob("*.csv")):
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        meanwhile()
        process.terminate()
        self.finish(process, 3)
        return {path.name: (read_notes(path)["status"], len(read_rows(path)))
                for path in self.folder.iterdir()}

    def complete(self, name):
        self.pipesweep("sweep", "memcpy", "--sizes", "8", *BRIEF, "-o", name)

    def test_an_unfinished_run_takes_a_free_name(self):
        self.assertEqual(self.interrupt(lambda: None), {"out.csv": ("incomplete", 2)})

    def test_but_leaves_a_result_that_came_meanwhile(self):
        self.assertEqual(self.interrupt(lambda: self.complete("out.csv")),
                         {"out.csv": ("complete", 1), "out.incomplete.csv": ("incomplete", 2)})

    def test_even_under_the_name_of_its_own_checkpoints(self):
        self.assertEqual(self.interrupt(lambda: self.complete("out.incomplete.csv")),
                         {"out.csv": ("incomplete", 2), "out.incomplete.csv": ("complete", 1)})


class Modules(Case):
    def test_an_option_too_many_is_refused(self):
        done = self.execute([BUILD / "mpich/tests/nine_options", "sweep", "--help"], status=2)
        self.assert_said_once(done, "wordy", "--ninth", "MODULE_OPTIONS_MAX")
