"""Wall time, steadiness and memory of a sweep, beside NetPIPE, OSU and IMB."""
import statistics
import tempfile
from pathlib import Path

from .common import BASELINES, KIB, MPIEXEC, PIPESWEEP, Report, Run, Word, alternate, launch
from .common import paired_ratio, sweep, timed

SHARED_SIZES = [1 << power for power in range(23)]
NETPIPE_LAUNCHES = 3


def strays(launches: list[dict[int, float]]) -> list[float]:
    """How far each point of each launch is from that size's median over the launches, in %."""
    medians = {size: statistics.median(times[size] for times in launches) for size in SHARED_SIZES}
    return [100 * abs(times[size] / medians[size] - 1) for times in launches for size in medians]


def compare_spread(report: Report, name: str, ours: list[Run], peer: str,
                   theirs: list[dict[int, float]]) -> None:
    our_strays = strays([run.values() for run in ours])
    report.figure(f"{name}: typical spread between launches (target: {peer}'s)",
                  statistics.median(our_strays), most=statistics.median(strays(theirs)), unit="%")
    report.figure(f"{name}: 90th percentile of the spread (target: {peer}'s)",
                  statistics.quantiles(our_strays, n=10)[-1],
                  most=statistics.quantiles(strays(theirs), n=10)[-1], unit="%")


def compare_wall(report: Report, name: str, runs: dict[str, list[Run]], peer: str,
                 most: float) -> None:
    walls = {side: [run.wall_s for run in runs[side]] for side in runs}
    report.figure(f"{name}: wall time", statistics.median(walls["ours"]), unit=" s")
    report.figure(f"{peer}: wall time", statistics.median(walls["peer"]), unit=" s")
    report.figure(f"{name} / {peer}", paired_ratio(walls["ours"], walls["peer"]), most=most,
                  unit="x")


def peak_mib(*command: Word) -> float:
    with tempfile.NamedTemporaryFile("r") as peaks:
        timed(*MPIEXEC, "time", "-f", "%M", "-a", "-o", peaks.name, *command)
        return max(int(line) for line in peaks) / KIB


def run(report: Report) -> None:
    if report.has("NPmpich2"):
        with tempfile.TemporaryDirectory() as folder:
            runs = alternate(min(report.launches, NETPIPE_LAUNCHES), {
                "ours": lambda: sweep("mpi"),
                "peer": lambda: launch("NPmpich2", "-o", Path(folder, "np.out"))})
        compare_wall(report, "default sweep", runs, "NetPIPE 3.7", 1 / 20)
    if report.has("osu_latency"):
        runs = alternate(report.launches, {"ours": lambda: sweep("mpi"),
                                           "peer": lambda: launch("osu_latency")})
        compare_spread(report, "default sweep", runs["ours"], "OSU",
                       [run.column(1) for run in runs["peer"]])
    if report.has("IMB-MPI1"):
        runs = alternate(report.launches, {
            "ours": lambda: sweep("mpi", "--quick", "--buffers", "reuse"),
            "peer": lambda: launch("IMB-MPI1", "PingPong")})
        compare_wall(report, "--quick", runs, "IMB PingPong", 0.5)
        compare_spread(report, "--quick", runs["ours"], "IMB",
                       [run.column(2) for run in runs["peer"]])
    report.figure("default sweep: peak memory of a rank above an idle MPI process",
                  peak_mib(PIPESWEEP, "sweep", "mpi") - peak_mib(BASELINES / "bare_pingpong"),
                  most=64, unit=" MiB")
