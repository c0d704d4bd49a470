"""Seeded simulated clusters with a known fault, or none, and what an acceptance must say."""
import csv
import random
from dataclasses import dataclass, field
from pathlib import Path

from .simulated import RATE, Fabric, Host, leaf_and_spine

SOUND = ["flat", "two classes", "unequal leaves", "oversubscribed"]
BAD_HOSTS = ["slow host", "slow sender", "slow receiver", "late host", "a fifth bad"]
KINDS = [*SOUND, *BAD_HOSTS, "half uplink", "slow fabric"]


@dataclass
class Planted:
    kind: str
    fabric: Fabric
    with_topology: bool
    line_rate: bool
    drain: set[str] = field(default_factory=set)
    failures: set[tuple[str, str]] = field(default_factory=set)  # kind and subject

    def arguments(self, folder: Path) -> list[str]:
        """For accept, whose results go to folder/out."""
        words = ["-o", str(folder / "out"), "--quiet"]
        if self.with_topology:
            (folder / "topology.conf").write_text(self.fabric.topology())
            words += ["--topology", str(folder / "topology.conf")]
        return words + (["--line-rate", "100Gb/s"] if self.line_rate else [])

    def spoil(self, host: Host, how: str, lot: random.Random) -> None:
        share = lot.choice([0.85, 0.85, lot.uniform(0.3, 0.85)])
        if how == "late host":
            # Half as much again as a pair within its leaf has, which crosses two such links.
            host.latency_s *= 2
        if how in ("slow host", "slow sender"):
            host.send_rate *= share
        if how in ("slow host", "slow receiver"):
            host.receive_rate *= share
        self.drain.add(host.name)
        self.failures.add(("host", host.name))

    def errors(self, folder: Path, status: int) -> list[str]:
        """What is wrong with the verdict; nothing if it names exactly what was planted."""
        if not (folder / "out/findings.csv").exists():
            return [f"no findings, status {status}"]
        with open(folder / "out/findings.csv", newline="") as file:
            failures = {(row["kind"], row["subject"]) for row in csv.DictReader(file)
                        if row["severity"] == "fail"}
        drained = set((folder / "out/drain.txt").read_text().split())
        errors = [f"missed {kind} {subject}" for kind, subject in self.failures - failures]
        errors += [f"drained {host}" for host in drained - self.drain]
        errors += [f"blamed {kind} {subject}" for kind, subject in failures - self.failures]
        if status != (1 if self.failures else 0):
            errors.append(f"status {status}")
        return errors


def _split(hosts: int, count: int, equal: bool, lot: random.Random) -> list[int]:
    """Leaves of at least two hosts."""
    sizes = [2] * count
    weights = [1.0 if equal else lot.uniform(0.3, 1) for _ in sizes]
    for number in range(hosts - 2 * count):
        sizes[number % count if equal else lot.choices(range(count), weights)[0]] += 1
    return sizes


def _sound_fabric(kind: str, hosts: int, seed: int, lot: random.Random) -> Fabric:
    if kind == "half uplink":
        # At half its rate it still carries a pair, and a leaf's hosts together can fill it whole.
        hosts = max(hosts, 12)
        sizes = _split(hosts, lot.randint(3, hosts // 4), True, lot)
        uplink = RATE * lot.choice([min(sizes), max(2.1, min(sizes) / 4)])
    else:
        flat = kind == "flat" or (kind not in SOUND and lot.random() < 0.2)
        count = 1 if flat else lot.randint(2, max(2, min(8, hosts // 3)))
        equal = kind == "two classes" or (kind != "unequal leaves" and lot.random() < 0.5)
        sizes = _split(hosts, count, equal, lot)
        narrow = kind == "oversubscribed" or (kind not in SOUND and lot.random() < 0.4)
        uplink = RATE * max(max(sizes) / (4 if narrow else 1), 1)
    return leaf_and_spine(sizes, uplink_rate=uplink, variation=0.02, seed=seed,
                          uplink_latency_s=lot.choice([0.1e-6, 0.25e-6, 0.5e-6]))


def plant(seed: int, most_hosts: int = 64) -> Planted:
    """The kinds come in turn. Small clusters are the hard ones, so there are more of those."""
    lot = random.Random(seed)
    kind = KINDS[seed % len(KINDS)]
    hosts = round(5 * (most_hosts / 5) ** lot.random())
    fabric = _sound_fabric(kind, hosts, seed, lot)
    planted = Planted(kind, fabric, lot.random() < 0.5, kind == "slow fabric" or lot.random() < 0.3)
    if kind == "a fifth bad":
        for host in lot.sample(fabric.hosts, hosts // 5):
            planted.spoil(host, lot.choice(BAD_HOSTS[:-1]), lot)
    elif kind in BAD_HOSTS:
        planted.spoil(lot.choice(fabric.hosts), kind, lot)
    elif kind == "half uplink":
        leaf = lot.choice(fabric.leaves)
        leaf.uplink_rate /= 2
        planted.failures.add(("group", " ".join(host.name for host in leaf.hosts)))
    elif kind == "slow fabric":
        share = lot.uniform(0.5, 0.85)
        for host in fabric.hosts:
            host.send_rate *= share
            host.receive_rate *= share
        planted.failures.add(("fabric", ""))
    return planted
