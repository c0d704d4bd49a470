"""A cluster of network namespaces on one machine: real MPI and real TCP over links of known rate.

    with Cluster(3, rate="100mbit") as cluster:
        cluster.set_rate("node2", "50mbit", "out")
        subprocess.run([*cluster.launcher(), "build/mpich/pipesweep", "sweep", "mpi"])

The namespaces have no names, so any number of clusters can exist at once. Each lives as long as a
keeper process that reads a pipe from this one: however this process ends, the cluster goes too.
"""
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, Optional, Union

Direction = Literal["in", "out", "both"]

HERE = Path(__file__).resolve().parent
# Runs the launcher, as a login node would, so that a cut between hosts silences no messages.
SWITCH = "switch"
NETWORK = "10.77.0"
MOST_HOSTS = 253
TOOLS = ["unshare", "nsenter", "taskset", "ip", "tc", "nft"]
FIREWALL = """table ip rig {
    set cut { type ipv4_addr; }
    chain input { type filter hook input priority 0; ip saddr @cut drop; }
}"""

# Arguments: the host's name and its /etc/hosts. Only ever run in fresh namespaces.
KEEPER = """
set -e
echo "$1" >/proc/sys/kernel/hostname
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /dev/shm
echo "$2" >/dev/shm/hosts
mount --bind /dev/shm/hosts /etc/hosts
echo ready
read -r _ || true
for process in /proc/[0-9]*; do
    if [ "$process" != /proc/$$ ] && [ "$process/ns/net" -ef /proc/$$/ns/net ]; then
        kill -KILL "${process#/proc/}" || true
    fi
done
"""


class ClusterError(Exception):
    pass


