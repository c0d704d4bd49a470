"""The simulated cluster gives the known answers, and the planted faults' checker is strict."""
import csv
import itertools
import re
import unittest

from harness import BUILD, ROOT, Case, read_rows
from rigs import faults, opensm
from rigs.cabling import RATE, Hop
from rigs.designs import Design
from rigs.planted import KINDS, Planted, plant
from rigs.platform_xml import Spell
from rigs.simulated import command, dragonfly, leaf_and_spine, torus

needs_opensm = unittest.skipIf(opensm.unavailable(), opensm.unavailable())
ONCE = ["--samples", "1", "--repeats", "1"]


class Rig(Case):
    def sweep_pair(self, fabric, source, target, *arguments):
        for host in fabric.hosts:
            host.ranks = int(host in (source, target))
        words = command(fabric, self.folder, "sweep", *arguments, "-o", "out.csv",
                        library=BUILD / "simgrid/pipesweep.so")
        (self.folder / "hostfile").write_text(f"{source.name}\n{target.name}\n")
        self.execute(words)
        row, = read_rows(self.folder / "out.csv")
        return row

    def share(self, fabric, source, target):
        """Of 100 Gbit/s, to the nearest twentieth."""
        row = self.sweep_pair(fabric, source, target, "--sizes", "2M", "--pattern", "stream",
                              "--window", "2", *ONCE)
        return round(20e6 * float(row["mb_per_s"]) / RATE) / 20

    def latency_us(self, fabric, source, target):
        row = self.sweep_pair(fabric, fabric.hosts[source], fabric.hosts[target], "--sizes", "8",
                              *ONCE)
        return round(float(row["time_us"]), 1)

    def slow_pairs(self, routing):
        """Halves one direction of a cable, which must slow just the pairs routed over it."""
        fabric = leaf_and_spine([2, 2, 2], spines=2, routing=routing)
        cable = fabric.cable("leaf01:4")
        cable.down_rate /= 2
        hosts, routes = fabric.hosts, fabric.routes()
        pairs = [*itertools.product([0, 1, 4], [2, 3]), (2, 3), (3, 0), (3, 1), (0, 5)]
        shares = {(a, b): self.share(fabric, hosts[a], hosts[b]) for a, b in pairs}
        slow = {(a, b) for a, b in pairs if Hop(cable, False) in routes.between(hosts[a], hosts[b])}
        self.assertEqual(shares, {pair: 0.5 if pair in slow else 1 for pair in pairs})
        return slow

    def test_routes_by_destination(self):
        self.assertEqual(self.slow_pairs("destination"), {(0, 3), (1, 3), (4, 3)})

    def test_routes_by_hash_also_depend_on_the_source(self):
        self.assertTrue(self.slow_pairs("hash"))
        fabric = leaf_and_spine([16, 1], spines=2, routing="hash")
        routes, (*sources, target) = fabric.routes(), fabric.hosts
        self.assertEqual(len({routes.between(source, target)[0] for source in sources}), 2)

    @needs_opensm
    def test_routes_from_opensm_are_those_of_the_kept_tables(self):
        for engine in opensm.ENGINES:
            with self.subTest(engine):
                slow = self.slow_pairs(engine)
                table = (self.folder / "routes.txt").read_text().split("(leaf00):")[1]
                by_spine01 = {host for host in (2, 3)
                              if re.search(rf" (\d+) : .*'node000{host} ", table)[1] == "004"}
                self.assertEqual({b for a, b in slow if a == 0}, by_spine01)
                self.assertEqual(len(by_spine01), 1)

    @needs_opensm
    def test_a_missing_cable_is_routed_around(self):
        for routing in "destination", "hash", *opensm.ENGINES:
            with self.subTest(routing):
                fabric = leaf_and_spine([2] * 4, pods=[2, 2], spines=2, cores=2, routing=routing)
                cable = fabric.cable("leaf01:3")
                cable.missing = True
                paths = Design("three levels", fabric).paths.values()
                self.assertNotIn(cable, {hop.cable for hops in paths for hop in hops})
                self.assertEqual([self.latency_us(fabric, 2, other) for other in (3, 0, 7)],
                                 [1, 2, 3])

    @needs_opensm
    def test_the_tables_are_whole_with_64_lids(self):
        subnet = leaf_and_spine([30, 30], spines=2, routing="minhop").routes().subnet
        self.assertEqual({len(table) for table in subnet.ports.values()}, {60})

    def test_destinations_spread_evenly_over_parallel_cables_and_cores(self):
        fabric = leaf_and_spine([4] * 4, pods=[2, 2], spines=2, cables=2, cores=4)
        crossing = Design("three levels", fabric).crossing()
        self.assertEqual({len({b for _, b in pairs}) for hop, pairs in crossing.items()
                          if not hop.up}, {1})

    def test_meshes(self):
        ring = torus(leaf_and_spine([12], uplink_latency_s=1e-6), [6, 2])
        self.assertEqual([self.latency_us(ring, 0, other) for other in (1, 3, 5, 9)], [2, 4, 2, 5])
        fly = dragonfly(leaf_and_spine([2] * 4), 2, 1, 2, 2)
        self.assertEqual([self.latency_us(fly, 0, other) for other in (1, 2, 6)], [2, 2.5, 3.5])
        fly.hosts[6].receive_rate /= 2
        self.assertEqual(self.share(fly, fly.hosts[0], fly.hosts[6]), 0.5)

    def stream_ms(self, fabric, messages):
        """For messages that take 1 ms each at 1 MB/s."""
        row = self.sweep_pair(fabric, *fabric.hosts, "--sizes", "984", "--pattern", "stream",
                              "--window", "1", "--samples", "1", "--repeats", messages)
        return float(row["time_us"]) / 1000

    def test_a_link_is_slow_only_during_its_spell(self):
        for spell, time_ms in (Spell(0.5, 0, 99), 2), (Spell(0.5, 0, 1e-4), 1), \
                (Spell(0.5, 99, 100), 1):
            fabric = leaf_and_spine([2], rate=1e6)
            fabric.spells.append((fabric.hosts[1], spell))
            self.assertAlmostEqual(self.stream_ms(fabric, 10) / time_ms, 1, delta=0.03)

    def test_dips_recur_for_good(self):
        # Half the time one link dips, to 0.4 on average; the stream's two are half of the links.
        # The list of dips lasts for 10 s, and the sample for 40 s.
        fabric = leaf_and_spine([2], rate=1e4)
        fabric.dip_gap_s = 0.01
        self.assertAlmostEqual(100 / self.stream_ms(fabric, 400), 0.85, delta=0.03)

    @needs_opensm
    def test_simulate_keeps_the_files(self):
        self.execute([ROOT / "scripts/simulate", "--leaves", "2,2,1", "--spines", "2", "--newer",
                      "1", "--uplink-rate", "100Gb/s", "--routing", "ftree", "--set",
                      "leaf01:4.state=1x", "--set", "leaf02:2.state=missing", "--coarse", "--write",
                      "kept"])
        found = (self.folder / "kept/ibnetdiscover.txt").read_text()
        self.assertEqual([found.count(kind) for kind in ("1xEDR", "4xHDR", "4xEDR")], [2, 2, 16])
        self.assertRegex(found, r'\[4\].*"spine01".* 1xEDR')
        self.assertIn("SwitchName=top Switches=leaf00,leaf01,leaf02\n",
                      (self.folder / "kept/topology.conf").read_text())

    def test_simulate_refuses_what_it_cannot_build(self):
        for *words, saying in (["--set", "leaf00:3.rate=1Gb/s", "leaf00:17"],
                               ["--set", "leaf00.rate=1Gb/s", 'no "rate"'],
                               ["--pods", "2,2", "hold 4 leaves"],
                               ["--hosts", "32", "--set", "leaf01:17.state=missing", "no cable"]):
            done = self.execute([ROOT / "scripts/simulate", *words, "--write", "kept"], status=2)
            self.assertIn(saying, done.stderr)


