"""bcast and irregular on simulated hosts with 100 Gbit/s links, in leaves of 16."""
import math
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rigs.simulated import LATENCY_S, RATE, command, even_leaves, leaf_and_spine

from .common import KIB, MIB, ROOT, Report, Run, Word, size_name, timed


def sweep(hosts: int, *arguments: Word, settings: Sequence[str] = ()) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        return timed(*command(leaf_and_spine(even_leaves(hosts)), Path(folder), "sweep", *arguments,
                              "--samples", 1, "--repeats", 1, "-o", "-", settings=settings))


def bcast(report: Report, hosts: int = 64, size: int = 4 * MIB) -> None:
    """The formulas take the latency between leaves, which crosses four links."""
    latency_us = 4 * LATENCY_S * 1e6
    transfer_us = size / RATE * 1e6
    levels = math.log2(hosts)
    formulas = {
        "binomial": levels * (latency_us + transfer_us),
        "scatter-ring": (levels + hosts - 1) * latency_us + 2 * (hosts - 1) / hosts * transfer_us,
    }
    done = sweep(hosts, *(f"bcast:{variant}" for variant in formulas), "--sizes", size)
    times = {variant: done.values(variant=variant)[size] for variant in formulas}
    setting = f"{hosts} simulated hosts, {size_name(size)}"
    for variant, formula_us in formulas.items():
        report.figure(f"bcast:{variant}, {setting}", times[variant], unit=" us")
        report.figure(f"bcast:{variant} / formula", times[variant] / formula_us, 0.85, 1.15, "x")
    report.figure("binomial / scatter-ring, time", times["binomial"] / times["scatter-ring"],
                  least=2, unit="x")


def irregular(report: Report, hosts: int) -> None:
    """Without buffered sends, which SimGrid handles in quadratic time: its MPI_Alltoallv starts one
    for every pair, even an empty one."""
    done = sweep(hosts, "irregular:all", "--sizes", KIB,
                 settings=["smpi/send-is-detached-thresh:0"])
    for row in done.rows():
        report.figure(f"irregular:{row['variant']}, {hosts} simulated hosts, 1 KiB",
                      float(row["time_us"]), unit=" us")


def run(report: Report) -> None:
    subprocess.run([ROOT / "scripts/build", "simgrid"], check=True, stdout=subprocess.DEVNULL)
    bcast(report)
    for hosts in 16, 64, 256:
        irregular(report, hosts)
