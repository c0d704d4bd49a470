"""Whether a threshold that is set in the MPI library is found, and how noisy a sweep is."""
import re
import shutil
import statistics

from .common import MPIEXEC, OPENMPI, PIPESWEEP, ROOT, Report, Word, sweep, timed

CLOSE_BYTES = 16


def after_steps(*command: Word) -> list[int]:
    return [int(size) for size in re.findall(r"^  step .* at (\d+) B \(", timed(*command).text,
                                             re.MULTILINE)]


def jump_near(threshold: int, *command: Word) -> int:
    """Where the time jumps, by measuring every size near a threshold, which may count a header."""
    sizes = range(threshold - 96, threshold + 9)
    times = timed(*command, "--sizes", ",".join(map(str, sizes)), "-o", "-").values()

    def jump(size: int) -> float:
        ratio = statistics.median(times[size + i] for i in range(3)) / \
            statistics.median(times[size - 1 - i] for i in range(3))
        return max(ratio, 1 / ratio)

    return max(sizes[3:-3], key=jump)


def find(report: Report, name: str, threshold: int, *command: Word) -> None:
    truth = jump_near(threshold, *command)
    found = sum(any(abs(size - truth) <= CLOSE_BYTES for size in after_steps(*command))
                for _ in range(report.launches))
    report.figure(f"{name} {threshold}: launches that find the jump at {truth} B",
                  100 * found / report.launches, least=95, unit="%")


def run(report: Report) -> None:
    for threshold in 2367, 11000, 50000:
        find(report, "UCX_RNDV_THRESH", threshold,
             *MPIEXEC, "env", f"UCX_RNDV_THRESH={threshold}", PIPESWEEP, "sweep")
    if shutil.which(OPENMPI[0]):
        timed(ROOT / "scripts/build", "openmpi")
        for threshold in 4096, 11000:
            find(report, "Open MPI's eager limit", threshold,
                 *OPENMPI, "--mca", "pml", "ob1", "--mca", "btl_vader_eager_limit", threshold,
                 ROOT / "build/openmpi/pipesweep", "sweep")
    noisy = [sum(row["status"] == "noisy" for row in sweep("mpi").rows())
             for _ in range(report.launches)]
    report.figure("default sweep: noisy sizes of 124, median", statistics.median(noisy))
    report.figure("default sweep: noisy sizes of 124, most", max(noisy))
