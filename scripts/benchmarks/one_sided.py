"""An 8 B put beside OSU's, and without a fence beside with one."""
from functools import partial

from .common import Report, alternate, launch, paired_ratio, sweep


def ours(variant: str) -> float:
    return sweep(f"rma:{variant}", "--sizes", 8, "--buffers", "reuse").values()[8]


def osu(synchronisation: str) -> float:
    return launch("osu_put_latency", "-s", synchronisation, "-m", "8:8").column(1)[8]


def run(report: Report) -> None:
    if report.has("osu_put_latency"):
        for end in "fence", "flush":
            runs = alternate(report.launches, {"ours": partial(ours, f"put-{end}"),
                                               "peer": partial(osu, end)})
            report.figure(f"put-{end} / OSU, time at 8 B", paired_ratio(runs["ours"], runs["peer"]),
                          most=1.05, unit="x")
    both = [sweep("rma:put-nofence", "rma:put-fence", "--sizes", 8) for _ in range(report.launches)]
    times = ([run.values(variant=name)[8] for run in both] for name in ("put-nofence", "put-fence"))
    report.figure("put-nofence / put-fence, time at 8 B", paired_ratio(*times), most=1, unit="x")
