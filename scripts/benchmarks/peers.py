"""Every row of docs/migrating.md beside its peer, at a small, a middle and a large size.

A figure is our time over the peer's, as `pipesweep import` reads that.
"""
import tempfile
from functools import partial
from pathlib import Path

from .common import KIB, MIB, PIPESWEEP, Report, Run, alternate, launch, paired_ratio, size_name
from .common import sweep, timed

SIZES = [8, 64 * KIB, 4 * MIB]
# The peer's command, and ours. The streams of OSU have a benchmark of their own.
ROWS = {
    "osu_latency": "mpi --buffers reuse",
    "osu_mbw_mr": "mpi --pattern stream",
    "osu_multi_lat": "mpi --buffers reuse",
    "osu_put_latency": "rma:put-flush",
    "osu_get_latency": "rma:get-flush",
    "osu_put_latency -s fence": "rma:put-fence --buffers reuse",
    "osu_put_bw -s fence": "rma:put-fence --pattern stream",
    "osu_bcast -f": "bcast:native",
    "IMB-MPI1 PingPong": "mpi --buffers reuse",
    "IMB-MPI1 PingPongAnySource": "mpi:anysource --buffers reuse",
    "IMB-MPI1 PingPong -off_cache 64": "mpi --buffers cold",
    "IMB-MPI1 PingPing": "mpi --pattern bidir --window 1",
    "IMB-MPI1 Uniband": "mpi --pattern stream",
    "IMB-MPI1 Biband": "mpi --pattern bidir",
    "IMB-MPI1 Bcast": "bcast:native",
    **{f"NPmpich2 {option}".strip(): f"mpi {option}" for option in ("", "-I", "-s", "-a", "-S")},
    # NetPIPE's -2 hangs without -a, and on this MPICH its -B fails and its -z hangs.
    "NPmpich2 -a -2": "mpi -2",
}
NETPIPE_PATTERNS = {"-s": "stream", "-2": "bidir"}


def peer_time_us(command: str, size: int) -> float:
    words = command.split()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "peer.txt")
        options = []
        if words[0].startswith("NP"):
            launch(*words, "-l", size, "-u", size, "-p", 0, "-o", output)
            options = ["--pattern", NETPIPE_PATTERNS.get(words[-1], "pingpong")]
        elif words[0].startswith("IMB"):
            power = size.bit_length() - 1
            output.write_text(launch(*words, "-msglog", f"{power}:{power}").text)
        else:
            output.write_text(launch(*words, "-m", f"{size}:{size}").text)
        imported: Run = timed(PIPESWEEP, "import", output, *options, "-o", "-")
        return imported.values()[size]


def peer(command: str) -> dict[int, float]:
    return {size: peer_time_us(command, size) for size in SIZES}


def ours(arguments: str) -> dict[int, float]:
    return sweep(*arguments.split(), "--quick").values()


def measure(report: Report, command: str) -> None:
    runs = alternate(report.launches, {"ours": partial(ours, ROWS[command]),
                                       "peer": partial(peer, command)})
    for size in SIZES:
        ratio = paired_ratio(*([times[size] for times in runs[side]] for side in ("ours", "peer")))
        report.figure(f"{ROWS[command]} / {command}, time, {size_name(size)}", ratio, unit="x")


def run(report: Report) -> None:
    for command in ROWS:
        if report.has(command.split()[0]):
            measure(report, command)
