"""pipesweep import, and reading result files. The other tools' layouts hold made-up numbers."""
import csv
import io

from fixtures import DATA
from harness import BRIEF, Case, read_notes, read_rows

KEYS = "module variant options pattern buffers window ranks".split()
NETPIPE = "       1 7.629395   0.00000100\n    1024 3906.250000   0.00000200\n"


def osu(title, heading, row, *lines):
    return "\n".join([f"# OSU {title} Test v7.4", *lines, f"# Size   {heading}", f"1024  {row}\n"])


def imb(name, heading, row, ranks="#processes = 2"):
    return f"#---\n# Benchmarking {name} \n# {ranks}\n#---\n  #bytes #repetitions {heading}\n" \
           f"  1024  1000  {row}\n\n"


def imb_run(*blocks, options="", end="# All processes entering MPI_Finalize\n"):
    return ("#    Intel(R) MPI Benchmarks 2021.3, MPI-1 part\n# Calling sequence was: \n\n"
            f"# IMB-MPI1 {options}\n\n# Minimum message length in bytes: 0\n{''.join(blocks)}{end}")


LATENCY = osu("MPI Latency", "Latency (us)", "2.00")
PINGPONG = imb("PingPong", "t[usec] Mbytes/sec", "2.00 512.00")
SPREAD = "t_min[usec] t_max[usec] t_avg[usec]"
WINDOW = "# Window creation: MPI_Win_allocate"


