"""strided:am-put beside MPI's datatypes, and beside a bare pack, send and unpack loop."""
from .common import BASELINES, KIB, MIB, Report, alternate, launch, paired_ratio, size_name, sweep

# By block and stride.
SIZES = {(8, 64): [8, 512, 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB, MIB, 4 * MIB],
         (4 * KIB, 8 * KIB): [4 * KIB, 64 * KIB, 4 * MIB]}


def compare(report: Report, block: int, stride: int) -> None:
    sizes = SIZES[block, stride]
    runs = alternate(report.launches, {
        "ours": lambda: sweep("strided:am-put", "strided:datatype", "--block", block, "--stride",
                              stride, "--sizes", ",".join(map(str, sizes)), "--budget", "0.5"),
        "bare": lambda: launch(BASELINES / "bare_strided", block, stride, *sizes)})
    for size in sizes:
        ours, datatype = ([run.values(variant=variant)[size] for run in runs["ours"]]
                          for variant in ("am-put", "datatype"))
        bare = [run.column(1)[size] for run in runs["bare"]]
        where = f"rate at {size_name(size)} in blocks of {size_name(block)}"
        claimed = block == 8 and 64 * KIB <= size <= MIB
        report.figure(f"am-put / datatype, {where}", paired_ratio(datatype, ours),
                      least=4 if claimed else None, unit="x")
        report.figure(f"am-put / bare loop, {where}", paired_ratio(bare, ours), least=0.95,
                      unit="x")


def run(report: Report) -> None:
    for block, stride in SIZES:
        compare(report, block, stride)
