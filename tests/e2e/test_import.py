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


def perftest(title, heading, row, *lines):
    return "\n".join(["-----", f"    {title} Test", *lines, "-----",
                      f" #bytes  #iterations  {heading}", f" 1024  5000  {row}", "-----\n"])


def imb_groups(name, heading, *rows):
    return (f"# Benchmarking Multi-{name} \n"
            f"# ( {len(rows)} groups of 2 processes each running simultaneous ) \n"
            f"# Group 0: 0 1\n#---\n Group  #bytes #repetitions {heading}\n\n"
            + "".join(f" {group} 1024 1000 {row}\n" for group, row in enumerate(rows)))


def imb_run(*blocks, options="", end="# All processes entering MPI_Finalize\n", build=""):
    return (f"#    Intel(R) MPI Benchmarks 2021.3, MPI-1 part{build}\n# Calling sequence was: \n\n"
            f"# IMB-MPI1 {options}\n\n# Minimum message length in bytes: 0\n{''.join(blocks)}{end}")


LATENCY = osu("MPI Latency", "Latency (us)", "2.00")
PINGPONG = imb("PingPong", "t[usec] Mbytes/sec", "2.00 512.00")
SPREAD = "t_min[usec] t_max[usec] t_avg[usec]"
GROUPS = imb_groups("PingPong", "t[usec] Mbytes/sec", "1.00 1024.00", "2.00 512.00", "1.60 640.00")
WRITE_BW = perftest("RDMA_Write BW", "BW peak[MB/sec]  BW average[MB/sec]  MsgRate[Mpps]",
                    "990.00  976.56  1.000000")
THREADED = osu("MPI Multi-threaded Latency", "Latency (us)", "9.00")
WINDOW = "# Window creation: MPI_Win_allocate"


class Logs(Case):
    def load(self, text, *options, status=0):
        (self.folder / "in.txt").write_text(text, encoding="utf-8")
        self.done = self.pipesweep("import", "in.txt", "-o", "out.csv", *options, status=status)
        return read_rows(self.folder / "out.csv") if status == 0 else None

    def compare(self, before, after, *options, status=0):
        """As they are, and once imported."""
        for name, text in ("before", before), ("after", after):
            (self.folder / name).write_text(text)
            self.pipesweep("import", name, "-o", name + ".csv")
        for suffix in "", ".csv":
            self.pipesweep("compare", "before" + suffix, "after" + suffix, *options, status=status)

    def assert_row(self, row, keys, time_us, mb_per_s):
        self.assertEqual(",".join(row[key] for key in KEYS), keys)
        self.assertEqual(row["bytes"], "1024")
        self.assertAlmostEqual(float(row["time_us"]), time_us, delta=time_us * 1e-5)
        self.assertAlmostEqual(float(row["mb_per_s"] or 0), mb_per_s, places=1)


