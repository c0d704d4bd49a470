"""Debian's Slurm on a namespace cluster. The switch is the login node and runs the controller.

    with Cluster(3, rate="100mbit") as cluster:
        slurm = Slurm(cluster)
        subprocess.run([*slurm.login(), "srun", "--nodes=3", "hostname"])

Every file of the daemons is in a namespace's own memory, and the daemons end with the cluster.
"""
import os
import secrets
import shutil
import subprocess
import time
from collections.abc import Sequence
from typing import Optional

from rigs import namespaces
from rigs.namespaces import SWITCH, Cluster, ClusterError

TOOLS = ["munged", "slurmctld", "slurmd", "srun"]
FOLDER = "/etc/slurm"
PORTS = "6817-7817"
PATIENCE_S = 60
# Each node claims this many, whatever the machine has.
CPUS = 8

SETTINGS = f"""
ClusterName=rig
SlurmctldHost={SWITCH}
SlurmUser=root
AuthInfo=socket={FOLDER}/munge.socket
StateSaveLocation={FOLDER}/spool
SlurmdSpoolDir={FOLDER}/spool
SlurmctldPidFile={FOLDER}/pid
SlurmdPidFile={FOLDER}/pid
SlurmctldLogFile={FOLDER}/log
SlurmdLogFile={FOLDER}/log
TmpFS=/dev/shm
SrunPortRange=6819-7817
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1
PartitionName=all Nodes=ALL Default=YES
"""

# Arguments: munge's key, slurm.conf, topology.conf, then the daemon. Runs on a host of the cluster.
START = f"""
set -e
mount -t tmpfs -o mode=755 tmpfs {FOLDER}
cd {FOLDER}
mkdir spool
(umask 077; echo "$1" >munge.key)
echo "$2" >slurm.conf
echo "$3" >topology.conf
echo CgroupPlugin=cgroup/v1 >cgroup.conf
echo PMIxDirectConn=false >mpi.conf
munged --force --key-file=$PWD/munge.key --socket=$PWD/munge.socket \\
    --pid-file=$PWD/munge.pid --log-file=$PWD/munge.log --seed-file=$PWD/munge.seed
shift 3
exec "$@"
"""

# As a site's module files would. UCX would notice the shared kernel and use shared memory.
MPI_ENVIRONMENT = {
    "UCX_TLS": "tcp,self", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "tcp,vader,self",
    "OMPI_MCA_osc": "pt2pt", "OMPI_MCA_orte_tmpdir_base": "/dev/shm",
    "OMPI_MCA_mpi_yield_when_idle": "1", "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


class Slurm:
    """One partition of all hosts, whose nodes are idle once this is made."""

    def __init__(self, cluster: Cluster, nodes: Optional[Sequence[str]] = None,
                 topology: str = "") -> None:
        """`nodes` are Slurm's names for the hosts, if they differ; `topology` is topology.conf."""
        if missing := _missing():
            raise ClusterError(missing)
        self._cluster = cluster
        self.nodes = [*(nodes or cluster.hosts)]
        places = list(zip(cluster.hosts, self.nodes))
        settings = "\n".join([
            *(f"NodeName={node} NodeHostname={host} CPUs={CPUS}" for host, node in places),
            f"TopologyPlugin=topology/{'tree' if topology else 'none'}", SETTINGS])
        start = ["sh", "-c", START, "start", secrets.token_hex(32), settings, topology]
        self._run(SWITCH, *start, "slurmctld")
        # A host without a link stays a node that does not respond.
        linked = {host: node for host, node in places if "up" in self._run(
            host, "sh", "-c", "cat /sys/class/net/eth*/operstate").split()}
        for host, node in linked.items():
            # A cut spares Slurm's own traffic, as a management network would.
            for end in "sport", "dport":
                self._run(host, "nft", f"insert rule ip rig input tcp {end} {PORTS} accept")
            self._run(host, *start, "slurmd", "-N", node)
        self._await_nodes(len(linked))

    def login(self) -> list[str]:
        """The words to put before a command to run it on the login node, in the current folder."""
        return self._on(SWITCH) + [f"{name}={value}" for name, value in MPI_ENVIRONMENT.items()]

    def _on(self, host: str) -> list[str]:
        # The machine may have a Slurm of its own, and this may be one of its jobs.
        unset = [f"--unset={name}" for name in os.environ if name.startswith("SLURM")]
        return [*self._cluster.on(host), "env", *unset, f"SLURM_CONF={FOLDER}/slurm.conf"]

    def _run(self, host: str, *command: str) -> str:
        done = subprocess.run([*self._on(host), *command], stdin=subprocess.DEVNULL, text=True,
                              capture_output=True)
        if done.returncode:
            raise ClusterError(f"Slurm does not start on {host}: {done.stderr.strip()}")
        return done.stdout

    def _await_nodes(self, count: int) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while self._run(SWITCH, "sinfo", "--Node", "--format=%t").split().count("idle") < count:
            if time.monotonic() > deadline:
                logs = (self._run(host, "tail", "-n3", f"{FOLDER}/log")
                        for host in (SWITCH, self._cluster.hosts[0]))
                raise ClusterError(f"Slurm's nodes do not become idle:\n{''.join(logs)}")
            time.sleep(0.1)


def _missing() -> Optional[str]:
    missing = [tool for tool in TOOLS if not shutil.which(tool)]
    return f"{', '.join(missing)} not found; run scripts/setup slurm" if missing else None


def unavailable() -> Optional[str]:
    """Why no Slurm can be started here, or None if one can."""
    return _missing() or namespaces.unavailable()
