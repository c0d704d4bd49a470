"""The parts of a simulated cluster. Rates are bytes a second and latencies seconds."""
from dataclasses import dataclass, field
from typing import NamedTuple

RATE = 12.5e9
LATENCY_S = 0.5e-6


@dataclass(eq=False)
class Host:
    name: str
    send_rate: float = RATE
    receive_rate: float = RATE
    latency_s: float = LATENCY_S
    ranks: int = 1  # 0 leaves it out of the job
    line_rate: float = RATE  # what its port claims, whatever it carries

    def slow(self, share: float) -> None:
        self.send_rate *= share
        self.receive_rate *= share


@dataclass(eq=False)
class Switch:
    """Its ports count from 1: hosts or cables from below first, then the uplinks."""
    name: str
    hosts: list[Host] = field(default_factory=list)
    downlinks: list["Cable"] = field(default_factory=list, repr=False)
    uplinks: list["Cable"] = field(default_factory=list, repr=False)

    @property
    def ports(self) -> int:
        return len(self.hosts) + len(self.downlinks) + len(self.uplinks)

    def exits(self) -> list["Hop"]:
        """Over the cables that are plugged in, by port."""
        hops = [*(Hop(cable, False) for cable in self.downlinks),
                *(Hop(cable, True) for cable in self.uplinks)]
        return [hop for hop in hops if not hop.cable.missing]


@dataclass(eq=False)
class Cable:
    """Between two switches."""
    lower: Switch
    lower_port: int
    upper: Switch
    upper_port: int
    up_rate: float
    down_rate: float
    latency_s: float
    line_rate: float  # what its ports claim with all four lanes
    lanes: int = 4  # fewer cut both rates in proportion, and show in ibnetdiscover
    missing: bool = False

    @property
    def name(self) -> str:
        return f"{self.lower.name}:{self.lower_port}"

    def slow(self, share: float) -> None:
        self.up_rate *= share
        self.down_rate *= share


class Hop(NamedTuple):
    """One direction of a cable."""
    cable: Cable
    up: bool

    @property
    def port(self) -> int:
        """By which it leaves."""
        return self.cable.lower_port if self.up else self.cable.upper_port

    @property
    def back(self) -> "Hop":
        return Hop(self.cable, not self.up)

    @property
    def target(self) -> Switch:
        return self.cable.upper if self.up else self.cable.lower

    @property
    def rate(self) -> float:
        return (self.cable.up_rate if self.up else self.cable.down_rate) * self.cable.lanes / 4


@dataclass(eq=False)
class Group:
    """A leaf or a pod, with the cables that join it to the rest."""
    name: str
    hosts: list[Host]
    uplinks: list[Cable]


def connect(lower: Switch, upper: Switch, line_rate: float, rate: float, latency_s: float) -> None:
    """On the next free port of each."""
    cable = Cable(lower, lower.ports + 1, upper, upper.ports + 1, rate, rate, latency_s, line_rate)
    lower.uplinks.append(cable)
    upper.downlinks.append(cable)
