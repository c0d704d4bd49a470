"""Buffers in a GPU's memory, with the stand-ins of tests/gpu."""
from groups import CHECKED, ONCE
from harness import BUILD, Case, launcher, program, read_notes, read_rows

STANDINS = BUILD / "mpich/tests/gpu"
DRIVER = f"LD_LIBRARY_PATH={STANDINS}"
AWARE = [DRIVER, f"LD_PRELOAD={STANDINS / 'libaware.so'}"]
BOASTFUL = [DRIVER, f"LD_PRELOAD={STANDINS / 'libboastful.so'}"]
ACCEPT = ["accept", "--per-rank", "--sizes", "8,64K", *ONCE]

OSU = """# OSU MPI-CUDA Latency Test v7.4
# Send Buffer on {} and Receive Buffer on {}
# Size       Avg Latency(us)
8                    9000.00
"""


class GpuCase(Case):
    def job(self, settings, *arguments, **options):
        return self.execute([*launcher("mpich", 2), "env", *settings, program(), *arguments],
                            **options)

    def rows(self, *arguments, settings=AWARE):
        self.job(settings, "sweep", *arguments, "-o", "rows.csv")
        return read_rows(self.folder / "rows.csv")


class Sweep(GpuCase):
    def test_each_end_has_its_memory_and_each_rank_its_gpu(self):
        memories = ["host", "cuda", "cuda-to-host", "host-to-cuda"]
        rows = self.rows("mpi", "--memory", ",".join(memories), "--sizes", "0,1,4099,1M",
                         "--pattern", "pingpong,stream,bidir", *ONCE)
        self.assertEqual([row["options"] for row in rows[::12]],
                         ["", *(f"memory={memory}" for memory in memories[1:])])
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        notes = read_notes(self.folder / "rows.csv")
        self.assertRegex(notes["gpus"], r"^rank 0 on \S+: Stand-in GPU 0 at 0000:a0:00.0 \| "
                                        r"rank 1 on \S+: Stand-in GPU 1 at 0000:a1:00.0$")
        self.assertNotIn("shared gpus", notes)

    def test_a_limit_can_be_for_one_memory(self):
        self.rows("--memory", "host,cuda", "--sizes", "8", *ONCE, settings=[*AWARE, "GPU_FIRST=1"])
        for memory, status in ("host", 1), ("cuda", 1), ("device", 1), ("host-to-cuda", 3):
            (self.folder / "l.csv").write_text(
                f"size,metric,maximum,options\n8,time_us,1ns,memory={memory}\n")
            done = self.pipesweep("judge", "rows.csv", "--limits", "l.csv", status=status)
            self.assertEqual(done.stdout.count("  fail "), status == 1)

    def test_an_end_in_host_memory_needs_no_driver(self):
        for memory, settings in ("cuda-to-host", (AWARE, [])), ("host-to-cuda", ([], AWARE)):
            words = [program(), "sweep", "--memory", memory, "--sizes", "1K", *ONCE]
            self.execute([*launcher("mpich", 1), "env", *settings[0], *words, ":",
                          "-n", "1", "env", *settings[1], *words])

    def test_groups_and_sums_are_checked_through_copies(self):
        rows = self.rows("collective:allreduce", "bcast", "ring:exchange", "--memory", "cuda",
                         "--sizes", "0,4100", *CHECKED)
        self.assertEqual([row["status"] for row in rows], ["verify"] * 6)

    def test_copies_need_no_mpi_that_takes_the_memory(self):
        rows = self.rows("memcpy", "--memory", "host,cuda,cuda-to-host,host-to-cuda",
                         "--sizes", "4099", *CHECKED, settings=[DRIVER])
        self.assertEqual([row["variant"] for row in rows], ["libc"] + ["device"] * 3)

    def test_wrong_data_on_the_device_is_found(self):
        for module in "mpi", "memcpy":
            done = self.job([*AWARE, "GPU_FAULT=flip"], "sweep", module, "--memory", "cuda",
                            "--sizes", "4099", *ONCE, status=1)
            self.assert_said_once(done, "corrupt data", "offset 4098")

    def test_what_cannot_be_done_is_refused_once_and_leaves_no_result(self):
        for settings, arguments, words in (
                (["CUDA_VISIBLE_DEVICES="], [], "NVIDIA driver"),
                ([*AWARE, "GPUS=0"], [], "no CUDA-capable device"),
                ([*AWARE, "GPUS=1"], [], "cannot have a GPU each"),
                ([DRIVER], [], "cannot take such buffers"),
                (BOASTFUL, ["--sizes", "1M"], "touched one with the CPU"),
                (AWARE, ["--sizes", "200M"], "256 MiB is free"),
                (AWARE, ["strided"], "handles the bytes itself"),
                (AWARE, ["--buffers", "cold"], "needs host memory"),
                (AWARE, ["bcast", "--memory", "host-to-cuda"], "one kind of --memory"),
                (AWARE, ["--memory", "cdua"], "cuda")):
            with self.subTest(words):
                memory = [] if "--memory" in arguments else ["--memory", "cuda"]
                done = self.job(settings, "sweep", *memory, *arguments, "-o", "x.csv", status=2)
                self.assert_said_once(done, words)
                self.assertEqual(list(self.folder.iterdir()), [])
        self.rows("--memory", "cuda", "--sizes", "8", "--oversubscribe", *ONCE,
                  settings=[*AWARE, "GPUS=1"])
        self.assertIn("shared gpus", read_notes(self.folder / "rows.csv"))

    def test_an_mpi_that_touches_the_memory_is_a_refusal_and_no_crash(self):
        done = self.job(AWARE, "sweep", "collective:iallreduce", "--memory", "cuda",
                        "--sizes", "64", status=2)
        self.assert_said_once(done, "cannot take buffers in cuda memory", "collective:iallreduce")

    def test_a_curve_pairs_only_with_osu_s_of_the_same_memory(self):
        ends = {"host": ("HOST (H)",) * 2, "cuda": ("DEVICE (D)",) * 2,
                "host-to-cuda": ("HOST (H)", "DEVICE (D)")}
        for ours in ends:
            self.rows("--memory", ours, "--buffers", "reuse", "--sizes", "8", "--samples", "6")
            for theirs, names in ends.items():
                (self.folder / "osu.txt").write_text(OSU.format(*names))
                self.pipesweep("compare", "osu.txt", "rows.csv", status=0 if ours == theirs else 2)


