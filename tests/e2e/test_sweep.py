"""What a sweep measures and writes."""
import csv
import io
import os
import unittest

from harness import BRIEF, Case, launcher, program, read_notes, read_rows

COLUMNS = ("module,variant,options,pattern,buffers,window,ranks,bytes,time_us,time_low_us,"
           "time_high_us,p99_us,mb_per_s,msg_per_s,samples,repeats,status")
CPUS = sorted(os.sched_getaffinity(0))


def sizes_of(rows):
    return [int(row["bytes"]) for row in rows]


class Sizes(Case):
    def test_default_is_netpipes_ladder(self):
        rungs = {factor << power for power in range(24) for factor in (1, 3)}
        rungs = {rung for rung in rungs if rung <= 8 << 20}
        ladder = rungs | {rung + step for rung in rungs if rung >= 16 for step in (-3, 3)}
        self.assertEqual(len(ladder), 124)
        self.assertEqual(sizes_of(self.sweep_rows("mpi", *BRIEF)), sorted(ladder))

    def test_lists_ranges_and_quick(self):
        for arguments, expected in [
            (["--quick"], [1 << power for power in range(23)]),
            (["--sizes", "1M,8,4k,8,0"], [0, 8, 4096, 1 << 20]),
            (["--sizes", "8:24,100"], [8, 12, 13, 16, 19, 21, 24, 100]),
            (["--quick", "--sizes", "1K:4K"], [1024, 2048, 4096]),
        ]:
            with self.subTest(arguments):
                self.assertEqual(sizes_of(self.sweep_rows(*arguments, *BRIEF)), expected)

    def test_rate_stays_positive_past_256_mib(self):
        row, = self.sweep_rows("--sizes", "300M", "--samples", "1", "--repeats", "1")
        self.assertAlmostEqual(float(row["mb_per_s"]) * float(row["time_us"]) / (300 << 20), 1, 4)


class Output(Case):
    def test_table_summary_and_file(self):
        done = self.sweep("mpi", "--sizes", "8,4K,1M", "--samples", "7", "-o", "out.csv")
        for word in "4 KiB", "latency", "Gbit/s) at 1 MiB", "ranks 0 and 1":
            self.assertIn(word, done.stdout)
        self.assertIn(f"\n{COLUMNS}\n", (self.folder / "out.csv").read_text())
        self.assertEqual(os.listdir(self.folder), ["out.csv"])

        notes = read_notes(self.folder / "out.csv")
        self.assertEqual(notes["status"], "complete")
        self.assertEqual(notes["command"],
                         "pipesweep sweep mpi --sizes 8,4K,1M --samples 7 -o out.csv")
        self.assertIn("MPICH", notes["mpi"])
        self.assertLessEqual({"format", "date", "program", "hosts", "bindings", "cpu"}, set(notes))
        for row in read_rows(self.folder / "out.csv"):
            times = [float(row[key]) for key in ("time_low_us", "time_us", "time_high_us")]
            self.assertEqual(times, sorted(times))
            self.assertEqual((row["buffers"], row["samples"], row["p99_us"]), ("bounce", "7", ""))

    def test_dash_gives_csv_alone_and_few_samples_no_interval(self):
        done = self.sweep("--sizes", "8", "--samples", "5", "--repeats", "9", "-o", "-")
        header, row = [line for line in done.stdout.splitlines() if not line.startswith("#")]
        row = dict(zip(header.split(","), row.split(",")))
        self.assertEqual((row["time_low_us"], row["repeats"], row["status"]), ("", "9", "ok"))

    def test_stops_at_precision_or_budget(self):
        fixed = ["--sizes", "8", "--repeats", "9"]
        row, = self.sweep_rows(*fixed, "--precision", "1e9", "--budget", "100")
        self.assertEqual((row["status"], row["samples"]), ("ok", "15"))
        row, = self.sweep_rows(*fixed, "--precision", "0", "--budget", "1e-6")
        self.assertEqual((row["status"], row["samples"]), ("noisy", "6"))

    def test_progress_reaches_a_pipe_in_whole_lines(self):
        done = self.sweep("--sizes", "8", "--precision", "0", "--budget", "1")
        self.assertRegex(done.stderr, r"(?m)^pipesweep: \w+: \d+%, about \d+ s left$")
        self.assertNotIn("\r", done.stderr)

    def test_only_tuning_variables_are_recorded(self):
        hidden = {"UCX_AUTH": "hush", "FI_PSM2_UUID": "hush", "MPICH_JOB_KEY": "hush",
                  "I_MPI_TOKEN": "hush", "AWS_REGION": "hush", "UCX_X": "password=hush",
                  "MV2_X": "0123abcd4567ef89hush", "FI_X": "https://user:hush@host",
                  "UCX_Y": "DB_PW=hush", "UCX_Z": "sshp -p hush"}
        for mpi in "mpich", "openmpi":
            self.sweep("--sizes", "8", *BRIEF, "-o", "out.csv", mpi=mpi,
                       env={**hidden, "UCX_RNDV_THRESH": "8192"})
            text = (self.folder / "out.csv").read_text()
            self.assertIn("# env UCX_RNDV_THRESH: 8192\n", text)
            self.assertNotRegex(text, "hush|precondition|_uri|jobid")

    def test_a_label_stays_text_in_a_spreadsheet(self):
        self.sweep("--sizes", "8", *BRIEF, "--label", '=1,=2;@3, -4,"=5\n+6', "-o", "out.csv")
        text = (self.folder / "out.csv").read_text()
        for separator in ",;":
            for row in csv.reader(io.StringIO(text), delimiter=separator):
                self.assertEqual([cell for cell in row if cell.strip()[:1] in set("=+-@")], [])
        self.assertEqual(len(read_rows(self.folder / "out.csv")), 1)


