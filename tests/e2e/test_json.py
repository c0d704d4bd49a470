"""The JSON files, and the gate and the ReFrame check as docs/automation.md has them."""
import json
import re
import shutil
import sys
from unittest import mock

from fixtures import DATA, curve, write_result
from harness import BRIEF, ROOT, Case, program, read_notes, read_rows
from test_accept import LEAN, Simulation
from test_judge import HOSTS, LIMITS, as_csv, table
from test_rails import railed, slow

PAGE = (ROOT / "docs/automation.md").read_text()


def listing(name):
    return re.search(rf"```python\n(# {name}.*?)```", PAGE, re.S)[1]


def fields(value):
    if isinstance(value, dict):
        return set(value).union(*(fields(value[key]) for key in value if key != "notes"))
    return set().union(*map(fields, value)) if isinstance(value, list) else set()


class Json(Case):
    def load(self, name):
        return json.loads((self.folder / name).read_text(encoding="utf-8"),
                          parse_constant=self.fail)

    def judge(self, rows, *arguments, status, folder="out"):
        (self.folder / "t.csv").write_text(as_csv(rows))
        self.pipesweep("judge", "t.csv", *arguments, "-o", folder, status=status,
                       env={"PATH": "/nonexistent"})
        verdict = self.load(f"{folder}/verdict.json")
        self.assertEqual(verdict["exit_status"], status)
        return verdict

    def assert_documented(self, verdict):
        pages = PAGE + (ROOT / "docs/folder.md").read_text()
        self.assertEqual([field for field in fields(verdict) if f"`{field}`" not in pages], [])

    def assert_same_rows(self, rows, name):
        self.assertEqual(rows, [
            {column: float(cell) if cell[:1].isdigit() else cell or None
             for column, cell in row.items()} for row in read_rows(self.folder / name)])


class Verdict(Json):
    def test_a_slow_host(self):
        (self.folder / "limits.csv").write_text(LIMITS.replace("9000", "6000.125"))
        verdict = self.judge(table(slow="n2"), "--line-rate", "80Gb/s", "--limits", "limits.csv",
                             status=1)
        self.assertEqual((verdict["format"], verdict["verdict"], verdict["gaps"]),
                         ("pipesweep-verdict", "failed", None))
        finding, = verdict["findings"]
        self.assertEqual([finding[key] for key in ("severity", "kind", "hosts", "direction")],
                         ["fail", "host", ["n2"], "send"])
        row, = read_rows(self.folder / "out/findings.csv")
        self.assertEqual((finding["measured"], finding["expected"]),
                         (6967.28, float(row["expected"])))
        criteria = verdict["criteria"]
        self.assertEqual(criteria["applied"], ["peers", "line-rate", "limits"])
        self.assertEqual(criteria["line_rates"], [{"mb_per_s": 10000, "hosts": []}])
        self.assertEqual([(limit["minimum"], limit["maximum"]) for limit in criteria["limits"]],
                         [(None, 1.5), (6000.125, None)])
        self.assertEqual([(host["name"], host["state"], figures["latency_us"],
                           figures["send_mb_per_s"], figures["receive_mb_per_s"])
                          for host in verdict["hosts"] for figures in host["figures"]],
                         [(name, "failed", 1.25, 6967.28, 10433.6) if name == "n2" else
                          (name, "sound", 1.25, 10433.6, 10433.6) for name in HOSTS])

    def test_gaps(self):
        verdict = self.judge([row for row in table() if row[0] != "n4"], status=3)
        gaps = verdict["gaps"]
        self.assertEqual((verdict["verdict"], gaps["pairs"], gaps["pairs_covered"],
                          gaps["hosts_not_judged"]), ("incomplete", 15, 10, ["n4"]))
        self.assertIsNone(verdict["hosts"][4]["figures"][0]["send_mb_per_s"])

    def test_a_stalled_run_leaves_an_incomplete_verdict(self):
        self.execute(self.launched("accept", "--per-rank", "--sizes", "8,4K", "--timeout", "2",
                                   "-o", "out", fault="stall,1,4096,1"), status=3)
        verdict = self.load("out/verdict.json")
        self.assertEqual((verdict["verdict"], verdict["gaps"]["finished"]), ("incomplete", False))
        self.assertTrue(verdict["gaps"]["hosts_stalled"])
        host, = verdict["hosts"]
        self.assertEqual((host["state"], len(host["figures"])), ("not judged", 2))

    def test_a_judged_sweep_has_findings_and_no_hosts(self):
        write_result(self.folder / "a.csv", curve([8, 2**20], slowdown=lambda size: 2))
        (self.folder / "limits.csv").write_text(LIMITS)
        self.pipesweep("judge", "a.csv", "--limits", "limits.csv", "-o", "out", status=1)
        verdict = self.load("out/verdict.json")
        self.assertEqual(sorted(finding["bytes"] for finding in verdict["findings"]), [8, 2**20])
        self.assertEqual(verdict["hosts"], [])

    def test_a_user_s_own_file_stays_even_in_a_run_s_folder(self):
        own = shutil.copytree(DATA / "accept-v1", self.folder / "run") / "verdict.json"
        own.write_text('{"signed": true}')
        self.assert_said_once(self.pipesweep("judge", "run", status=2), "verdict.json")
        self.assertEqual(own.read_text(), '{"signed": true}')
        own.unlink()
        for _ in "written", "replaced":
            self.pipesweep("judge", "run", status=1, env={"PATH": "/nonexistent"})
        self.assert_documented(self.load("run/verdict.json"))


