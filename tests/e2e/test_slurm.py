"""The documented commands and the batch template, unedited, on a real Slurm."""
import os
import pty
import re
import shlex
import subprocess
import time
import unittest
from pathlib import Path

from harness import BRIEF, ROOT, TIMEOUT_S, program, read_rows
from rigs.namespaces import Cluster
from rigs.slurm import Slurm, unavailable
from test_accept import Acceptance

COMMAND = ROOT / "scripts/slurm-cluster"
MPIS = "mpich", "openmpi"
# The tolerance is wide, since a test must also pass on a busy machine.
LEAN = ["--sizes", "8,16K", "--repeats", "1", "--tolerance", "35", "--warning", "35"]
# The hosts call themselves node1, node2 and node3.
NODES = ["n041", "n042", "n043"]


def documented(page, pattern):
    return re.search(pattern, (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)[0]


def search_path(mpi):
    return {"PATH": f"{Path(program(mpi)).parent}:{os.environ['PATH']}"}


@unittest.skipIf(unavailable(), unavailable())
class OnSlurm(Acceptance):
    def start_slurm(self, hosts=3, rails=1, topology=""):
        self.cluster = self.enterContext(Cluster(hosts, "100mbit", rails))
        self.slurm = Slurm(self.cluster, NODES[:hosts], topology)

    def shell(self, line, mpi="mpich", status=0):
        return self.execute([*self.slurm.login(), "bash", "-c", line], status, env=search_path(mpi))

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_S
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def hosts(self, folder="out"):
        return [row["value"] for row in self.rows("run.csv", folder) if row["key"] == "host"]

    def submit(self, *arguments, options="", mpi="mpich"):
        words = shlex.join([str(ROOT / "scripts/accept.sbatch"), "out", *LEAN, *arguments])
        nodes = ",".join(self.slurm.nodes)
        return self.shell(f"sbatch --parsable -w {nodes} {options} {words}", mpi).stdout.strip()

    def await_job(self, job, status):
        """Gives its log. `sbatch --wait` would look only every 8 or 32 seconds."""
        self.shell(f"while squeue -ho %i | grep -qx {job}; do sleep 0.2; done")
        log = (self.folder / f"accept-{job}.log").read_text()
        self.assertIn(f"ExitCode={status}:0", self.shell(f"scontrol show job {job}").stdout, log)
        return log


class Launch(OnSlurm):
    def test_the_readme_s_line_judges_every_node(self):
        line = documented("README.md", r"^srun [^\n]*")
        for mpi in MPIS:
            (self.folder / mpi).mkdir()
            # These links are far below the line's 100Gb/s.
            self.execute([COMMAND, "--rate", "20gbit", "--", "bash", "-c", f"cd {mpi}; {line}"],
                         status=1, env=search_path(mpi))
            self.assertEqual(self.hosts(f"{mpi}/accept-01"), ["node1", "node2"])
            self.assertIn(("fabric", ""), self.findings(folder=f"{mpi}/accept-01"))

    def test_the_wrong_mpi_option_is_answered_with_the_right_one(self):
        self.start_slurm(2)
        for mpi, wrong, right in ("mpich", "none", "pmi2"), ("openmpi", "pmi2", "pmix"):
            done = self.shell(f"srun -N 2 --mpi={wrong} pipesweep accept", mpi, status=2)
            self.assert_said_once(done, "wrong launcher", f"srun --mpi={right}")

    def test_mpiexec_in_a_job_never_merges_hosts(self):
        self.start_slurm(2)
        outside = shlex.join(self.cluster.launcher("mpich", hosts=["node2", "node1"]))
        for folder, mpi, launcher, hosts in (
                ("a", "mpich", "mpiexec.mpich -genv SLURMD_NODENAME n041", NODES[:2]),
                ("b", "openmpi", "mpiexec.openmpi -x SLURMD_NODENAME --bind-to none", NODES[:2]),
                ("c", "mpich", outside, ["node2", "node1"])):
            line = f"{launcher} pipesweep accept --sizes 8 {shlex.join(BRIEF)} -o {folder}"
            job = self.shell(f"sbatch --parsable -N 2 -o accept-%j.log --wrap {shlex.quote(line)}",
                             mpi).stdout.strip()
            self.await_job(job, 3)  # two hosts have no peers
            self.assertCountEqual(self.hosts(folder), hosts)

    def test_a_command_typed_in_an_interactive_step_runs_alone(self):
        self.start_slurm(2)
        for mpi, plugin in ("mpich", "none"), ("mpich", "pmi2"), ("openmpi", "pmix"):
            keyboard, terminal = pty.openpty()
            self.addCleanup(os.close, keyboard)
            self.addCleanup(os.close, terminal)
            os.write(keyboard, f"{program(mpi)} sweep memcpy --sizes 8 --timeout 10 "
                     f"{shlex.join(BRIEF)} -o {plugin}.csv; exit\n".encode())
            done = subprocess.run(
                [*self.slurm.login(), "srun", "-N", "2", f"--mpi={plugin}", "--pty", "bash",
                 "--norc", "+o", "history"], stdin=terminal, stdout=terminal, stderr=terminal,
                cwd=self.folder, timeout=TIMEOUT_S)
            self.assertEqual(done.returncode, 0, os.read(keyboard, 9999))
            self.assertEqual(read_rows(self.folder / f"{plugin}.csv")[0]["ranks"], "1")

    def test_the_cluster_leaves_nothing(self):
        before = sorted(os.listdir("/etc/slurm"))
        done = self.execute([COMMAND, "--", "sh", "-c", "sbatch -Qo /dev/null --wrap 'sleep 600';"
                             "cat /etc/slurm/pid; srun cat /etc/slurm/pid; exit 7"], status=7)
        daemons = [Path("/proc", pid, "ns/net") for pid in done.stdout.split()]
        self.assertEqual(len(daemons), 2)
        self.wait_until(lambda: not any(daemon.exists() for daemon in daemons))
        self.assertEqual((sorted(os.listdir("/etc/slurm")), os.listdir(self.folder)), (before, []))


class Template(OnSlurm):
    def test_it_takes_slurm_s_topology_and_a_rank_for_each_adapter(self):
        self.start_slurm(2, rails=2, topology="SwitchName=rack7 Nodes=n[041-042]")
        rate = "--line-rate=80Mb/s", "--line-share=50%"
        self.assertIn("--ntasks-per-node=2", self.await_job(self.submit(*rate), 3))
        for mpi in MPIS:
            self.await_job(self.submit(*rate, options="--ntasks-per-node=2", mpi=mpi), 0)
            self.assertIn("rack7", (self.folder / "out/topology.conf").read_text())
        self.assertEqual(list(self.folder.glob("scontrol*")), [])

    def test_a_stall_is_incomplete(self):
        self.start_slurm(2)
        for mpi in MPIS:
            job = self.submit("--duration", "1m", "--timeout", "2", "-o", mpi, mpi=mpi)
            links = self.folder / mpi / "links.csv"
            self.wait_until(lambda: links.exists() and links.read_text().count("\n") > 1)
            self.cluster.cut("node2")
            log = self.await_job(job, 3)
            self.assertIn("stalled", log)
            self.assertNotIn("state=drain", log)
            self.cluster.mend("node2")

    def test_a_slow_node_is_drained_repaired_and_accepted(self):
        def state():
            return self.shell("sinfo -hn n042 -o %T").stdout.strip()

        self.start_slurm()
        self.cluster.set_rate("node2", "40mbit")
        log = self.await_job(self.submit("-o", "accept-01"), 1)

        # srun's own error, over a folder that holds a failure.
        job = self.submit("-o", "accept-01", "--resume", options="--export=ALL,SLURM_MPI_TYPE=no")
        self.assertNotIn("state=drain", self.await_job(job, 3))

        self.shell(re.search("scontrol update .*", log)[0])
        self.assertEqual(state(), "drained")
        repair = documented("docs/slurm.md", r"^scontrol create .*?delete [^\n]*")
        repair = repair.replace("--host", f"{shlex.join(LEAN)} --host")
        self.shell(f"{repair}; mv n042 early")
        self.assertEqual((self.drained("early"), state()), (["n042"], "drained"))
        self.cluster.set_rate("node2", "100mbit")
        self.shell(repair)
        self.assertEqual((self.findings(folder="n042"), state()), ([], "idle"))
