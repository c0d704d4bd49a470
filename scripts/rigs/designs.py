"""Seeded sound clusters, what accept is told about them, and what their routes let it see."""
import functools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .cabling import RATE, Group, Hop, Host
from .fabric import Fabric
from .opensm import ENGINES
from .simulated import dragonfly, leaf_and_spine, torus

TREES = ["wide uplink", "two levels", "three levels"]
SHAPES = ["one switch", *TREES, "dragonfly", "torus"]

Pair = tuple[Host, Host]  # from, to


class Unfit(Exception):
    """This draw cannot show what was asked for; draw again."""


def require(condition: object) -> None:
    if not condition:
        raise Unfit


@dataclass
class Design:
    shape: str
    fabric: Fabric
    topology: str = "none"  # or "slurm", "coarse", or "routes": ibnetdiscover's and dump_fts's
    line_rate: bool = False
    blocking: bool = False

    @functools.cached_property
    def paths(self) -> dict[Pair, list[Hop]]:
        """Of a tree. Delete it after unplugging a cable."""
        routes, hosts = self.fabric.routes(), self.fabric.hosts
        return {(a, b): routes.between(a, b) for a in hosts for b in hosts if a is not b}

    @functools.cached_property
    def levels(self) -> list[list[Group]]:
        """The leaves, and the pods if any."""
        leaves = [Group(leaf.name, leaf.hosts, leaf.uplinks) for leaf in self.fabric.leaves]
        return [level for level in (leaves, self.fabric.pods) if level]

    def crossing(self) -> dict[Hop, set[Pair]]:
        pairs: dict[Hop, set[Pair]] = {Hop(cable, up): set() for cable in self.fabric.cables
                                       for up in (True, False)}
        for pair, hops in self.paths.items():
            for hop in hops:
                pairs[hop].add(pair)
        return pairs

    def carried(self, group: Group) -> list[float]:
        """The most that flows out of a group and into it, by its hosts, the other hosts, the cuts
        on the way, and what the routes put on each of its cables."""
        def supply(pairs: set[Pair]) -> float:
            return min(sum(host.send_rate for host in {a for a, _ in pairs}),
                       sum(host.receive_rate for host in {b for _, b in pairs}))

        crossing = self.crossing()
        most = []
        for up in True, False:
            hops = [Hop(cable, up) for cable in group.uplinks]
            pairs = {pair for hop in hops for pair in crossing[hop]}
            steps = zip(*(self.paths[pair] for pair in pairs
                          if len(self.paths[pair]) == 2 * len(self.levels)))
            cuts = [sum(hop.rate for hop in set(step)) for step in steps]
            if group not in self.levels[-1]:
                # A leaf's flows need not leave its pod.
                cuts = [sum(hop.rate for hop in {self.paths[pair][end] for pair in pairs})
                        for end in (0, -1)]
            most.append(min(supply(pairs), *cuts,
                            sum(min(hop.rate, supply(crossing[hop])) for hop in hops)))
        return most

    def ratios(self) -> list[float]:
        """Each level's downlinks over its uplinks, by design, for its fullest switch."""
        return [max(1, *((sum(host.line_rate for host in switch.hosts)
                          + sum(cable.line_rate for cable in switch.downlinks))
                         / sum(cable.line_rate for cable in switch.uplinks) for switch in level))
                for level in self.fabric.levels[:-1]]

    def arguments(self, folder: Path) -> list[str]:
        """For accept; the files go into folder/given."""
        given = folder / "given"
        given.mkdir(exist_ok=True)
        self.fabric.write(given, coarse=self.topology == "coarse")
        words = []
        if self.topology == "routes":
            words += ["--topology", str(given / "ibnetdiscover.txt"),
                      "--routes", str(given / "routes.txt")]
        elif self.topology != "none":
            words += ["--topology", str(given / "topology.conf")]
        if self.line_rate:
            words += ["--line-rate", "100Gb/s"]
            if newer := [host.name for host in self.fabric.hosts if host.line_rate != RATE]:
                words += ["--line-rate", f"{','.join(newer)}=200Gb/s"]
        if self.blocking:
            words += ["--blocking", ",".join(f"{math.ceil(round(100 * ratio, 6)) / 100:g}:1"
                                             for ratio in self.ratios())]
        return words