class Rails(Json, Simulation):
    def test_each_adapter_has_its_figures_and_judge_gives_the_same(self):
        fabric = railed(5)
        slow(fabric.host("node0002/eth1"), 0.5)
        self.accept(fabric, *LEAN, "--line-rate", "100Gb/s", status=1)
        verdict = self.load("out/verdict.json")
        self.assert_documented(verdict)
        self.assertEqual([(finding["hosts"], finding["element"], finding["rail"])
                          for finding in verdict["findings"]], [(["node0002"], "eth1", "eth1")])
        self.assertEqual([rail["rail"] for rail in verdict["rails"]], ["eth0", "eth1", "all"])
        for host in verdict["hosts"]:
            failed = host["name"] == "node0002"
            self.assertEqual(host["state"], "failed" if failed else "sound")
            self.assertEqual([adapter["name"] for adapter in host["adapters"]], ["eth0", "eth1"])
            self.assertEqual(
                [(rail["adapter"], round(2 * rail["send_mb_per_s"] / rail["line_mb_per_s"]))
                 for rail in host["figures"][:2]], [("eth0", 2), ("eth1", 1 if failed else 2)])
        together = verdict["hosts"][0]["figures"][2]
        self.assertEqual((together["rail"], together["line_mb_per_s"]), ("all", 25000))
        self.assertAlmostEqual(together["send_mb_per_s"], 25000, delta=1500)
        self.assertIsNone(verdict["hosts"][2]["figures"][2]["send_mb_per_s"])
        self.pipesweep("judge", "out", status=1)
        self.assertEqual(self.load("out/verdict.json"), verdict)


class Sweep(Json):
    def test_it_holds_what_the_csv_does(self):
        self.sweep("mpi:send", "--sizes", "8,1234567", "--pattern", "pingpong,stream", *BRIEF,
                   "-o", "a.csv")
        self.pipesweep("import", "a.csv", "-o", "a.json")
        result = self.load("a.json")
        self.assert_same_rows(result["rows"], "a.csv")
        notes = read_notes(self.folder / "a.csv")
        self.assertEqual({*notes} - {*result["notes"]}, {"format", "rows"})

    def test_corrupt_data_replaces_no_file_and_the_readers_refuse(self):
        arguments = ["--sizes", "8,4K", *BRIEF, "-o", "a.json"]
        self.sweep(*arguments)
        self.sweep(*arguments, fault="flip,1,4096,0", status=1)
        for name, complete in ("a.json", True), ("a.incomplete.json", False):
            self.assertIs(self.load(name)["complete"], complete)
            self.assertEqual([row["bytes"] for row in self.load(name)["rows"]], [8, 4096])
        for command in ["plot"], ["import"], ["judge"], ["compare", "a.json"]:
            self.assert_said_once(self.pipesweep(*command, "a.json", status=2), "does not read it")

    def test_any_label_gives_valid_json(self):
        write_result(self.folder / "a.csv", curve([8]))
        text = '="\\\x01\n</script>é\u0800\ud7ff\U00010000\U0010ffff'
        # Latin-1, overlong forms, a surrogate, two beyond Unicode, and one that is cut short.
        bad = b"\xe9\xc1\xbf\xe0\x9f\xbf\xf0\x8f\xbf\xbf\xed\xa0\x80\xf4\x90\x80\x80" \
              b"\xf5\x80\x80\x80\xe2\x82"
        self.pipesweep("import", "a.csv", "-o", "a.JSON",
                       "--label", text + bad.decode(errors="surrogateescape"))
        self.assertEqual(self.load("a.JSON")["notes"]["label"], text + "\ufffd" * len(bad))


