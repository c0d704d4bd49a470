"""Criteria: how they are read and printed, and a baseline that did not pass."""
import shutil

from harness import ROOT
from test_judge import HOSTS, LIMITS, Files, as_csv, table

SWEEP = "bytes,time_us,mb_per_s\n8,1.25,6.4\n1048576,100.5,10433.6\n"


class Understood(Files):
    def setUp(self):
        super().setUp()
        self.write("t.csv", as_csv(table()))

    def test_every_verdict_prints_its_limits_and_the_digits_that_differ(self):
        self.write("l.csv", "size,metric,min,max,unit\n1M,bandwidth,83.4700,,Gb/s\n"
                            "8,latency,,1249,ns\n")
        for name in "t.csv", self.write("s.csv", SWEEP):
            done = self.pipesweep("judge", name, "--limits", "l.csv", "-o", name + ".d", status=1)
            for part in ("mb_per_s at 1 MiB: at least 10433.75 MB/s (83.47 Gb/s)",
                         "time_us at 8 B: at most 1.249 us",
                         "1.250 us, 0.08% above the limit of 1.249 us",
                         "83.469 Gb/s, 0.001% below the limit of 83.470 Gb/s"):
                self.assertIn(part, done.stdout)
                self.assertIn(part, self.read(name + ".d/report.html"))

    def test_a_fraction_is_no_percentage(self):
        for option in "--line-share", "--tolerance", "--warning", "--latency-tolerance":
            self.assert_said_once(self.pipesweep("judge", "t.csv", option, "0.9", status=2),
                                  option, "write 90% or 0.9%")
            self.pipesweep("judge", "t.csv", option, "0.9%")
        self.assert_said_once(self.pipesweep("judge", "t.csv", "--line-share", "1", status=2),
                              "write 100%")

    def test_a_report_under_other_criteria_says_so(self):
        self.write("l.csv", LIMITS)
        self.pipesweep("judge", "t.csv", "--line-rate", "100Gb/s", "--limits", "l.csv", "-o", "a",
                       status=1)
        done = self.pipesweep("judge", "a", "--line-rate", "12.5GB/s", "--limits", "l.csv",
                              status=1)
        self.assertNotIn("Judged again", done.stdout + self.read("a/report.html"))
        self.write("l.csv", LIMITS.replace("9000", "8000"))
        for output in "a", "b":
            done = self.pipesweep("judge", "a", "--line-rate", "90Gb/s", "--limits", "l.csv",
                                  "--tolerance", "20", "-o", output)
            for text in done.stdout, self.read(output + "/report.html"):
                self.assertIn("Judged again under other criteria. The run had --line-rate 100Gb/s, "
                              "--tolerance 10%, another --limits.", text)

    def test_a_table_s_folder_remembers_its_first_criteria(self):
        self.pipesweep("judge", "t.csv", "--line-rate", "200Gb/s", "-o", "a", status=1)
        for arguments in ["t.csv", "-o", "a"], ["t.csv", "-o", "a"], ["a"]:
            self.assertIn("had --line-rate 200Gb/s", self.pipesweep("judge", *arguments).stdout)

    def test_format_1_opens_with_criteria_that_are_now_refused(self):
        shutil.copytree(ROOT / "tests/e2e/data/accept-v1-passed", self.folder / "v1")
        run = self.read("v1/run.csv").replace("limits,no", "limits,yes")
        self.write("v1/run.csv", run)
        for limits, status, said in (
                ("size,metric,min,max,who\n8,latency,,9,me\n", 0, '"who" of the limits'),
                ("size,metric,min,max,unit\n8,latency,,9,ns\n", 1, "at most 0.009 us"),
                ("size,metric,min,max\n8,latency,,9.500\n", 3, '"9.500" is ambiguous')):
            self.write("v1/limits.csv", limits)
            self.assertIn(said, self.pipesweep("judge", "v1", status=status).stdout)
        self.pipesweep("judge", "v1", "--limits", "v1/limits.csv", status=2)
        self.write("v1/limits.csv", "size,metric,min,max\n8,latency,,9\n")
        self.write("v1/run.csv", run.replace("line_share,0.9", "line_share,0.009"))
        self.pipesweep("judge", "v1", "--line-rate", "400Gb/s", status=3)


