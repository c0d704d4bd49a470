"""batch, bcast and irregular beside their baselines and OSU, on two local ranks."""
import statistics

from .common import KIB, MIB, Report, alternate, launch, paired_ratio, size_name, sweep

BCAST_SIZES = [4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MIB, 4 * MIB]


def batch(report: Report) -> None:
    """No rank sends records to itself, so all of them count."""
    def ours() -> list[float]:
        done = sweep("batch:batched", "batch:direct", "--sizes", 8, "--samples", 9)
        return [done.values("msg_per_s", variant=variant)[8] for variant in ("batched", "direct")]

    sides = {"ours": ours}
    if report.has("osu_mbw_mr"):
        sides["osu"] = lambda: [launch("osu_mbw_mr", "-m", "8:8").column(2)[8]]
    if report.has("osu_bibw"):
        sides["bibw"] = lambda: [launch("osu_bibw", "-m", "8:8").column(1)[8] * 1e6 / 8]
    runs = alternate(report.launches, sides)
    batched, direct = zip(*runs["ours"])
    report.figure("batch:batched, 8 B records", statistics.median(batched) / 1e6, unit=" M/s")
    report.figure("batch:direct, 8 B records", statistics.median(direct) / 1e6, unit=" M/s")
    report.figure("batched / direct, rate", paired_ratio(batched, direct), least=30, unit="x")
    # In osu_mbw_mr one core only sends and the other only receives. In osu_bibw both do both.
    if "osu" in runs:
        report.figure("direct / osu_mbw_mr, rate in each direction",
                      paired_ratio(direct, [2 * rate for rate, in runs["osu"]]), unit="x")
    if "bibw" in runs:
        report.figure("direct / osu_bibw, rate",
                      paired_ratio(direct, [rate for rate, in runs["bibw"]]), least=0.9, unit="x")


def irregular(report: Report) -> None:
    runs = [sweep("irregular:planned", "irregular:alltoallv", "--sizes", "8:64K", "--budget", "0.5")
            for _ in range(report.launches)]
    planned = [done.values(variant="planned") for done in runs]
    alltoallv = [done.values(variant="alltoallv") for done in runs]
    ratios = {size: paired_ratio([times[size] for times in planned],
                                 [times[size] for times in alltoallv]) for size in planned[0]}
    name = "irregular:planned / alltoallv, time"
    for size in 8, KIB, 64 * KIB:
        report.figure(f"{name}, {size_name(size)}", ratios[size], unit="x")
    report.figure(f"{name}, worst from 8 B to 64 KiB", max(ratios.values()), most=1.05, unit="x")


def bcast(report: Report) -> None:
    """With -f, OSU's fourth column is the maximum over ranks."""
    if not report.has("osu_bcast"):
        return
    runs = alternate(report.launches, {
        "ours": lambda: sweep("bcast:native", "--sizes", "4K:4M", "--budget", "0.3").values(),
        "osu": lambda: launch("osu_bcast", "-f", "-m", f"{4 * KIB}:{4 * MIB}").column(3),
    })
    for size in BCAST_SIZES:
        ratio = paired_ratio(*([times[size] for times in runs[side]] for side in ("ours", "osu")))
        report.figure(f"bcast:native / osu_bcast, time, {size_name(size)}", ratio, 0.9, 1.1, "x")


def run(report: Report) -> None:
    batch(report)
    irregular(report)
    bcast(report)
