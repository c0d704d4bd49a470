"""Other tools' collectives, rings and atomics. Their layouts hold made-up numbers."""
from harness import BRIEF, read_rows
from test_import import (KEYS, PINGPONG, SPREAD, WINDOW, WRITE_BW, Logs, imb, imb_groups, imb_run,
                         osu)

FIGURES = "bytes time_us time_mean_us mb_per_s bus_mb_per_s overlap_percent".split()
FULL = "Avg Latency(us) Min Latency(us) Max Latency(us) Iterations"
OVERLAP = "Overall(us) Compute(us) Pure Comm.(us) Overlap(%)"
FULL_OVERLAP = ("Overall(us) Compute(us) Coll. Init(us) MPI_Test(us) MPI_Wait(us) Pure Comm.(us) "
                "Min Comm.(us) Max Comm.(us) Overlap(%)")
NBC = "t_ovrl[usec] t_pure[usec] t_CPU[usec] overlap[%]"
MEAN_ONLY = osu("MPI Allreduce Latency", "Avg Latency(us)", "2.00")
FOUR = "#processes = 4"
HEADINGS = "size count type redop root time algbw busbw #wrong time algbw busbw #wrong"


def imb_of_four(name, **run):
    return imb_run(imb(name, SPREAD, "1.00 2.00 1.50", FOUR), **run)


def imb_rma(name, mode="NON-AGGREGATE"):
    return imb(name, "t[usec] Mbytes/sec", "2.00 512.00", f"#processes = 2\n#\n#  MODE: {mode}")


def without_sizes(log):
    return log.replace("Size", "").replace("#bytes", "").replace("1024", "")


def nccl(*rows, name="", ranks=4, headings=HEADINGS, end="0 OK"):
    return "".join([
        f"# Collective test starting: {name}_perf\n" if name else "",
        "# nThread 1 nGpus 1 minBytes 4096 maxBytes 4096 step: 2(factor)\n#\n# Using devices\n",
        *(f"#  Rank {rank} Group 0 Pid 7 on n{rank} device 0 [0x07] GPU\n"
          for rank in range(ranks)),
        f"#   out-of-place   in-place\n#   {headings}\n#   (B) (elements) (us) (GB/s) (GB/s)\n",
        *(f"  {row}\n" for row in rows), f"# Out of bounds values : {end}\n" if end else ""])


def nccl_row(start, busbw, checks=("0", "0")):
    return f"4096 {start}  4.00 1.02 {busbw} {checks[0]}  8.00 0.51 {busbw / 2:.2f} {checks[1]}"


ALLREDUCE = nccl_row("1024 float sum -1", 1.54)
LARGER = "8192 2048 float sum -1  8.00 1.02 1.54 0  16.00 0.51 0.77 0"


class Tables(Logs):
    def assert_tables(self, cases, *options, row=-1):
        for text, keys, figures in cases:
            with self.subTest(text):
                found = self.load(text, *options)[row]
                self.assertEqual(",".join(found[key] for key in KEYS).replace(",reuse,", ""), keys)
                self.assertEqual(",".join(found.get(name, "") for name in FIGURES), figures)

    def judge(self, text, limit, status):
        (self.folder / "in.txt").write_text(text)
        (self.folder / "l.csv").write_text(f"size,metric,min,max,module,terms,options\n{limit}\n")
        self.pipesweep("import", "in.txt", "-o", "in.csv")
        self.pipesweep("judge", "in.csv", "--limits", "l.csv", status=status)
        return self.pipesweep("judge", "in.txt", "--limits", "l.csv", status=status).stdout


