"""accept on simulated fabrics, on local ranks with injected faults, and on namespaces."""
import re
import shutil
import signal
import socket
import time
import unittest

from harness import BUILD, ROOT, Case, program, read_rows
from rigs import simulated
from rigs.namespaces import Cluster, unavailable
from rigs.platform_xml import Spell
from rigs.simulated import leaf_and_spine

LEAN = ["--sizes", "8,256K", "--repeats", "1", "--samples", "1"]


class Acceptance(Case):
    def rows(self, name, folder="out"):
        return read_rows(self.folder / folder / name)

    def findings(self, severity="fail", folder="out"):
        return [(row["kind"], row["subject"]) for row in self.rows("findings.csv", folder)
                if row["severity"] == severity]

    def drained(self, folder="out"):
        return (self.folder / folder / "drain.txt").read_text().splitlines()

    def interrupt(self, kept_bytes, folder="out"):
        links = self.folder / folder / "links.csv"
        links.write_bytes(links.read_bytes()[:kept_bytes])
        run = self.folder / folder / "run.csv"
        run.write_text(run.read_text().replace("finished,yes", "finished,no"))

    def await_rows(self, process):
        links = self.folder / "out/links.csv"
        while process.poll() is None and not (links.exists() and links.read_text().count("\n") > 1):
            time.sleep(0.01)


class Simulation(Acceptance):
    def command(self, fabric, *arguments):
        return simulated.command(fabric, self.folder, "accept", *arguments,
                                 library=BUILD / "simgrid/pipesweep.so")

    def accept(self, fabric, *arguments, folder="out", status=0):
        return self.execute(self.command(fabric, "-o", folder, *arguments), status=status)


