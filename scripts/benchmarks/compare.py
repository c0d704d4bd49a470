"""compare on a shaped namespace link: false alarms, and whether a 15% cut is caught."""
import itertools
import random
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from rigs.namespaces import Cluster, unavailable

from .common import PIPESWEEP, Report, alternate, timed

RATES = {"whole": "1000mbit", "cut": "850mbit"}
DRAWS = 200

Sides = tuple[Sequence[Path], Sequence[Path]]


def sweep_at(cluster: Cluster, rate: str, path: Path) -> Path:
    for host in cluster.hosts:
        cluster.set_rate(host, rate)
    timed(*cluster.launcher(), PIPESWEEP, "sweep", "mpi", "--quick", "-o", path)
    return path


def percent_failed(comparisons: Iterable[Sides]) -> float:
    statuses = [subprocess.run([PIPESWEEP, "compare", *before, "vs", *after],
                               stdout=subprocess.DEVNULL).returncode
                for before, after in comparisons]
    if set(statuses) - {0, 1}:
        raise SystemExit(f"compare exited with {max(statuses)}")
    return 100 * statuses.count(1) / len(statuses)


def judge(report: Report, whole: list[Path], cut: list[Path]) -> None:
    """Both lists are in the order of their launches."""
    neighbours = [([first], [second]) for first, second in zip(whole, whole[1:])]
    report.figure("false alarms, one launch against the next", percent_failed(neighbours),
                  most=5, unit="%")
    lots = random.Random(1)
    for count in 1, 3, 5:
        if 2 * count > len(whole):
            continue
        name = f"{count} a side, drawn from {len(whole)} launches"
        draws = [lots.sample(whole, 2 * count) for _ in range(DRAWS)]
        report.figure(f"false alarms, {name}",
                      percent_failed((draw[:count], draw[count:]) for draw in draws),
                      most=5, unit="%")
        report.figure(f"15% cut caught, {name}",
                      percent_failed((draw[:count], lots.sample(cut, count)) for draw in draws),
                      least=100, unit="%")


def run(report: Report) -> None:
    reason = unavailable()
    if reason:
        report.skip("compare on a shaped link", reason)
        return
    with tempfile.TemporaryDirectory() as folder, Cluster(2) as cluster:
        paths = (Path(folder, f"{number}.csv") for number in itertools.count())
        launches = alternate(max(report.launches, 2), {
            "whole": lambda: sweep_at(cluster, RATES["whole"], next(paths)),
            "cut": lambda: sweep_at(cluster, RATES["cut"], next(paths))})
        judge(report, launches["whole"], launches["cut"])
