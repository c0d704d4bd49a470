"""Which adapter a sweep takes and names, on real rails in namespaces."""
import unittest

from harness import BRIEF, Case, program, read_notes, read_rows
from rigs.namespaces import Cluster, unavailable
from rigs.sysfs import Sysfs

SIZES = ["--sizes", "1M", *BRIEF]


@unittest.skipIf(unavailable(), unavailable())
class Adapters(Case):
    def sweep_on(self, cluster, *words, mpi="mpich", variables=(), status=0):
        self.done = self.execute([*cluster.launcher(mpi), "env", *variables, program(mpi), "sweep",
                                  *words, *SIZES, "-o", "rows.csv"], status=status)
        return read_notes(self.folder / "rows.csv") if status == 0 else None

    def assert_carried(self, notes, adapter):
        self.assertRegex(notes["adapters"],
                         rf"^node1 {adapter} \(ethernet, [^()]*\) \| node2 {adapter} \([^()]*\)$")
        self.assertIn("adapters  " + notes["adapters"], self.done.stdout)

    def test_the_named_adapter_carries_the_bytes(self):
        with Cluster(2, rails=2, separate_rails=True) as cluster:
            cluster.set_rate("node2", "100mbit", adapter="eth1")
            for mpi, module, adapter in [("mpich", "mpi", "eth1"), ("openmpi", "mpi", "eth1"),
                                         ("mpich", "tcp", "eth1"), ("openmpi", "mpi", "eth0")]:
                notes = self.sweep_on(cluster, module, "--adapter", adapter, mpi=mpi)
                self.assert_carried(notes, adapter)
                self.assertNotIn("detour", notes)
                if adapter == "eth1":
                    self.assertLess(float(read_rows(self.folder / "rows.csv")[0]["mb_per_s"]), 13)

    def test_left_alone_the_mpi_chooses(self):
        with Cluster(2, rails=2) as cluster:
            notes = self.sweep_on(cluster)
            self.assertRegex(notes["adapters"], r"^node1 eth[01] .* \| node2 eth[01] ")
            self.assertNotIn("env UCX_NET_DEVICES", notes)
            self.assert_carried(self.sweep_on(cluster, variables=["UCX_NET_DEVICES=eth1"]), "eth1")

    def test_another_adapter_is_not_measured_in_its_place(self):
        with Cluster(2, rails=2) as cluster:
            self.sweep_on(cluster, "--adapter", "eth7", status=2)
            self.assert_said_once(self.done, "node1", '"eth7"', "eth0, eth1")
            self.sweep_on(cluster, "--adapter", "eth1", variables=["UCX_NET_DEVICES=eth0"],
                          status=2)
            self.assert_said_once(self.done, "UCX_NET_DEVICES is set")
            self.sweep_on(cluster, "tcp", "--adapter", "eth1", "--interface", "eth0")
            self.assert_said_once(self.done, "over eth0, which --adapter does not name")
            cluster.set_link("node2", False, "eth1")
            for mpi in "mpich", "openmpi":
                self.sweep_on(cluster, "--adapter", "eth1", mpi=mpi, status=3)
                self.assert_said_once(self.done, "eth1 on node2 is down")

    def test_ethernet_beside_an_idle_port_is_called_out(self):
        with Cluster(2) as cluster:
            Sysfs(cluster, "node2", self.folder).add_infiniband("mlx5_0")
            notes = self.sweep_on(cluster)
        self.assertEqual(notes["detour"], "the bytes of node2 went over eth0 (ethernet), "
                                          "while mlx5_0 (infiniband) stood idle")
        self.assert_said_once(self.done, "warning", notes["detour"])

    def test_shared_memory_between_hosts_is_called_out(self):
        with Cluster(2) as cluster:
            notes = self.sweep_on(cluster, variables=["UCX_TLS=sysv,cma,tcp,self"])
        self.assertEqual(notes["adapters"], "node1 none | node2 none")
        self.assert_said_once(self.done, "over no adapter", "2 of 2 hosts")

    def test_one_host_names_no_adapter(self):
        self.sweep(*SIZES, "-o", "rows.csv")
        self.assertNotIn("adapters", read_notes(self.folder / "rows.csv"))
