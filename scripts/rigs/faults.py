"""Faults to plant in a design, each with the findings that place it rightly.

Only what the readings and the given files can tell in principle is planted. Each `require` says
what else is not, and raises Unfit.
"""
import random
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from .cabling import Cable, Group, Hop, Host
from .designs import TREES, Design, Pair, require

# The mildest faults that must be found, as shares of the rate.
HOST_SHARE = 0.85
CABLE_SHARE = 0.75
CUT_SHARE = 0.85

Place = tuple[str, frozenset[str]]  # a finding's kind, and the hosts of its subject
FABRIC: Place = ("fabric", frozenset())


@dataclass
class Fault:
    kind: str
    places: set[Place] = field(default_factory=set)  # any of these is right
    # With routes: a finding must name one of `elements`, and may add those that look the same.
    elements: set[str] = field(default_factory=set)
    twins: set[str] = field(default_factory=set)
    also: set[Place] = field(default_factory=set)  # true, and so fit for a second finding

    def placed_by(self, finding: Mapping[str, str]) -> bool:
        named = set(finding["element"].split(" or "))
        return place_of(finding) in self.places or (
            finding["kind"] in ("cable", "switch") and bool(named & self.elements)
            and named <= self.elements | self.twins)


def place_of(finding: Mapping[str, str]) -> Place:
    return finding["kind"], frozenset(finding["subject"].split())


def element(cable: Cable) -> str:
    return (f"{cable.lower.name} port {cable.lower_port} to "
            f"{cable.upper.name} port {cable.upper_port}")


def _places(groups: Iterable[Group], kinds: Sequence[str] = ("group", "switch")) -> set[Place]:
    return {(kind, frozenset(host.name for host in group.hosts))
            for group in groups for kind in kinds}


def _share(mildest: float, lot: random.Random) -> float:
    return lot.choice([mildest, mildest, lot.uniform(0.3, mildest)])


def _spoilt(host: Host) -> bool:
    return min(host.send_rate, host.receive_rate) < 0.9 * host.line_rate


def _mates(design: Design, host: Host) -> list[Host]:
    """The sound hosts of its leaf that are at least as fast by design."""
    leaf, = (leaf for leaf in design.fabric.leaves if host in leaf.hosts)
    return [mate for mate in leaf.hosts
            if mate is not host and mate.line_rate >= host.line_rate and not _spoilt(mate)]


def _require_mates(design: Design) -> None:
    """A host without a fast partner on its own leaf cannot be told from the cables above it."""
    require(all(_mates(design, host) for host in design.fabric.hosts))


def spoil_host(design: Design, kind: str, host: Host, lot: random.Random) -> Fault:
    share = _share(HOST_SHARE, lot)
    if kind == "late host":
        # In a mesh it is just a more distant host. So it is in a leaf that has no other pair.
        require(not design.fabric.mesh and len(_mates(design, host)) >= 2)
        host.latency_s *= 2  # half as much again for a pair within its leaf
    if kind in ("slow host", "slow sender"):
        host.send_rate *= share
    if kind in ("slow host", "slow receiver"):
        host.receive_rate *= share
    return Fault(kind, {("host", frozenset([host.name]))})


def spoil_hosts(design: Design, kinds: Sequence[str], lot: random.Random) -> list[Fault]:
    hosts = lot.sample(design.fabric.hosts, len(kinds))
    faults = [spoil_host(design, kind, host, lot) for kind, host in zip(kinds, hosts)]
    for host in hosts:
        # A leaf without a sound host reads like a slow switch, and one sound host of a
        # generation has no partner to show its rate with.
        require(set(_mates(design, host)) - set(hosts))
        require(sum(other.line_rate == host.line_rate and other not in hosts
                    for other in design.fabric.hosts) >= 2)
    return faults


def slow_fabric(design: Design, lot: random.Random) -> Fault:
    design.line_rate = True  # nothing else tells that all hosts are slow alike
    share = lot.uniform(0.5, HOST_SHARE)
    for host in design.fabric.hosts:
        host.slow(share)
    return Fault("slow fabric", {FABRIC})


def _both(cables: Iterable[Cable]) -> list[Hop]:
    return [Hop(cable, up) for cable in cables for up in (True, False)]


def locate(design: Design, kind: str, hops: Sequence[Hop], names: Collection[str],
           hidden: Collection[Hop] = ()) -> Fault:
    """Where the pairs that cross `hops` point to. Those that also cross a `hidden` hop, or have a
    slow host, tell nothing. A round trip cannot tell which of its two routes is late."""
    crossing = design.crossing()
    blind = {pair for hop in hidden for pair in crossing[hop]}
    # Where hosts are slower by design than what is left of a cable, they do not notice it.
    needed = 0 if kind in ("late cable", "slow fast cable") else max(hop.rate for hop in hops) / 0.8

    def seen(some: Iterable[Hop]) -> set[Pair]:
        pairs = {(a, b) for hop in some for a, b in crossing[hop] - blind
                 if not _spoilt(a) and not _spoilt(b) and min(a.line_rate, b.line_rate) >= needed}
        return pairs | {(b, a) for a, b in pairs if kind == "late cable"}

    slow = seen(hops)
    _require_mates(design)
    require(len({frozenset(pair) for pair in slow}) >= 2)  # a lone pair is a `link`
    own = [group for level in design.levels for group in level
           if all(hop.cable in group.uplinks for hop in hops)]
    holders = [[group for group in level
                if all(a in group.hosts or b in group.hosts for a, b in slow)]
               for level in design.levels]
    smallest = holders[0] or holders[-1]
    fault = Fault(kind, also=_places(own))
    if design.topology == "routes":
        suspects = [(element(hop.cable), some) for hop in crossing
                    for some in ([hop], [hop, hop.back])]
        suspects += [(switch.name, _both(switch.downlinks)) for switch in design.fabric.switches]
        fault.twins = {name for name, some in suspects if seen(some) == slow}
        fault.elements = set(names) if kind != "slow spine" else {*names, *fault.twins}
    else:
        fault.places = _places(own + smallest if len(smallest) == 1 else own, ["group"])
        if len(smallest) != 1 or hidden:
            fault.places.add(FABRIC)
    if kind == "slow spine" or len(smallest) > 1:
        # The cuts of all leaves below a spine, or of the only two, then read short alike.
        fault.also |= {FABRIC}
    return fault


