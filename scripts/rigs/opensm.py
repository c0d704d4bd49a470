"""Routes from the real InfiniBand subnet manager, OpenSM, run on the fabric simulator ibsim."""
import functools
import math
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from .cabling import Switch

ENGINES = ["ftree", "minhop", "updn"]
# In ibsim's words, by the Gbit/s of four lanes: QDR, FDR, EDR and HDR.
SPEEDS = {40: "s=4", 56: "s=4 e=1", 100: "s=4 e=2", 200: "s=4 e=4"}
WIDTHS = {1: "w=1", 4: "w=2"}
FIRST_GUID = 0x200000
PATH = os.pathsep.join([*os.get_exec_path(), "/usr/sbin"])
TIMEOUT_S = 120


class Subnet(NamedTuple):
    ibnetdiscover: str
    dump_fts: str
    ports: dict[str, dict[str, int]]  # by switch and then destination host


def unavailable() -> str:
    """Why OpenSM cannot run here; empty if it can."""
    missing = [name for name in ("ibsim", "ibsim-run", "opensm", "ibnetdiscover", "dump_fts")
               if not shutil.which(name, path=PATH)]
    return f"{missing[0]} is missing; run scripts/setup infiniband" if missing else ""


def _link(line_rate: float, lanes: int = 4) -> str:
    nearest = min(SPEEDS, key=lambda gbit: abs(math.log(gbit * 1e9 / 8 / line_rate)))
    return f"{WIDTHS[lanes]} {SPEEDS[nearest]}"


def _describe(switches: Sequence[Switch]) -> Iterator[str]:
    """The lines of ibsim's file, which lists both ends of each cable."""
    for guid, switch in enumerate(switches, FIRST_GUID):
        yield f'\nswitchguid={guid:#x}\nSwitch {max(36, switch.ports)} "{switch.name}"'
        for port, host in enumerate(switch.hosts, 1):
            yield f'[{port}] "{host.name} mlx5_0"[1] {_link(host.line_rate)}'
        for hop in switch.exits():
            yield (f'[{hop.port}] "{hop.target.name}"[{hop.back.port}] '
                   f"{_link(hop.cable.line_rate, hop.cable.lanes)}")
    for switch in switches:
        for port, host in enumerate(switch.hosts, 1):
            yield f'\nHca 1 "{host.name} mlx5_0"'
            yield f'[1] "{switch.name}"[{port}] {_link(host.line_rate)}'


def _read_tables(dump: str) -> dict[str, dict[str, int]]:
    _, *parts = re.split(r"^Unicast lids .*\((\S+)\):$", dump, flags=re.MULTILINE)
    return {switch: {host: int(port) for port, host in
                     re.findall(r" (\d+) : \(Channel Adapter portguid \w+: '(\S+) ", table)}
            for switch, table in zip(parts[::2], parts[1::2])}


@functools.lru_cache(maxsize=32)
def _manage(cabling: str, roots: str, lids: int, engine: str) -> Subnet:
    with tempfile.TemporaryDirectory(prefix="pipesweep-ibsim-") as name:
        Path(name, "cabling").write_text(cabling)
        Path(name, "roots").write_text(roots)
        # dump_fts leaves out the highest LID if 64 divides it, so a switch gets an odd one.
        Path(name, "guid2lid").write_text(f"{FIRST_GUID:#018x} {lids | 1:#06x} {lids | 1:#06x}\n\n")
        # Its own socket and files, and none of this machine's settings for a real fabric.
        env = {"PATH": PATH, "IBSIM_SOCKNAME": Path(name).name, "OSM_TMP_DIR": name,
               "OSM_CACHE_DIR": name}

        def run(*words: str) -> str:
            done = subprocess.run(["ibsim-run", *words], cwd=name, env=env, text=True,
                                  stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_S)
            if done.returncode:
                raise ValueError(f"{words[0]} failed on ibsim:\n{done.stdout}{done.stderr}")
            return done.stdout

        with subprocess.Popen(["ibsim", "-s", "-n", "cabling"], cwd=name, env=env, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL) as ibsim:
            try:
                if not any("simulator ready" in line for line in ibsim.stdout or ()):
                    raise ValueError("ibsim refused the fabric; it holds 256 switches of up to 254 "
                                     "ports, and 2,048 hosts and switches together")
                run("opensm", "-F", os.devnull, "-o", "-R", engine, "-a", "roots", "-f", "log")
                if f"{engine} tables configured" not in Path(name, "log").read_text():
                    raise ValueError(f"OpenSM's {engine} cannot route this fabric; try minhop")
                tables = run("dump_fts")
                return Subnet(run("ibnetdiscover"), tables, _read_tables(tables))
            finally:
                ibsim.kill()


def manage(levels: Sequence[Sequence[Switch]], engine: str) -> Subnet:
    """Lets OpenSM route these switches, leaves first, as they are cabled now. Raises ValueError."""
    if unavailable():
        raise ValueError(unavailable())
    switches = [switch for level in levels for switch in level if switch.exits()]
    roots = "".join(f"{guid:#x}\n" for guid, switch in enumerate(switches, FIRST_GUID)
                    if switch in levels[-1])
    lids = sum(1 + len(switch.hosts) for switch in switches)
    return _manage("\n".join(_describe(switches)) + "\n", roots, lids, engine)