class Import(Case):
    def load(self, text, *options, status=0):
        (self.folder / "in.txt").write_text(text, encoding="utf-8")
        self.done = self.pipesweep("import", "in.txt", "-o", "out.csv", *options, status=status)
        return read_rows(self.folder / "out.csv") if status == 0 else None

    def assert_row(self, row, keys, time_us, mb_per_s):
        self.assertEqual(",".join(row[key] for key in KEYS), keys)
        self.assertEqual(row["bytes"], "1024")
        self.assertAlmostEqual(float(row["time_us"]), time_us, places=4)
        self.assertAlmostEqual(float(row["mb_per_s"] or 0), mb_per_s, places=1)

    def test_every_benchmark_has_its_units_and_keys(self):
        rate = "Bandwidth (MB/s)"
        for text, keys, time_us, mb_per_s in [
            (NETPIPE, ",,,pingpong,bounce,,2", 2, 512),
            ("1024  4.096  4.000  4.200  2.00\n", ",,,pingpong,bounce,,", 2, 512),
            ("Passing data in both directions simultaneously.\n"
             "  0: 1024 bytes 100 times --> 7812.50 Mbps in 2.00 usec\n", ",,,bidir,,,2", 2, 1024),
            (LATENCY, "mpi,send,,pingpong,reuse,,2", 2, 512),
            ("\33[32m" + LATENCY.replace(" ", "\xa0"), "mpi,send,,pingpong,reuse,,2", 2, 512),
            (osu("MPI Bandwidth", rate, "512.00"), "mpi,send,,stream,reuse,,2", 2, 512),
            (osu("MPI Bi-Directional Bandwidth", rate, "512.00"),
             "mpi,send,,bidir,reuse,,2", 4, 512),
            (osu("MPI Multiple Bandwidth / Message Rate", "MB/s  Messages/s", "2048.00 2000000.00",
                 "# [ pairs: 4 ] [ window size: 32 ]"), "mpi,send,,stream,reuse,32,8", 2, 2048),
            (osu("MPI Multi Latency", "Avg Latency(us)", "2.00"),
             "mpi,send,time=mean-of-ranks,pingpong,reuse,,", 2, 0),
            (osu("MPI-CUDA Latency", "Latency (us)", "2.00"),
             "mpi,send,accelerator=cuda,pingpong,reuse,,2", 2, 512),
            (osu("MPI_Put Latency", "Latency (us)", "2.00", WINDOW,
                 "# Synchronization: MPI_Win_flush"),
             "rma,put-flush,rma-window=allocate,oneway,reuse,,2", 2, 512),
            (osu("MPI_Get latency", "Latency (us)", "2.00", "# Synchronization: MPI_Win_fence"),
             "rma,get-fence,,pingpong,reuse,,2", 2, 512),
            (osu("MPI_Get Bandwidth", rate, "512.00", "# Synchronization: MPI_Win_flush"),
             "rma,get-flush,,stream,reuse,,2", 2, 512),
            (osu("MPI Broadcast Latency", "Avg Latency(us) Min Latency(us) Max Latency(us) "
                 "Iterations", "1.50 1.00 2.00 100"), "bcast,native,,group,reuse,,", 2, 512),
            (imb_run(PINGPONG, options="-off_cache -1"), "mpi,send,,pingpong,cold,,2", 2, 512),
            (imb("PingPong", "t[usec] Mbytes/sec", "2.00 488.28"),
             "mpi,send,,pingpong,reuse,,2", 2, 512),
            (imb("PingPong", "t[usec] Mbytes/sec", "0.20 5000.00"),
             "mpi,send,,pingpong,reuse,,2", 0.2048, 5000),
            (imb("PingPing", "t[usec] Mbytes/sec", "2.00 512.00"),
             "mpi,send,,bidir,reuse,1,2", 2, 1024),
            (imb("Multi-PingPong", SPREAD + " Mbytes/sec", "1.00 2.00 1.50 512.00",
                 "( 3 groups of 2 processes each running simultaneous )"),
             "mpi,send,,pingpong,reuse,,6", 2, 1536),
            (imb_run(imb("Biband", "Mbytes/sec Msg/sec", "2048.00 2000000", "#processes = 4"),
                     options="-window_size 8"), "mpi,send,,bidir,reuse,8,4", 2, 2048),
            (imb("Bcast", SPREAD, "1.00 2.00 1.50", "#processes = 16"),
             "bcast,native,,group,reuse,,16", 2, 512),
        ]:
            with self.subTest(text):
                self.assert_row(self.load(text)[-1], keys, time_us, mb_per_s)

    def test_options_say_what_the_file_does_not(self):
        rows = self.load(NETPIPE, "--module", "tcp:x", "--pattern", "stream", "--buffers", "cold")
        self.assert_row(rows[-1], "tcp,x,,stream,cold,,2", 2, 512)
        rows = self.load("2048 7812.500000 0.00000200\n", "--pattern", "bidir")
        self.assert_row(rows[-1], ",,,bidir,,,2", 2, 1024)
        self.load(LATENCY, "--pattern", "stream", status=2)
        self.assert_said_once(self.done, "in.txt:1", "has pingpong")

    def test_our_netpipe_format_comes_back(self):
        for pattern in "pingpong", "bidir":
            self.sweep("--sizes", "1:64", "--pattern", pattern, *BRIEF, "--format", "netpipe",
                       "-o", "np.out")
            rows = self.load((self.folder / "np.out").read_text())
            self.assertEqual([(row["pattern"], row["bytes"]) for row in rows[:3]],
                             [(pattern, size) for size in "123"])

    def test_a_job_log_with_several_tools(self):
        tagged = "".join(f" 0: {line}\r\n" for line in LATENCY.splitlines())
        rows = self.load("Job 4711 starts\n2 nodes\n" + tagged + "[warn] 12 3.5\n4 2 left over\n0\n"
                         + osu("MPI Allreduce Latency", "Avg Latency(us)", "9.00")
                         + imb_run(imb("Alltoall", SPREAD, "1.00 1.00 1.00"), PINGPONG)
                         + "2027-01-01 done\n" + NETPIPE)
        self.assertEqual([(row["module"], row["options"], row["time_us"]) for row in rows],
                         [("mpi", "", "2"), ("mpi", "run=2", "2"), ("", "", "1"), ("", "", "2")])
        self.assertRegex(self.done.stderr, '(?s)passed over "OSU MPI Allreduce.*over "Alltoall"')
        self.assertIn("Latency", self.pipesweep("plot", "in.txt").stdout)

    def test_failures_stay_failures(self):
        for text, status in [
                (imb_run(PINGPONG, end=""), 3), (imb_run(PINGPONG), 0),
                (imb_run(PINGPONG[:-1] + "2048 time-out.; Time limit is over\n"), 3),
                ("# status: incomplete\n" + NETPIPE, 3),
                (osu("MPI Latency", "Avg Latency(us) Validation", "2.00 Fail"), 1)]:
            with self.subTest(text):
                self.load(text)
                for name in "in.txt", "out.csv":
                    self.pipesweep("compare", name, name, status=status)

    def test_bad_files_are_refused_with_line_and_cause(self):
        for text, part in [(LATENCY + "2048 nan\n", ':4: "nan" is not'),
                           (LATENCY + "2048 -1.00\n", "negative"),
                           (LATENCY + "2048 3", "cut short"),
                           (LATENCY + "20", "cut short"), (LATENCY + "2048 3.00[warn] x\n", ":4:"),
                           (NETPIPE + "2048 7812.5", "cut short"), (NETPIPE * 2, "twice"),
                           (NETPIPE + "2048 1.000000 0.00000200\n", ":3: the rate is not"),
                           ("0 nan nan\n" + NETPIPE, ":1: the rate and the time"),
                           (imb("Alltoall", SPREAD, "1.00 1.00 1.00"), "no counterpart"),
                           ("", "empty"), ("1 2.0 3.0\n", "no table of NetPIPE"),
                           ("a\0b", "not plain text"), ("src,dst,bytes,time_us\n", "judge")]:
            with self.subTest(text):
                self.load(text, status=2)
                self.assert_said_once(self.done, "in.txt", part)
                self.assertFalse((self.folder / "out.csv").exists())

    def test_a_file_past_the_limit_is_refused_unread(self):
        with open(self.folder / "big.csv", "w") as file:
            file.truncate(2**28 + 1)
        self.assert_said_once(self.pipesweep("import", "big.csv", status=2), "limit of 256 MiB")


