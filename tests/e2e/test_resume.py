"""What accept --resume continues and what it refuses, and the batch template."""
import os
import shlex
import shutil

from harness import ROOT, program
from rigs.simulated import leaf_and_spine
from test_accept import LEAN, Simulation


class Resume(Simulation):
    def test_a_finished_run_is_refused_with_its_date(self):
        slow = leaf_and_spine([3], rate=10e9)
        for folder, rate, status in ("passed", "80Gb/s", 0), ("failed", "100Gb/s", 1):
            self.accept(slow, *LEAN, "--line-rate", rate, folder=folder, status=status)
        self.accept(leaf_and_spine([2]), *LEAN, folder="unjudged", status=3)
        shutil.copytree(ROOT / "tests/e2e/data/accept-v1-passed", self.folder / "v1")
        for folder in "passed", "failed", "unjudged", "v1":
            run = self.rows("run.csv", folder)
            date, = (row["value"] for row in run if row["key"] == "date")
            done = self.accept(slow, "--resume", folder=folder, status=2)
            self.assert_said_once(done, date, "is finished")
            self.assertEqual((done.stdout, self.rows("run.csv", folder)), ("", run))

    def test_other_criteria_and_another_mpi_are_refused(self):
        fabric = leaf_and_spine([3])
        for name, most in ("a.csv", 5), ("b.csv", 6):
            (self.folder / name).write_text(f"size,metric,max\n8,latency,{most}\n")
        (self.folder / "t.conf").write_text("SwitchName=a Nodes=node[0000-0002]\n")
        self.accept(fabric, *LEAN, folder="before")
        self.accept(leaf_and_spine([3], rate=12e9), *LEAN, folder="other")
        given = [*LEAN, "--limits", "a.csv", "--baseline", "before", "--tolerance", "12"]
        self.accept(fabric, *given, "--line-rate", "100Gb/s")
        self.interrupt(200)
        for option, value, said in (
                ("--line-rate", "10Gb/s", "--line-rate 100Gb/s"), ("--tolerance", "50", "12%"),
                ("--line-share", "50", "90%"), ("--blocking", "2:1", "no --blocking"),
                ("--limits", "b.csv", "another --limits"), ("--samples", "2", "--samples"),
                ("--baseline", "other", "another --baseline"), ("--duration", "1", "--duration"),
                ("--topology", "t.conf", "no --topology")):
            self.assert_said_once(self.accept(fabric, "--resume", option, value, status=2), said)
        run = self.folder / "out/run.csv"
        text = run.read_text()
        run.write_text(text.replace("mpi,SMPI", "mpi,Other"))
        self.assert_said_once(self.accept(fabric, "--resume", status=2), "Other", "SMPI")
        run.write_text(text)
        self.accept(fabric, "--resume", *given, "--line-rate", "12.5GB/s")

    def test_a_cut_anywhere_in_a_line_is_incomplete_and_resumes(self):
        fabric = leaf_and_spine([3])
        self.accept(fabric, *LEAN)
        links = self.folder / "out/links.csv"
        whole = links.read_bytes()
        header = whole.index(b"\n")
        last = whole.rindex(b"\n", 0, -1)
        for length in *range(0, header + 12, 4), *range(last, len(whole) - 1):
            links.write_bytes(whole[:length])
            self.pipesweep("judge", "out", status=3, env={"PATH": ""})
        for length in 0, 30, header + 9, len(whole) - 2:
            links.write_bytes(whole[:length])
            self.accept(fabric, "--resume")
            self.pipesweep("judge", "out")
        links.write_bytes(whole[:-1])
        self.pipesweep("judge", "out/links.csv")

    def test_a_proven_failure_outranks_a_cut(self):
        fabric = leaf_and_spine([4])
        fabric.host("node0001").send_rate /= 2
        self.accept(fabric, *LEAN, status=1)
        with open(self.folder / "out/links.csv", "a") as links:
            links.write("node0002,node0003,8,1.0")
        self.assertIn("cut short", self.pipesweep("judge", "out", status=1).stdout)


class Template(Simulation):
    """With a simulation in srun's place. test_slurm.py has the real one."""

    def job(self, *arguments, restarts=0, status=0, **variables):
        srun = self.folder / "srun"
        srun.write_text('#!/bin/sh\nshift 4\nexec %s "$@"\n' % shlex.join(
            map(str, self.command(leaf_and_spine([3])))))
        srun.chmod(0o755)
        return self.execute(
            ["bash", ROOT / "scripts/accept.sbatch", "out/", *LEAN, *arguments], status=status,
            env={"PATH": f"{self.folder}:{os.environ['PATH']}", "SLURM_JOB_ID": "7",
                 "SLURM_RESTART_COUNT": str(restarts), "TOPOLOGY": "none",
                 "SLURM_MPI_TYPE": "none", "PIPESWEEP": program(), **variables})

    def state(self):
        """Whether the run was resumed, and how many earlier ones are kept."""
        return (any(row["key"] == "resumed" for row in self.rows("run.csv")),
                len(list(self.folder.glob("out-*/links.csv"))))

    def test_every_job_measures_afresh_unless_it_was_requeued(self):
        self.job()
        self.job()
        self.assertEqual(self.state(), (False, 1))
        self.interrupt(200)
        self.job()
        self.assertEqual(self.state(), (False, 2))
        for how in {"restarts": 1}, {}:
            self.interrupt(200)
            self.job(*([] if how else ["--resume"]), **how)
            self.assertEqual(self.state(), (True, 2))
        self.job(restarts=2)
        self.assertEqual(self.state(), (False, 3))
        self.interrupt(200)
        os.utime(self.folder / "out/links.csv", (0, 0))
        self.job(restarts=3)
        self.assertEqual(self.state(), (False, 4))

    def test_the_user_s_options_override_its_own(self):
        def line_rates(folder):
            return [row["value"] for row in self.rows("run.csv", folder)
                    if row["key"] == "line_rate"]

        (self.folder / "mine.conf").write_text("SwitchName=mine Nodes=node[0000-0002]\n")
        site = {"LINE_RATE": "90Gb/s", "TOPOLOGY": "absent.conf"}
        self.job("--line-rate=80Gb/s", "--topology", "mine.conf", "-o", "a b", **site)
        self.assertEqual(line_rates("a b"), ["80Gb/s"])
        self.assertIn("mine", (self.folder / "a b/topology.conf").read_text())
        self.job("--line-rate", "node0000=80Gb/s", "--topology=mine.conf", "--output=c", **site)
        self.assertEqual(line_rates("c"), ["90Gb/s", "node0000=80Gb/s"])
        self.job()
        self.assertFalse(any(line_rates("out")))

    def test_a_folder_without_a_run_stays_where_it_is(self):
        (self.folder / "out").mkdir()
        (self.folder / "out/notes.txt").write_text("mine")
        self.job(status=2)
        self.assertEqual(os.listdir(self.folder / "out"), ["notes.txt"])
