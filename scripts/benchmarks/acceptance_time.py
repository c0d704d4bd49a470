"""How long an acceptance takes in simulated time, and a verdict on 1,000 hosts in real time."""
import csv
import random
import subprocess
import tempfile
import time
from pathlib import Path

from rigs.simulated import Fabric, command, even_leaves, leaf_and_spine, simulate

from .acceptance import LEAN
from .acceptance_paper import TRIALS
from .common import KIB, MIB, PIPESWEEP, ROOT, Report, timed


def round_ends_s(fabric: Fabric, *options: str) -> tuple[dict[str, list[float]], list[str]]:
    """When each round ended, by phase; and the hosts to drain."""
    with tempfile.TemporaryDirectory() as name:
        simulate(fabric, "accept", "-o", name, *options)
        with open(Path(name, "links.csv"), newline="") as file:
            rounds = {row["round"]: row for row in csv.DictReader(file)}
        ends: dict[str, list[float]] = {}
        for row in rounds.values():
            ends.setdefault(row["phase"], []).append(float(row["elapsed_s"]))
        return ends, Path(name, "drain.txt").read_text().split()


def durations_s(ends_s: list[float]) -> list[float]:
    return [later - earlier for earlier, later in zip(ends_s, ends_s[1:])]


def time_rounds(report: Report) -> None:
    for name, ratio in ("non-blocking", 1), ("4:1 uplinks", 4):
        ends, _ = round_ends_s(leaf_and_spine([4, 4, 4], oversubscription=ratio))
        report.figure(f"longest round at 100 Gbit/s, {name} (simulated)",
                      1e3 * max(durations_s(ends["pairs"])), most=50, unit=" ms")
    for line in timed(TRIALS).text.splitlines():
        name, status, seconds = line.split("\t")
        if status != "0":
            raise SystemExit(f"500 sound hosts at {name} ended with status {status}")
        report.figure(f"all pairs of 500 hosts at {name}, with retests and loads (on paper)",
                      float(seconds), most=30, unit=" s")


def cover_cables(report: Report) -> None:
    fabric = leaf_and_spine(even_leaves(1024, 32), spines=32, routing="ftree", variation=0.02)
    fabric.cable("leaf17:40").slow(0.75)
    with tempfile.TemporaryDirectory() as name:
        words = command(fabric, Path(name), "accept", "--screen", *LEAN, "-o", "out",
                        "--topology", "ibnetdiscover.txt", "--routes", "routes.txt")
        done = subprocess.run(words, cwd=name, capture_output=True, text=True)
        with open(Path(name, "out/links.csv"), newline="") as file:
            rounds = {row["round"] for row in csv.DictReader(file) if row["phase"] != "retest"}
    report.figure("--screen of 1,024 hosts crosses every cable and names the slow one (1: yes)",
                  "1024 of 1024 cables" in done.stdout and done.stdout.count("  fail  ") == 1
                  and "cable leaf17 port 40 to" in done.stdout, least=1)
    report.figure("its rounds, without the retests of single pairs", len(rounds), most=24)


def time_screen(report: Report) -> None:
    fabric = leaf_and_spine(even_leaves(1024, 32), variation=0.02, seed=1)
    fabric.host("node0777").send_rate *= 0.85
    ends, drained = round_ends_s(fabric, "--screen", "--sizes", "8,1M", "--repeats", "1",
                                 "--samples", "1")
    report.figure("--screen of 1,024 hosts drains the bad one and no other (1: yes)",
                  drained == ["node0777"], least=1)
    all_pairs_s = 1023 * min(durations_s(ends["pairs"]))
    report.figure("1,023 of its shortest round / --screen (simulated)",
                  all_pairs_s / max(max(times) for times in ends.values()), least=25, unit="x")


def write_table(path: Path, hosts: int) -> None:
    """Leaves of 32 hosts, with one slow host, one slow link and a little noise."""
    lot = random.Random(hosts)
    with open(path, "w") as file:
        file.write("src,dst,bytes,time_us\n")
        for src in range(hosts):
            for dst in (dst for dst in range(hosts) if dst != src):
                latency_us = (1.1 if src // 32 == dst // 32 else 1.7) * lot.uniform(1, 1.04)
                slow = src == 77 or {src, dst} == {5, 200}
                rate = lot.uniform(12100, 12300) * (0.8 if slow else 1)
                file.writelines(f"n{src:04},n{dst:04},{size},{latency_us + size / rate:.6g}\n"
                                for size in (8, MIB, 4 * MIB))


def judge_table(hosts: int) -> tuple[float, float]:
    """Seconds and peak MiB."""
    with tempfile.TemporaryDirectory() as name:
        write_table(Path(name, "table.csv"), hosts)
        start = time.perf_counter()
        subprocess.run(["time", "-q", "-f", "%M", "-o", "peak", PIPESWEEP, "judge", "table.csv",
                        "-o", "out"], cwd=name, stdout=subprocess.DEVNULL)
        wall_s = time.perf_counter() - start
        if Path(name, "out/drain.txt").read_text() != "n0077\n":
            raise SystemExit(f"judge missed the slow one of {hosts} hosts")
        return wall_s, int(Path(name, "peak").read_text()) / KIB


def time_judge(report: Report) -> None:
    quarter_s, _ = judge_table(500)
    wall_s, peak_mib = judge_table(1000)
    report.figure("judge on 1,000 hosts (3 million rows), report included", wall_s, most=5,
                  unit=" s")
    report.figure("its peak memory", peak_mib, most=500, unit=" MiB")
    report.figure("its time over that for a quarter of the rows", wall_s / quarter_s, most=4.4,
                  unit="x")


def run(report: Report) -> None:
    timed(ROOT / "scripts/setup", "test", "infiniband")
    timed(ROOT / "scripts/build", "mpich", "-Dtests=enabled")
    timed(ROOT / "scripts/build", "simgrid")
    time_rounds(report)
    time_screen(report)
    cover_cables(report)
    time_judge(report)
