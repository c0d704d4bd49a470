"""A cluster of network namespaces on one machine: real MPI and real TCP over links of known rate.

    with Cluster(3, rate="100mbit") as cluster:
        cluster.set_rate("node2", "50mbit", "out")
        subprocess.run([*cluster.launcher(), "build/mpich/pipesweep", "sweep", "mpi"])

The namespaces have no names, so any number of clusters can exist at once. Each lives as long as a
keeper process that reads a pipe from this one: however this process ends, the cluster goes too.
"""
import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Literal, Optional, Union

Direction = Literal["in", "out", "both"]

HERE = Path(__file__).resolve().parent
# Runs the launcher, as a login node would, so that a cut between hosts silences no messages.
SWITCH = "switch"
NETWORK = "10.77"
MOST_HOSTS = 253
MOST_RAILS = 16
LINK_TIMEOUT_S = 20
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
    """Hosts with an adapter (eth0, eth1, ...) on each rail. Rates are in bits, such as "1gbit"."""

    def __init__(self, hosts: Union[int, Sequence[str]] = 2, rate: Optional[str] = None,
                 rails: int = 1, separate_rails: bool = False) -> None:
        """`hosts` is their names, or a count for node1, node2 and so on. With `separate_rails`,
        no packet passes between addresses of different rails."""
        if not 1 <= rails <= MOST_RAILS:
            raise ClusterError(f"a cluster has 1 to {MOST_RAILS} rails, not {rails}")
        count = hosts if isinstance(hosts, int) else len(hosts)
        if not 1 <= count <= MOST_HOSTS:
            raise ClusterError(f"a cluster has 1 to {MOST_HOSTS} hosts, not {count}")
        self.hosts = [f"node{n + 1}" for n in range(count)] if isinstance(hosts, int) else [*hosts]
        for host in self.hosts:
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,62}", host):
                raise ClusterError(f'"{host}" is not a host name')
            if [SWITCH, "localhost", *self.hosts].count(host) > 1:
                raise ClusterError(f'the name "{host}" is taken')
        self.adapters = [f"eth{rail}" for rail in range(rails)]
        self._separate_rails = separate_rails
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

    def address(self, host: str, adapter: str = "eth0") -> str:
        number = MOST_HOSTS + 1 if host == SWITCH else self._number(host)
        return f"{NETWORK}.{self._rail(adapter)}.{number}"

    def set_rate(self, host: str, rate: Optional[str], direction: Direction = "both",
                 adapter: Optional[str] = None) -> None:
        """Of what one adapter, or each, sends ("out") or receives ("in"); None for no limit."""
        # tc reads 100Mbps as bytes a second, and would make a link eight times as fast.
        if rate and not re.fullmatch(r"\d+(\.\d*)?([kmgt]i?)?bit", rate, re.IGNORECASE):
            raise ClusterError(f'"{rate}" is not a rate in bits, such as 1gbit or 100mbit')
        queue = ["tbf", "rate", rate, "burst", "16k", "latency", "50ms"] if rate else ["pfifo"]
        for name in [adapter] if adapter else self.adapters:
            ends = {"out": (host, name), "in": (SWITCH, self._port(host, name))}
            for place, device in ends.values() if direction == "both" else [ends[direction]]:
                self._run(place, "tc", "qdisc", "replace", "dev", device, "root", *queue)

    def set_mtu(self, host: str, mtu: int, adapter: Optional[str] = None) -> None:
        """Of one adapter, or each. The switch takes frames of up to 9000 bytes."""
        for name in [adapter] if adapter else self.adapters:
            self._run(host, "ip", "link", "set", name, "mtu", str(mtu))

    def set_link(self, host: str, up: bool, adapter: Optional[str] = None) -> None:
        """Pulls the cable of one adapter, or of each, or puts it back."""
        for name in [adapter] if adapter else self.adapters:
            self._run(SWITCH, "ip", "link", "set", self._port(host, name), "up" if up else "down")
            self._await_link(host, name, up)

    def show_classes(self, host: str, folder: Path) -> None:
        """Makes a folder the host's /sys/class, except for net, which stays real. See sysfs.py."""
        (folder / "net").mkdir(parents=True)
        self._run(host, "mount", "--bind", "/sys/class/net", str(folder / "net"))
        self._run(host, "mount", "--rbind", str(folder), "/sys/class")

    def add_delay(self, host: str, delay_s: float) -> None:
        """To all that passes the host's eth0, so twice to a round trip. Once for a host."""
        near, far, bridge = (f"{name}{self._number(host)}" for name in ("near", "far", "cable"))
        relay = subprocess.Popen([*self.on(SWITCH), sys.executable, HERE / "delay.py", str(delay_s),
                                  near, far], stdout=subprocess.PIPE, text=True)
        self._relays.append(relay)
        assert relay.stdout
        if not relay.stdout.readline():
            raise ClusterError("cannot make a delay, which takes /dev/net/tun")
        self._run(SWITCH, "ip", "-batch", "-", script=f"""
            link add name {bridge} up type bridge
            link set {far} txqueuelen 10000 master fabric0 up
            link set {near} txqueuelen 10000 master {bridge} up
            link set {self._port(host, "eth0")} master {bridge}""")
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

    def _rail(self, adapter: str) -> int:
        if adapter not in self.adapters:
            raise ClusterError(f'no adapter "{adapter}" (one of: {", ".join(self.adapters)})')
        return self.adapters.index(adapter)

    def _port(self, host: str, adapter: str) -> str:
        """The switch's end of a link."""
        return f"port{self._number(host)}-{self._rail(adapter)}"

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
            for near, far in (host, peer), (peer, host):
                addresses = ", ".join(self.address(far, adapter) for adapter in self.adapters)
                self._run(near, "nft", edit.format(addresses))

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

    def _await_link(self, host: str, adapter: str, up: bool) -> None:
        """The state follows the carrier by up to a second. Until then UCX ignores the adapter,
        and the bridge its port."""
        deadline = time.monotonic() + LINK_TIMEOUT_S
        for place, device in (host, adapter), (SWITCH, self._port(host, adapter)):
            state = Path(f"/proc/{self._keepers[place].pid}/root/sys/class/net/{device}/operstate")
            while (state.read_text() == "up\n") != up:
                if time.monotonic() > deadline:
                    raise ClusterError(f"{device} on {place} stays {state.read_text().strip()}")
                time.sleep(0.01)

    def _raise_interfaces(self, host: str, devices: Sequence[str]) -> None:
        """`devices` are by rail. Where its own is down, a rail is reached through another."""
        settings = {"rp_filter": int(self._separate_rails), "ignore_routes_with_linkdown": 1}
        self._run(host, "sh", "-ec", "; ".join(
            f"for each in /proc/sys/net/ipv4/conf/*; do echo {value} >$each/{name}; done"
            for name, value in settings.items()))
        script = ["link set lo up"]
        for rail, (adapter, device) in enumerate(zip(self.adapters, devices)):
            script += [f"link set {device} addrgenmode none",
                       f"address add {self.address(host, adapter)}/24 dev {device}",
                       f"link set {device} up"]
            if not self._separate_rails:
                script.append(f"route add {NETWORK}.0.0/16 dev {device} metric {rail + 1}")
        self._run(host, "ip", "-batch", "-", script="\n".join(script))

    def _add_host(self, host: str) -> None:
        self._start_keeper(host)
        script = []
        for rail, adapter in enumerate(self.adapters):
            port = self._port(host, adapter)
            script += [f"link add name {port} mtu 9000 type veth "
                       f"peer name {adapter} mtu 1500 netns {self._keepers[host].pid}",
                       f"link set {port} master fabric{rail} up"]
        self._run(SWITCH, "ip", "-batch", "-", script="\n".join(script))
        self._raise_interfaces(host, self.adapters)
        self._run(host, "nft", "-f", "-", script=FIREWALL)
        if self._rate:
            self.set_rate(host, self._rate)

    def _build(self) -> None:
        missing = [tool for tool in TOOLS if not shutil.which(tool)]
        if missing:
            raise ClusterError(f"{', '.join(missing)} not found; run scripts/setup namespaces")
        self._start_keeper(SWITCH)
        bridges = [f"fabric{rail}" for rail in range(len(self.adapters))]
        self._run(SWITCH, "ip", "-batch", "-",
                  script="\n".join(f"link add name {bridge} type bridge" for bridge in bridges))
        self._raise_interfaces(SWITCH, bridges)
        for host in self.hosts:
            self._add_host(host)
        for host in self.hosts:
            for adapter in self.adapters:
                self._await_link(host, adapter, True)


