"""A simulated cluster, and the files that describe it to SimGrid and to pipesweep."""
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Optional, Union

from .cabling import Cable, Group, Hop, Host, Switch
from .platform_xml import Link, Platform, Spell, add_dips, tag
from .routing import Routes

# A cable's direction, or a host with "send", "receive" or "local".
Links = dict[Union[Hop, tuple[Host, str]], Link]


class Mesh(NamedTuple):
    """One of SimGrid's own networks, with a node for each host's link to plug into."""
    topology: str
    parameters: str
    rate: float
    latency_s: float


@dataclass
class Fabric:
    """A fat tree; or, with a mesh, one level of switches that only group the hosts."""
    levels: list[list[Switch]]  # leaves, spines and perhaps cores
    pods: list[Group] = field(default_factory=list)
    mesh: Optional[Mesh] = None
    routing: str = "destination"
    seed: int = 0  # of the hash and the dips
    dip_gap_s: float = 0  # the mean time from one dip to the next; 0 for none
    spells: list[tuple[Union[Host, Cable], Spell]] = field(default_factory=list)  # both ways
    round_robin: bool = False
    # By the HOST of adapters named HOST/ADAPTER: the rate that they share, each way.
    bottlenecks: dict[str, float] = field(default_factory=dict)
    # Between the ranks of one host, which do not share this rate.
    local_rate: float = 20e9
    local_latency_s: float = 0.2e-6

    @property
    def leaves(self) -> list[Switch]:
        return self.levels[0]

    @property
    def switches(self) -> list[Switch]:
        return [switch for level in self.levels for switch in level]

    @property
    def hosts(self) -> list[Host]:
        return [host for leaf in self.leaves for host in leaf.hosts]

    @property
    def cables(self) -> list[Cable]:
        return [cable for switch in self.switches for cable in switch.uplinks]

    def host(self, name: str) -> Host:
        return {host.name: host for host in self.hosts}[name]

    def cable(self, name: str) -> Cable:
        """By its lower switch and port, as in leaf01:19."""
        return {cable.name: cable for cable in self.cables}[name]

    def routes(self) -> Routes:
        return Routes(self.levels, self.routing, self.seed)

    def placement(self) -> list[str]:
        """Each rank's host."""
        seats = [(seat, host.name) for host in self.hosts for seat in range(host.ranks)]
        if self.round_robin:
            seats.sort(key=lambda seat: seat[0])
        return [name for _, name in seats]

    def topology(self, coarse: bool = False) -> str:
        """As Slurm's topology.conf, by design: with missing cables too. A coarse one, and that of
        a mesh, has only the leaves and one switch above them."""
        above = {switch.name: [cable.lower for cable in switch.downlinks]
                 for switch in self.switches if switch.downlinks}
        if coarse or self.mesh:
            above = {"top": self.leaves}
        lines = [f"SwitchName={leaf.name} Nodes={','.join(host.name for host in leaf.hosts)}"
                 for leaf in self.leaves]
        lines += [f"SwitchName={name} Switches={','.join(dict.fromkeys(s.name for s in below))}"
                  for name, below in above.items()]
        return "\n".join(lines) + "\n"

    def write(self, folder: Path, coarse: bool = False) -> None:
        """platform.xml and hostfile for smpirun, topology.conf and, under OpenSM, ibnetdiscover.txt
        and routes.txt. Raises ValueError if it cannot be routed."""
        (folder / "hostfile").write_text("\n".join(self.placement()) + "\n")
        (folder / "topology.conf").write_text(self.topology(coarse))
        platform = Platform(folder)
        if self.mesh:
            platform.write("Floyd", self._mesh(platform, self._links(), self.mesh))
            return
        routes = self.routes()
        if routes.subnet:
            (folder / "ibnetdiscover.txt").write_text(routes.subnet.ibnetdiscover)
            (folder / "routes.txt").write_text(routes.subnet.dump_fts)
        platform.write("Full" if self.routing == "hash" else "DijkstraCache",
                       self._tree(platform, self._links(), routes))

    def _links(self) -> Links:
        links: Links = {hop: Link(hop.rate, hop.cable.latency_s) for cable in self.cables
                        for hop in (Hop(cable, True), Hop(cable, False))}
        for host in self.hosts:
            links[host, "send"] = Link(host.send_rate, host.latency_s)
            links[host, "receive"] = Link(host.receive_rate, host.latency_s)
        for (owner, _), link in links.items():
            if spells := [spell for part, spell in self.spells if part is owner]:
                link.slow_during(spells)
        if self.dip_gap_s:
            # SimGrid gives a link one profile, which either recurs or does not.
            add_dips([link for link in links.values() if not link.profile], self.dip_gap_s,
                     self.seed)
        for host in self.hosts:
            links[host, "local"] = Link(self.local_rate, self.local_latency_s, shared=False)
        return links

    def _tree(self, platform: Platform, links: Links, routes: Routes) -> Iterator[str]:
        """Routes are slow to load, so it lists as few as the routing allows, and SimGrid joins
        them by the shortest way."""
        hosts = self.hosts

        shared = {(name, way): Link(rate, 0) for name, rate in self.bottlenecks.items()
                  for way in ("send", "receive")}

        def own(host: Host, way: str) -> list[Link]:
            inner = shared.get((host.name.partition("/")[0], way))
            return [links[host, way], *([inner] if inner else [])]

        def onward(source: Host, target: Host) -> list[Link]:
            return [*(links[hop] for hop in routes.between(source, target)),
                    *own(target, "receive")]

        yield from (tag("host", id=host.name, speed="1Gf") for host in hosts)
        yield from (tag("router", id=switch.name) for switch in self.switches)
        yield from platform.links([*links.values(), *shared.values()])
        yield from (platform.route(host.name, host.name, [links[host, "local"]]) for host in hosts)
        if self.routing == "hash":
            yield from (platform.route(a.name, b.name, [*own(a, "send"), *onward(a, b)])
                        for a in hosts for b in hosts if a is not b)
            return
        one_way_only = all(len(switch.uplinks) < 2 for switch in self.switches)
        for switch in self.switches:
            yield from (platform.route(host.name, switch.name, own(host, "send"))
                        for host in switch.hosts)
            if one_way_only:
                yield from (platform.route(switch.name, hop.target.name, [links[hop]])
                            for hop in switch.exits())
            if switch.hosts:
                yield from (platform.route(switch.name, host.name, onward(switch.hosts[0], host))
                            for host in (switch.hosts if one_way_only else hosts))

    def _mesh(self, platform: Platform, links: Links, mesh: Mesh) -> Iterator[str]:
        """The mesh's own nodes run nothing: their links are all alike, and cannot be spoilt."""
        hosts = self.hosts
        yield tag("cluster", id="mesh", prefix="port", suffix="", radical=f"0-{len(hosts) - 1}",
                  speed="1Gf", bw=f"{mesh.rate!r}Bps", lat=f"{mesh.latency_s!r}s",
                  sharing_policy="SPLITDUPLEX", topology=mesh.topology,
                  topo_parameters=mesh.parameters)
        for host in hosts:
            local = [links[host, "local"]]
            inner = [tag("host", id=host.name, speed="1Gf"), *platform.links(local),
                     platform.route(host.name, host.name, local)]
            yield tag("zone", "".join(inner), id=f"zone-{host.name}", routing="Full")
        yield from platform.links(link for link in links.values() if link.shared)
        for number, host in enumerate(hosts):
            port = f"port{number}"
            zones = {host.name: f"zone-{host.name}", port: "mesh"}
            yield platform.route(host.name, port, [links[host, "send"]], zones)
            yield platform.route(port, host.name, [links[host, "receive"]], zones)
