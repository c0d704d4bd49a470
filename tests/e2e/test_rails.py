"""accept on hosts with several adapters, and what the adapters add to a verdict."""
import csv
import json
import unittest

from harness import program
from rigs.cabling import RATE
from rigs.namespaces import Cluster, unavailable
from rigs.simulated import as_rails, leaf_and_spine
from rigs.sysfs import Sysfs
from test_accept import LEAN, Acceptance, Simulation


def railed(hosts=4, rails=2, **options):
    """A leaf for each rail."""
    return as_rails(leaf_and_spine([hosts] * rails, variation=0.01, **options), rails)


def slow(host, share):
    host.send_rate *= share
    host.receive_rate *= share


class Evidence(Acceptance):
    def named(self, severity="fail", folder="out"):
        return [(row["subject"], row["element"]) for row in self.rows("findings.csv", folder)
                if row["severity"] == severity]

    def evidence(self, folder="out"):
        return "\n".join(row["evidence"] for row in self.rows("findings.csv", folder))

    def edit(self, name, change, folder="out"):
        """`change` alters a row, or drops it by returning True."""
        rows = self.rows(name, folder)
        with open(self.folder / folder / name, "w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(row for row in rows if not change(row))


class Rails(Simulation, Evidence):
    def test_each_rail_is_judged_and_then_all_together(self):
        done = self.accept(railed(), *LEAN, "--line-rate", "100Gb/s")
        self.assertEqual(self.rows("findings.csv"), [])
        rows = self.rows("links.csv")
        self.assertEqual(list(dict.fromkeys(row["rail"] for row in rows)), ["0", "1", "all"])
        for row in rows[-2:]:
            self.assertAlmostEqual(float(row["mb_per_s"]) * 1e6 / RATE, 2, delta=0.1)
        self.assertEqual(self.pipesweep("judge", "out").stdout, done.stdout)
        self.assertIn("judge its folder", self.pipesweep("judge", "out/links.csv", status=3).stdout)

    def test_each_slow_adapter_is_named_and_its_host_drained_once(self):
        fabric = railed(5, 3)
        slow(fabric.host("node0002/eth1"), 0.8)
        slow(fabric.host("node0002/eth2"), 0.5)
        self.accept(fabric, *LEAN, status=1)
        self.assertEqual(self.named(), [("node0002", "eth2"), ("node0002", "eth1")])
        self.assertEqual(self.drained(), ["node0002"])
        self.assertIn('"eth1"', json.dumps(json.loads(
            (self.folder / "out/verdict.json").read_text())["findings"]))
        for scope in ["--screen"], ["--host", "node0002"]:
            self.accept(fabric, *LEAN, *scope, folder=scope[0][2:], status=1)
            self.assertEqual(self.named(folder=scope[0][2:]), self.named())
        self.accept(fabric, *LEAN, "--host", "node0001", folder="other")

    def test_a_baseline_holds_each_rail_to_its_own_figures(self):
        def with_second_rail(share):
            fabric = railed()
            for host in fabric.leaves[1].hosts:
                slow(host, share)
            return fabric

        self.assertIn("only 50% on eth1",
                      self.accept(with_second_rail(0.5), *LEAN, folder="uneven", status=3).stdout)
        self.accept(with_second_rail(0.5), *LEAN, "--line-rate", "50Gb/s", folder="before")
        self.accept(with_second_rail(0.5), *LEAN, "--baseline", "before", folder="same")
        done = self.accept(with_second_rail(0.4), *LEAN, "--baseline", "before", status=1)
        self.assertRegex(self.evidence(), "eth1.*baseline|baseline.*eth1")
        self.assertEqual(self.drained(), [])
        self.assertEqual(self.pipesweep("judge", "out", status=1).stdout, done.stdout)
        self.accept(leaf_and_spine([4]), *LEAN, folder="single")
        self.assertIn("launch both alike", self.pipesweep(
            "judge", "same", "--baseline", "single", status=3).stdout)

    def test_a_host_that_lacks_an_adapter_fails_unless_others_are_built_so(self):
        fabric = railed(7)
        fabric.host("node0001/eth0").ranks = 0
        self.accept(fabric, *LEAN, status=1)
        self.assertEqual(self.named() + self.named("warn"), [("node0001", "")])
        self.assertIn("it has 1 adapter, the others 2", self.evidence())
        self.accept(fabric, *LEAN, "--line-rate", "100Gb/s", "--line-rate", "node0001=99Gb/s",
                    folder="listed")
        for name in "node0002/eth0", "node0003/eth0":
            fabric.host(name).ranks = 0
        self.assertIn("more adapters than node[0001-0003]",
                      self.accept(fabric, *LEAN, folder="several", status=3).stdout)

    def test_an_adapter_without_a_partner_is_not_passed(self):
        fabric = railed()
        for host in fabric.leaves[1].hosts[1:]:
            host.ranks = 0
        self.assertIn("not every adapter of node0000", self.accept(fabric, *LEAN, status=3).stdout)

    def test_adapters_that_are_slow_only_together(self):
        def narrowed(*hosts):
            fabric = railed(5)
            for host in hosts:
                fabric.bottlenecks[f"node{host:04}"] = 1.3 * RATE
            return fabric

        self.accept(narrowed(), *LEAN, folder="sound")
        for host in 0, 2:
            self.accept(narrowed(host), *LEAN, folder=f"one{host}", status=1)
            self.assertEqual(self.named(folder=f"one{host}") + self.named("warn", f"one{host}"),
                             [(f"node{host:04}", "")])
        self.assertIn("one at a time", self.evidence("one2"))
        self.accept(narrowed(1, 3), *LEAN, folder="two", status=1)
        self.assertEqual(self.drained("two"), ["node0001", "node0003"])
        self.accept(narrowed(2), *LEAN, "--baseline", "one2", folder="again", status=1)
        self.accept(narrowed(*range(5)), *LEAN)
        self.assertRegex(self.evidence(), r"adapters carry 6\d% of")
        self.accept(narrowed(*range(5)), *LEAN, "--baseline", "sound", folder="worse", status=1)
        self.assertEqual(self.findings(folder="worse"), [("fabric", "")])

    def test_neither_a_generation_nor_narrow_uplinks_drain_a_host_together(self):
        fabric = railed(8, newer=[4, 5, 6, 7, 12, 13, 14, 15])
        fabric.bottlenecks = {f"node{host:04}": 1.5 * RATE for host in range(4)}
        self.accept(fabric, *LEAN, "--line-rate", "100Gb/s", "--line-rate",
                    "node[0004-0007]=200Gb/s")

        fabric = leaf_and_spine([8, 8, 2], uplink_rate=1.2 * RATE)
        for number, host in enumerate(fabric.hosts):
            host.name = f"node{number // 2:04}/eth{number % 2}"
        self.accept(fabric, *LEAN, folder="all")
        self.accept(fabric, *LEAN, "--screen", folder="screen", status=3)
        self.assertEqual(self.drained("screen"), [])

    def test_a_host_whose_adapters_were_not_shown_sound_together_is_no_pass(self):
        fabric = as_rails(leaf_and_spine([3, 3, 1] * 2), 2)
        self.accept(fabric, *LEAN, folder="sound")
        fabric.bottlenecks["node0006"] = 1.1 * RATE
        self.assertIn("whether it is the host", self.accept(fabric, *LEAN, status=3).stdout)
        self.assertEqual(self.drained(), [])
        done = self.accept(railed(), *LEAN, "--line-rate", "100Gb/s", "--line-rate",
                           "node0001=99Gb/s", folder="unmatched", status=3)
        self.assertIn("node0001 were not tried together", done.stdout)

    def test_a_run_resumes_on_any_rail_but_only_with_the_same_rails(self):
        fabric = railed()
        self.accept(fabric, *LEAN)
        whole = (self.folder / "out/links.csv").read_text()
        for mark in ",1,ok\n", ",all,ok\n":
            self.interrupt((self.folder / "out/links.csv").read_text().index(mark) + 3)
            self.pipesweep("judge", "out", status=3)
            self.assertIn("launch it alike",
                          self.accept(leaf_and_spine([4]), "--resume", status=2).stderr)
            self.accept(fabric, "--resume")
            self.assertEqual(len(self.rows("links.csv")), whole.count("\n") - 1)

    def test_a_soak_test_goes_round_the_rails(self):
        self.accept(railed(3), *LEAN, "--duration", "0.1")
        passes = list(dict.fromkeys((row["pass"], row["rail"]) for row in self.rows("links.csv")))
        self.assertEqual(passes[:6], [(number, rail) for number in "12"
                                      for rail in ("0", "1", "all")])

    def test_each_rail_takes_its_own_ports_from_ibnetdiscover(self):
        fabric = leaf_and_spine([3] * 6, spines=3, routing="ftree")
        fabric.cable("leaf04:5").slow(0.6)
        fabric.write(self.folder)
        listing = (self.folder / "ibnetdiscover.txt").read_text()
        for number in range(18):
            listing = listing.replace(f'"node{number:04} mlx5_0"',
                                      f'"node{number % 9:04} eth{number // 9}"')
        (self.folder / "cables.txt").write_text(listing)
        (self.folder / "tables.txt").write_text((self.folder / "routes.txt").read_text())
        self.accept(as_rails(fabric, 2), *LEAN, "--topology", "cables.txt", "--routes",
                    "tables.txt", status=1)
        (subject, element), = self.named()
        self.assertEqual(subject, "node0003 node0004 node0005")
        self.assertIn("leaf04 port 5", element)

    def test_per_rank_drains_the_host(self):
        fabric = leaf_and_spine([4], ranks_per_host=[2], variation=0.01)
        self.accept(fabric, *LEAN, "--per-rank", "--line-rate", "100Gb/s", folder="sound")
        self.assertEqual(self.rows("findings.csv", "sound"), [])
        slow(fabric.host("node0002"), 0.7)
        self.accept(fabric, *LEAN, "--per-rank", status=1)
        self.assertEqual((self.findings(), self.drained()), ([("host", "node0002")], ["node0002"]))


class Causes(Simulation, Evidence):
    """Simulated readings, with the adapters.csv that InfiniBand hosts would have given."""
    SOUND = {"kind": "infiniband", "gbit_per_s": 100, "mtu": 4096, "firmware": "20.31.1014",
             "pcie_gt_per_s": 16, "pcie_lanes": 16, "pcie_max_gt_per_s": 16, "pcie_max_lanes": 16,
             "sent_bytes": 10**9, "received_bytes": 10**9, "rail_bytes": 10**9, "stray_bytes": 0,
             "state_after": "up", "full_counters": ""}

    def measure(self, fabric):
        self.accept(fabric, "--sizes", "8,1M", *LEAN[2:], status=None)
        self.measured = self.rows("adapters.csv")

    def judge(self, status, everywhere={}, stream="stdout", **odd):
        """The odd port is eth1 of node0002."""
        rows = iter(self.measured)
        self.edit("adapters.csv", lambda row: row.update(
            {**next(rows), **self.SOUND, **everywhere,
             **(odd if (row["host"], row["adapter"]) == ("node0002", "eth1") else {})}))
        return getattr(self.pipesweep("judge", "out", status=status), stream)

    def test_a_slow_adapter_gets_its_cause(self):
        fabric = railed()
        slow(fabric.host("node0002/eth1"), 0.5)
        self.measure(fabric)
        for odd, cause in [({"pcie_lanes": 8}, "PCIe x8 of x16"),
                           ({"pcie_gt_per_s": 8}, "PCIe at 8 of 16 GT/s"),
                           ({"gbit_per_s": 50}, "port at 50 Gb/s, the others at 100"),
                           ({"mtu": 1024}, "MTU 1024, the others 4096"),
                           ({"symbol_errors": 412}, "412 symbol errors during the run")]:
            self.assertIn(cause, self.judge(1, **odd))
            self.assertEqual(self.named() + self.named("warn"), [("node0002", "eth1")])

    def test_what_a_fast_port_shows(self):
        self.measure(railed())
        self.assertIn("ports' own", self.judge(0))
        self.assertEqual(self.rows("findings.csv"), [])
        for odd, text in [({"symbol_errors": 1}, "1 symbol error during"),
                          ({"full_counters": "symbol_errors"}, "needs a reset"),
                          ({"firmware": "20.28.1"}, "firmware 20.28.1, the others 20.31.1014")]:
            self.assertIn(text, self.judge(0, **odd))
            self.assertEqual(self.named("warn"), [("node0002", "eth1")])
        self.assertIn("went down", self.judge(1, link_downs=1))
        self.assertEqual(self.drained(), ["node0002"])
        self.assertIn("node0002 did not keep", self.judge(3, stray_bytes=10**9))
        self.assertIn("node0002 did not keep", self.judge(3, sent_bytes=42))
        self.assertIn("over no adapter", self.judge(3, {"sent_bytes": 9, "received_bytes": 9}))
        self.assertIn("count no bytes", self.judge(0, {"full_counters": "sent_bytes"}))
        self.assertIn("not a host of this run", self.judge(2, host="other", stream="stderr"))
        self.edit("adapters.csv", lambda row: row["host"] == "other")
        self.assertIn("rows are missing", self.pipesweep("judge", "out", status=2).stderr)

    def test_a_port_s_own_rate_is_the_line_rate(self):
        self.measure(railed())
        self.assertIn("PCIe x8 of x16", self.judge(1, {"gbit_per_s": 200, "pcie_lanes": 8}))
        self.assertEqual(self.findings(), [("fabric", "")] * 2)
        self.pipesweep("judge", "out", "--line-rate", "100Gb/s")
        self.judge(0, {"gbit_per_s": 200, "pcie_gt_per_s": 8, "pcie_max_gt_per_s": 8})
        self.judge(0, {"gbit_per_s": 200, "kind": "ethernet"})
        self.judge(0)
        self.edit("adapters.csv", lambda row: row.update(
            {"gbit_per_s": 200} if row["adapter"] == "eth0" else {}))
        self.pipesweep("judge", "out", status=1)
        self.assertIn("on rail eth1", self.evidence())


@unittest.skipIf(unavailable(), unavailable())
class Namespaces(Evidence):
    # Wide, since a test must also pass on a busy machine. scripts/bench has the defaults.
    OPTIONS = ["--sizes", "32K", "--tolerance", "40", "--warning", "40", "--timeout", "20",
               "--samples", "2", "--repeats", "1"]

    def accept(self, launcher, *options, folder="out", status=0):
        return self.execute([*launcher, program("openmpi" if "mpiexec.openmpi" in launcher else
                                                "mpich"),
                             "accept", *self.OPTIONS, "-o", folder, *options], status=status)

    def test_the_slow_adapter_is_named_with_its_cause_on_both_mpis(self):
        with Cluster(3, rate="150mbit", rails=2) as cluster:
            cluster.set_rate("node2", "45mbit", adapter="eth1")
            cluster.set_mtu("node2", 9000, "eth1")
            for mpi in "mpich", "openmpi":
                done = self.accept(cluster.launcher(mpi, 2), folder=mpi, status=1)
                self.assertEqual(self.named(folder=mpi), [("node2", "eth1")], done.stdout)
                self.assertIn("MTU 9000, the others 1500", done.stdout)
                self.assertNotIn("incomplete", done.stdout)

    def test_one_rank_a_host_passes_only_the_adapter_that_was_chosen(self):
        given = ["--line-rate", "150Mb/s", "--line-share", "50"]
        with Cluster(2, rate="150mbit", rails=2) as cluster:
            done = self.accept(cluster.launcher(), *given, status=3)
            self.assertIn("--ntasks-per-node=2", done.stdout)
            cluster.set_rate("node2", "40mbit", adapter="eth0")
            self.accept(cluster.launcher(), *given, "--adapter", "eth1", folder="chosen")
            self.accept(cluster.launcher(), *given, "--adapter", "eth0", folder="slow", status=1)

    def test_a_port_that_is_down_fails_its_host(self):
        with Cluster(3, rate="150mbit", rails=2) as cluster:
            cluster.set_link("node2", False, "eth1")
            done = self.accept(cluster.launcher("openmpi", 2), status=1)
        self.assertEqual(self.named(), [("node2", "eth1")], done.stdout)

    def test_a_port_that_stalls_the_run_fails_when_it_is_resumed(self):
        options = ["--sizes", "32K", "--timeout", "3", "--line-rate", "10Mb/s", "--tolerance",
                   "90", "-o", "out"]
        with Cluster(2, rate="40mbit") as cluster:
            command = [*cluster.launcher(), program(), "accept", *options]
            process = self.start([*command, "--duration", "3"])
            self.await_rows(process)
            cluster.set_link("node2", False)
            for line in process.stderr:
                if "stalled" in line:
                    break
            cluster.set_link("node2", True)
            self.finish(process, None)
            done = self.execute([*command, "--resume"], status=1)
        self.assertEqual(self.named(), [("node2", "eth0")], done.stdout)
        self.assertNotIn("incomplete", done.stdout)

    def test_an_idle_rdma_port_is_no_pass_and_its_counters_are_read(self):
        with Cluster(2, rate="200mbit") as cluster:
            ports = [Sysfs(cluster, host, self.folder).add_infiniband("mlx5_0")
                     for host in cluster.hosts]
            ports[1].set({"counters/symbol_error": 7})
            command = [*cluster.launcher(), program(), "accept", "--sizes", "1M", "--line-rate",
                       "50Mb/s"]
            done = self.execute([*command, "-o", "idle"], status=3)
            self.assertIn("while an RDMA port stood idle", done.stdout)
            self.execute([*command, "--adapter", "eth0", "-o", "chosen"])

            process = self.start([*command, "--duration", "3", "-o", "out"])
            self.await_rows(process)
            ports[1].set({"counters/symbol_error": 419, "counters/link_downed": 1})
            done = self.finish(process, 1)
        self.assertIn("412 symbol errors during the run", done.stdout)
        self.assertEqual(self.named(), [("node2", "mlx5_0")])
