"""time_us beside a bare MPI loop, OSU and NetPIPE."""
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .common import BASELINES, KIB, MIB, Report, Run, alternate, launch, paired_ratio, size_name
from .common import sweep

SIZES = [8, 64 * KIB, 4 * MIB]
Times = dict[int, float]


def ours(*arguments: str) -> Times:
    return sweep("mpi", *arguments).values()


def bare(buffers: str) -> Times:
    return launch(BASELINES / "bare_pingpong", buffers, *SIZES).column(1)


def osu() -> Times:
    return {size: launch("osu_latency", "-m", f"{size}:{size}").column(1)[size] for size in SIZES}


def netpipe() -> Times:
    """From the rate, in 2^20 bit/s, which has more digits than the time."""
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "np.out")
        for size in SIZES:
            launch("NPmpich2", "-l", size, "-u", size, "-p", 0, "-o", output)
            times[size] = size * 8e6 / MIB / Run(0, output.read_text()).column(1)[size]
    return times


def compare(report: Report, name: str, arguments: list[str], peer: Callable[[], Times],
            tolerance: float) -> None:
    runs = alternate(report.launches, {"ours": lambda: ours(*arguments), "peer": peer})
    for size in SIZES:
        ratio = paired_ratio(*([times[size] for times in runs[side]] for side in ("ours", "peer")))
        report.figure(f"{name}, {size_name(size)}", ratio, 1 - tolerance, 1 + tolerance, "x")


def run(report: Report) -> None:
    for buffers in "bounce", "reuse":
        compare(report, f"default sweep / bare loop, {buffers}", ["--buffers", buffers],
                partial(bare, buffers), 0.02)
    compare(report, "--quick / bare loop, reuse", ["--quick", "--buffers", "reuse"],
            partial(bare, "reuse"), 0.02)
    if report.has("osu_latency"):
        compare(report, "default sweep / OSU, reuse", ["--buffers", "reuse"], osu, 0.05)
        # OSU reads the clock twice in every round trip, which shows in the shortest ones.
        runs = alternate(report.launches, {
            "bare": lambda: launch(BASELINES / "bare_pingpong", "reuse", 8).column(1)[8],
            "osu": lambda: launch("osu_latency", "-m", "8:8").column(1)[8]})
        report.figure("bare loop / OSU, 8 B", paired_ratio(runs["bare"], runs["osu"]), unit="x")
    if report.has("NPmpich2"):
        compare(report, "default sweep / NetPIPE, bounce", [], netpipe, 0.05)