class Mpi(Tables):
    def test_osu(self):
        self.assert_tables([
            (MEAN_ONLY, "collective,allreduce,datatype=float,group,4", "1024,,2,,,"),
            (osu("MPI Multi Latency", "Latency (us)", "2.00"), "mpi,send,,pingpong,4",
             "1024,,2,,,"),
            (osu("MPI Reduce_scatter Latency", FULL, "1.50 1.00 2.00 9", "# Datatype: MPI_CHAR."),
             "collective,reduce-scatter,datatype=char,group,4", "1024,2,1.5,512,384,"),
            (osu("MPI All-to-All Personalized Exchange Latency", FULL, "1.50 1.00 2.00 9",
                 "# Datatype: MPI_CHAR."),
             "collective,alltoall,datatype=byte,group,4", "1024,2,1.5,2048,1536,"),
            (osu("MPI-CUDA Non-blocking Gather Latency", OVERLAP, "5.00 4.00 2.00 50.00"),
             "collective,igather,accelerator=cuda datatype=byte root=0,group,4", "1024,,2,,,50"),
            (osu("MPI Non-Blocking Broadcast Latency", FULL_OVERLAP,
                 "5.00 4.00 0.30 0.00 0.70 1.50 1.00 2.00 33.00"),
             "bcast,native-nonblocking,root=0,group,4", "1024,2,1.5,512,512,33"),
            (without_sizes(osu("MPI Barrier Latency", "Avg Latency(us)", "2.00")) + "3.25\n",
             "collective,barrier,,group,4", "0,,2,,,"),
            (without_sizes(osu("MPI Non-blocking Barrier Latency", OVERLAP, "5.00 4.00 2.00 50.00")
                           .replace("# Size", "")),
             "collective,ibarrier,,group,4", "0,,2,,,50"),
            (MEAN_ONLY + "# Datatype: MPI_INT.\n# Size Avg Latency(us)\n1024 3.00\n",
             "collective,allreduce,datatype=int,group,4", "1024,,3,,,"),
        ], "--ranks", "4")
        self.assert_tables([
            (osu("MPI Allgather Latency", FULL, "1.50 1.00 2.00 9"),
             "collective,allgather,datatype=byte,group,", "1024,2,1.5,,,"),
            (osu("MPI_Fetch_and_op latency", "Latency (us)", "2.00", WINDOW,
                 "# Synchronization: MPI_Win_flush"),
             "rma,fetch-and-op-flush,rma-window=allocate datatype=long,oneway,2", "1024,2,,512,,"),
            (osu("MPI_Accumulate latency", "Latency (us) Validation", "2.00 passed",
                 "# Synchronization: MPI_Win_fence", "# Datatype: MPI_INT."),
             "rma,accumulate-fence,datatype=int,pingpong,2", "1024,2,,512,,")])
        self.assertEqual(read_rows(self.folder / "out.csv")[0]["status"], "ok")

    def test_imb(self):
        ring = SPREAD + " Mbytes/sec"
        self.assert_tables([
            (imb_of_four("Allreduce"), "collective,allreduce,datatype=float,group,4",
             "1024,2,1.5,512,768,"),
            (imb_of_four("Scatterv", options="-root_shift on"),
             "collective,scatterv,datatype=byte root=rotating,group,4", "1024,2,1.5,2048,1536,"),
            (imb_of_four("Reduce", options="\n# MPI_Datatype for reductions : MPI_DOUBLE"),
             "collective,reduce,datatype=double root=0,group,4", "1024,2,1.5,512,512,"),
            *((imb_of_four("Reduce_scatter").replace("2021.3", version),
               "collective,reduce-scatter,datatype=float,group,4", figures) for version, figures in
              [("2019", "1024,2,1.5,512,384,"), ("2019 Update 1", "4096,2,1.5,2048,1536,")]),
            (without_sizes(imb_of_four("Barrier")), "collective,barrier,,group,4",
             "0,2,1.5,,,"),
            (imb("Ialltoall", NBC, "5.00 2.00 4.00 25.00", FOUR),
             "collective,ialltoall,datatype=byte,group,4", "1024,2,,2048,1536,25"),
            (without_sizes(imb_groups("Barrier", SPREAD, "1.00 2.00 1.50", "1.00 3.00 2.00")),
             "collective,barrier,groups=2,group,4", "0,3,,,,"),
            (imb_groups("Allgather", SPREAD, "1.00 2.00 1.50", "1.00 1.00 1.00"),
             "collective,allgather,groups=2 datatype=byte,group,4", "1024,2,,1024,512,"),
            (imb("Sendrecv", ring, "1.00 2.00 1.50 1024.00", FOUR), "ring,sendrecv,,ring,4",
             "1024,2,1.5,2048,,"),
            (imb("Exchange", ring, "0.10 0.20 0.15 20000.00", FOUR), "ring,exchange,,ring,4",
             "1024,0.2048,0.15,40000,,"),
            (imb_rma("Compare_and_swap"),
             "rma,compare-and-swap-flush,rma-window=create datatype=int,oneway,2", "1024,2,,512,,"),
            (imb_rma("Unidir_Put", "AGGREGATE"),
             "rma,put-fence,rma-window=create mode=aggregate,stream,2", "1024,2,,512,,"),
        ])
        for text in imb_of_four("Accumulate"), imb("Reduce_scatter", SPREAD, "1.00 2.00 1.50"):
            self.load(text, status=2)
            self.assertIn("passed over", self.done.stderr)

    def test_the_tables_have_a_sweep_s_keys_and_rates(self):
        names = "Allreduce Reduce Reduce_scatter Allgather Alltoall Gather Iscatter".split()
        self.sweep(*(f"collective:{name.lower().replace('_', '-')}" for name in names),
                   "ring:exchange", "--sizes", "1K", *BRIEF, "-o", "ours.csv")
        log = imb_run(*(imb(name, SPREAD, "1.00 2.00 1.50") for name in [*names, "Exchange"]))

        def described(rows):
            return sorted(([row[key] for key in KEYS], [
                round(float(row[rate] or 0) * float(row["time_us"]) / unit, 2) for rate, unit in
                (("mb_per_s", 1024), ("bus_mb_per_s", 1024), ("msg_per_s", 1e6))]) for row in rows)
        self.assertEqual(described(self.load(log.replace("2021.3", "2018"))),
                         described(read_rows(self.folder / "ours.csv")))

    def test_a_mean_is_compared_with_a_mean(self):
        self.compare(MEAN_ONLY.replace("2.00", "1.50"), imb_of_four("Allreduce"))
        self.compare(MEAN_ONLY.replace("2.00", "1.00"), imb_of_four("Allreduce"), status=1)

    def test_a_mean_can_fail_a_limit_for_the_slowest_rank_but_not_pass_it(self):
        self.assertIn("only a mean over ranks", self.judge(MEAN_ONLY, "1K,time_us,,9", 3))
        self.assertIn("time_mean_us of", self.judge(MEAN_ONLY, "1K,time_us,,1.9", 1))
        self.judge(MEAN_ONLY, "1K,time_us,3,", 3)
        self.judge(MEAN_ONLY, "1K,mb_per_s,1,", 3)
        self.judge(MEAN_ONLY, "1K,time_mean_us,,2100ns", 0)
        self.judge(MEAN_ONLY, "1K,time_mean_us,,1.9", 1)
        self.judge(imb_of_four("Allreduce"), "1K,time_us,,1.9", 1)
        self.judge(imb_of_four("Allreduce"), "1K,busbw,0.7GB/s,", 0)


