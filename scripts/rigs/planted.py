"""Seeded simulated clusters with known faults, or none, and what an acceptance must say.

    planted = plant(seed)
    done = simulate(planted.fabric, "accept", *planted.arguments(folder))
    assert planted.errors(folder, done.returncode) == []
"""
import csv
import random
from dataclasses import dataclass
from pathlib import Path

from . import faults
from .designs import SHAPES, Design, Unfit, draw, require
from .fabric import Fabric

HOST_FAULTS = ["slow host", "slow sender", "slow receiver", "late host"]
CABLE_FAULTS = ["slow cable", "slow cable one way", "late cable", "narrow port", "slow fast cable"]
CUT_FAULTS = ["missing cable", "short leaf", "short pod"]
SEVERAL = ["a fifth bad", "hosts and a cable", "hosts and a cut", "two cables"]
# The shapes and faults that matter most come up more often.
SOUND = [*SHAPES, "two levels", "two levels", "two levels", "three levels", "three levels"]
FAULTY = [*HOST_FAULTS, *CABLE_FAULTS, *CUT_FAULTS, *SEVERAL, "slow spine", "all cuts short",
          "slow fabric", "slow cable", "slow cable", "slow cable one way"]
# The kind of each seed, over and over: a sound shape, then a fault.
KINDS = [kind for pair in zip(SOUND * 2, FAULTY) for kind in pair]
MOST_FINDINGS = 2  # that fail, for one fault


@dataclass
class Planted:
    kind: str
    design: Design
    faults: list[faults.Fault]

    @property
    def fabric(self) -> Fabric:
        return self.design.fabric

    @property
    def drain(self) -> set[str]:
        return {name for fault in self.faults for kind, names in fault.places if kind == "host"
                for name in names}

    def __str__(self) -> str:
        design, fabric = self.design, self.fabric
        given = [f"topology {design.topology}", "line rate" * design.line_rate,
                 "blocking" * design.blocking, "dips" * bool(fabric.dip_gap_s)]
        return (f"{self.kind}: {design.shape}, leaves of "
                f"{','.join(str(len(leaf.hosts)) for leaf in fabric.leaves)} with "
                f"{len(fabric.leaves[0].uplinks)} uplinks, {fabric.routing}, "
                + ", ".join(filter(None, given)))

    def arguments(self, folder: Path) -> list[str]:
        """For accept, whose results go to folder/out."""
        return ["-o", str(folder / "out"), "--quiet", *self.design.arguments(folder)]

    def errors(self, folder: Path, status: int) -> list[str]:
        """What is wrong with the verdict, each as `WORD: details`. The words are status, missed,
        misplaced, blamed (something sound), drained (a sound host) and repeated."""
        errors = [] if status == (1 if self.faults else 0) else [f"status: {status}"]
        if not (folder / "out/findings.csv").exists():
            return [f"status: {status}, without findings.csv",
                    *(f"missed: {fault.kind}" for fault in self.faults)]
        with open(folder / "out/findings.csv", newline="") as file:
            failing = [row for row in csv.DictReader(file, restval="") if row["severity"] == "fail"]
        drained = set((folder / "out/drain.txt").read_text().split())
        about = [[row for row in failing
                  if fault.placed_by(row) or faults.place_of(row) in fault.also]
                 for fault in self.faults]
        stray = [row for row in failing if not any(row in rows for rows in about)]
        for fault, rows in zip(self.faults, about):
            if not any(map(fault.placed_by, rows)):
                due = [*sorted(fault.elements),
                       *sorted(" ".join([kind, *sorted(names)]) for kind, names in fault.places)]
                errors.append(f"{'misplaced' if rows or stray else 'missed'}: {fault.kind}, "
                              f"which is {' or '.join(due)}")
        errors += [f"missed: {host} in drain.txt" for host in sorted(self.drain - drained)]
        errors += [f"drained: {host}" for host in sorted(drained - self.drain)]
        errors += [f"blamed: {row['kind']} {row['element'] or row['subject']}" for row in stray]
        if self.faults and (len(failing) > MOST_FINDINGS * len(self.faults)
                            or max(map(len, about)) > MOST_FINDINGS):
            errors.append(f"repeated: {len(failing)} failing findings")
        return errors


def _spoil(design: Design, kind: str, lot: random.Random) -> list[faults.Fault]:
    if kind in HOST_FAULTS:
        return faults.spoil_hosts(design, [kind], lot)
    if kind in CABLE_FAULTS:
        return faults.spoil_cables(design, [kind], lot)
    if kind in CUT_FAULTS:
        return [faults.short_cut(design, kind, lot)]
    if kind == "a fifth bad":
        count = len(design.fabric.hosts) // 5
        return faults.spoil_hosts(design, lot.choices(HOST_FAULTS, k=count), lot)
    if kind == "two cables":
        return faults.spoil_cables(design, lot.choices(CABLE_FAULTS[:2], k=2), lot)
    if kind in SEVERAL:
        hosts = faults.spoil_hosts(design, lot.choices(HOST_FAULTS, k=lot.randint(1, 2)), lot)
        between = lot.choice(CUT_FAULTS if kind == "hosts and a cut" else CABLE_FAULTS[:2])
        return hosts + _spoil(design, between, lot)
    return [{"slow spine": faults.slow_spine, "all cuts short": faults.short_cuts,
             "slow fabric": faults.slow_fabric}[kind](design, lot)]


def plant(seed: int, most_hosts: int = 64) -> Planted:
    """The kinds come in turn. Most clusters are small, which are the harder and the quicker ones.
    One exceeds `most_hosts` only if its kind needs more."""
    lot = random.Random(seed)
    kind = KINDS[seed % len(KINDS)]
    hosts = most_hosts if lot.random() < 0.06 else 8 * (0.75 * most_hosts / 8) ** lot.random()
    while True:
        try:
            design = draw(kind if kind in SOUND else lot.choice(SOUND), round(hosts), lot)
            require(8 <= len(design.fabric.hosts) <= max(most_hosts, hosts))
            return Planted(kind, design, [] if kind in SOUND else _spoil(design, kind, lot))
        except Unfit:
            hosts += 0.02 if hosts < max(most_hosts, 24) else 0
