"""accept on seeded simulated clusters with planted faults: what it misses, and whom it blames."""
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import NamedTuple, Optional

from rigs.planted import CABLE_FAULTS, HOST_FAULTS, KINDS, SOUND, Planted, plant
from rigs.simulated import simulate

from .common import ROOT, Report, timed

FABRICS = 4 * len(KINDS)
# The simulator copies every byte, so the pairs get few and short messages.
LEAN = ["--sizes", "8,64K", "--repeats", "1", "--samples", "1"]
TIMEOUT_S = 1800
TARGETS = {
    "missed": "a fault missed",
    "misplaced": "a fault wrongly placed",
    "blamed": "something sound blamed",
    "drained": "a sound host drained",
    "repeated": "more than two failing findings for a fault",
    "status": "a wrong exit status",
}


class Outcome(NamedTuple):
    kind: str
    words: set[str]  # of its errors


def screen_covers(planted: Planted) -> bool:
    covered = HOST_FAULTS + (CABLE_FAULTS if planted.design.topology == "routes" else [])
    return all(fault.kind in covered for fault in planted.faults)


def attempt(seed: int, options: Sequence[str]) -> Optional[Outcome]:
    planted = plant(seed)
    if "--screen" in options and not screen_covers(planted):
        return None
    # A screen cannot apply --blocking without a topology that lists every cut.
    if "--screen" in options and planted.design.topology in ("none", "coarse"):
        planted.design.blocking = False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        try:
            done = simulate(planted.fabric, "accept", *planted.arguments(folder), *LEAN, *options,
                            timeout_s=TIMEOUT_S)
            errors = planted.errors(folder, done.returncode)
        except subprocess.TimeoutExpired:
            errors = [f"status: none after {TIMEOUT_S} s"]
    if errors:
        print("\n  ".join([" ".join([f"seed {seed}", *options, f"({planted})"]), *errors]),
              file=sys.stderr)
    return Outcome(planted.kind, {error.partition(":")[0] for error in errors})


def measure(report: Report, name: str, options: Sequence[str]) -> None:
    """Simulated time does not depend on the load, so every core works."""
    with ProcessPoolExecutor() as pool:
        outcomes = list(filter(None, pool.map(attempt, range(FABRICS), repeat(options))))
    sound = [outcome for outcome in outcomes if outcome.kind in SOUND]
    report.figure(f"{name}: sound fabrics that did not pass, of {len(sound)}",
                  sum(bool(outcome.words) for outcome in sound), most=0)
    for word, target in TARGETS.items():
        report.figure(f"{name}: fabrics with {target}, of {len(outcomes)}",
                      sum(word in outcome.words for outcome in outcomes), most=0)
    counts = Counter(outcome.kind for outcome in outcomes)
    for kind in sorted(counts, key=lambda kind: kind not in SOUND):
        report.figure(f"{name}, {'sound, ' * (kind in SOUND)}{kind}: right, of {counts[kind]}",
                      outcomes.count(Outcome(kind, set())))


def run(report: Report) -> None:
    timed(ROOT / "scripts/setup", "infiniband")
    timed(ROOT / "scripts/build", "simgrid")
    measure(report, "all pairs (simulated)", [])
    measure(report, "--screen (simulated)", ["--screen"])
