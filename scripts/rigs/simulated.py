"""A leaf-and-spine cluster in SimGrid, whose every link is known, and pipesweep run on it.

    fabric = leaf_and_spine([8, 8, 5], variation=0.02, seed=7)
    fabric.host("node0003").send_rate *= 0.5
    done = simulate(fabric, "sweep", "mpi", "--sizes", "1M", "-o", "-")

Rates are bytes a second and latencies seconds. A message between two hosts of one leaf crosses
their two links; between leaves it also crosses the two uplinks. Its latency is the sum over those
links, and messages share each link's rate fairly.
"""
import functools
import random
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Union
from xml.sax.saxutils import quoteattr

LIBRARY = Path(__file__).resolve().parents[2] / "build/simgrid/pipesweep.so"
RATE = 12.5e9
LATENCY_S = 0.5e-6

SETTINGS = [
    # Latency plus bytes over rate, with no model of TCP and none of this machine's own speed.
    "network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "surf/precision:1e-9",
    "smpi/simulate-computation:no",
    # By default a poll costs 100 us, and more each time.
    "smpi/iprobe:1e-7", "smpi/test:1e-7", "smpi/grow-injected-times:no",
    "smpi/privatization:dlopen",
]

Word = Union[str, int, Path]


@dataclass
class Host:
    name: str
    send_rate: float = RATE
    receive_rate: float = RATE
    latency_s: float = LATENCY_S
    ranks: int = 1  # 0 leaves it out of the job


@dataclass
class Leaf:
    name: str
    hosts: list[Host]
    uplink_rate: float  # in each direction
    uplink_latency_s: float = LATENCY_S


@dataclass
class Fabric:
    leaves: list[Leaf]
    round_robin: bool = False
    # Between the ranks of one host, which do not share this rate.
    local_rate: float = 20e9
    local_latency_s: float = 0.2e-6

    @property
    def hosts(self) -> list[Host]:
        return [host for leaf in self.leaves for host in leaf.hosts]

    def host(self, name: str) -> Host:
        return {host.name: host for host in self.hosts}[name]

    def placement(self) -> list[str]:
        """Each rank's host."""
        seats = [(seat, host.name) for host in self.hosts for seat in range(host.ranks)]
        if self.round_robin:
            seats.sort(key=lambda seat: seat[0])
        return [name for _, name in seats]

    def topology(self) -> str:
        """As Slurm's topology.conf."""
        lines = [f"SwitchName={leaf.name} Nodes={','.join(host.name for host in leaf.hosts)}"
                 for leaf in self.leaves]
        lines.append(f"SwitchName=spine Switches={','.join(leaf.name for leaf in self.leaves)}")
        return "\n".join(lines) + "\n"

    def platform(self) -> str:
        """As SimGrid's XML. It lists only cables, since a route per pair is slow to load."""
        links = list(self._links())
        return "\n".join([
            "<?xml version='1.0'?>",
            '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">',
            '<platform version="4.1"><zone id="fabric" routing="DijkstraCache">',
            *(f'<host id={quoteattr(host.name)} speed="1Gf"/>' for host in self.hosts),
            *(f"<router id={quoteattr(leaf.name)}/>" for leaf in self.leaves),
            '<router id="spine"/>',
            *(f'<link id="{number}" bandwidth="{rate!r}Bps" latency="{latency_s!r}s" '
              f'sharing_policy="{"FATPIPE" if source == target else "SHARED"}"/>'
              for number, (source, target, rate, latency_s) in enumerate(links)),
            *(f'<route src={quoteattr(source)} dst={quoteattr(target)} symmetrical="NO">'
              f'<link_ctn id="{number}"/></route>'
              for number, (source, target, _, _) in enumerate(links)),
            "</zone></platform>\n"])

    def _links(self) -> Iterator[tuple[str, str, float, float]]:
        for leaf in self.leaves:
            yield leaf.name, "spine", leaf.uplink_rate, leaf.uplink_latency_s
            yield "spine", leaf.name, leaf.uplink_rate, leaf.uplink_latency_s
            for host in leaf.hosts:
                yield host.name, leaf.name, host.send_rate, host.latency_s
                yield leaf.name, host.name, host.receive_rate, host.latency_s
                yield host.name, host.name, self.local_rate, self.local_latency_s

    def write(self, folder: Path) -> None:
        """platform.xml and hostfile, for smpirun, and topology.conf."""
        (folder / "platform.xml").write_text(self.platform())
        (folder / "hostfile").write_text("\n".join(self.placement()) + "\n")
        (folder / "topology.conf").write_text(self.topology())


def even_leaves(hosts: int, leaf_hosts: int = 16) -> list[int]:
    """The sizes of full leaves, and of a last one for the rest."""
    return [min(leaf_hosts, hosts - first) for first in range(0, hosts, leaf_hosts)]


def leaf_and_spine(leaf_sizes: Sequence[int], *, rate: float = RATE, latency_s: float = LATENCY_S,
                   oversubscription: float = 1, uplink_rate: Optional[float] = None,
                   uplink_latency_s: float = LATENCY_S, variation: float = 0, seed: int = 0,
                   ranks_per_host: Sequence[int] = (1,), round_robin: bool = False) -> Fabric:
    """Hosts node0000, node0001, ... under leaf00, leaf01, ...

    Unless given, every uplink's rate is that of the largest leaf's hosts together, divided by
    `oversubscription`. Each rate and latency strays by up to the fraction `variation` either way.
    `ranks_per_host` repeats over the hosts.
    """
    lot = random.Random(seed)

    def varied(value: float) -> float:
        return value * (1 + lot.uniform(-variation, variation))

    hosts = [Host(f"node{number:04}", varied(rate), varied(rate), varied(latency_s),
                  ranks_per_host[number % len(ranks_per_host)])
             for number in range(sum(leaf_sizes))]
    uplink_rate = uplink_rate or rate * max(leaf_sizes) / oversubscription
    unplaced = iter(hosts)
    leaves = [Leaf(f"leaf{number:02}", [next(unplaced) for _ in range(size)], varied(uplink_rate),
                   varied(uplink_latency_s)) for number, size in enumerate(leaf_sizes)]
    return Fabric(leaves, round_robin)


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