class FailedBaseline(Files):
    def check(self, folder, broken, repaired, baseline):
        """The fault fails, also from the folder's own copies, and the repair passes."""
        self.pipesweep("judge", self.write("t.csv", repaired), "--baseline", baseline)
        done = self.pipesweep("judge", self.write("t.csv", broken), "--baseline", baseline,
                              "-o", folder, status=1)
        shutil.rmtree(self.folder / baseline)
        self.assertEqual(self.pipesweep("judge", folder, status=1).stdout, done.stdout)
        self.assertIn("The baseline did not pass", done.stdout)

    def test_a_slow_fabric_stays_failed_from_baseline_to_baseline(self):
        sound = as_csv(table())
        self.pipesweep("judge", self.write("t.csv", sound), "-o", "sound")
        for slow, criterion in ((sound.replace("100.5", "108"), ["--line-rate", "88Gb/s"]),
                                (sound.replace("1.25", "1.55"), ["--limits", "l.csv"]),
                                (sound.replace("100.5", "150"), ["--baseline", "sound"])):
            self.write("l.csv", LIMITS)
            self.pipesweep("judge", self.write("t.csv", slow), *criterion, "-o", "a", status=1)
            self.check("b", slow, sound, "a")
            self.check("c", slow, sound, "b")
            shutil.rmtree(self.folder / "c")

    def test_a_slow_host_is_not_its_own_standard_where_it_has_no_peers(self):
        self.pipesweep("judge", self.write("t.csv", as_csv(table(slow="n1"))), "-o", "a", status=1)
        self.check("b", as_csv(table(HOSTS[:2], slow="n1")), as_csv(table(HOSTS[:2])), "a")

    def test_a_criterion_that_is_given_replaces_the_baseline_s(self):
        self.write("t.csv", as_csv(table()))
        self.pipesweep("judge", "t.csv", "--line-rate", "200Gb/s", "-o", "a", status=1)
        self.pipesweep("judge", "t.csv", "--line-rate", "90Gb/s", "--baseline", "a")

    def test_what_it_failed_on_cannot_be_left_out(self):
        rows = table()
        self.write("t.csv", as_csv(rows))
        self.pipesweep("judge", "t.csv", "--line-rate", "88Gb/s", "--line-share", "99", "-o", "a",
                       status=1)
        self.pipesweep("judge", "t.csv", "--baseline", "a", "--line-rate", "88Gb/s", status=1)
        done = self.pipesweep("judge", "t.csv", "--baseline", "a", "--line-rate", "n1=80Gb/s",
                              status=3)
        self.assertIn("some hosts now have none", done.stdout)

        larger = [[*row[:2], "4194304", "900" if row[0] == "n1" else "400"] for row in rows
                  if str(row[2]) == "1048576"]
        self.pipesweep("judge", self.write("u.csv", as_csv(rows + larger)), "-o", "b", status=1)
        done = self.pipesweep("judge", "t.csv", "--baseline", "b", status=3)
        self.assertIn("failed at 4 MiB, which was not measured", done.stdout)

    def test_a_folder_that_was_judged_again_into_a_failure_is_refused(self):
        self.pipesweep("judge", self.write("t.csv", as_csv(table())), "-o", "a")
        self.pipesweep("judge", "a", "--line-rate", "200Gb/s", status=1)
        self.pipesweep("judge", "t.csv", "--baseline", "a", status=2)
        self.pipesweep("judge", "a")
        self.pipesweep("judge", "t.csv", "--baseline", "a")

    def test_format_1_fails_its_slow_host_again(self):
        v1 = ROOT / "tests/e2e/data/accept-v1"
        lines = (v1 / "links.csv").read_text().splitlines()
        pair = [line.split(",")[:4] for line in lines
                if set(line.split(",")[:2]) in ({"src", "dst"}, {"node0000", "node0001"})]
        self.write("t.csv", as_csv(pair))
        done = self.pipesweep("judge", "t.csv", "--baseline", v1, status=1)
        self.assertIn("In the baseline, but not in this run: node[0002-0008].", done.stdout)
