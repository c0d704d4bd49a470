"""Wall time of every module and offline command, as usual and at ten times the work."""
import tempfile
from pathlib import Path

from .common import PIPESWEEP, ROOT, Report, Word, sweep, timed

MODULES = ["mpi", "rma", "strided", "tcp", "memcpy", "batch", "bcast", "irregular"]
# A large size of each module's own range, in KiB.
LARGE_KIB = {"batch": 16, "irregular": 64}


def write_result(path: Path, curves: int) -> None:
    """124 sizes a curve."""
    rows = [f"mpi,send,run={curve},pingpong,reuse,,2,{size},{time},{time * 0.99},{time * 1.01},"
            f"{size / time},ok"
            for curve in range(curves) for size in (int(1.13 ** n) + n for n in range(124))
            for time in [1 + curve / 100 + size / 1e4]]
    path.write_text("module,variant,options,pattern,buffers,window,ranks,bytes,time_us,"
                    "time_low_us,time_high_us,mb_per_s,status\n" + "\n".join(rows) + "\n")


def time_modules(report: Report) -> None:
    for module in MODULES:
        report.figure(f"sweep {module}", sweep(module).wall_s, unit=" s")
        size = 10 * LARGE_KIB.get(module, 8192)
        report.figure(f"sweep {module} --sizes {size}K",
                      sweep(module, "--sizes", f"{size}K").wall_s, unit=" s")


def time_ranks(report: Report) -> None:
    timed(ROOT / "scripts/build", "openmpi")
    for module in MODULES:
        run = timed("mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", 20,
                    ROOT / "build/openmpi/pipesweep", "sweep", module, "--quick", "--oversubscribe")
        report.figure(f"sweep {module} --quick, 20 ranks of Open MPI", run.wall_s, unit=" s")


def time_offline(report: Report, folder: Path) -> None:
    result = folder / "result.csv"
    limits = folder / "limits.csv"
    limits.write_text("size,metric,minimum,maximum\n1,time_us,,1000\n")
    commands: list[list[Word]] = [
        ["plot", result, "-o", folder / "plot.png"],
        ["compare", result, result],
        ["import", result, "-o", folder / "copy.csv"],
        ["judge", result, "--limits", limits],
    ]
    for curves in 1, 10, 100:
        write_result(result, curves)
        for command in commands:
            report.figure(f"{command[0]}, {124 * curves} rows", timed(PIPESWEEP, *command).wall_s,
                          unit=" s")


def run(report: Report) -> None:
    time_modules(report)
    time_ranks(report)
    with tempfile.TemporaryDirectory() as folder:
        time_offline(report, Path(folder))