class Accept(GpuCase):
    def test_the_folder_keeps_the_memory_and_no_other_run_stands_in_for_it(self):
        (self.folder / "l.csv").write_text(
            "size,metric,minimum,options\n64K,mb_per_s,0.01,memory=cuda-to-host\n")
        lenient = ["--limits", "l.csv"]
        self.assertIn("for another --memory", self.job([], *ACCEPT, *lenient, status=3).stdout)
        done = self.job([*AWARE, "GPU_FIRST=1"], *ACCEPT, *lenient, "--memory", "cuda-to-host",
                        "-o", "gpu")
        self.assertIn("GPU memory", done.stdout)
        self.assertIn("memory,cuda-to-host\n", (self.folder / "gpu/run.csv").read_text())
        self.assertIn("Stand-in GPU 1", (self.folder / "gpu/report.html").read_text())
        self.assert_said_once(self.job([], *ACCEPT, "--baseline", "gpu", "-o", "host", status=2),
                              "has --memory cuda-to-host and this one host")

    def test_without_a_gpu_or_an_able_mpi_there_is_no_folder(self):
        done = self.job([*AWARE, "GPUS=0"], *ACCEPT, "--memory", "cuda", "-o", "gpu", status=2)
        self.assert_said_once(done, "--memory cuda on ")
        done = self.job(BOASTFUL, *ACCEPT, "--memory", "cuda", "-o", "gpu", status=2)
        self.assert_said_once(done, "touched one with the CPU")
        self.assertEqual(list(self.folder.iterdir()), [])
