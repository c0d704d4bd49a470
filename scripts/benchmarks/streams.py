"""The rates of stream and bidir beside osu_bw and osu_bibw, at every size, on both MPIs.

The peers that were built for Open MPI are looked for as osu_bw.openmpi and osu_bibw.openmpi.
"""
from collections.abc import Sequence

from .common import KIB, MIB, MPIEXEC, OPENMPI, PIPESWEEP, ROOT, Report, Word, alternate
from .common import paired_ratio, size_name, timed

SIZES = [KIB << shift for shift in range(13)]


def compare(report: Report, launcher: Sequence[Word], ours: Sequence[Word], peer: str) -> None:
    runs = alternate(report.launches, {
        "ours": lambda: timed(*launcher, *ours, "--quick", "-o", "-").values("mb_per_s"),
        "peer": lambda: timed(*launcher, peer, "-m", f"{KIB}:{4 * MIB}").column(1)})
    for size in SIZES:
        ratio = paired_ratio(*([rates[size] for rates in runs[side]] for side in ("ours", "peer")))
        report.figure(f"{ours[-1]} / {peer}, rate, {size_name(size)}", ratio, least=0.95, unit="x")


def run(report: Report) -> None:
    timed(ROOT / "scripts/build", "openmpi")
    for launcher, program, suffix in ((MPIEXEC, PIPESWEEP, ""),
                                      (OPENMPI, ROOT / "build/openmpi/pipesweep", ".openmpi")):
        for pattern, peer in ("stream", "osu_bw"), ("bidir", "osu_bibw"):
            if report.has(peer + suffix):
                compare(report, launcher, [program, "sweep", "mpi", "--pattern", pattern],
                        peer + suffix)