class Settings(Tables):
    def test_imb_s_settings_set_a_curve_apart(self):
        for command, collective, pair in [
                ("-contig_type\n# resize_vec", "contig-type=resize_vec ", "contig-type=resize_vec"),
                ("-sync=0 -imb_barrier YES", "sync=off imb-barrier=on ", ""),
                ("-warm_up no -map 2x2", "warm-up=off map=2x2 ", "warm-up=off map=2x2"),
                ("-sync 1 -contig_type base -iter 9 -thread_level single", "", ""),
                ("\n# MPI_Datatype : MPI_BYTE", "", ""),
                ("\n# MPI_Datatype : MPI_INT", "", "datatype=int")]:
            rows = self.load(imb_run(imb("Allreduce", SPREAD, "1.00 2.00 1.50"), PINGPONG,
                                     options=command))
            self.assertEqual([row["options"] for row in rows],
                             [collective + "datatype=float", pair])

    def test_a_table_and_its_pure_form_are_one_launch(self):
        mixed = imb("Iallreduce", NBC, "5.00 1.80 4.00 25.00")
        pure = imb("Iallreduce_pure", SPREAD, "1.00 2.00 1.50")
        for log, launches in [(imb_run(mixed, pure), 1), (imb_run(pure, mixed) * 2, 2)]:
            self.assertEqual([[row[name] for name in FIGURES] for row in self.load(log)],
                             [["1024", "2", "1.5", "512", "512", "25"]] * launches)
        self.assertEqual(len(self.load(imb_run(mixed) + imb_run(pure))), 2)

    def test_a_broadcast_has_its_root(self):
        old = "# source: OSU\nmodule,variant,options,pattern,buffers,ranks,bytes,time_us\n" \
              "bcast,native,,group,reuse,4,1024,2\n"
        swept = old.replace("# source: OSU\n", "")
        for other, status in [(old, 0), (swept.replace(",,", ",root=0,"), 0),
                              (swept.replace(",,", ",root=1,"), 2)]:
            self.compare(imb_of_four("Bcast"), other, status=status)

    def test_a_perftest_run_that_died_is_not_whole(self):
        self.judge(WRITE_BW, "1K,mb_per_s,1,", 0)
        for log in (WRITE_BW + " Completion with error at client\n",
                    " Failed to complete run_iter_bw function successfully\n" + WRITE_BW):
            self.assertIn("perftest failed", self.judge(log, "1K,mb_per_s,1,", 3))


