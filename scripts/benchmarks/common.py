"""Launching pipesweep and its peers, comparing them fairly, and reporting against targets."""
import csv
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, TypeVar, Union

ROOT = Path(__file__).resolve().parents[2]
PIPESWEEP = ROOT / "build/mpich/pipesweep"
BASELINES = ROOT / "build/mpich/scripts/benchmarks"
MPIEXEC = [shutil.which("mpiexec.mpich") or "mpiexec", "-n", "2", "-bind-to", "core"]
OPENMPI = ["mpiexec.openmpi", "--allow-run-as-root", "-n", "2", "--bind-to", "core"]
KIB = 1 << 10
MIB = 1 << 20

Word = Union[str, int, Path]
Outcome = TypeVar("Outcome")


@dataclass
class Run:
    wall_s: float
    text: str

    def rows(self) -> list[dict[str, str]]:
        """Of pipesweep's CSV."""
        return list(csv.DictReader(line for line in self.text.splitlines()
                                   if not line.startswith("#")))

    def values(self, column: str = "time_us", **curve: str) -> dict[int, float]:
        """A column of pipesweep's CSV by size, for the rows that match `curve`."""
        return {int(row["bytes"]): float(row[column]) for row in self.rows()
                if all(row[key] == value for key, value in curve.items())}

    def column(self, index: int) -> dict[int, float]:
        """A column of a peer's table by size."""
        rows = (line.split() for line in self.text.splitlines())
        return {int(row[0]): float(row[index]) for row in rows
                if len(row) > index and row[0].isdigit()}


def timed(*command: Word) -> Run:
    start = time.perf_counter()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                          stdin=subprocess.DEVNULL, timeout=1800)
    wall_s = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"{done.args} exited with {done.returncode}:\n{done.stderr}")
    return Run(wall_s, done.stdout)


def launch(*command: Word) -> Run:
    """On two local ranks."""
    return timed(*MPIEXEC, *command)


def sweep(*arguments: Word) -> Run:
    return launch(PIPESWEEP, "sweep", *arguments, "-o", "-")


def alternate(launches: int,
              sides: Mapping[str, Callable[[], Outcome]]) -> dict[str, list[Outcome]]:
    """Runs the sides in turn, forwards and backwards, since a machine's speed drifts."""
    outcomes: dict[str, list[Outcome]] = {name: [] for name in sides}
    for number in range(launches):
        for name in list(sides)[::-1 if number % 2 else 1]:
            outcomes[name].append(sides[name]())
    return outcomes


def paired_ratio(ours: Sequence[float], theirs: Sequence[float]) -> float:
    return statistics.median(a / b for a, b in zip(ours, theirs))


def size_name(size: int) -> str:
    for unit, name in (MIB, "MiB"), (KIB, "KiB"):
        if size >= unit and size % unit == 0:
            return f"{size // unit} {name}"
    return f"{size} B"


class Report:
    """Prints Markdown tables of figures beside their targets."""

    def __init__(self, launches: int) -> None:
        self.launches = launches
        self.misses = 0

    def heading(self, name: str) -> None:
        print(f"\n### {name}\n\n| figure | measured | target | |\n|---|---|---|---|", flush=True)

    def figure(self, name: str, value: float, least: Optional[float] = None,
               most: Optional[float] = None, unit: str = "") -> None:
        """Without a bound, the figure is only reported."""
        missed = (least is not None and not value >= least) or \
            (most is not None and not value <= most)
        self.misses += missed
        bounds = [f"{word} {bound:.4g}{unit}"
                  for word, bound in (("at least", least), ("at most", most)) if bound is not None]
        verdict = "MISSED" if missed else "met" if bounds else ""
        print(f"| {name} | {value:.4g}{unit} | {', '.join(bounds)} | {verdict} |", flush=True)

    def skip(self, name: str, reason: str) -> None:
        print(f"| {name} | | | skipped: {reason} |", flush=True)

    def has(self, peer: str) -> bool:
        """Whether a peer's program is on PATH; if not, says so."""
        if not shutil.which(peer):
            self.skip(f"against {peer}", "not on PATH")
        return shutil.which(peer) is not None