def _spoil_cable(design: Design, kind: str, lot: random.Random) -> list[Hop]:
    cable = lot.choice(design.fabric.cables)
    require(len(cable.lower.uplinks) > 1 or design.shape == "three levels")  # else it is a cut
    hops = _both([cable])
    fastest = max(host.line_rate for host in design.fabric.hosts)
    if kind == "late cable":
        # A pair that crosses it one way only is at least half as late again.
        links = 2 * len(design.fabric.levels)
        cable.latency_s += links * design.fabric.hosts[0].latency_s * lot.uniform(1, 3)
        # Its leaf or pod needs a pair that avoids it, or is just further away.
        group, = (group for level in design.levels for group in level if cable in group.uplinks)
        require(any(a in group.hosts and b not in group.hosts
                    and not {*hops} & {*design.paths[a, b], *design.paths[b, a]}
                    for a, b in design.paths))
    elif kind == "narrow port":
        require(design.topology == "routes")
        cable.lanes = 1
    elif kind == "slow fast cable":
        # No pair is slow by itself. Routes are needed, and two flows that meet only there.
        require(design.topology == "routes" and cable.line_rate == 2 * fastest)
        require(any(len({*one, *other}) == 4
                    and set(design.paths[one]) & set(design.paths[other]) == {hop}
                    for hop in hops for one, other in combinations(design.crossing()[hop], 2)))
        cable.slow(CABLE_SHARE)
    else:
        # A cable that is faster than the hosts falls that far below them.
        rate = _share(CABLE_SHARE, lot) * min(cable.up_rate, cable.up_rate * fastest
                                              / cable.line_rate)
        hops = [lot.choice(hops)] if kind == "slow cable one way" else hops
        for hop in hops:
            setattr(cable, "up_rate" if hop.up else "down_rate", rate)
    return hops


def spoil_cables(design: Design, kinds: Sequence[str], lot: random.Random) -> list[Fault]:
    require(design.shape in TREES[1:])
    spoilt = [_spoil_cable(design, kind, lot) for kind in kinds]
    require(len({hops[0].cable.lower for hops in spoilt}) == len(kinds))
    return [locate(design, kind, hops, [element(hops[0].cable)],
                   [hop for others in spoilt if others is not hops for hop in others])
            for kind, hops in zip(kinds, spoilt)]


def slow_spine(design: Design, lot: random.Random) -> Fault:
    require(design.shape in TREES[1:])
    spine = lot.choice(design.fabric.levels[1])
    cables = spine.downlinks + spine.uplinks
    fastest = max(host.line_rate for host in design.fabric.hosts)
    share = _share(CABLE_SHARE, lot) * fastest / cables[0].line_rate
    for cable in cables:
        cable.slow(share)
    fault = locate(design, "slow spine", _both(cables), [spine.name])
    fault.also |= _places(pod for pod in design.fabric.pods if spine.uplinks[0] in pod.uplinks)
    return fault


def _shorten(design: Design, groups: Sequence[Group], change: Callable[[], None]) -> None:
    _require_mates(design)
    before = [design.carried(group) for group in groups]
    change()
    # Its hosts, and those on the other side, must be able to fill the cut.
    for group, sound in zip(groups, before):
        require(all(now <= 1.02 * CUT_SHARE * then
                    for now, then in zip(design.carried(group), sound)))


def _fullest(level: Sequence[Group]) -> list[Group]:
    totals = [sum(host.line_rate for host in group.hosts) for group in level]
    return [group for group, total in zip(level, totals) if total == max(totals)]


def short_cut(design: Design, kind: str, lot: random.Random) -> Fault:
    require(design.shape in TREES and (kind != "short pod" or design.fabric.pods))
    level = design.levels[{"short leaf": 0, "short pod": -1}.get(kind, lot.choice([0, -1]))]
    group = lot.choice(level)

    def change() -> None:
        if kind == "missing cable":
            cable = lot.choice(group.uplinks)
            require(len(cable.lower.uplinks) > 1)
            cable.missing = True
            del design.paths
        else:
            share = _share(CUT_SHARE, lot)
            for cable in group.uplinks:
                cable.slow(share)

    _shorten(design, [group], change)
    # Something must tell what the cut should carry: --blocking, which speaks of a full leaf, or two
    # others that carry it. So a short cut between only two leaves needs --blocking.
    short = max(design.carried(group))
    peers = [other for other in level if 1.02 * CUT_SHARE * min(design.carried(other)) >= short]
    require(len(peers) >= 2 or (design.blocking and group in _fullest(level)))
    # Of two leaves or pods, each reads the narrower one's cut.
    return Fault(kind, _places([group]) | ({FABRIC} if len(level) == 2 else set()))


def short_cuts(design: Design, lot: random.Random) -> Fault:
    # Only --blocking tells that all are short alike, and only full leaves are short of it.
    require(design.blocking)
    level = lot.choice(design.levels)
    require(_fullest(level) == level)
    share = _share(CUT_SHARE, lot)

    def change() -> None:
        for group in level:
            for cable in group.uplinks:
                cable.slow(share)

    _shorten(design, level, change)
    return Fault("all cuts short", {FABRIC})