def _leaf_sizes(leaves: int, full: int, lot: random.Random) -> list[int]:
    sizes = [full] * leaves
    if lot.random() < 0.4:
        for number in lot.sample(range(leaves), lot.randint(1, max(1, leaves // 2))):
            sizes[number] = lot.randint(1, full - 1)
    return sizes


def _tree(shape: str, hosts: int, mixed: bool, latency_s: float, lot: random.Random) -> Fabric:
    # Cables are never slower than a host's link: all pairs across them would look at fault.
    speed = 2 if mixed else lot.choice([1, 1, 1, 2])
    spines, cables = lot.choice([2, 2, 3, 4, 4, 6, 8]), lot.choice([1, 1, 1, 2])
    full = spines * cables * speed * lot.choice([1, 1, 2, 2, 3, 4])
    routing = lot.choice(["destination", "hash", "hash", "ftree", *ENGINES])
    if shape == "wide uplink":
        speed, spines, cables, routing = speed * spines, 1, 1, "destination"
        full = speed * lot.choice([1, 2, 4])
    leaves = round(hosts / full)
    pods = []
    if shape == "three levels":
        count = lot.choice([2, 3, 3, 4])
        pods = [max(2, leaves // count)] * count
        require(sum(pods) <= leaves + 1)
        leaves = sum(pods)
    require(leaves >= lot.choice([2, 3, 3]))
    sizes = _leaf_sizes(leaves, full, lot)
    newer: Sequence[int] = ()
    if mixed:
        # Whole leaves that were added later, or hosts that were replaced here and there.
        newer = lot.choice([range(sum(sizes[:lot.randrange(1, leaves)]), sum(sizes)),
                            lot.sample(range(sum(sizes)), sum(sizes) // 3)])
    cores = lot.choice([n for n in range(1, 9) if pods[0] * cables % n == 0]) if pods else 1
    return leaf_and_spine(
        sizes, latency_s=latency_s, newer=newer, spines=spines, cables=cables,
        uplink_rate=speed * RATE, uplink_latency_s=latency_s * lot.choice([0.2, 0.5, 1]), pods=pods,
        cores=cores, core_rate=speed * RATE, routing=routing, variation=0.02,
        seed=lot.getrandbits(32))


def _fabric(shape: str, hosts: int, mixed: bool, lot: random.Random) -> Fabric:
    # From 1 us within a leaf to 100 us over three levels.
    latency_s = lot.choice([0.5, 0.5, 0.5, 0.5, 2, 6, 50 if shape == "one switch" else 16]) * 1e-6
    if shape in TREES:
        return _tree(shape, hosts, mixed, latency_s, lot)
    sides = [lot.randint(2, 6) for _ in range(4 if shape == "dragonfly" else lot.randint(2, 3))]
    sizes = [hosts]
    if shape == "dragonfly":
        sides[1] = lot.randint(1, 2)
        require(sides[0] <= sides[2])
    if shape != "one switch":
        sizes = [sides[-1]] * math.prod(sides[:-1])
        require(abs(sum(sizes) - hosts) <= hosts / 4)
    fabric = leaf_and_spine(
        sizes, latency_s=latency_s, newer=range(hosts // 2 if mixed else 0),
        uplink_rate=RATE * (2 if mixed else lot.choice([1, 2])), uplink_latency_s=latency_s / 2,
        variation=0.02, seed=lot.getrandbits(32))
    if shape == "dragonfly":
        return dragonfly(fabric, *sides)
    return torus(fabric, sides) if shape == "torus" else fabric


def _in_use(design: Design, group: Group) -> float:
    """The share of a cut that its routes can fill, of what its hosts and cables could."""
    total = sum(host.line_rate for host in design.fabric.hosts)
    own = sum(host.line_rate for host in group.hosts)
    leaves = [leaf for leaf in design.levels[0] if leaf.hosts[0] in group.hosts]
    cuts = [sum(cable.line_rate for part in parts for cable in part.uplinks)
            for parts in (leaves, [group])]
    return min(design.carried(group)) / min(own, total - own, *cuts)


def draw(shape: str, hosts: int, lot: random.Random) -> Design:
    """Of about that many hosts. Raises Unfit."""
    mixed = lot.random() < 0.12
    fabric = _fabric(shape, hosts, mixed, lot)
    fabric.dip_gap_s = lot.choice([0, 0, 0, 0, 0.01, 0.05])
    topologies = {"torus": ["none"], "dragonfly": ["none", "coarse"]}.get(
        shape, ["none", "none", "slurm", "coarse"] + ["routes"] * 5 * (fabric.routing in ENGINES))
    # Without line rates the older generation is just a set of slow hosts.
    design = Design(shape, fabric, lot.choice(topologies), mixed or lot.random() < 0.5)
    # A host can show its line rate only with partners of its own generation.
    rates = [host.line_rate for host in fabric.hosts]
    require(min(map(rates.count, rates)) >= 3)
    if shape in TREES:
        # minhop and updn can leave cables idle. The cluster then does fall short of --blocking,
        # and a group with more idle cables than the others reads like one that has lost some.
        shares = [[_in_use(design, group) for group in level] for level in design.levels]
        require(all(min(level) > 0.92 * max(level) for level in shares))
        design.blocking = lot.random() < 0.5 and all(min(level) > 0.95 for level in shares)
        # Without a topology, a lone host beside a single other leaf reads like a late host.
        require(design.topology != "none" or len(fabric.leaves) > 2
                or all(len(leaf.hosts) > 1 for leaf in fabric.leaves))
    return design
