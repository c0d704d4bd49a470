"""What the end-to-end tests share: launching the built program, and reading what it wrote."""
import csv
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# For the test clusters in scripts/rigs, which tests import after this module.
sys.path.insert(0, str(ROOT / "scripts"))
# Another folder with the same layout, such as a build with sanitizers, can stand in.
BUILD = Path(os.environ.get("PIPESWEEP_BUILD", ROOT / "build")).resolve()
TIMEOUT_S = 120

# Few operations, since these tests check behaviour and never speed.
BRIEF = ["--samples", "1", "--repeats", "2"]


def program(mpi="mpich"):
    return str(BUILD / mpi / "pipesweep")


def launcher(mpi, ranks):
    if mpi == "mpich":
        return [shutil.which("mpiexec.mpich") or "mpiexec", "-n", str(ranks)]
    return ["mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
            "--mca", "odls_base_sigkill_timeout", "0", "-n", str(ranks)]


def read_rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(line for line in file if not line.startswith("#")))


def read_notes(path):
    lines = Path(path).read_text().splitlines()
    return dict(line[2:].split(": ", 1) for line in lines if line.startswith("# "))


class Case(unittest.TestCase):
    """Runs every command in a folder of its own, `self.folder`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="pipesweep-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, command, env=None, **options):
        """Starts a command; whatever is left of it is ended with the test."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen(
            [str(word) for word in command], cwd=self.folder, env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL, text=True, errors="replace", start_new_session=True,
            **options)
        self.addCleanup(self._end, process)
        return process

    @staticmethod
    def _end(process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    def finish(self, process, status=0):
        """Waits, checks the exit status unless it is None, and gives stdout and stderr."""
        out, err = process.communicate(timeout=TIMEOUT_S)
        if status is not None:
            self.assertEqual(process.returncode, status, f"{process.args}\n{out}\n{err}")
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def execute(self, command, status=0, **options):
        return self.finish(self.start(command, **options), status)

    def pipesweep(self, *arguments, **options):
        """Without a launcher."""
        return self.execute([program(), *arguments], **options)

    def launched(self, *arguments, ranks=2, mpi="mpich", fault=None):
        """The command line of a job. `fault` is one of those in tests/faults/."""
        inject = []
        if fault:
            inject = ["env", f"LD_PRELOAD={BUILD / mpi / 'tests' / 'libfaults.so'}",
                      f"FAULT={fault}"]
        crowded = ["--oversubscribe"] if ranks > len(os.sched_getaffinity(0)) else []
        return [*launcher(mpi, ranks), *inject, program(mpi), *arguments, *crowded]

    def sweep(self, *arguments, ranks=2, mpi="mpich", fault=None, **options):
        command = self.launched("sweep", *arguments, ranks=ranks, mpi=mpi, fault=fault)
        return self.execute(command, **options)

    def sweep_rows(self, *arguments, **options):
        self.sweep(*arguments, "-o", "rows.csv", **options)
        return read_rows(self.folder / "rows.csv")

    def assert_said_once(self, done, *parts):
        """Exactly one message of ours, and it holds every part."""
        lines = [line for line in done.stderr.splitlines() if line.startswith("pipesweep: ")]
        self.assertEqual(len(lines), 1, done.stderr)
        for part in parts:
            self.assertIn(part, lines[0])
