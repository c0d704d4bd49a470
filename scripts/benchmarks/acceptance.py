"""accept on seeded simulated clusters with planted faults: what it misses, and whom it drains."""
import os
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rigs.planted import BAD_HOSTS, SOUND, plant
from rigs.simulated import simulate

from .common import ROOT, Report, timed

PLATFORMS = 220
# The simulator copies every byte, so the pairs get few and short messages.
LEAN = ["--sizes", "8,64K", "--repeats", "1", "--samples", "1"]


def errors_of(seed: int, options: Sequence[str]) -> list[str]:
    planted = plant(seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        done = simulate(planted.fabric, "accept", *planted.arguments(folder), *LEAN, *options)
        return planted.errors(folder, done.returncode)


def errors_by_seed(seeds: Sequence[int], options: Sequence[str]) -> dict[int, list[str]]:
    """Simulated time does not depend on the load, so every core works."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        errors = dict(zip(seeds, pool.map(lambda seed: errors_of(seed, options), seeds)))
    for seed in seeds:
        for error in errors[seed]:
            print(f"seed {seed} ({plant(seed).kind}): {error}", file=sys.stderr)
    return errors


def summarize(report: Report, name: str, errors: dict[int, list[str]]) -> None:
    def count(seeds: list[int], word: str) -> int:
        return sum(any(error.startswith(word) for error in errors[seed]) for seed in seeds)

    sound = [seed for seed in errors if plant(seed).kind in SOUND]
    faulty = [seed for seed in errors if seed not in sound]
    report.figure(f"{name}: planted faults missed, of {len(faulty)} platforms",
                  count(faulty, "missed"), most=0)
    report.figure(f"{name}: sound platforms that did not pass, of {len(sound)}", count(sound, ""),
                  most=0)
    report.figure(f"{name}: platforms with a sound host drained", count([*errors], "drained"),
                  most=0)
    report.figure(f"{name}: platforms with anything else blamed", count([*errors], "blamed"),
                  most=0)


def run(report: Report) -> None:
    timed(ROOT / "scripts/build", "simgrid")
    seeds = range(PLATFORMS)
    summarize(report, "all pairs (simulated)", errors_by_seed(seeds, []))
    screened = [seed for seed in seeds if plant(seed).kind in SOUND + BAD_HOSTS]
    summarize(report, "--screen (simulated)", errors_by_seed(screened, ["--screen"]))
