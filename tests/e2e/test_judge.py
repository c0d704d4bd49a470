"""judge on folders, bare tables and sweeps, and the files that it writes."""
import itertools
import re
import shutil

from harness import ROOT, Case, read_rows

HOSTS = [f"n{number}" for number in range(6)]
LIMITS = "size,metric,minimum,maximum\n8,time_us,,1.5\n1M,mb_per_s,9000,\n"


def table(hosts=HOSTS, slow=None):
    rows = [["src", "dst", "bytes", "time_us"]]
    for src, dst in itertools.permutations(hosts, 2):
        rows += [[src, dst, "8", "1.25"],
                 [src, dst, "1048576", "150.5" if src == slow else "100.5"]]
    return rows


def as_csv(rows):
    return "".join(",".join('"' + cell.replace('"', '""') + '"' if '"' in cell else cell
                            for cell in row) + "\n" for row in rows)


class Files(Case):
    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_text()


class Judge(Files):
    def test_a_sound_table_has_only_a_header_and_a_whole_page(self):
        self.pipesweep("judge", self.write("t.csv", as_csv(table())), "-o", "a/out")
        self.assertEqual(self.read("a/out/findings.csv").count("\n"), 1)
        self.assertEqual(self.read("a/out/drain.txt"), "")
        page = self.read("a/out/report.html")
        sources = re.findall(r'(?:src|href)="([^"]*)"', page)
        self.assertEqual((sources, page.count("<svg"), "<script" in page), (["data:,"], 2, False))

    def test_a_spreadsheet_changes_nothing(self):
        rows = table(slow="n2")
        clean = self.pipesweep("judge", self.write("t.csv", as_csv(rows)), status=1)
        rows[0] = ["Src", "DST", "Bytes", "Time (us)"]
        text = "\ufeffOur links;;;\r\n;;;\r\n" + "".join(
            ";".join(cell.replace(".", ",") for cell in row[::-1]) + "\r\n" for row in rows)
        self.assertEqual(self.pipesweep("judge", self.write("s.csv", text), status=1).stdout,
                         clean.stdout)

    def spread(self, name, latency, time):
        """Twelve hosts; the functions give a pair's times from the hosts' numbers."""
        rows = [["src", "dst", "bytes", "time_us"]]
        for a, b in itertools.permutations(range(12), 2):
            rows += [[f"n{a}", f"n{b}", "8", str(latency(a, b))],
                     [f"n{a}", f"n{b}", "1048576", str(time(a, b))]]
        return self.write(name, as_csv(rows))

    def failures(self, *arguments):
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.pipesweep("judge", *arguments, "-o", "out", status=1)
        return {(row["kind"], row["subject"]) for row in read_rows(self.folder / "out/findings.csv")
                if row["severity"] == "fail"}

    def test_a_warning_on_a_host_hides_no_failed_link(self):
        self.write("l.csv", LIMITS)
        for host, link, limits in (111, 115, []), (115, 117, ["--limits", "l.csv"]):
            usual = 107 if limits else 100
            self.spread("t.csv", lambda a, b: 1, lambda a, b:
                        link if {a, b} == {1, 2} else host if 1 in (a, b) else usual)
            self.assertEqual(self.failures("t.csv", *limits), {("link", "n1 n2")})

    def test_the_sound_majority_is_no_group(self):
        def latency(a, b):
            slow = (a in (1, 2)) + (b in (1, 2))
            return 1 + slow / 2 if a // 9 == b // 9 else 3 + slow * (0.44 if a < b else 0.5)
        self.spread("t.csv", latency, lambda a, b: 100)
        self.write("t.conf", "SwitchName=a Nodes=n[0-8]\nSwitchName=b Nodes=n[9-11]\n"
                             "SwitchName=top Switches=a,b\n")
        self.assertEqual(self.failures("t.csv", "--topology", "t.conf"),
                         {("host", "n1"), ("host", "n2")})

    def test_a_baseline_shows_a_slower_spine(self):
        def fabric(latency, time):
            return self.spread("t.csv", lambda a, b: 1 if a // 4 == b // 4 else latency,
                               lambda a, b: 100 if a // 4 == b // 4 else time)
        self.pipesweep("judge", fabric(1.5, 100), "-o", "before")
        self.pipesweep("judge", fabric(1.6, 103), "--baseline", "before")
        for latency, time in (3, 100), (1.5, 200):
            self.assertEqual(self.failures(fabric(latency, time), "--baseline", "before"),
                             {("fabric", "")})
            self.pipesweep("judge", "out", status=1)

    def test_rates_can_stand_for_times(self):
        rows = [["src", "dst", "bytes", "MB per s"]] + [
            [src, dst, "4M", "6000" if "n3" in (src, dst) else "12000"]
            for src, dst in itertools.permutations(HOSTS, 2)]
        self.assertEqual(self.failures(self.write("t.csv", as_csv(rows))), {("host", "n3")})
        self.assertEqual(read_rows(self.folder / "out/findings.csv")[0]["measured"], "6000")
        rows[0][3] = "speed"
        self.assert_said_once(self.pipesweep("judge", self.write("t.csv", as_csv(rows)), status=2),
                              'no column "time_us" or "mb_per_s"')

    def test_each_generation_has_its_line_rate(self):
        self.spread("t.csv", lambda a, b: 1, lambda a, b: 43 if min(a, b) >= 8 else 86)
        rates = ["--line-rate", "100Gb/s", "--line-rate", "N[8-11].cluster=200Gb/s"]
        self.assertIn("200 Gb/s for N[8-11]", self.pipesweep("judge", "t.csv", *rates).stdout)
        self.assertEqual(self.failures("t.csv", *rates[:3], "n[7-11]=200Gb/s"), {("host", "n7")})
        self.pipesweep("judge", "out", status=1)
        self.pipesweep("judge", "t.csv", "--line-rate", "other[1-2]=1Gb/s", status=3)
        for wrong, cause in ("n8=1Gb/s", "two lists"), ("1Gb/s", "all hosts"), ("n1=", "a rate"):
            self.assert_said_once(
                self.pipesweep("judge", "t.csv", *rates, "--line-rate", wrong, status=2), cause)
        for wrong in "2:", "0", "a:1", "1,1,1,1", "-2":
            self.assert_said_once(
                self.pipesweep("judge", "t.csv", "--blocking", wrong, status=2), "not a ratio")

    def test_a_topology_is_kept_whole_and_only_warned_of(self):
        self.spread("t.csv", lambda a, b: 1 if a // 4 == b // 4 else 1.5, lambda a, b: 100)
        self.write("racks.conf", "SwitchName=a Nodes=n[0-4]\nSwitchName=A Nodes=n[5-7]\n")
        self.write("t.conf", "Include racks.conf\nSwitchName=c Nodes=n[8-11]\n")
        done = self.pipesweep("judge", "t.csv", "--topology", "t.conf", "-o", "out")
        self.assertIn("puts n4 on leaf a, but it measures as on leaf A", done.stdout)
        (self.folder / "racks.conf").unlink()
        self.assertEqual(self.pipesweep("judge", "out").stdout, done.stdout)

    def test_a_cut_table_never_passes(self):
        text = as_csv(table())
        for length in [0, 10, 22, len(text) // 2, *range(len(text) - 24, len(text) - 1)]:
            done = self.pipesweep("judge", self.write("t.csv", text[:length]), status=None)
            self.assertEqual(done.returncode, 2 if length in (0, 22) else 3, length)

    def test_host_names_stay_text(self):
        odd = "=1+`touch ran`<b>_\"x'%s"
        self.write("t.csv", as_csv(table([*HOSTS, odd], slow=odd)))
        self.pipesweep("judge", "t.csv", "-o", "out", status=1)
        self.assertEqual(self.read("out/drain.txt"), odd + "\n")
        self.assertEqual(read_rows(self.folder / "out/findings.csv")[0]["subject"], "'" + odd)
        page = self.read("out/report.html")
        self.assertTrue("<b>" not in page and "&#60;b&#62;" in page and "<svg" in page)
        self.assertFalse((self.folder / "ran").exists())

    def test_limits_on_links(self):
        self.write("t.csv", as_csv(table()))
        for limits, status in (LIMITS, 0), (LIMITS.replace("9000", "11000"), 1), \
                (LIMITS + "4M,mb_per_s,1,\n", 3):
            self.pipesweep("judge", "t.csv", "--limits", self.write("l.csv", limits), status=status)

    def test_limits_on_a_sweep_and_on_a_peer_s_file(self):
        sweep = "bytes,time_us,mb_per_s\n8,1.2,6.67\n1048576,100,10485.8\n"
        osu = "# OSU MPI Latency Test v7.4\n# Size       Latency (us)\n8   1.20\n1048576  100.00\n"
        for name in self.write("s.csv", sweep), self.write("osu.txt", osu):
            for limits, status in (LIMITS, 0), (LIMITS.replace("1.5", "1.1"), 1), \
                    (LIMITS + "4M,mb_per_s,1,\n", 3):
                self.write("l.csv", limits)
                self.pipesweep("judge", name, "--limits", "l.csv", "-o", "out", status=status)
        self.write("l.csv", LIMITS)
        self.write("s.csv", "# status: incomplete\n" + sweep)
        self.pipesweep("judge", "s.csv", "--limits", "l.csv", status=3)
        self.assert_said_once(self.pipesweep("judge", "s.csv", status=2), "only --limits")

    def test_a_judged_table_is_a_folder_and_a_baseline(self):
        self.pipesweep("judge", self.write("t.csv", as_csv(table())), "-o", "a")
        self.pipesweep("judge", "a")
        self.write("later.csv", as_csv(table()).replace("100.5", "120.5"))
        self.pipesweep("judge", "later.csv", "--baseline", "a", status=1)

    def test_other_measurements_are_never_replaced(self):
        self.write("t.csv", as_csv(table()))
        shutil.copytree(ROOT / "tests/e2e/data/accept-v1", self.folder / "run")
        (self.folder / "mine").mkdir()
        self.write("mine/links.csv", "precious")
        self.pipesweep("judge", self.write("u.csv", as_csv(table(slow="n1"))), "-o", "table",
                       status=1)
        own = ["findings.csv", "drain.txt", "report.html"]
        for name in own:
            (self.folder / name).mkdir()
            self.write(f"{name}/{name}", "precious")
        self.pipesweep("judge", "t.csv", "-o", "judged")
        for folder in "run", "mine", "table", *own:
            before = {path: path.read_bytes() for path in (self.folder / folder).iterdir()}
            for judged in "t.csv", "judged":
                self.pipesweep("judge", judged, "-o", folder, status=2)
            self.assertEqual({path: path.read_bytes() for path in (self.folder / folder).iterdir()},
                             before)

    def test_a_user_s_own_limits_in_the_folder_are_no_copy(self):
        self.pipesweep("judge", self.write("t.csv", as_csv(table())), "-o", "a")
        self.pipesweep("judge", "t.csv", "--limits", self.write("a/limits.csv", LIMITS), "-o", "a")
        self.pipesweep("judge", "t.csv", "-o", "a")
        self.assertEqual(self.read("a/limits.csv"), LIMITS)


class FormatOne(Case):
    """data/accept-v1 was written by format 1, and must never be rewritten to suit a later one."""

    def setUp(self):
        super().setUp()
        self.run_folder = shutil.copytree(ROOT / "tests/e2e/data/accept-v1", self.folder / "v1")

    def test_it_opens_whole(self):
        done = self.pipesweep("judge", "v1", status=1)
        self.assertEqual([(row["severity"], row["kind"], row["subject"], row["metric"])
                          for row in read_rows(self.run_folder / "findings.csv")],
                         [("fail", "host", "node0001", "bandwidth"),
                          ("warn", "fabric", "", "coverage")])
        # Its uplink rows are lower bounds, so a leaf that carried little is not shown to be sound.
        self.assertIn("not all uplinks have been shown to carry enough", done.stdout)
        for part in ("9 hosts on 3 leaves (from the topology), 36 of 36 pairs", "2 passes",
                     "12% less bandwidth",
                     "peers, baseline, 90% of a line rate of 12500 MB/s, limits"):
            self.assertIn(part, done.stdout)
        self.assertIn("--tolerance 12", (self.run_folder / "report.html").read_text())

    def test_one_that_passed_still_passes(self):
        shutil.copytree(ROOT / "tests/e2e/data/accept-v1-passed", self.folder / "passed")
        self.assertIn("capacity was not judged", self.pipesweep("judge", "passed").stdout)
        self.pipesweep("judge", "passed", "--blocking", "2:1", status=3)

    def test_lost_rows_are_noticed(self):
        links = self.run_folder / "links.csv"
        links.write_text("".join(links.read_text().splitlines(True)[:-4]))
        self.assertIn("has lost 4 of its rows", self.pipesweep("judge", "v1", status=1).stdout)

    def test_a_later_format_is_refused(self):
        run = self.run_folder / "run.csv"
        run.write_text(run.read_text().replace("format,1", "format,3"))
        self.assert_said_once(self.pipesweep("judge", "v1", status=2), "has format 3")