class Simulated(Simulation):
    def test_opensm_s_fat_tree_passes_or_has_its_slow_cable_named(self):
        fabric = leaf_and_spine([3, 3, 3], spines=3, routing="ftree", variation=0.02, seed=1)
        given = [*LEAN, "--topology", "ibnetdiscover.txt", "--routes", "routes.txt",
                 "--line-rate", "100Gb/s", "--blocking", "1:1"]
        done = self.accept(fabric, *given, folder="sound")
        self.assertEqual(self.rows("findings.csv", "sound"), [])
        self.assertIn("9 of 9 cables", done.stdout)
        self.assertIn("oversubscription 1.0:1", done.stdout)

        fabric.cable("leaf01:5").slow(0.75)
        for folder, scope in ("screen", ["--screen"]), ("out", []):
            done = self.accept(fabric, *given, *scope, folder=folder, status=1)
            self.assertEqual([(row["kind"], row["element"], row["subject"])
                              for row in self.rows("findings.csv", folder)],
                             [("cable", "leaf01 port 5 to spine01 port 2",
                               "node0003 node0004 node0005")])
            self.assertEqual(self.drained(folder), [])
        self.assertEqual(self.pipesweep("judge", "out", "--topology", "ibnetdiscover.txt",
                                        status=1).stdout, done.stdout)
        lines = (self.folder / "out/links.csv").read_text().splitlines(True)
        (self.folder / "unfinished.csv").write_text(
            lines[0] + "".join(line for line in lines if ",pairs," in line))
        self.assertIn("yet to be tried", self.pipesweep("judge", "unfinished.csv", status=3).stdout)
        for name in "ibnetdiscover.txt", "routes.txt":
            (self.folder / name).unlink()
        self.assertEqual(self.pipesweep("judge", "out", status=1).stdout, done.stdout)
        self.assertIn("leaf01 port 5", (self.folder / "out/report.html").read_text())

    def test_uplinks_are_held_to_the_design_and_the_baseline(self):
        done = self.accept(leaf_and_spine([4, 4], oversubscription=2), *LEAN, folder="before")
        self.assertIn("oversubscribed 2.0:1", done.stdout)
        self.pipesweep("judge", "before", "--blocking", "2:1")
        self.assertEqual(self.rows("findings.csv", "before"), [])
        self.assertIn("shown to carry enough",
                      self.pipesweep("judge", "before", "--blocking", "1:1", status=3).stdout)
        narrower = leaf_and_spine([4, 4], oversubscription=3)
        for folder, given in ("a", ["--baseline", "before"]), ("b", ["--blocking", "2:1"]):
            self.accept(narrower, *LEAN, *given, folder=folder, status=1)
            self.assertEqual(self.findings(folder=folder), [("fabric", "")])
            self.pipesweep("judge", folder, status=1)

    def test_a_long_way_meets_its_line_rate(self):
        self.accept(leaf_and_spine([2], latency_s=50e-6), "--sizes", "4M", "--line-rate", "100Gb/s")
        self.assertGreater(min(float(row["mb_per_s"]) for row in self.rows("links.csv")), 12000)

    def test_defaults_measure_every_pair_with_one_rank_a_host(self):
        fabric = leaf_and_spine([5], ranks_per_host=(2, 1), round_robin=True)
        fabric.host("node0003").receive_rate /= 2
        done = self.accept(fabric, status=1)
        rows = [row for row in self.rows("links.csv") if row["phase"] == "pairs"]
        self.assertEqual(len({(row["src"], row["dst"], row["bytes"]) for row in rows}), 5 * 4 * 3)
        self.assertEqual((len(rows), len({row["round"] for row in rows})), (5 * 4 * 3, 5))
        for row in rows:
            rate = 6250 if row["dst"] == "node0003" else 12500
            self.assertAlmostEqual(float(row["time_us"]) / (int(row["bytes"]) / rate + 1), 1,
                                   delta=0.02)
        self.assertEqual([row["direction"] for row in self.rows("findings.csv")], ["receive"])
        self.assertEqual(self.drained(), ["node0003"])
        self.assertIn("uniformly slow fabric would pass", done.stdout)
        self.assertEqual(self.pipesweep("judge", "out", status=1).stdout, done.stdout)

    def test_screen_and_one_host(self):
        fabric = leaf_and_spine([8, 8, 8], oversubscription=4)
        fabric.host("node0012").send_rate *= 0.85
        done = self.accept(fabric, "--screen", *LEAN, status=1)
        self.assertEqual(self.drained(), ["node0012"])
        self.assertIn("did not cover", done.stdout)
        self.assertLessEqual(int(self.rows("links.csv")[-1]["round"]), 8 + 6)
        self.accept(fabric, "--host", "node0012", *LEAN, folder="bad", status=1)
        self.assertEqual(self.drained("bad"), ["node0012"])
        self.accept(fabric, "--host", "node0011", *LEAN, folder="good")
        done = self.accept(fabric, "--host", "node12", folder="typo", status=2)
        self.assertIn('"node12" is not among', done.stderr)

    def test_baseline(self):
        self.accept(leaf_and_spine([3, 3]), *LEAN, folder="before")
        slower = leaf_and_spine([3, 3], rate=10e9)
        self.accept(slower, *LEAN, "--baseline", "before", status=1)
        self.assertEqual((self.findings(), self.drained()), ([("fabric", "")], []))
        shutil.rmtree(self.folder / "before")
        self.pipesweep("judge", "out", status=1)

    def test_a_short_cut_in_the_baseline_vouches_for_nothing(self):
        self.accept(leaf_and_spine([4, 4], oversubscription=2), *LEAN, folder="sound")
        narrow = leaf_and_spine([4, 4], oversubscription=3)
        for name, given in ("a", ["--blocking", "2:1"]), ("b", ["--baseline", "sound"]):
            self.accept(narrow, *LEAN, *given, folder=name, status=1)
            self.accept(narrow, *LEAN, "--baseline", name, folder=name + "2", status=1)
            self.pipesweep("judge", name + "2", status=1)
            self.pipesweep("judge", "sound", "--baseline", name)

    def test_a_fault_that_ibnetdiscover_showed_takes_it_to_clear(self):
        fabric = leaf_and_spine([3, 3], spines=3, routing="ftree")
        self.accept(fabric, *LEAN, "--topology", "ibnetdiscover.txt", folder="sound")
        cabling = (self.folder / "ibnetdiscover.txt").read_text()
        (self.folder / "narrow.txt").write_text(
            re.sub(r"(?m)^(\[.*node0001.*|\[1\].*\blid 2 .*)4x", r"\g<1>1x", cabling))
        self.accept(fabric, *LEAN, "--topology", "narrow.txt", folder="failed", status=1)
        done = self.accept(fabric, *LEAN, "--baseline", "failed", status=3)
        self.assertIn("failed on what ibnetdiscover showed", done.stdout)
        self.pipesweep("judge", "out", status=3)
        self.pipesweep("judge", "sound", "--baseline", "failed")

    def test_a_criterion_that_misses_its_hosts_or_sizes_is_no_pass(self):
        self.accept(leaf_and_spine([2, 2]), *LEAN, folder="small")
        fabric = leaf_and_spine([8, 8], oversubscription=2)
        self.assertIn("oversubscribed", self.accept(fabric, *LEAN, "--baseline", "small").stdout)
        for cause, given in (
                ("no bandwidth at these", ["--baseline", "small", "--sizes", "8,128K"]),
                ("not for node0006", ["--baseline", "small", "--host", "node0006"]),
                ("lists none", ["--line-rate", "100Gb/s", "--line-rate", "node[4-7]=200Gb/s"])):
            done = self.accept(fabric, *given, *([] if "--sizes" in given else LEAN), folder=cause,
                               status=3)
            self.assertIn(cause, done.stdout)

    def test_a_soak_test_is_resumed_with_its_own_hosts_and_format(self):
        self.accept(leaf_and_spine([4]), "--duration", "10ms", *LEAN)
        self.interrupt(None)
        self.assertIn("has missed the passes",
                      self.accept(leaf_and_spine([5]), "--resume", status=2).stderr)
        shutil.copytree(ROOT / "tests/e2e/data/accept-v1", self.folder / "v1")
        self.interrupt(None, "v1")
        done = self.accept(leaf_and_spine([3, 3, 3]), "--resume", folder="v1", status=1)
        self.assertEqual(self.pipesweep("judge", "v1", status=1).stdout, done.stdout)

    def test_two_hosts_need_another_yardstick(self):
        self.assertIn("nothing to judge by", self.accept(leaf_and_spine([2]), status=3).stdout)
        self.pipesweep("judge", "out", "--line-rate", "100Gb/s")
        self.pipesweep("judge", "out", "--line-rate", "200Gb/s", status=1)

    def test_a_soak_test_tells_when(self):
        fabric = leaf_and_spine([6])
        fabric.spells.append((fabric.host("node0002"), Spell(0.5, 0.08, 0.14)))
        done = self.accept(fabric, "--duration", "200ms", *LEAN, status=1)
        finding = self.rows("findings.csv")[0]
        self.assertEqual(self.findings(), [("host", "node0002")])
        self.assertAlmostEqual(float(finding["first_s"]), 0.08, delta=0.025)
        self.assertAlmostEqual(float(finding["last_s"]), 0.14, delta=0.03)
        self.assertEqual(self.pipesweep("judge", "out", status=1).stdout, done.stdout)

    def test_resume_matches_hosts_by_name(self):
        fabric = leaf_and_spine([6])
        self.accept(fabric, *LEAN)
        before = (self.folder / "out/links.csv").read_text()
        self.assertIn("not empty", self.accept(fabric, *LEAN, status=2).stderr)
        self.interrupt(None)
        self.assertIn("has the sizes", self.accept(fabric, "--resume", "--sizes", "8",
                                                   status=2).stderr)
        self.assertEqual((self.folder / "out/links.csv").read_text(), before)

        self.interrupt(before.index(",pairs,1,3,"))
        fabric.leaves[0].hosts.reverse()
        fabric.host("node0004").ranks = 0
        self.assertIn("node0004", self.accept(fabric, "--resume", status=3).stdout)
        self.assertEqual(self.drained(), [])
        fabric.host("node0004").ranks = 1
        self.accept(fabric, "--resume")
        self.assertEqual(len(self.rows("links.csv")), 6 * 5 * 2)
        self.assertEqual(self.rows("findings.csv"), [])


