"""accept with its defaults, and MPICH over shaped namespace links: a slow host, and a cut."""
import subprocess
import tempfile
import time
from pathlib import Path

from rigs.namespaces import Cluster, unavailable

from .common import PIPESWEEP, Report

LAUNCHES = 3
TIMEOUT_S = 5


def start(cluster: Cluster, folder: str, *options: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen([*cluster.launcher(), PIPESWEEP, "accept", "-o", folder, *options],
                            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                            stderr=subprocess.DEVNULL)


def names_only_the_slow_host() -> bool:
    with Cluster(4, rate="1gbit") as cluster, tempfile.TemporaryDirectory() as folder:
        cluster.set_rate("node3", "500mbit")
        status = start(cluster, folder).wait()
        failures = [line.split(",")[1:3] for line in
                    Path(folder, "findings.csv").read_text().splitlines() if line[:5] == "fail,"]
        return status == 1 and failures == [["host", "node3"]]


def cut_and_mend(report: Report) -> None:
    with Cluster(4, rate="1gbit") as cluster, tempfile.TemporaryDirectory() as folder:
        process = start(cluster, folder, "--timeout", str(TIMEOUT_S))
        links = Path(folder, "links.csv")
        while process.poll() is None and not (links.exists() and links.read_text().count("\n") > 1):
            time.sleep(0.01)
        cluster.cut("node2", "node4")
        incomplete = process.wait() == 3 and not Path(folder, "drain.txt").read_text()
        named = any("node2" in line and "node4" in line
                    for line in Path(folder, "findings.csv").read_text().splitlines())
        report.figure("a link cut mid-run: incomplete, both ends named, none drained (1: yes)",
                      incomplete and named, least=1)
        cluster.mend("node2", "node4")
        report.figure("once mended, --resume passes (1: yes)",
                      start(cluster, folder, "--resume").wait() == 0, least=1)


def run(report: Report) -> None:
    reason = unavailable()
    if reason:
        report.skip("namespace cluster", reason)
        return
    launches = min(report.launches, LAUNCHES)
    report.figure(f"one host of four at half rate is the only failure, in {launches} launches",
                  sum(names_only_the_slow_host() for _ in range(launches)), least=launches)
    cut_and_mend(report)
