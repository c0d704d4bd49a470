"""The namespace cluster itself: links do what they are told, and nothing is left behind."""
import signal
import sys
import time
import unittest
from pathlib import Path

from harness import BRIEF, ROOT, Case, program, read_rows
from rigs.namespaces import Cluster, unavailable

COMMAND = ROOT / "scripts/netns-cluster"
# No port is open, so a host that can be reached refuses the connection.
KNOCK = """import socket, sys
try: socket.create_connection((sys.argv[1], 9), timeout=0.3)
except OSError as error: print(type(error).__name__)"""


@unittest.skipIf(unavailable(), unavailable())
class Namespaces(Case):
    def test_a_rate_limits_both_mpis(self):
        for mpi, link in ("mpich", "node2:in=40mbit"), ("openmpi", "node1:out=40mbit"):
            self.execute([COMMAND, "--mpi", mpi, "--link", link, "--", program(mpi), "sweep", "mpi",
                          "--pattern", "stream", "--window", "1", "--sizes", "256K", *BRIEF,
                          "-o", "rows.csv"])
            self.assertLess(float(read_rows(self.folder / "rows.csv")[0]["mb_per_s"]), 5.5)

    def test_a_delay_holds_back_each_way(self):
        self.execute([COMMAND, "--delay", "5", "--", program("mpich"), "sweep", "mpi",
                      "--sizes", "8", *BRIEF, "-o", "rows.csv"])
        self.assertGreater(float(read_rows(self.folder / "rows.csv")[0]["time_us"]), 5000)

    def test_cut_and_mend(self):
        def reaches(host, other):
            done = self.execute([*cluster.on(host), sys.executable, "-c", KNOCK, other])
            return "Refused" in done.stdout

        with Cluster(["a", "b", "c"]) as cluster:
            cluster.cut("a", "b")
            self.assertEqual([reaches("b", "a"), reaches("a", "c")], [False, True])
            cluster.mend("a")
            self.assertTrue(reaches("b", "a"))

    def test_each_adapter_has_its_own_link(self):
        def shown(host, entry):
            paths = [f"/sys/class/net/{adapter}/{entry}" for adapter in cluster.adapters]
            return self.execute([*cluster.on(host), "cat", *paths]).stdout.split()

        def reaches(host, address):
            done = self.execute([*cluster.on(host), sys.executable, "-c", KNOCK, address])
            return "Refused" in done.stdout

        for separate in False, True:
            with Cluster(2, rails=2, separate_rails=separate) as cluster:
                cluster.set_mtu("node2", 9000, "eth0")
                cluster.set_link("node2", False, "eth1")
                self.assertEqual(shown("node2", "mtu"), ["9000", "1500"])
                self.assertEqual(shown("node1", "operstate"), ["up", "up"])
                self.assertNotEqual(shown("node2", "operstate")[1], "up")
                self.assertEqual(reaches("node2", cluster.address("node1", "eth1")), not separate)
                cluster.set_link("node2", True, "eth1")
                self.assertEqual(shown("node2", "operstate"), ["up", "up"])

    def test_a_killed_run_leaves_nothing(self):
        process = self.start([COMMAND, "--hosts", "1", "--", "sh", "-c", "echo $$; exec sleep 600"])
        rank = Path("/proc", process.stdout.readline().strip())
        self.assertTrue((rank / "ns/net").exists())
        process.kill()
        # The pipes close only when the launcher has gone too.
        self.finish(process, -signal.SIGKILL)
        for _ in range(1000):
            if not (rank / "ns/net").exists():
                return
            time.sleep(0.01)
        self.fail("the rank outlived its cluster")

    def test_mistakes_are_named(self):
        for words, cause in [(["--link", "node9=1gbit"], "node9"), (["--rate", "fast"], "fast"),
                             (["--rate", "100Mbps"], "not a rate in bits"),
                             (["--link", "node2:eth1=1gbit"], 'no adapter "eth1"'),
                             (["--ranks-per-host", "0"], "at least 1 rank")]:
            self.assertIn(cause, self.execute([COMMAND, *words, "--", "true"], status=2).stderr)
