"""Several adapters a host: whether the slow one is named, and what judging them all costs."""
import csv
import statistics
import subprocess
import tempfile
from pathlib import Path

from rigs.namespaces import Cluster, unavailable
from rigs.simulated import as_rails, leaf_and_spine, simulate
from rigs.sysfs import Sysfs

from .common import BASELINES, PIPESWEEP, ROOT, Report, timed

LAUNCHES = 10
HOSTS = 16
RAILS = 4


def read_rows(path: Path) -> list[dict[str, str]]:
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def names_only_the_slow_adapter(cluster: Cluster) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [*cluster.launcher(ranks_per_host=2), PIPESWEEP, "accept", "-o", folder],
            stdin=subprocess.DEVNULL, capture_output=True, text=True)
        named = {(row["severity"], row["subject"], row["element"])
                 for row in read_rows(Path(folder, "findings.csv"))
                 if row["severity"] == "fail" or row["element"]}
    if done.returncode == 1 and named == {("fail", "node2", "eth1")}:
        return True
    print(done.stdout)
    return False


def simulated_s(rails: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        fabric = as_rails(leaf_and_spine([HOSTS] * rails, variation=0.01), rails)
        simulate(fabric, "accept", "-o", folder).check_returncode()
        return float(read_rows(Path(folder, "links.csv"))[-1]["elapsed_s"])


def reading_ms(adapters: int, launches: int) -> float:
    """accept reads them at its start, twice on the first rail, and after every other."""
    with Cluster(1) as cluster, tempfile.TemporaryDirectory() as folder:
        sysfs = Sysfs(cluster, "node1", Path(folder))
        for number in range(adapters):
            sysfs.add_infiniband(f"mlx5_{number}")
        reads = 2 + adapters + (adapters > 1)
        return 1e3 * statistics.median(
            float(timed(*cluster.on("node1"), BASELINES / "read_adapters", reads).text)
            for _ in range(launches))


def run(report: Report) -> None:
    subprocess.run([ROOT / "scripts/build", "simgrid"], check=True, stdout=subprocess.DEVNULL)
    report.figure(f"time for {RAILS} adapters a host over that for one, {HOSTS} hosts (simulated)",
                  simulated_s(RAILS) / simulated_s(1), most=4.5)
    reason = unavailable()
    if reason:
        report.skip("adapters in namespaces", reason)
        return
    for adapters in 1, 4, 8:
        report.figure(f"all of a run's readings of {adapters} made-up InfiniBand adapters",
                      reading_ms(adapters, report.launches), most=20, unit=" ms")
    launches = min(report.launches, LAUNCHES)
    with Cluster(4, rate="400mbit", rails=2) as cluster:
        cluster.set_rate("node2", "200mbit", adapter="eth1")
        report.figure(f"one adapter of eight at half rate is all that is named, in {launches} "
                      "launches",
                      sum(names_only_the_slow_adapter(cluster) for _ in range(launches)),
                      least=launches)
