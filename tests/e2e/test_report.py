"""report.html and the terminal's text, on what only whole runs have: rails, ranks and files."""
import re
from html.parser import HTMLParser

from test_accept import LEAN, Simulation, leaf_and_spine
from test_judge import LIMITS, Files, as_csv, table
from test_rails import Evidence, railed, slow


class Page(HTMLParser):
    """Its tables' rows as lists of cells, and every tag."""

    def __init__(self, path):
        super().__init__()
        self.rows, self.tags, self.text, self.cell = [], set(), "", False
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self.cell = True

    def handle_endtag(self, tag):
        self.cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self.cell:
            self.rows[-1][-1] += data

    def results(self, criterion):
        return [re.sub(r" \d*$", "", row[-1]) for row in self.rows if row[0] == criterion]


class Runs(Simulation, Evidence):
    def page(self):
        return Page(self.folder / "out/report.html")

    def test_each_rail_has_its_figures_and_pictures(self):
        fabric = railed()
        slow(fabric.host("node0002/eth1"), 0.5)
        done = self.accept(fabric, *LEAN, "--line-rate", "100Gb/s", status=1)
        self.assertIn("3 of 4 hosts sound, 1 failed\n  fail  host node0002 (eth1): ", done.stdout)
        page = self.page()
        self.assertIn("on node0002, rail eth1", page.text)
        self.assertEqual((page.text.count("Bandwidth at"), page.text.count("1: host node0002")),
                         (2, 1))
        together = [float(row[1]) for row in page.rows if row[0] == "all together" and row[1]]
        self.assertEqual([round(rate / 100) for rate in together], [2, 2, 2])

    def test_a_host_is_not_sound_until_all_its_adapters_are_shown_to_be(self):
        self.assertIn("4 of 4 hosts sound", self.accept(railed(), *LEAN).stdout)
        self.edit("adapters.csv", lambda row: row.update(
            {"full_counters": "", "sent_bytes": 10**9, "received_bytes": 10**9, "rail_bytes": 10**9,
             "stray_bytes": 10**9 * (row["host"] == "node0001")}))
        self.assertIn("3 of 4 hosts sound, 1 not judged",
                      self.pipesweep("judge", "out", status=3).stdout)
        self.interrupt((self.folder / "out/links.csv").read_text().index(",all,ok\n") + 3)
        self.assertIn("0 of 4 hosts sound", self.pipesweep("judge", "out", status=3).stdout)

    def test_ranks_count_as_their_hosts(self):
        fabric = leaf_and_spine([4], ranks_per_host=[2], variation=0.01)
        slow(fabric.host("node0002"), 0.7)
        self.assertIn("3 of 4 hosts sound, 1 failed",
                      self.accept(fabric, *LEAN, "--per-rank", status=1).stdout)
        self.assertIn("1: host node0002", self.page().text)

    def test_the_notes_name_the_run_and_stay_text(self):
        self.accept(leaf_and_spine([3]), *LEAN)
        run = self.folder / "out/run.csv"
        run.write_text(run.read_text().replace(
            "\nend,", "\ncluster,<script>north</script>\njob,4711\nend,"))
        self.pipesweep("judge", "out")
        page = self.page()
        self.assertRegex(page.text, r"Cluster<script>north</script>\s+Hostsnode\[0000-0002]\s+"
                                    r"Job4711\s+Measured\d{4}-\d\d-\d\d \d\d:\d\d UTC")
        self.assertNotIn("script", page.tags)


class Limits(Files):
    def results(self, name, limits, status):
        self.pipesweep("judge", name, "--limits", self.write("l.csv", limits), "-o", name + ".d",
                       status=status)
        return Page(self.folder / (name + ".d") / "report.html").results("Limit")

    def test_each_has_its_own_result(self):
        for name in (self.write("t.csv", as_csv(table())), self.write(
                "s.csv", "bytes,time_us,mb_per_s\n8,1.25,6.4\n1048576,100.5,10433.6\n")):
            self.assertEqual(self.results(name, LIMITS, 0), ["met", "met"])
            self.assertEqual(self.results(name, LIMITS.replace("9000", "11000"), 1),
                             ["met", "missed"])
            self.assertEqual(self.results(name, LIMITS + "4M,mb_per_s,1,\n", 3)[2], "not shown")

    def test_each_is_held_to_its_own_curves(self):
        name = self.write("s.csv", "module,bytes,time_us\nmpi,8,0.6\ntcp,8,7.3\n")
        limits = "size,metric,maximum,module\n8,time_us,2,\n8,time_us,1.5,tcp\n8,time_us,1.5,mpi\n"
        self.assertEqual(self.results(name, limits, 1), ["missed", "missed", "met"])

    def test_one_is_missed_by_a_host_that_fails_against_its_peers(self):
        self.assertEqual(self.results(self.write("t.csv", as_csv(table(slow="n2"))), LIMITS, 1),
                         ["met", "missed"])
