"""Clusters in SimGrid, whose every link is known, and pipesweep run on them.

    fabric = leaf_and_spine([8, 8, 5], spines=4, routing="ftree", variation=0.02, seed=7)
    fabric.host("node0003").send_rate *= 0.5
    fabric.cable("leaf01:9").slow(0.75)
    done = simulate(fabric, "sweep", "mpi", "--sizes", "1M", "-o", "-")

Rates are bytes a second and latencies seconds. A message crosses its two hosts' links and the
cables of its route. Its latency is the sum over those, and messages share each link's rate.
"""
import functools
import math
import random
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import Optional, Union

from .cabling import LATENCY_S as LATENCY_S, RATE as RATE, Group, Host, Switch, connect
from .fabric import Fabric as Fabric, Mesh

LIBRARY = Path(__file__).resolve().parents[2] / "build/simgrid/pipesweep.so"

SETTINGS = [
    # Latency plus bytes over rate, with no model of TCP and none of this machine's own speed.
    "network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "surf/precision:1e-9",
    "smpi/simulate-computation:no",
    # By default a poll costs 100 us, and more each time.
    "smpi/iprobe:1e-7", "smpi/test:1e-7", "smpi/grow-injected-times:no",
    "smpi/privatization:dlopen",
]

Word = Union[str, int, Path]


def even_leaves(hosts: int, leaf_hosts: int = 16) -> list[int]:
    """The sizes of full leaves, and of a last one for the rest."""
    return [min(leaf_hosts, hosts - first) for first in range(0, hosts, leaf_hosts)]


def leaf_and_spine(leaf_sizes: Sequence[int], *, rate: float = RATE, latency_s: float = LATENCY_S,
                   newer: Collection[int] = (), newer_rate: float = 2 * RATE,
                   spines: int = 1, cables: int = 1, oversubscription: float = 1,
                   uplink_rate: Optional[float] = None, uplink_latency_s: float = LATENCY_S,
                   pods: Sequence[int] = (), cores: int = 1, core_rate: Optional[float] = None,
                   routing: str = "destination", variation: float = 0, seed: int = 0,
                   ranks_per_host: Sequence[int] = (1,), round_robin: bool = False) -> Fabric:
    """Hosts node0000, node0001, ... under leaf00, leaf01, ..., each with `cables` to each spine.

    The hosts whose numbers are in `newer` have `newer_rate`. Unless given, a cable's `uplink_rate`
    makes a leaf's uplinks together carry the largest leaf's hosts, divided by `oversubscription`.

    `pods` has the number of leaves in each, for a third level. Every pod then has `spines` of its
    own, and the n-th spines of all pods share `cores` switches above them. Unless given, the
    `core_rate` of those cables makes that level non-blocking.

    Each rate and latency strays by up to the fraction `variation` either way. `ranks_per_host`
    repeats over the hosts.
    """
    if pods and sum(pods) != len(leaf_sizes):
        raise ValueError(f"the pods hold {sum(pods)} leaves, but there are {len(leaf_sizes)}")
    lot = random.Random(seed)

    def varied(value: float) -> float:
        return value * (1 + lot.uniform(-variation, variation))

    def join(lowers: Sequence[Switch], uppers: Sequence[Switch], line_rate: float) -> None:
        for lower in lowers:
            for upper in uppers:
                connect(lower, upper, line_rate, varied(line_rate), varied(uplink_latency_s))

    rates = [newer_rate if number in newer else rate for number in range(sum(leaf_sizes))]
    hosts = (Host(f"node{number:04}", varied(line_rate), varied(line_rate), varied(latency_s),
                  ranks_per_host[number % len(ranks_per_host)], line_rate)
             for number, line_rate in enumerate(rates))
    leaves = [Switch(f"leaf{number:02}", list(islice(hosts, size)))
              for number, size in enumerate(leaf_sizes)]
    widest = max(sum(host.line_rate for host in leaf.hosts) for leaf in leaves)
    uplink_rate = uplink_rate or widest / oversubscription / (spines * cables)
    middle = [Switch(f"spine{number:02}") for number in range(spines * max(len(pods), 1))]
    top = [Switch(f"core{number:02}") for number in range(spines * cores if pods else 0)]
    fabric = Fabric([level for level in (leaves, middle, top) if level], routing=routing, seed=seed,
                    round_robin=round_robin)
    unplaced = iter(leaves)
    for number, size in enumerate(pods or [len(leaves)]):
        members, own = list(islice(unplaced, size)), middle[number * spines:][:spines]
        join(members, own * cables, uplink_rate)
        if pods:
            for plane, spine in enumerate(own):
                join([spine], top[plane * cores:][:cores],
                     core_rate or uplink_rate * cables * max(pods) / cores)
            fabric.pods.append(Group(f"pod{number:02}", [h for m in members for h in m.hosts],
                                     [cable for spine in own for cable in spine.uplinks]))
    return fabric