class Limits(Tables):
    def test_a_rate_in_a_tool_s_binary_mega(self):
        for limit, status in ("970,,,", 0), ("1000,,,", 3), ("1000,,,log", 1), ("1000,,,sweep", 0):
            self.judge(WRITE_BW, f"1K,mb_per_s,{limit}", status)

    def test_a_size_that_the_tool_counts_otherwise(self):
        parts = imb_run(imb("Reduce_scatter", SPREAD, "1.00 2.00 1.50\n4096 1000 7.00 8.00 7.50",
                            FOUR))
        self.assertRegex(self.judge(parts, "4K,time_us,,5", 3), "8 us as the log.* 2 us as a sweep")
        for limit, status in [("4K,time_us,,9", 0), ("4K,time_us,,1", 1), ("4K,time_us,,5,,log", 1),
                              ("4K,time_us,,5,,sweep", 0), ("1K,time_us,,1", 1),
                              ("16K,time_us,,9", 0), ("16K,time_us,,9,,log", 3)]:
            with self.subTest(limit):
                self.judge(parts, limit, status)

    def test_the_module_nccl_means_the_printed_size(self):
        log = nccl(nccl_row("256 float none -1", 0.77),
                   "16384 1024 float none -1  4.00 4.10 3.07 0  4.00 4.10 3.07 0")
        for limit, status in [("4K,busbw,2GB/s,,nccl", 1), ("4K,busbw,2GB/s,", 3),
                              ("4K,busbw,2GB/s,,nccl,sweep", 0), ("1K,busbw,0.1GB/s,,nccl", 3)]:
            with self.subTest(limit):
                self.judge(log, limit, status)

    def test_a_rate_that_the_tool_counts_otherwise(self):
        for log in (imb("Sendrecv", SPREAD + " Mbytes/sec", "2.00 4.00 3.00 512.00", FOUR),
                    imb("PingPing", "t[usec] Mbytes/sec", "2.00 512.00"),
                    imb_groups("PingPong", "t[usec] Mbytes/sec", "2.00 512.00", "2.00 512.00")):
            for limit, status in [("500,", 0), ("600,", 3), ("1100,", 1), ("600,,,log", 1),
                                  ("600,,,sweep", 0)]:
                with self.subTest(log, limit=limit):
                    self.judge(log, "1K,mb_per_s," + limit, status)

    def test_options_need_only_be_among_the_curve_s(self):
        for options, status in [("datatype=float", 0), ("root=0 datatype=FLOAT", 0),
                                ("datatype=float root=1", 3), ("datatype=floa", 3)]:
            self.judge(imb_of_four("Reduce"), "1K,time_us,,9,,," + options, status)

    def test_overlap(self):
        log = imb("Iallreduce", NBC, "5.00 2.00 4.00 25.00")
        self.judge(log, "1K,overlap_percent,20%,", 0)
        self.judge(log, "1K,overlap_percent,0.9,", 2)
        self.assertIn("overlap at 1 KiB is 0%, below the limit of 20%",
                      self.judge(log.replace("25.00", "0.00"), "1K,overlap_percent,20,", 1))