class Import(Logs):
    def test_every_benchmark_has_its_units_and_keys(self):
        rate = "Bandwidth (MB/s)"
        for text, keys, time_us, mb_per_s in [
            (NETPIPE, ",,,pingpong,bounce,,2", 2, 512),
            ("1024  4.096  4.000  4.200  2.00\n", ",,,pingpong,bounce,,2", 2, 512),
            ("1024  32.768  32.000  33.000  2.00\n", ",,,pingpong,bounce,,16", 2, 4096),
            ("Passing data in both directions simultaneously.\n"
             "  0: 1024 bytes 100 times --> 7812.50 Mbps in 2.00 usec\n", ",,,bidir,,,2", 2, 1024),
            (LATENCY, "mpi,send,,pingpong,reuse,,2", 2, 512),
            ("\33[32m" + LATENCY.replace(" ", "\xa0"), "mpi,send,,pingpong,reuse,,2", 2, 512),
            (osu("MPI Bandwidth", rate, "512.00"), "mpi,send,,stream,reuse,,2", 2, 512),
            (osu("MPI Bi-Directional Bandwidth", rate, "512.00"),
             "mpi,send,,bidir,reuse,,2", 4, 512),
            (osu("MPI Multiple Bandwidth / Message Rate", "MB/s  Messages/s", "2048.00 2000000.00",
                 "# [ pairs: 4 ] [ window size: 32 ]"), "mpi,send,,stream,reuse,32,8", 2, 2048),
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
                 "Iterations", "1.50 1.00 2.00 100"), "bcast,native,root=0,group,reuse,,", 2, 512),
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
             "bcast,native,root=0,group,reuse,,16", 2, 512),
            (GROUPS, "mpi,send,,pingpong,reuse,,6", 2, 1536),
            (imb_groups("Uniband", "Mbytes/sec Msg/sec", "512.00 500000", "1024.00 1000000"),
             "mpi,send,,stream,reuse,,4", 2, 1024),
            (imb_run(PINGPONG, build=" (GPU)"), "mpi,send,memory=device,pingpong,reuse,,2", 2, 512),
            (imb_run(PINGPONG, build=" (GPU)", options="-mem_alloc_type shared"),
             "mpi,send,memory=shared,pingpong,reuse,,2", 2, 512),
            (imb_run(PINGPONG, build=" (GPU)", options="-mem_alloc_type cpu"),
             "mpi,send,,pingpong,reuse,,2", 2, 512),
            *((osu("MPI-CUDA Latency", "Latency (us)", "2.00",
                   f"# Send Buffer on {source} and Receive Buffer on {target}"),
               f"mpi,send,{options},pingpong,reuse,,2", 2, 512) for source, target, options in [
                   ("HOST (H)", "HOST (H)", ""),
                   ("DEVICE (D)", "DEVICE (D)", "accelerator=cuda memory=device"),
                   ("HOST (H)", "MANAGED (M)", "accelerator=cuda memory=host-to-managed")]),
            (osu("MPI_Put-ROCM Bandwidth", rate, "512.00",
                 "# Rank 0 Memory on DEVICE (D) and Rank 1 Memory on HOST (H)"),
             "rma,put,accelerator=rocm memory=device-to-host,stream,reuse,,2", 2, 512),
            (WRITE_BW, "verbs,write,,stream,reuse,,2", 1, 1024),
            (perftest("Send Bidirectional BW", "BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]",
                      "9.00 8.192 1.000000", " Number of qps  : 4   Transport type : IB",
                      " Connection type : UD"), "verbs,send,qps=4 connection=ud,bidir,reuse,,2",
             2, 1024),
            (perftest("RDMA_Read Latency", "t_min[usec] t_max[usec] t_typical[usec] t_avg[usec] "
                      "t_stdev[usec] 99% percentile[usec] 99.9% percentile[usec]",
                      "1.90 9.00 2.00 2.10 0.10 3.00 8.00"), "verbs,read,,oneway,reuse,,2", 2, 512),
        ]:
            with self.subTest(text):
                self.assert_row(self.load(text)[-1], keys, time_us, mb_per_s)

    def test_perftest_s_other_forms(self):
        rates = "BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]"
        ports = rates + " BW Port1[Gb/sec] MsgRate Port1[Mpps] BW Port2[Gb/sec] MsgRate Port2[Mpps]"
        for text, keys, time_us in [
            (perftest("Atomic FETCH_AND_ADD Latency", "t_avg[usec] tps average CPU_Util[%]",
                      "2.00 500000.00 9.00"), "verbs,fetch-and-add,,oneway,reuse,,2", 2),
            (perftest("Atomic CMP_AND_SWAP BW", rates, "0.00 0.08 0.010240"),
             "verbs,compare-and-swap,,stream,reuse,,2", 97.65625),
            (perftest("RDMA_Write_imm Post List BW", ports,
                      "9.00 8.19 1.000000 4.10 0.500000 4.10 0.500000", " Dual-port : ON",
                      " Post List : 16", " Recv Post List : 8"),
             "verbs,write-imm,dual-port=on post-list=16,stream,reuse,,2", 1),
            ("initializing CUDA\n" + WRITE_BW, "verbs,write,memory=device,stream,reuse,,2", 1),
            ("initializing CUDA\n" + WRITE_BW * 2, "verbs,write,,stream,reuse,,2", 1),
            (WRITE_BW[:-6] + " 1024 5000 0.00 488.28 0.500000\n",
             "verbs,write,run=2,stream,reuse,,2", 2),
        ]:
            with self.subTest(text):
                self.assert_row(self.load(text)[-1], keys, time_us, 1024 / time_us)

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
                         + THREADED
                         + imb_run(imb("Reduce_local", SPREAD, "1.00 1.00 1.00"), PINGPONG)
                         + "2027-01-01 done\n" + NETPIPE)
        self.assertEqual([(row["module"], row["options"], row["time_us"]) for row in rows],
                         [("mpi", "", "2"), ("mpi", "tool=imb", "2"), ("", "", "1"), ("", "", "2")])
        self.assertRegex(self.done.stderr, '(?s)passed over "OSU MPI Multi-.*over "Reduce_local"')
        self.assertIn("Latency", self.pipesweep("plot", "in.txt").stdout)

    def test_any_prefix_on_every_line(self):
        log = (osu("MPI Bandwidth", "Bandwidth (MB/s)", "512.00", "# Datatype: MPI_INT.") + WRITE_BW
               + imb_run(GROUPS, options="-off_cache -1") + NETPIPE
               + "1024  32.768  32.000  33.000  2.00\n"
               + "  0: 1024 bytes 100 times --> 3906.25 Mbps in 2.00 usec\n")
        plain = self.load(log)
        self.assertEqual(len(plain), 7)
        for prefix in ("Mon May {n:2} 09:00:{n:02} 2026[1,0]<stdout>:", "node{n}: ", "[{n:5}.25] ",
                       "2026-05-04T09:00:{n:02}.1Z ", "May {n} 09:00:00 n1 job[7]: 0: ", "17{n} ",
                       "{n}.5\t", "bench_1  | ", "> ", "[n1:{n}] INFO "):
            text = "".join(prefix.format(n=n) + line + "\n"
                           for n, line in enumerate(log.splitlines()))
            with self.subTest(prefix):
                self.assertEqual(self.load(text), plain)
        self.assertEqual(self.load("now running " + log), plain)

    def test_a_table_that_is_not_read_joins_no_other_and_is_missed(self):
        for table in ("# size  count  type  time\n4096  1024  float  7.50\n",
                      "bytes  usec\n4096  7.50\n", "Our own test\n8  7.50\n4096  9.00\n",
                      "Our own test\n4096  7.50  1.00  3\n",
                      THREADED):
            with self.subTest(table):
                self.assertEqual([row["bytes"] for row in self.load(LATENCY + table)], ["1024"])
                self.compare(LATENCY + table, LATENCY, status=3)
                self.compare(LATENCY, LATENCY + table, "--common")
        self.assertEqual(len(self.load(LATENCY + "[n1] a warning\n2048  3.00\n")), 2)
        self.assertEqual(len(self.load(LATENCY + WRITE_BW + NETPIPE)), 4)

    def test_repeats_are_launches(self):
        def log(*times):
            return "".join(osu("MPI Latency", "Latency (us)", f"{time:.2f}") for time in times)
        self.compare(log(2, 2, 3, 2), log(3, 2, 2))
        self.compare(log(2, 2, 6, 2, 2), log(3, 3, 3, 3, 3), status=1)
        self.compare(log(2, 2, 3), log(2, 2, 3), "--pair", "run=2/run=3", status=1)
        self.compare(NETPIPE * 3, NETPIPE)
        slower = imb("PingPong", "t[usec] Mbytes/sec", "4.00 256.00")
        self.compare(log(2, 2, 2, 2) + PINGPONG, log(2, 2, 2, 2) + slower, status=1)

    def test_printed_rounding_is_no_change(self):
        for title, heading, before, after, status in [
                ("MPI Bandwidth", "Bandwidth (MB/s)", "0.05", "0.04", 0),
                ("MPI Bandwidth", "Bandwidth (MB/s)", "0.05", "0.02", 1),
                ("MPI Latency", "Latency (us)", "0.08", "0.09", 0),
                ("MPI Latency", "Latency (us)", "0.0800", "0.0900", 1)]:
            with self.subTest(before=before, after=after):
                self.compare(osu(title, heading, before), osu(title, heading, after), status=status)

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
                           (NETPIPE + "2048 7812.5", "cut short"),
                           (LATENCY + "1024 3.00\n", "twice"),
                           ("1024 8.192 8.000 8.200 2.00\n2048 24.576 24.000 25.000 2.00\n",
                            ":2: the rate is not"),
                           (NETPIPE + "2048 1.000000 0.00000200\n", ":3: the rate is not"),
                           ("0 nan nan\n" + NETPIPE, ":1: the rate and the time"),
                           (imb("Reduce_local", SPREAD, "1.00 1.00 1.00"), "no counterpart"),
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