@cache
def unavailable() -> Optional[str]:
    """Why no cluster can be made here, or None if one can."""
    try:
        with Cluster(1, rate="1gbit"):
            return None
    except ClusterError as error:
        return str(error)


def add_options(parser: argparse.ArgumentParser) -> None:
    """Those of from_options, and --ranks-per-host and --mpi for whoever launches."""
    parser.add_argument("--hosts", default="2", metavar="N|NAME,...",
                        help="a count, for node1, node2 and so on, or names (default: 2)")
    parser.add_argument("--ranks-per-host", type=int, default=1, metavar="N")
    parser.add_argument("--mpi", choices=["mpich", "openmpi"], default="mpich")
    parser.add_argument("--rails", type=int, default=1, metavar="N",
                        help="adapters a host: eth0, eth1 and so on (default: 1)")
    parser.add_argument("--separate-rails", action="store_true",
                        help="pass no packet between addresses of different rails")
    parser.add_argument("--rate", help="of every link, such as 1gbit or 100mbit (default: none)")
    parser.add_argument("--link", action="append", default=[],
                        metavar="HOST[:ADAPTER][:in|:out]=RATE|down",
                        help="another rate for a host's links, for one, or for one direction")
    parser.add_argument("--delay", type=float, default=0, metavar="MS",
                        help="between the first host's eth0 and any other, each way")
    parser.add_argument("--cut", action="append", default=[], metavar="HOST[,HOST]",
                        help="drop all between two hosts, or between one and all others")


def _change_link(cluster: Cluster, link: str) -> None:
    directions: dict[Optional[str], Direction] = {None: "both", "in": "in", "out": "out"}
    parts = re.fullmatch(r"([^:=]+)(?::(eth\d+))?(?:=down|(?::(in|out))?=(.+))", link)
    if not parts:
        raise ClusterError(f'--link: "{link}" is not like node2=50mbit, node2:in=50mbit, '
                           "node2:eth1=50mbit or node2:eth1=down")
    host, adapter, direction, rate = parts.groups()
    if rate:
        cluster.set_rate(host, rate, directions[direction], adapter)
    else:
        cluster.set_link(host, False, adapter)


@contextmanager
def from_options(arguments: argparse.Namespace) -> Iterator[Cluster]:
    """The running cluster that the options describe, for a `with` statement."""
    hosts = int(arguments.hosts) if arguments.hosts.isdecimal() else arguments.hosts.split(",")
    with Cluster(hosts, arguments.rate, arguments.rails, arguments.separate_rails) as cluster:
        for link in arguments.link:
            _change_link(cluster, link)
        if arguments.delay > 0:
            cluster.add_delay(cluster.hosts[0], arguments.delay / 1000)
        for cut in arguments.cut:
            cluster.cut(*cut.split(",", 1))
        yield cluster