class Nccl(Tables):
    def test_the_columns_tell_the_collective_and_the_size_becomes_ours(self):
        unchecked = ("N/A", "N/A")
        old = "size count type redop time algbw busbw error time algbw busbw error"
        self.assert_tables([
            (nccl(ALLREDUCE), "nccl,allreduce,datatype=float,group,4", "4096,,4,,1536,"),
            (nccl(ALLREDUCE, ranks=0), "nccl,allreduce,datatype=float,group,", "4096,,4,,1540,"),
            (nccl(ALLREDUCE, ranks=2), "nccl,allreduce,datatype=float,group,", "4096,,4,,1540,"),
            (nccl(nccl_row("2048 half max", 1.54, ("2e-04", "0e+00")), headings=old),
             "nccl,allreduce,redop=max datatype=half,group,4", "4096,,4,,1536,"),
            (nccl(nccl_row("256 float sum -1", 0.77)), "nccl,reduce-scatter,datatype=float,group,4",
             "4096,,4,,768,"),
            (nccl("0 0 float none -1 1.00 0.00 0.00 0 1.00 0.00 0.00 0",
                  nccl_row("256 float none -1", 0.77), ranks=0),
             "nccl,allgather,datatype=float,group,4", "1024,,4,,768,"),
            (nccl(nccl_row("256 float", 0.77, ("0e+00", "N/A")), headings=old),
             "nccl,alltoall,datatype=float,group,4", "1024,,4,,768,"),
            (nccl(nccl_row("256 float none -1", 0.77, unchecked)),
             "nccl,allgather-or-alltoall,datatype=float,group,4", "1024,,4,,768,"),
            (nccl(nccl_row("256 float none 2", 0.77), name="scatter"),
             "nccl,scatter,datatype=float root=2,group,4", "1024,,4,,768,"),
            (nccl(nccl_row("1024 float none 0", 1.02)),
             "nccl,broadcast,datatype=float root=0,group,4", "4096,,4,,1024,"),
            (nccl(nccl_row("1024 float sum -1", 1.02, ("0", "N/A")), ranks=2),
             "nccl,sendrecv,datatype=float,group,2", "4096,,4,,1024,"),
            (nccl(nccl_row("1024 float sum -1", 1.02)).replace("3 Group 0", "3 Group 1"),
             "nccl,allreduce,groups=2 datatype=float,group,4", "4096,,4,,1024,"),
            (nccl("16000000000 4000000000 float sum -1 1e+07 1.28 1.92 0 1.2e+07 1.28 1.92 0"),
             "nccl,allreduce,datatype=float,group,4", "16000000000,,1.25e+07,,1920,"),
        ], row=0)
        self.load(nccl(nccl_row("256 float none -1", 1.02)), status=2)
        self.assertIn("no known collective", self.done.stderr)

    def test_places_datatypes_and_cycles_are_curves(self):
        rows = self.load(nccl(ALLREDUCE, LARGER, ALLREDUCE, LARGER.replace("float", "int32")))
        self.assertEqual([(row["options"], row["time_mean_us"]) for row in rows], [
            ("datatype=float", "4"), ("datatype=float", "8"), ("in-place=yes datatype=float", "8"),
            ("in-place=yes datatype=float", "16"), ("datatype=float run=2", "4"),
            ("in-place=yes datatype=float run=2", "8"), ("datatype=int32", "8"),
            ("in-place=yes datatype=int32", "16")])

    def test_a_row_in_pieces(self):
        log = nccl(ALLREDUCE, LARGER)
        plain = self.load(log)
        for between in ("[1,0]<stdout>:", "3fa9:7:7 [0] NCCL INFO Launch mode\n",
                        "n1:7:7 [0] NCCL INFO a\nn1:7:9 [0] NCCL INFO 4 channels\n"):
            pieces = log.replace(" -1 ", f" -1{between} ").replace(" 0  ", f" 0{between}  ")
            self.assertEqual(self.load(pieces), plain)
        self.assertEqual(self.load("".join(f"12:00:01 n1: {line}\n" for line in log.splitlines())),
                         plain)

    def test_only_a_whole_and_correct_run_passes(self):
        limit = "4K,busbw,0.7GB/s,,nccl"
        self.judge(nccl(ALLREDUCE, LARGER), limit, 0)
        self.judge(nccl(ALLREDUCE), "4K,busbw,1GB/s,", 1)
        self.assertIn("module nccl", self.judge(nccl(ALLREDUCE), "4K,busbw,0.7GB/s,", 3))
        for log, status in [(nccl(ALLREDUCE, end=""), 3),
                            (nccl(ALLREDUCE, end="") + nccl(ALLREDUCE), 3),
                            (nccl(ALLREDUCE, LARGER[:-12]), 3),
                            (nccl(ALLREDUCE, LARGER.replace("8.00", "nan")), 3),
                            (nccl(ALLREDUCE, LARGER.replace("float", "flo")), 3),
                            (nccl(ALLREDUCE, LARGER[:-1] + "12", end=""), 1),
                            (nccl(ALLREDUCE, end="1 FAILED"), 1)]:
            with self.subTest(log):
                self.judge(log, limit, status)

    def test_it_pairs_only_with_its_own_kind(self):
        self.compare(nccl(ALLREDUCE), nccl(ALLREDUCE, name="all_reduce"))
        self.compare(nccl(ALLREDUCE), imb_of_four("Allreduce"), status=2)
