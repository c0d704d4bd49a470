"""compare on real launches: false alarms, clean passes, and whether a slowdown is caught."""
import csv
import itertools
import random
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Optional

from rigs.namespaces import Cluster, unavailable

from .common import MPIEXEC, PIPESWEEP, Report, Run, Word, alternate, timed

RATES = {"whole": "1000mbit", "cut": "850mbit"}
DRAWS = 200
LAUNCHES_A_SIDE = 5
DISTURBANCE = 3
SLOWDOWN = 1.3

Sides = tuple[Sequence[Path], Sequence[Path]]


def sweep_to(launcher: Sequence[Word], path: Path) -> Path:
    timed(*launcher, PIPESWEEP, "sweep", "mpi", "--quick", "-o", path)
    return path


def sweep_at(cluster: Cluster, rate: str, path: Path) -> Path:
    for host in cluster.hosts:
        cluster.set_rate(host, rate)
    return sweep_to(cluster.launcher(), path)


def slowed(path: Path, factor: float) -> Path:
    """A copy of the launch with all its times multiplied."""
    copy = path.with_suffix(f".{factor:g}x")
    if not copy.exists():
        rows = Run(0, path.read_text()).rows()
        with open(copy, "w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows({name: f"{float(cell) * factor:.6g}" if cell and name.endswith("_us")
                              else cell for name, cell in row.items()} for row in rows)
    return copy


def percents(comparisons: Iterable[Sides]) -> dict[int, float]:
    """How often compare gives each exit status."""
    statuses = [subprocess.run([PIPESWEEP, "compare", *before, "vs", *after],
                               stdout=subprocess.DEVNULL).returncode
                for before, after in comparisons]
    if set(statuses) - {0, 1, 3}:
        raise SystemExit(f"compare exited with {set(statuses) - {0, 1, 3}}")
    return {status: 100 * statuses.count(status) / len(statuses) for status in (0, 1, 3)}


def judge_alike(report: Report, name: str, comparisons: Iterable[Sides],
                least_passed: Optional[float] = None) -> None:
    shares = percents(comparisons)
    report.figure(f"like with like exits 1, {name}", shares[1], most=5, unit="%")
    report.figure(f"like with like exits 0, {name}", shares[0], least=least_passed, unit="%")


def judge_disturbed(report: Report, link: str, launches: list[Path],
                    least_passed: Optional[float] = None) -> None:
    if len(launches) < 2 * LAUNCHES_A_SIDE:
        report.skip(f"{link}, one launch disturbed", f"needs {2 * LAUNCHES_A_SIDE} launches")
        return
    lots = random.Random(1)
    draws = [lots.sample(launches, 2 * LAUNCHES_A_SIDE) for _ in range(DRAWS)]

    def side(paths: list[Path], first: float, factor: float) -> list[Path]:
        return [slowed(paths[0], first * factor), *(slowed(path, factor) for path in paths[1:])]

    def sides(before: float, after: float, factor: float) -> list[Sides]:
        return [(side(draw[:LAUNCHES_A_SIDE], before, 1),
                 side(draw[LAUNCHES_A_SIDE:], after, factor)) for draw in draws]

    for where, before, after in (("before", DISTURBANCE, 1), ("after", 1, DISTURBANCE),
                                 ("on each side", DISTURBANCE, DISTURBANCE)):
        name = f"{link}, {LAUNCHES_A_SIDE} a side, one disturbed {where}"
        judge_alike(report, name, sides(before, after, 1), least_passed)
        report.figure(f"30% slowdown exits 1, {name}",
                      percents(sides(before, after, SLOWDOWN))[1], least=95, unit="%")


def judge_cut(report: Report, whole: list[Path], cut: list[Path]) -> None:
    lots = random.Random(1)
    for count in 1, 3, 5:
        if 2 * count > len(whole):
            continue
        name = f"shaped link, {count} a side"
        draws = [lots.sample(whole, 2 * count) for _ in range(DRAWS)]
        judge_alike(report, name, ((draw[:count], draw[count:]) for draw in draws))
        report.figure(f"15% cut exits 1, {name}",
                      percents((draw[:count], lots.sample(cut, count)) for draw in draws)[1],
                      least=100, unit="%")


def run(report: Report) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = (Path(folder, f"{number}.csv") for number in itertools.count())
        judge_disturbed(report, "shared memory",
                        [sweep_to(MPIEXEC, next(paths)) for _ in range(report.launches)])
        reason = unavailable()
        if reason:
            report.skip("compare on a shaped link", reason)
            return
        with Cluster(2) as cluster:
            launches = alternate(max(report.launches, 2), {
                "whole": lambda: sweep_at(cluster, RATES["whole"], next(paths)),
                "cut": lambda: sweep_at(cluster, RATES["cut"], next(paths))})
        judge_disturbed(report, "shaped link", launches["whole"], least_passed=90)
        judge_cut(report, launches["whole"], launches["cut"])