class LocalRanks(Acceptance):
    def ranks(self, *arguments, fault=None):
        # No control message has 7 bytes, so a fault at that size hits only the measurement.
        return self.launched("accept", "--per-rank", "--sizes", "7,64K", "--repeats", "1", "-o",
                             "out", *arguments, ranks=4, mpi="openmpi", fault=fault)

    def test_one_host_is_no_network(self):
        done = self.execute(self.launched("accept", "-o", "out"), status=3)
        self.assert_said_once(done, "no network was tested", "--per-rank")
        self.assertFalse((self.folder / "out").exists())

    def test_corrupt_data_fails_its_receiver(self):
        done = self.execute(self.ranks("--tolerance", "99.9", fault="flip,2,7,3"), status=1)
        self.assertIn("corrupt data", done.stdout)
        self.assertRegex(done.stdout, r"seen on \S+:2")
        self.assertEqual(self.drained(), [socket.gethostname()])

    def test_a_stall_names_both_ends_and_resumes(self):
        # The first round of four ranks is 0 with 3, and 1 with 2; its windows get through.
        stalling = self.ranks("--timeout", "4", "--tolerance", "99.9", fault="stall,1,65536,120")
        done = self.execute(stalling, status=3)
        self.assertRegex(done.stderr, r"rank 3 on .*stalled.*with rank 1")
        self.assertIn(["1", "3"], [sorted(re.findall(r":(\d)", subject))
                                   for kind, subject in self.findings("warn") if kind == "link"])
        self.assertEqual((self.drained(), len(self.rows("links.csv"))), ([], 8))
        self.assertIn("INCOMPLETE", (self.folder / "out/report.html").read_text())
        self.pipesweep("judge", "out", status=3)

        self.execute(self.ranks("--resume"))
        rows = self.rows("links.csv")[8::4]
        pairs = [{row["src"][-1], row["dst"][-1]} for row in rows]
        self.assertEqual([pair & {"1", "3"} for pair in pairs[:2]], [{"1"}, {"3"}])

    def test_an_interrupted_run_is_no_pass(self):
        process = self.start(self.ranks("--duration", "60", "--tolerance", "99.9"))
        self.await_rows(process)
        self.assertIn("another run", self.execute(self.ranks("--resume"), status=2).stderr)
        process.send_signal(signal.SIGTERM)
        self.assertNotEqual(self.finish(process, None).returncode, 0)
        self.assertIn("did not finish", self.pipesweep("judge", "out", status=3).stdout)


@unittest.skipIf(unavailable(), unavailable())
class Namespaces(Acceptance):
    # Wide, since a test must also pass on a busy machine. scripts/bench has the defaults.
    OPTIONS = ["--sizes", "8,32K", "--tolerance", "35", "--warning", "35", "-o", "out"]

    def test_a_cut_link_is_named_and_resumes_once_mended(self):
        with Cluster(4, rate="100mbit") as cluster:
            cluster.set_rate("node3", "40mbit")
            command = [*cluster.launcher(), program(), "accept", *self.OPTIONS]
            process = self.start([*command, "--timeout", "3"])
            self.await_rows(process)
            cluster.cut("node2", "node4")
            self.finish(process, 3)
            self.assertTrue(any({"node2", "node4"} <= set(subject.split())
                                for _, subject in self.findings("warn")))
            self.assertEqual(self.drained(), [])
            cluster.mend("node2", "node4")
            self.execute([*command, "--resume"], status=1)
            self.assertEqual(self.drained(), ["node3"])