class Version1(Case):
    """data/version-1.csv was written by the first release. Never change it."""

    def assert_whole(self, path):
        done = self.pipesweep("import", path, "-o", "out.csv")
        self.assertEqual(done.stderr, "")
        kept = read_rows(DATA / "version-1.csv")
        read = read_rows(self.folder / "out.csv")
        self.assertEqual([{column: row[column] for column in kept[0]} for row in read], kept)
        notes = read_notes(DATA / "version-1.csv")
        del notes["format"]
        self.assertLessEqual(notes.items(), read_notes(self.folder / "out.csv").items())

    def test_it_opens_whole(self):
        self.assert_whole(DATA / "version-1.csv")
        self.assertIn('=first, "kept"; café', self.pipesweep("plot", DATA / "version-1.csv").stdout)
        self.pipesweep("compare", DATA / "version-1.csv", "out.csv")

    def test_it_opens_whole_after_a_spreadsheet(self):
        with open(DATA / "version-1.csv", newline="", encoding="utf-8") as file:
            rows = list(csv.reader(file))
        notes = [row + [""] * (17 - len(row)) for row in rows if row[0][0] == "#"]
        header, *points = [row[::-1] for row in rows if row[0][0] != "#"]
        for separator, mark, quoting in ((";", ",", csv.QUOTE_MINIMAL), ("\t", ".", csv.QUOTE_ALL),
                                         (",", ",", csv.QUOTE_ALL)):
            text = io.StringIO()
            csv.writer(text, delimiter=separator, quoting=quoting).writerows(
                [["Cluster B"], [], *notes, [name.upper() for name in header], [""] * 17,
                 *([cell.replace(".", mark) for cell in row] for row in points)])
            (self.folder / "saved.csv").write_bytes(text.getvalue().encode("utf-8-sig"))
            with self.subTest(separator):
                self.assert_whole("saved.csv")