class Checker(Case):
    LEAF = "node0002 node0003"
    CABLE = "leaf01 port 4 to spine01 port 2"

    def words(self, planted, *findings, drained="", status=1):
        """Each finding is its kind, subject and element, and fails."""
        out = self.folder / "out"
        out.mkdir(exist_ok=True)
        with open(out / "findings.csv", "w", newline="") as file:
            csv.writer(file).writerows([["severity", "kind", "subject", "element"],
                                        ["warn", "fabric", "", ""],
                                        *(["fail", *finding] for finding in findings)])
        (out / "drain.txt").write_text(drained)
        return {error.partition(":")[0] for error in planted.errors(self.folder, status)}

    def slow_cable(self, leaves, topology):
        design = Design("two levels", leaf_and_spine([2] * leaves, spines=2), topology)
        cable = design.fabric.cable("leaf01:4")
        cable.slow(0.5)
        hops = [Hop(cable, True), Hop(cable, False)]
        return Planted("slow cable", design,
                       [faults.locate(design, "slow cable", hops, [faults.element(cable)])])

    def test_a_sound_fabric(self):
        sound = plant(0)
        self.assertEqual(self.words(sound, status=0), set())
        self.assertEqual(self.words(sound, status=3), {"status"})
        self.assertEqual(self.words(sound, ("host", "node0001", ""), drained="node0001\n"),
                         {"status", "blamed", "drained"})

    def test_a_host(self):
        planted = plant(KINDS.index("slow host"))
        host, = planted.drain
        self.assertEqual(self.words(planted, ("host", host, ""), drained=host), set())
        self.assertEqual(self.words(planted, ("host", host, "")), {"missed"})
        self.assertEqual(self.words(planted, status=0), {"missed", "status"})

    def test_a_cable_without_routes_is_its_leaf(self):
        planted, leaf = self.slow_cable(3, "none"), ("group", self.LEAF, "leaf01")
        self.assertEqual(self.words(planted, leaf), set())
        self.assertEqual(self.words(planted, leaf, leaf, leaf), {"repeated"})
        self.assertEqual(self.words(planted, leaf, drained="node0003"), {"drained"})
        for wrong in ("fabric", "", ""), ("group", "node0000 node0001", "leaf00"):
            self.assertEqual(self.words(planted, wrong), {"misplaced", "blamed"})
        self.assertEqual(self.words(self.slow_cable(2, "none"), ("fabric", "", "")), set())

    def test_a_cable_with_routes_is_exactly_that(self):
        planted, leaf = self.slow_cable(3, "routes"), ("group", self.LEAF, "leaf01")
        cable = ("cable", self.LEAF, self.CABLE)
        either = ("cable", self.LEAF, f"leaf00 port 4 to spine01 port 1 or {self.CABLE}")
        self.assertEqual(self.words(planted, cable, leaf), set())
        self.assertEqual(self.words(planted, leaf), {"misplaced"})
        self.assertEqual(self.words(planted, either), {"misplaced", "blamed"})
        self.assertEqual(self.words(self.slow_cable(2, "routes"), either), set())

    @needs_opensm
    def test_a_seed_gives_the_same_fabric_and_faults(self):
        for kind in "two cables", "short pod":
            first, second = (plant(KINDS.index(kind), most_hosts=24) for _ in range(2))
            self.assertEqual((str(first), first.faults), (str(second), second.faults))
            self.assertEqual(self.words(first, status=0), {"missed", "status"})