class Cluster:
    """Hosts, each with one link (eth0) to a switch. Rates are in bits, such as "1gbit"."""

    def __init__(self, hosts: Union[int, Sequence[str]] = 2, rate: Optional[str] = None) -> None:
        """`hosts` is their names, or a count for node1, node2 and so on."""
        count = hosts if isinstance(hosts, int) else len(hosts)
        if not 1 <= count <= MOST_HOSTS:
            raise ClusterError(f"a cluster has 1 to {MOST_HOSTS} hosts, not {count}")
        self.hosts = [f"node{n + 1}" for n in range(count)] if isinstance(hosts, int) else [*hosts]
        for host in self.hosts:
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,62}", host):
                raise ClusterError(f'"{host}" is not a host name')
            if [SWITCH, "localhost", *self.hosts].count(host) > 1:
                raise ClusterError(f'the name "{host}" is taken')
        self._rate = rate
        self._keepers: dict[str, subprocess.Popen[str]] = {}
        self._relays: list[subprocess.Popen[str]] = []

    def __enter__(self) -> "Cluster":
        try:
            self._build()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        """Also ends every process that still runs in the cluster."""
        while self._keepers:
            self._keepers.popitem()[1].communicate()
        while self._relays:
            self._relays.pop().communicate()

    def address(self, host: str) -> str:
        return f"{NETWORK}.{MOST_HOSTS + 1 if host == SWITCH else self._number(host)}"

    def set_rate(self, host: str, rate: Optional[str], direction: Direction = "both") -> None:
        """Of what the host sends ("out") or receives ("in"), at any time; None for no limit."""
        # tc reads 100Mbps as bytes a second, and would make a link eight times as fast.
        if rate and not re.fullmatch(r"\d+(\.\d*)?([kmgt]i?)?bit", rate, re.IGNORECASE):
            raise ClusterError(f'"{rate}" is not a rate in bits, such as 1gbit or 100mbit')
        ends = {"out": (host, "eth0"), "in": (SWITCH, f"port{self._number(host)}")}
        queue = ["tbf", "rate", rate, "burst", "16k", "latency", "50ms"] if rate else ["pfifo"]
        for place, device in ends.values() if direction == "both" else [ends[direction]]:
            self._run(place, "tc", "qdisc", "replace", "dev", device, "root", *queue)

    def add_delay(self, host: str, delay_s: float) -> None:
        """To all that the host sends and receives, so twice to a round trip. Once for a host."""
        near, far, bridge, port = (f"{name}{self._number(host)}"
                                   for name in ("near", "far", "cable", "port"))
        relay = subprocess.Popen([*self.on(SWITCH), sys.executable, HERE / "delay.py", str(delay_s),
                                  near, far], stdout=subprocess.PIPE, text=True)
        self._relays.append(relay)
        assert relay.stdout
        if not relay.stdout.readline():
            raise ClusterError("cannot make a delay, which takes /dev/net/tun")
        self._run(SWITCH, "ip", "-batch", "-", script=f"""
            link add name {bridge} up type bridge
            link set {far} txqueuelen 10000 master fabric up
            link set {near} txqueuelen 10000 master {bridge} up
            link set {port} master {bridge}""")
        # BBR leaves 3% of a long link idle, so its rate would be no known answer.
        for name in self.hosts:
            self._run(name, "tee", "/proc/sys/net/ipv4/tcp_congestion_control", script="reno")

    def cut(self, host: str, other: Optional[str] = None) -> None:
        """Silently drops all between two hosts, or between one host and all others."""
        self._edit_cuts("add element ip rig cut {{ {0} }}", host, other)

    def mend(self, host: str, other: Optional[str] = None) -> None:
        # Deleting what is not there would be an error.
        self._edit_cuts("add element ip rig cut {{ {0} }}; delete element ip rig cut {{ {0} }}",
                        host, other)

    def on(self, host: str) -> list[str]:
        """The words to put before a command to run it on a host, in the current folder."""
        if host != SWITCH:
            self._number(host)
        return ["env", f"RIG_HOSTS={self._seats()}", str(HERE / "enter-host"), "--exact", host]

    def launcher(self, mpi: str = "mpich", ranks_per_host: int = 1,
                 hosts: Optional[Sequence[str]] = None) -> list[str]:
        """The words to put before an MPI program. Ranks fill one host after the other."""
        if ranks_per_host < 1:
            raise ClusterError(f"a host has at least 1 rank, not {ranks_per_host}")
        chosen = hosts or self.hosts
        slots = ",".join(f"{host}:{ranks_per_host}" for host in chosen)
        ranks = str(len(chosen) * ranks_per_host)
        remote_shell = str(HERE / "enter-host")
        if mpi == "mpich":
            # UCX would notice the shared kernel, and use shared memory between the hosts.
            return [*self.on(SWITCH), shutil.which("mpiexec.mpich") or "mpiexec",
                    "-launcher", "ssh", "-launcher-exec", remote_shell,
                    "-localhost", self.address(SWITCH), "-genv", "UCX_TLS", "tcp,self",
                    "-hosts", slots, "-n", ranks]
        settings = {"plm_rsh_agent": remote_shell, "plm_rsh_no_tree_spawn": "1", "routed": "direct",
                    "pml": "ob1", "btl": "tcp,vader,self", "osc": "pt2pt",
                    "orte_tmpdir_base": "/dev/shm", "rtc": "^hwloc",
                    "odls_base_sigkill_timeout": "0",
                    "mpi_yield_when_idle": str(int(int(ranks) > len(os.sched_getaffinity(0))))}
        return [*self.on(SWITCH), "mpiexec.openmpi", "--allow-run-as-root", "--bind-to", "none",
                *(word for setting in settings.items() for word in ("--mca", *setting)),
                "--host", slots, "-n", ranks]

    def _number(self, host: str) -> int:
        if host not in self.hosts:
            raise ClusterError(f'no host "{host}" (one of: {", ".join(self.hosts)})')
        return self.hosts.index(host) + 1

    def _seats(self) -> str:
        """NAME:KEEPER:CPUS for enter-host. Every host believes it is alone, so cores are dealt."""
        cpus = sorted(os.sched_getaffinity(0))
        share = max(1, len(cpus) // len(self.hosts))
        seats = {host: cpus[n * share % len(cpus):][:share] for n, host in enumerate(self.hosts)}
        return " ".join(f"{host}:{keeper.pid}:{','.join(map(str, seats.get(host, cpus)))}"
                        for host, keeper in self._keepers.items())

    def _run(self, host: str, *command: str, script: str = "") -> None:
        done = subprocess.run([*self.on(host), *command], input=script, text=True,
                              capture_output=True)
        if done.returncode:
            cause = done.stderr.strip().partition("\n")[0]
            raise ClusterError(f"{' '.join(command)} on {host}: {cause}")

    def _edit_cuts(self, edit: str, host: str, other: Optional[str]) -> None:
        for peer in [other] if other else [name for name in self.hosts if name != host]:
            self._run(host, "nft", edit.format(self.address(peer)))
            self._run(peer, "nft", edit.format(self.address(host)))

    def _start_keeper(self, host: str) -> None:
        names = "\n".join(["127.0.0.1 localhost",
                           *(f"{self.address(name)} {name}" for name in [SWITCH, *self.hosts])])
        # In a session of its own, so that a signal to our process group leaves it to clean up.
        keeper = self._keepers[host] = subprocess.Popen(
            ["unshare", "--net", "--uts", "--mount", "sh", "-c", KEEPER, "keeper", host, names],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            start_new_session=True)
        assert keeper.stdout
        answer = keeper.stdout.readline().strip()
        if answer != "ready":
            raise ClusterError(f"cannot make namespaces, which takes root: {answer}")

    def _raise_interface(self, host: str, device: str) -> None:
        self._run(host, "ip", "-batch", "-", script=f"""
            link set lo up
            link set {device} addrgenmode none
            address add {self.address(host)}/24 dev {device}
            link set {device} up""")

    def _build(self) -> None:
        missing = [tool for tool in TOOLS if not shutil.which(tool)]
        if missing:
            raise ClusterError(f"{', '.join(missing)} not found; run scripts/setup namespaces")
        self._start_keeper(SWITCH)
        self._run(SWITCH, "ip", "link", "add", "name", "fabric", "type", "bridge")
        self._raise_interface(SWITCH, "fabric")
        for host in self.hosts:
            self._start_keeper(host)
            port = f"port{self._number(host)}"
            self._run(SWITCH, "ip", "-batch", "-", script=f"""
                link add name {port} type veth peer name eth0 netns {self._keepers[host].pid}
                link set {port} master fabric up""")
            self._raise_interface(host, "eth0")
            self._run(host, "nft", "-f", "-", script=FIREWALL)
            if self._rate:
                self.set_rate(host, self._rate)


@cache
def unavailable() -> Optional[str]:
    """Why no cluster can be made here, or None if one can."""
    try:
        with Cluster(1, rate="1gbit"):
            return None
    except ClusterError as error:
        return str(error)