class Variants(Case):
    def test_every_variant_pattern_and_buffer_mode_delivers(self):
        for mpi in "mpich", "openmpi":
            for verify in [], ["--verify"]:
                with self.subTest(mpi=mpi, verify=verify):
                    rows = self.sweep_rows(
                        "mpi:all", "--pattern", "pingpong,stream,bidir", "--buffers",
                        "bounce,reuse,cold", "--sizes", "0,1,4099,200K", "--offset", "1,3",
                        "--window", "5", *BRIEF, *verify, mpi=mpi)
                    # Only pingpong has burst, and a stream has nothing to bounce.
                    self.assertEqual(len(rows), 4 * (4 * 8 + 3))
                    self.assertEqual({row["status"] for row in rows},
                                     {"verify" if verify else "ok"})

    def test_a_stream_claims_no_latency(self):
        done = self.sweep("--pattern", "stream", "--sizes", "8", *BRIEF, "-o", "out.csv")
        self.assertIn("Time (lower", self.pipesweep("plot", "out.csv").stdout)
        self.assertIn("interval", done.stdout)
        self.assertNotIn("latency", done.stdout)

    def test_all_skips_with_the_reason(self):
        done = self.sweep("mpi:all", "--pattern", "bidir", "--sizes", "8", *BRIEF)
        self.assertIn("skipping mpi:burst: it has no bidir pattern", done.stderr)
        self.assertIn("Fastest by size", done.stdout)

    def test_a_tail_sees_what_a_median_hides(self):
        row, = self.sweep_rows("--sizes", "64", "--tail", "--samples", "1", "--repeats", "1",
                               fault="hiccup,1,64,20000")
        self.assertGreaterEqual(float(row["p99_us"]), 10000)

    def test_tails_of_every_variant(self):
        rows = self.sweep_rows("mpi:all", "--sizes", "64", "--tail", "--samples", "1")
        self.assertEqual([float(row["p99_us"]) > 0 for row in rows], [True] * 5)


class Ranks(Case):
    def test_an_odd_rank_sits_out(self):
        for mpi, ranks in ("mpich", 3), ("openmpi", 7):
            done = self.sweep("--sizes", "1K", *BRIEF, "-o", "out.csv", mpi=mpi, ranks=ranks)
            self.assertRegex(done.stdout, f"rank {ranks - 1} on \\S+ sits out")
            row, = read_rows(self.folder / "out.csv")
            self.assertEqual(int(row["ranks"]), ranks - 1)
            self.assertAlmostEqual(float(row["mb_per_s"]) * float(row["time_us"]) / 1024,
                                   ranks // 2, 3)

    @unittest.skipIf(len(CPUS) < 2, "needs two cores")
    def test_free_ranks_are_bound_apart(self):
        self.sweep("--sizes", "8", *BRIEF, "-o", "out.csv")
        notes = read_notes(self.folder / "out.csv")
        first, second = (part.split()[-1] for part in notes["bindings"].split(" | "))
        self.assertNotEqual(first, second)
        self.assertRegex(notes["pairs"], r"\((shared L\d cache|same package|same host, other)")

    def test_one_core_is_refused_unless_asked_for(self):
        command = ["taskset", "-c", CPUS[-1], *launcher("mpich", 2), program(), "sweep",
                   "--sizes", "8", *BRIEF]
        self.assert_said_once(self.execute(command, status=2), "--oversubscribe")
        done = self.execute([*command, "--oversubscribe"])
        self.assertIn("(same core)", done.stdout)
        self.assertIn(f"rank 0 cpu {CPUS[-1]} | rank 1 cpu {CPUS[-1]}", done.stdout)
