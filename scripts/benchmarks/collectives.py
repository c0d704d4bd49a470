"""The collectives' times and wall time, beside a bare loop and IMB."""
from collections.abc import Callable, Sequence
from functools import partial

from .common import BASELINES, KIB, MIB, Report, Run, alternate, launch, paired_ratio, size_name
from .common import sweep
from .speed import compare_wall

# Alltoall is last: after it, IMB's own allgather and reduce take up to twice as long.
OPERATIONS = ["allreduce", "allgather", "reduce", "alltoall"]
SIZES = [8, KIB, MIB]
Times = dict[int, float]


def t_max(imb: Run, operation: str) -> Times:
    """From one of the tables of a run."""
    table = imb.text.split(f"# Benchmarking {operation.capitalize()} ")[1]
    return Run(0, table.split("# Benchmarking ")[0]).column(3)


def compare(report: Report, name: str, ours: Sequence[Times], theirs: Sequence[Times],
            *bounds: float) -> None:
    for size in SIZES:
        ratio = paired_ratio(*([times[size] for times in side] for side in (ours, theirs)))
        least, most = bounds or (None, None)
        report.figure(f"{name}, time, {size_name(size)}", ratio, least, most, "x")


def main_collectives(report: Report, has_imb: bool) -> None:
    sides: dict[str, Callable[[], Run]] = {
        "ours": partial(sweep, *(f"collective:{name}" for name in OPERATIONS), "--quick")}
    for name in OPERATIONS:
        sides[name] = partial(launch, BASELINES / "bare_collective", name, *SIZES)
    if has_imb:
        sides = {"peer": partial(launch, "IMB-MPI1", *map(str.capitalize, OPERATIONS)), **sides}
    runs = alternate(report.launches, sides)
    if has_imb:
        compare_wall(report, "four collectives, --quick", runs, "IMB's four", 0.25)
    for name in OPERATIONS:
        ours = [done.values(variant=name) for done in runs["ours"]]
        bare = [done.column(1) for done in runs[name]]
        compare(report, f"{name} / bare loop", ours, bare, 0.95, 1.05)
        if has_imb:
            compare(report, f"{name} / IMB's t_max", ours,
                    [t_max(done, name) for done in runs["peer"]], 0.85, 1.15)
            # The part of that gap which comes from taking the maximum before the mean.
            compare(report, f"{name}, bare loop / the same as t_max", bare,
                    [done.column(2) for done in runs[name]])


def run(report: Report) -> None:
    has_imb = report.has("IMB-MPI1")
    main_collectives(report, has_imb)
    if has_imb:
        runs = alternate(report.launches, {"ours": partial(sweep, "all", "--quick"),
                                           "peer": partial(launch, "IMB-MPI1")})
        compare_wall(report, "sweep all --quick", runs, "IMB-MPI1", 0.5)
