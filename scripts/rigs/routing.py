"""The one fixed route that a fat tree gives each ordered pair of hosts."""
import hashlib
from collections.abc import Sequence

from . import opensm
from .cabling import Hop, Host, Switch

ROUTINGS = ["destination", "hash", *opensm.ENGINES]


def _exits_towards(goal: Switch) -> dict[Switch, list[Hop]]:
    """Each switch's hops that lie on a shortest way, so a missing cable is routed around."""
    distance = {goal: 0}
    reached = [goal]
    for switch in reached:
        for hop in switch.exits():
            if hop.target not in distance:
                distance[hop.target] = distance[switch] + 1
                reached.append(hop.target)
    return {switch: [hop for hop in switch.exits() if distance[hop.target] < distance[switch]]
            for switch in reached}


class Routes:
    """For the cabling at the time when it is made. Raises ValueError if a leaf is cut off."""

    def __init__(self, levels: Sequence[Sequence[Switch]], routing: str, seed: int) -> None:
        leaves = levels[0]
        self._routing = routing
        self._seed = seed
        self._leaf = {host: leaf for leaf in leaves for host in leaf.hosts}
        self._number = {host: number for number, host in enumerate(self._leaf)}
        self._spines = len({cable.upper for cable in leaves[0].uplinks})
        self._exits = {leaf: _exits_towards(leaf) for leaf in leaves}
        for leaf in leaves:
            if leaf not in self._exits[leaves[0]]:
                raise ValueError(f"no cable leads from {leaves[0].name} to {leaf.name}")
        self.subnet = opensm.manage(levels, routing) if routing in opensm.ENGINES else None
        self._by_port = {(switch, hop.port): hop for level in levels for switch in level
                         for hop in switch.exits()}

    def _next(self, switch: Switch, source: Host, target: Host) -> Hop:
        if self.subnet:
            port = self.subnet.ports[switch.name].get(target.name)
            if port is None:
                raise ValueError(f"OpenSM has no route from {switch.name} to {target.name}")
            return self._by_port[switch, port]
        if self._routing == "hash":
            flow = f"{self._seed} {switch.name} {source.name} {target.name}"
            key = int.from_bytes(hashlib.blake2s(flow.encode(), digest_size=4).digest(), "big")
        else:
            # The leaf has used up the remainder: all that reach one spine have the same.
            key = self._number[target] // (1 if switch.hosts else self._spines)
        exits = self._exits[self._leaf[target]][switch]
        return exits[key % len(exits)]

    def between(self, source: Host, target: Host) -> list[Hop]:
        """From the source's leaf to the target's."""
        hops = []
        switch = self._leaf[source]
        while switch is not self._leaf[target]:
            hops.append(self._next(switch, source, target))
            switch = hops[-1].target
        return hops
