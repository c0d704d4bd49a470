"""accept's planner and verdict on thousands of fabrics on paper, of 8 to 1,024 hosts."""
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from .common import ROOT, Report, timed

TRIALS = ROOT / "build/mpich/tests/trials"
FABRICS = 2000
BATCH = 50
# The bits of enum planted_error in tests/paper/planted.h.
DRAINED = 2
MISSED = 4 | 8 | 16
MISPLACED = 32
TOO_MANY = 64
# The kinds of fault of which every one must be found and rightly placed.
PROMISED = ["slow host", "slow cable", "slow cable, faster than a host", "short cut"]


def measure(report: Report, name: str, *mode: str) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = pool.map(lambda first: timed(TRIALS, first, BATCH, 1024, *mode),
                        range(0, FABRICS, BATCH))
        lines = [line for run in runs for line in run.text.splitlines()]
    rows = [(cells[1], int(cells[3]), cells[4]) for cells in (line.split("\t") for line in lines)]
    for line, (_, errors, _) in zip(lines, rows):
        if errors:
            print(line, file=sys.stderr)
    counts = Counter(kind for kind, _, _ in rows)
    unsure = sum(kind == "sound" and why.endswith("status 3") for kind, _, why in rows)
    report.figure(f"{name}: sound fabrics that failed, of {counts['sound']}",
                  sum(kind == "sound" and errors > 0 for kind, errors, _ in rows) - unsure, most=0)
    report.figure(f"{name}: sound fabrics left incomplete", unsure)
    for what, bits in ("a sound host drained", DRAINED), ("over two findings a fault", TOO_MANY):
        report.figure(f"{name}: fabrics with {what}, of {len(rows)}",
                      sum(errors & bits > 0 for _, errors, _ in rows), most=0)
    for kind in sorted(counts.keys() - {"sound"}):
        for what, bits in ("missed", MISSED), ("found, with something sound named too", MISPLACED):
            count = sum(errors & bits > 0 and (bits == MISSED or not errors & MISSED)
                        for own, errors, _ in rows if own == kind)
            report.figure(f"{name}, {kind}: {what}, of {counts[kind]}", count,
                          most=0 if kind in PROMISED else None)


def run(report: Report) -> None:
    timed(ROOT / "scripts/setup", "test", "infiniband")
    timed(ROOT / "scripts/build", "mpich", "-Dtests=enabled")
    measure(report, "all pairs (on paper)")
    measure(report, "--screen (on paper)", "screen")
