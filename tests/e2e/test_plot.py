"""pipesweep plot, and the scripts in plots/ by hand."""
import itertools
import re
import shutil
import xml.etree.ElementTree as ElementTree

from fixtures import DATA, curve, write_result
from harness import BRIEF, ROOT, Case, program

SVG = "{http://www.w3.org/2000/svg}"


class Plot(Case):
    def write(self, name, rows, **notes):
        write_result(self.folder / name, rows, **notes)

    def texts_of(self, name):
        root = ElementTree.parse(self.folder / name).getroot()
        return ["".join(text.itertext()).strip() for text in root.iter(SVG + "text")]

    def texts(self, *arguments):
        self.pipesweep("plot", *arguments, "-o", "out.svg")
        return self.texts_of("out.svg")

    def test_every_format_of_a_real_sweep(self):
        self.sweep("mpi", "--quick", "--label", "first try", *BRIEF, "-o", "a.csv")
        for name, start in ("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.svg", b"<?xml"):
            self.assertEqual(self.pipesweep("plot", "a.csv", "-o", name).stderr, "")
            self.assertTrue((self.folder / name).read_bytes().startswith(start))
        self.assertLessEqual({"4K", "1M", "first try"}, set(self.texts_of("a.svg")))
        self.assertRegex(self.pipesweep("plot", "a.csv").stdout, r"(?s)Latency.*\*.*4K.*Throughput")

    def test_a_point_stands_at_its_value(self):
        self.write("a.csv", curve([1], time_us=1, spread=None) + curve([1024], time_us=10)
                   + curve([2**20], time_us=100, spread=None))
        lines = self.pipesweep("plot", "a.csv", "--show", "latency").stdout.splitlines()
        row = next(line for line in lines if "10 us" in line)
        ticks = next(line for line in lines if " 1K " in line)
        self.assertAlmostEqual(row.index("*"), ticks.index("1K"), delta=1)

    def test_no_tick_lies_outside_its_axis(self):
        """gnuplot 5.2 draws such a tick and later ones hide it, so this asks for the settings."""
        shapes = curve(), curve([0, 3000, 6000, 50000]), curve([4093, 4099]), curve([8])
        panels = "panels='latency'", "panels='throughput'", "panels='messages'; linear=1"
        for rows, panel in itertools.product(shapes, panels):
            self.write("a.csv", rows)
            script = f"{panel}; call '{ROOT}/plots/sweep.gp' 'a.csv' 'a.svg'; save set 'settings'"
            self.execute(["gnuplot", "-e", script])
            settings = (self.folder / "settings").read_text()
            for axis in "xy":
                with self.subTest(panel, axis=axis, first=rows[0]["bytes"]):
                    ends = re.search(rf"set {axis}range \[ (\S+) : (\S+) \]", settings)
                    listed = re.search(rf"set {axis}tics .*?\((.*)\)", settings)[1]
                    ticks = [float(tick) for tick in re.findall(r'" ([^ ,"]+)(?:,|$)', listed)]
                    self.assertGreaterEqual(min(ticks), float(ends[1]))
                    self.assertLessEqual(max(ticks), float(ends[2]))

    def test_files_and_variants_are_overlaid_and_chosen(self):
        for name in "a.csv", "b.csv":
            self.write(name, curve() + curve(variant="ssend"))
        self.assertLessEqual({"a.csv", "b.csv", "mpi:send", "mpi:ssend"},
                             set(self.texts("a.csv", "b.csv")))
        self.assertIn("D  b.csv: mpi:ssend", self.pipesweep("plot", "a.csv", "b.csv").stdout)
        texts = self.texts("a.csv", "b.csv", "--only", "ssend", "--label", "x", "--label", "y")
        self.assertLessEqual({"x", "y", "mpi:ssend, pingpong, bounce buffers, 2 ranks"}, set(texts))

    def test_intervals_are_shaded(self):
        for spread, shaded in (0.2, True), (None, False):
            self.write("a.csv", curve(spread=spread))
            self.texts("a.csv")
            self.assertEqual("<polygon" in (self.folder / "out.svg").read_text(), shaded)

    def test_awkward_shapes(self):
        many = [row for n in range(30) for row in curve(options=f"block={n}")]
        for rows, expected in [(curve([0, 1, 8]), "0"), (curve([0]), "0"), (curve([4099]), "4099"),
                               (curve([4093, 4096, 4099]), "4093"), (curve([1, 2**34]), "4G"),
                               (many, "mpi:send block=29")]:
            with self.subTest(expected):
                self.write("a.csv", rows)
                self.assertIn(expected, self.texts("a.csv"))
                self.assertIn(expected, self.pipesweep("plot", "a.csv").stdout)

    def test_what_is_no_timing_is_not_drawn(self):
        for status in "verify", "corrupt":
            self.write("a.csv", curve([1, 8]) + curve([64], time_us=5e6, status=status))
            self.write("b.csv", curve(status=status))
            self.assert_said_once(self.pipesweep("plot", "b.csv", status=2), "nothing to", status)
            texts = self.texts("a.csv")
            self.assertTrue(any("1 point not drawn" in text for text in texts))
            self.execute(["gnuplot", "-c", ROOT / "plots/sweep.gp", "a.csv", "hand.svg"])
            for text in texts + self.texts_of("hand.svg"):
                self.assertNotRegex(text, r"^\d+ m?s$")

    def test_an_unfinished_or_filtered_run_is_drawn_and_marked(self):
        self.write("a.csv", curve(), status="incomplete", cause="interrupted")
        self.assertIn("a.csv is marked incomplete (interrupted)", self.texts("a.csv"))
        text = (self.folder / "a.csv").read_text().replace("incomplete", "complete")
        (self.folder / "a.csv").write_text(re.sub(r".*,4096,.*\n", "", text))
        self.assertIn("mpi:send (incomplete)", self.texts("a.csv"))
        self.assert_said_once(self.pipesweep("plot", "a.csv"), "11 of the 12 rows")

    def test_users_text_stays_text(self):
        label = "a_b `touch x` \"q\" 'r' <i>&@medium \\n %s {/=30 é}"
        name = "<touch y;|`touch z`'\"\n.csv"
        self.write(name, curve(), label=label)
        self.write("b" + name, curve())
        self.pipesweep("plot", name, "b" + name, "--title", label + "!", "-o", "|touch w.svg")
        self.assertLessEqual({label, label + "!", "b" + name.replace("\n", " ")},
                             set(self.texts_of("|touch w.svg")))
        self.assertEqual(len(list(self.folder.iterdir())), 3)

    def test_a_copy_of_the_program_draws_and_leaves_nothing(self):
        self.write("a.csv", curve())
        shutil.copy(program(), self.folder / "copy")
        self.execute(["./copy", "plot", "a.csv", "-o", "a.png"], env={"TMPDIR": "."})
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"a.csv", "a.png", "copy"})

    def test_without_gnuplot_it_says_what_to_install(self):
        self.write("a.csv", curve())
        (self.folder / "a.png").write_text("old")
        done = self.pipesweep("plot", "a.csv", "-o", "a.png", env={"PATH": "."}, status=2)
        self.assert_said_once(done, "install gnuplot-nox")
        self.assertEqual((self.folder / "a.png").read_text(), "old")

    def test_refusals(self):
        self.write("a.csv", curve())
        self.write("a.txt", curve())
        (self.folder / "empty").mkdir()
        self.write("new.csv", curve(), format="pipesweep-result 2")
        self.write("twice.csv", curve([8]) + curve([8]))
        (self.folder / "cut.csv").write_text((self.folder / "a.csv").read_text()[:-2])
        for arguments, part in [([], "name a result file"), (["none.csv"], "none.csv"),
                                (["a.csv", "-o", "a.gif"], ".png"), (["empty"], "no .csv file"),
                                (["a.csv", "vs"], "between two sides"),
                                (["a.csv", "--label", "x", "--label", "y"], "each side (1)"),
                                (["a.csv", "--sizes", "8"], "goes with --against"),
                                (["a.csv", "--against", "ranks"], "--ranks 2,4,8"),
                                (["a.csv", "--against", "date"], "a.csv is not drawn: it has no"),
                                (["a.csv", "--against", "time", "--show", "latency"], "itself"),
                                ([DATA / "accept-v1"], "is an acceptance"),
                                (["a.txt", "-o", "a.txt"], "replace an input"),
                                (["a.csv", "-o", "no/a.png"], "cannot write"),
                                (["a.csv", "--show", "latncy"], "did you mean latency"),
                                (["a.csv", "--only", "tcp"], "no curve"),
                                (["new.csv"], "newer pipesweep"), (["twice.csv"], "twice.csv:6"),
                                (["cut.csv"], "cut short")]:
            with self.subTest(arguments):
                self.assert_said_once(self.pipesweep("plot", *arguments, status=2), part)

    def test_the_script_works_by_hand(self):
        self.write("a.csv", curve() + curve(variant="ssend"))
        self.write("b.csv", curve([8]))
        script = ["gnuplot", "-c", ROOT / "plots/sweep.gp"]
        self.assertEqual(self.execute([*script, "a.csv", "b.csv", "a.svg"]).stderr, "")
        self.assertLessEqual({"a.csv: mpi:ssend pingpong bounce ranks=2", "4K", "1 GB/s",
                              "b.csv: mpi:send pingpong bounce ranks=2"},
                             set(self.texts_of("a.svg")))
        self.assertIn("Throughput", self.execute([*script, "a.csv"]).stdout)
