"""SimGrid's platform file: links whose rate may change with time, and the routes over them."""
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

DIP_S = (1e-3, 20e-3)
DIP_SHARE = (0.1, 0.7)
DIPS_IN_A_PERIOD = 500


class Spell(NamedTuple):
    """A stretch of simulated time in which a link has only a share of its rate."""
    share: float
    start_s: float
    end_s: float


@dataclass(eq=False)
class Link:
    """One direction."""
    rate: float
    latency_s: float
    shared: bool = True
    profile: str = ""  # its rate over time

    def slow_during(self, spells: Iterable[Spell], period_s: float = 0) -> None:
        """With a period the spells recur for good. Raises ValueError if they overlap."""
        lines = [f"0 {self.rate!r}"]
        last_s = 0.0
        for share, start_s, end_s in sorted(spells, key=lambda spell: spell.start_s):
            if start_s < last_s:
                raise ValueError(f"two slow times of one link overlap at {start_s:g} s")
            last_s = end_s
            lines += [f"{start_s!r} {self.rate * share!r}", f"{end_s!r} {self.rate!r}"]
        if period_s:
            lines.append(f"PERIODICITY {period_s!r}")
        self.profile = "\n".join(lines) + "\n"


def add_dips(links: Sequence[Link], gap_s: float, seed: int) -> None:
    """One random link after another dips, with random gaps of this mean between the dips."""
    lot = random.Random(f"dips {seed}")
    dips: dict[Link, list[Spell]] = {}
    now_s = 0.0
    for _ in range(DIPS_IN_A_PERIOD):
        start_s = now_s + lot.expovariate(1 / gap_s)
        now_s = start_s + lot.uniform(*DIP_S)
        dips.setdefault(lot.choice(links), []).append(
            Spell(lot.uniform(*DIP_SHARE), start_s, now_s))
    for link, spells in dips.items():
        link.slow_during(spells, now_s + gap_s)


def tag(name: str, inner: str = "", /, **attributes: object) -> str:
    words = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items())
    return f"<{name}{words}>{inner}</{name}>\n" if inner else f"<{name}{words}/>\n"


class Platform:
    """Gives the elements of a platform, and writes it and its profiles into a folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._uses: dict[Link, str] = {}

    def links(self, links: Iterable[Link]) -> Iterator[str]:
        """Before any route over them."""
        for link in links:
            number = len(self._uses)
            self._uses[link] = f'<link_ctn id="{number}"/>'
            varying = {}
            if link.profile:
                varying["bandwidth_file"] = name = f"profiles/{number}.txt"
                (self._folder / name).parent.mkdir(exist_ok=True)
                (self._folder / name).write_text(link.profile)
            yield tag("link", id=number, bandwidth=f"{link.rate!r}Bps",
                      latency=f"{link.latency_s!r}s",
                      sharing_policy="SHARED" if link.shared else "FATPIPE", **varying)

    def route(self, source: str, target: str, links: Iterable[Link],
              zones: Mapping[str, str] = {}) -> str:
        """One way. `zones` has the zone of each end, where those differ."""
        uses = "".join(self._uses[link] for link in links)
        if zones:
            return tag("zoneRoute", uses, src=zones[source], dst=zones[target], gw_src=source,
                       gw_dst=target, symmetrical="NO")
        return f'<route src="{source}" dst="{target}" symmetrical="NO">{uses}</route>\n'

    def write(self, routing: str, elements: Iterable[str]) -> None:
        with open(self._folder / "platform.xml", "w") as file:
            file.write("<?xml version='1.0'?>\n"
                       '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
                       f'<platform version="4.1"><zone id="fabric" routing="{routing}">\n')
            file.writelines(elements)
            file.write("</zone></platform>\n")
