"""Rate and wall time on a namespace link of 1 Gbit/s, whose answer is known. Needs root."""
import statistics

from rigs.namespaces import Cluster, unavailable

from .common import MIB, PIPESWEEP, Report, Run, Word, alternate, timed
from .speed import compare_wall

# A frame of 1514 bytes carries 1448 of TCP payload.
KNOWN_MB_PER_S = 125 * 1448 / 1514
MOST_LAUNCHES = 3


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
        if report.has("IMB-MPI1"):
            runs = alternate(launches, {
                "ours": lambda: sweep("mpi", "--quick"),
                "peer": lambda: timed(*cluster.launcher(), "IMB-MPI1", "PingPong")})
            compare_wall(report, "--quick", runs, "IMB PingPong", 1 / 5)
