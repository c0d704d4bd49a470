"""Made-up InfiniBand ports for a host of the namespace cluster, laid out as the kernel does.

    sysfs = Sysfs(cluster, "node2", folder)
    port = sysfs.add_infiniband("mlx5_0", gbit_per_s=200)
    port.set({"counters/symbol_error": 412})        # at any time

The ports carry nothing, and only what reads /sys/class sees them. The host's eth0, eth1 stay real.
"""
from collections.abc import Mapping
from pathlib import Path

from rigs.namespaces import Cluster

COUNTERS = ["port_xmit_data", "port_rcv_data", "link_downed", "symbol_error",
            "link_error_recovery", "port_rcv_errors", "port_xmit_discards"]
SPEEDS = {10: "SDR", 40: "QDR", 56: "FDR", 100: "EDR", 200: "HDR", 400: "NDR"}


def write(folder: Path, files: Mapping[str, object]) -> None:
    """Replaces each file whole, since a job may be reading it."""
    for name, value in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".new").write_text(f"{value}\n")
        path.with_suffix(".new").replace(path)


class Port:
    def __init__(self, adapter: Path) -> None:
        self._adapter = adapter

    def set(self, files: Mapping[str, object]) -> None:
        """Below /sys/class/infiniband/NAME/ports/1. The data counters count 4-byte words."""
        write(self._adapter / "ports/1", files)

    def set_adapter(self, files: Mapping[str, object]) -> None:
        """Below /sys/class/infiniband/NAME, such as fw_ver or device/current_link_width."""
        write(self._adapter, files)

    def set_link(self, gbit_per_s: int) -> None:
        """One of SPEEDS, or 0 for down."""
        rate = gbit_per_s or 10
        self.set({"rate": f"{rate} Gb/sec (4X {SPEEDS[rate]})",
                  "state": "4: ACTIVE" if gbit_per_s else "1: DOWN",
                  "phys_state": "5: LinkUp" if gbit_per_s else "2: Polling"})


class Sysfs:
    def __init__(self, cluster: Cluster, host: str, folder: Path) -> None:
        """Keeps its files in `folder`/`host`."""
        self._root = folder.resolve() / host
        self._first_lid = 16 * cluster.hosts.index(host) + 1
        self._cards = 0
        cluster.show_classes(host, self._root / "class")

    def add_infiniband(self, name: str, gbit_per_s: int = 200) -> Port:
        """A card with one port, in a PCIe 4 slot of 16 lanes."""
        card = self._root / f"devices/0000:{0x10 + self._cards:02x}:00.0"
        write(card, {"vendor": "0x15b3", "device": "0x101b", "numa_node": 0,
                     "current_link_speed": "16.0 GT/s PCIe", "current_link_width": 16,
                     "max_link_speed": "16.0 GT/s PCIe", "max_link_width": 16})
        adapter = card / "infiniband" / name
        port = Port(adapter)
        port.set_adapter({"fw_ver": "20.31.1014", "hca_type": "MT4123",
                          "board_id": "MT_0000000223"})
        port.set({"link_layer": "InfiniBand", "lid": hex(self._first_lid + self._cards),
                  **{f"counters/{counter}": 0 for counter in COUNTERS}})
        port.set_link(gbit_per_s)
        (adapter / "device").symlink_to(card)
        (self._root / "class/infiniband").mkdir(exist_ok=True)
        (self._root / "class/infiniband" / name).symlink_to(adapter)
        self._cards += 1
        return port