class Comparison(Json):
    def test_it_holds_what_the_csv_does(self):
        write_result(self.folder / "a.csv", curve([8, 64, 2**22]))
        write_result(self.folder / "b.csv", curve([8, 2**22], lambda size: 1 + (size > 8)))
        self.pipesweep("compare", "a.csv", "b.csv", "-o", "c.csv", "-o", "c.json", status=1)
        comparison = self.load("c.json")
        self.assert_same_rows(comparison["rows"], "c.csv")
        self.assertEqual([comparison[key] for key in ("verdict", "sizes_slower", "after")],
                         ["failed", 1, ["b.csv"]])
        self.assertEqual(len(comparison["not_compared"]), 1)


class Page(Json):
    def test_the_gate(self):
        self.judge(table(), status=0, folder="sound")
        self.judge(table(slow="n2"), status=1, folder="slow")
        self.judge(table(slow="n2"), "--tolerance", "50%", status=0, folder="warned")
        self.judge(table()[:-1], status=3, folder="cut")
        for folder, hosts, status, said in [
                ("sound", 6, 0, "passed: 6 of 6"), ("sound", 7, 1, "6 of 7"),
                ("slow", 6, 1, "fail host n2"), ("warned", 5, 1, "warn host n2"),
                ("cut", 6, 3, "incomplete"), ("none", 6, 1, "")]:
            done = self.execute([sys.executable, "-c", listing("gate.py"), folder, hosts], status)
            self.assertIn(said, done.stdout)

    def test_the_gate_s_job_passes_once_and_not_on_that_verdict_again(self):
        rows = table([f"n{number}" for number in range(64)])
        (self.folder / "t.csv").write_text(as_csv(rows).replace("100.5", "85.5"))
        (self.folder / "gate.py").write_text(listing("gate.py"))
        job = re.search(r"```sh\n(folder=.*?)```", PAGE, re.S)[1]
        for srun, status in ('PATH= "$0" judge t.csv "${@:7}"', 0), ("false", 1):
            self.execute(["bash", "-ec", f"srun() {{ {srun}; }}\n{job}", program()], status)

    def test_the_reframe_check_reads_a_verdict(self):
        reframe = mock.Mock(RunOnlyRegressionTest=object, simple_test=lambda test: test)
        reframe.utility.sanity.assert_eq = self.assertEqual
        builtins = mock.Mock(sanity_function=lambda function: function,
                             performance_function=lambda unit: lambda function: function)
        names = {}
        with mock.patch.dict(sys.modules, {
                "reframe": reframe, "reframe.core.builtins": builtins,
                "reframe.utility.sanity": reframe.utility.sanity}):
            exec(listing("pipesweep_check.py"), names)
        check = names["FabricAcceptance"]()
        check.stagedir = self.folder
        self.judge(table(), status=0, folder="accept")
        check.passed()
        self.assertEqual((check.least_bandwidth(), check.most_latency()), (10433.6, 1.25))
        shutil.rmtree(self.folder / "accept")
        self.judge(table(slow="n2"), status=1, folder="accept")
        self.assertRaisesRegex(AssertionError, "n2 ", check.passed)