def as_rails(fabric: Fabric, rails: int) -> Fabric:
    """Makes the fabric's hosts the adapters of fewer: its first ones are eth0 of node0000,
    node0001 and so on, the next ones their eth1. Each adapter has a rank."""
    count = len(fabric.hosts) // rails
    for number, host in enumerate(fabric.hosts):
        host.name = f"node{number % count:04}/eth{number // count}"
    return fabric


def _on_mesh(fabric: Fabric, topology: str, parameters: str, size: int) -> Fabric:
    if size != len(fabric.hosts):
        raise ValueError(f"the mesh has room for {size} hosts, but there are {len(fabric.hosts)}")
    cable = fabric.cables[0]
    fabric.mesh = Mesh(topology, parameters, cable.line_rate, cable.latency_s)
    fabric.levels = [[Switch(leaf.name, leaf.hosts) for leaf in fabric.leaves]]
    fabric.pods = []
    return fabric


def torus(fabric: Fabric, sides: Sequence[int]) -> Fabric:
    """Moves the fabric's hosts onto a torus, whose links are like its first uplink."""
    return _on_mesh(fabric, "TORUS", ",".join(map(str, sides)), math.prod(sides))


def dragonfly(fabric: Fabric, groups: int, chassis: int, routers: int, hosts: int) -> Fabric:
    """Likewise onto a dragonfly. Each count is within one of the kind before it."""
    if groups > routers:
        raise ValueError("SimGrid's dragonfly needs as many routers in a chassis as it has groups")
    return _on_mesh(fabric, "DRAGONFLY", f"{groups},1;{chassis},1;{routers},1;{hosts}",
                    groups * chassis * routers * hosts)


@functools.cache
def _simulator() -> Path:
    """What smpirun starts. smpirun itself splits arguments at spaces, and writes to stdout."""
    folder = subprocess.check_output(["pkg-config", "--variable=libdir", "simgrid"], text=True)
    return Path(folder.strip(), "simgrid/smpimain")


def command(fabric: Fabric, folder: Path, *arguments: Word, library: Path = LIBRARY,
            settings: Sequence[str] = ()) -> list[str]:
    """Writes the fabric into `folder`, and gives the command that runs pipesweep on it."""
    folder = folder.resolve()
    fabric.write(folder)
    settings = [*SETTINGS, f"smpi/np:{len(fabric.placement())}", f"smpi/tmpdir:{folder}",
                f"smpi/hostfile:{folder / 'hostfile'}", *settings]
    return [str(word) for word in (
        _simulator(), library, "--log=root.thres:error",
        *(f"--cfg={setting}" for setting in settings), "--", folder / "platform.xml",
        *arguments)]


def simulate(fabric: Fabric, *arguments: Word, library: Path = LIBRARY,
             settings: Sequence[str] = (), cwd: Optional[Path] = None, capture: bool = True,
             timeout_s: Optional[float] = None) -> "subprocess.CompletedProcess[str]":
    """Runs pipesweep with these arguments; `returncode` is its exit status."""
    with tempfile.TemporaryDirectory(prefix="pipesweep-simgrid-") as folder:
        return subprocess.run(
            command(fabric, Path(folder), *arguments, library=library, settings=settings),
            cwd=cwd, stdin=subprocess.DEVNULL, capture_output=capture, text=True,
            errors="replace", timeout=timeout_s)
