"""Rate and wall time on a namespace link of 1 Gbit/s, whose answer is known. Needs root."""
import statistics
from collections.abc import Callable

from rigs.namespaces import Cluster, unavailable

from .common import MIB, PIPESWEEP, Report, Run, Word, alternate, timed
from .speed import compare_wall

# A frame of 1514 bytes carries 1448 of TCP payload.
KNOWN_MB_PER_S = 125 * 1448 / 1514
MOST_LAUNCHES = 3


def streams(report: Report, sweep: Callable[..., Run], link: str, known_mb_per_s: float) -> None:
    for module in "mpi", "tcp":
        rates = sweep(module, "--pattern", "stream", "--sizes", "4M", "--samples", 3)
        report.figure(f"{module} stream at 4 MiB, {link}", rates.values("mb_per_s")[4 * MIB],
                      0.97 * known_mb_per_s, 1.03 * known_mb_per_s, " MB/s")


def run(report: Report) -> None:
    reason = unavailable()
    if reason:
        report.skip("a link of 1 Gbit/s", reason)
        return
    launches = min(report.launches, MOST_LAUNCHES)
    with Cluster(2, rate="1gbit") as cluster:
        def sweep(*arguments: Word) -> Run:
            return timed(*cluster.launcher(), PIPESWEEP, "sweep", *arguments, "-o", "-")

        for module in "mpi", "tcp":
            rate = statistics.median(sweep(module, "--sizes", "4M").values("mb_per_s")[4 * MIB]
                                     for _ in range(launches))
            report.figure(f"{module} at 4 MiB", rate, 0.97 * KNOWN_MB_PER_S, 1.03 * KNOWN_MB_PER_S,
                          " MB/s")
        streams(report, sweep, "1 Gbit/s", KNOWN_MB_PER_S)
        if report.has("IMB-MPI1"):
            runs = alternate(launches, {
                "ours": lambda: sweep("mpi", "--quick"),
                "peer": lambda: timed(*cluster.launcher(), "IMB-MPI1", "PingPong")})
            compare_wall(report, "--quick", runs, "IMB PingPong", 1 / 5)
        # The process that makes the delay cannot keep up with more.
        cluster.set_rate("node1", "100mbit")
        cluster.add_delay("node1", 0.02)
        streams(report, sweep, "100 Mbit/s with 20 ms each way", KNOWN_MB_PER_S / 10)
