"""pipesweep plot, and the scripts in plots/ by hand."""
import itertools
import re
import shutil
import xml.etree.ElementTree as ElementTree
from unittest import mock

from fixtures import COLUMNS, DATA, curve, write_result
from harness import BRIEF, ROOT, Case, program

SVG = "{http://www.w3.org/2000/svg}"
EXTRAS = "time_mean_us", "bus_mb_per_s", "overlap_percent"
ALLREDUCE = dict(module="collective", variant="allreduce", pattern="group", buffers="reuse")


def flat(time_us, sizes=(8, 1024), **cells):
    return curve(sizes, lambda size: time_us / (1 + size / 1e4), **cells)


def means(time_us, **cells):
    """A collective from a tool that gives only the mean over ranks."""
    return [{**row, "time_us": "", "mb_per_s": "", "msg_per_s": ""}
            for row in flat(1, spread=None, time_mean_us=time_us, **{**ALLREDUCE, **cells})]


class Pictures(Case):
    def write(self, name, rows, **notes):
        (self.folder / name).parent.mkdir(exist_ok=True)
        extras = [column for column in EXTRAS if any(column in row for row in rows)]
        with mock.patch("fixtures.COLUMNS", COLUMNS + extras):
            write_result(self.folder / name, rows, **notes)

    def levels(self, *arguments):
        """For each curve of a text plot, from left to right, the ticks at which its points lie."""
        text = self.pipesweep("plot", *arguments).stdout
        points = sorted((column, tick.strip(), mark)
                        for tick, row in re.findall(r"(?m)^([^|+\n]*)[|+](.*)", text)
                        for column, mark in enumerate(row))
        return {title: [tick for _, tick, mark in points if mark == letter]
                for letter, title in re.findall(r"(?m)^  (\S)  (\S.*)", text)}

    def texts_of(self, name):
        root = ElementTree.parse(self.folder / name).getroot()
        return ["".join(text.itertext()).strip() for text in root.iter(SVG + "text")]

    def texts(self, *arguments):
        self.pipesweep("plot", *arguments, "-o", "out.svg")
        return self.texts_of("out.svg")


class Plot(Pictures):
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
        self.pipesweep("compare", name, "b" + name, "--title", label, "-o", "|touch w.svg")
        self.assertIn(label, self.texts_of("|touch w.svg"))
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


class Launches(Pictures):
    def test_a_side_is_drawn_at_its_median(self):
        for n, time in enumerate([1, 2, 9]):
            self.write(f"old/{n}.csv", flat(time))
            self.write(f"new/{n}.csv", flat(10 * time))
        self.assertEqual(self.levels("old", "new", "--show", "latency"),
                         {"old (3 launches)": ["2 us"] * 2, "new (3 launches)": ["20 us"] * 2})
        files = "old/0.csv", "old/1.csv", "old/2.csv", "vs", "new/0.csv"
        self.assertEqual(self.levels(*files, "--show", "latency"),
                         {"0.csv and 2 more (3 launches)": ["2 us"] * 2, "0.csv": ["10 us"] * 2})

    def test_a_rate_is_that_of_the_median_time(self):
        for time in 1, 9:
            self.write(f"a/{time}.csv", flat(time, [1000]) + flat(10 * time, [100000]))
        for panel, ticks in (("latency", ["5 us", "50 us"]),
                             ("throughput", ["200 MB/s", "2 GB/s"])):
            self.assertEqual(self.levels("a", "--show", panel), {"mpi:send": ticks})

    def test_the_band_spans_the_launches(self):
        for n, time in enumerate([1, 1, 1.9]):
            self.write(f"a/{n}.csv", flat(time), mpi=f"MPICH {n}")
        self.assertLessEqual({"1.8 µs", "medians and ranges of the launches", "3 launches",
                              "a: the launches differ in their `mpi` note"}, set(self.texts("a")))

    def test_a_curve_keeps_its_colour_and_many_have_no_bands(self):
        curves = [flat(n + 1, options=f"block={n}") for n in range(13)]
        self.write("a.csv", sum(curves, []))
        self.write("b.csv", sum(curves[::-1], []))
        texts = self.texts("a.csv", "b.csv", "--show", "latency")
        self.assertEqual(texts.count("mpi:send block=12"), 1)
        picture = (self.folder / "out.svg").read_text()
        self.assertNotIn("<polygon", picture)
        lines = re.findall(r"<path stroke='(rgb[^']*)' *(stroke-dasharray\S*)? +d='(M\S+ L\S+)",
                           picture[picture.index("gnuplot_plot_1"):])
        solid, dashed = ({path: colour for colour, dash, path in lines if bool(dash) == wanted}
                         for wanted in (False, True))
        self.assertEqual(len(set(dashed.values())), 13)
        self.assertLessEqual(dashed.items(), solid.items())

    def test_a_mean_is_not_merged_with_the_slowest_rank(self):
        self.write("a/own.csv", flat(10, time_mean_us=5, **ALLREDUCE))
        self.write("a/osu.csv", means(1))
        for panel, own in ("latency", "10 us"), ("mean", "5 us"):
            self.assertEqual(self.levels("a", "--show", panel),
                             {"collective:allreduce": [own] * 2,
                              "collective:allreduce (mean over ranks)": ["1 us"] * 2})
        self.write("released.csv", flat(1, options="time=mean-of-ranks"))
        for done in (self.pipesweep("plot", "a/osu.csv"), self.pipesweep("plot", "released.csv"),
                     self.execute(["gnuplot", "-c", ROOT / "plots/sweep.gp", "a/osu.csv"])):
            self.assertIn("Mean time over ranks", done.stdout)

    def test_a_mean_is_held_against_means(self):
        own = flat(10, time_mean_us=5, **ALLREDUCE) + flat(10, time_mean_us=5, ranks=4, **ALLREDUCE)
        self.write("own.csv", own)
        self.write("all.csv", own + flat(2))
        self.write("osu.csv", means(1))
        for against in "size", "ranks":
            text = self.pipesweep("plot", "own.csv", "osu.csv", "--against", against).stdout
            self.assertIn("Mean time over ranks", text)
            self.assertNotIn("Time ", text)
        levels = self.levels("all.csv", "osu.csv").items()
        self.assertEqual([ticks for title, ticks in levels if "osu" in title], [["1 us"] * 2])
        self.assertLessEqual({"Time (lower is better)", "Mean time over ranks (lower is better)"},
                             set(self.texts("all.csv", "osu.csv")))

    def test_a_curve_keeps_its_colour_where_a_tool_says_less(self):
        def reduce(options):
            return flat(1, time_mean_us=1, **{**ALLREDUCE, "variant": "reduce"}, options=options)

        def key(*arguments):
            texts = self.texts("own.csv", "osu.csv", *arguments)
            return [text for text in texts if text.startswith("collective:reduce")]

        self.write("osu.csv", means(1, ranks="") + means(1, variant="reduce", ranks=""),
                   source="OSU")
        allreduce = flat(1, time_mean_us=1, options="datatype=float", **ALLREDUCE)
        self.write("own.csv", allreduce + reduce("root=0"))
        self.assertEqual(key(), ["collective:reduce"])
        self.assertEqual(key("--show", "latency"), ["collective:reduce (osu.csv: mean over ranks)"])
        for rows, count in (reduce("root=0") + reduce("root=1"), 3), (reduce("memory=cuda"), 2):
            self.write("own.csv", allreduce + rows)
            self.assertEqual(len(key()), count)


class Axes(Pictures):
    def test_the_axes_can_be_read(self):
        self.write("a.csv", curve([2**power for power in range(20, 34)], mb_per_s=5000)
                   + curve([2**20], variant="ssend", mb_per_s=350e3))
        texts = self.texts("a.csv")
        self.assertLessEqual({"256M", "500 GB/s"}, set(texts))
        self.assertNotIn("128M", texts)

    def test_a_wild_overlap_stands_on_the_edge(self):
        self.write("a.csv", [row for size, percent in ((1, -20), (2, -485), (4, 80))
                             for row in curve([size], overlap_percent=percent)])
        overlap = "a.csv", "--show", "overlap"
        self.assertRegex(self.pipesweep("plot", *overlap).stdout, r"\| +v +\n")
        texts = self.texts(*overlap)
        ticks = [int(text[:-1]) for text in texts if re.fullmatch(r"-?\d+%", text)]
        self.assertEqual((min(ticks), max(ticks)), (-40, 100))
        self.assertIn("1 point lies beyond the axis, at -485%", "\n".join(texts))
        self.write("a.csv", flat(1, overlap_percent=-20))
        self.assertIn("-20%", self.texts(*overlap))

    def test_a_text_panel_may_lack_some_curves(self):
        self.write("a.csv", curve([0], options="n=1") + curve(options="n=2")
                   + curve([0], options="n=3") + curve([0], options="n=4")
                   + flat(9, options="n=5"))
        levels = self.levels("a.csv", "--show", "throughput")
        self.assertEqual([bool(ticks) for ticks in levels.values()],
                         [False, True, False, False, True])

    def test_only_a_lone_ratio_stands_on_the_edge(self):
        self.write("a.csv", curve())
        for fast, remarked in ([64], True), ([64, 256], False):
            self.write("b.csv", curve(slowdown=lambda size: 0.001 if size in fast else 1.5))
            self.pipesweep("compare", "a.csv", "b.csv", "-o", "r.svg", status=1)
            texts = self.texts_of("r.svg")
            ticks = [float(text[:-1]) for text in texts if re.fullmatch(r"[\d.]+x", text)]
            self.assertEqual("beyond the axis, at 0.001x" in "\n".join(texts), remarked)
            self.assertEqual(min(ticks) > 0.5, remarked)
            self.assertLessEqual(max(ticks), 2)

    def test_captions_say_what_is_meant(self):
        barrier = curve([0], **{**ALLREDUCE, "variant": "barrier"})
        for rows, said, unsaid in [(curve(module="batch"), "record size", "message size"),
                                   (curve(module="irregular"), "item size", "message size"),
                                   (curve(pattern="ring"), "Time (", "Latency"),
                                   (barrier, "Time (", "Throughput"),
                                   (curve(overlap_percent=0), "Overlap", "no values")]:
            self.write("a.csv", rows)
            text = self.pipesweep("plot", "a.csv").stdout
            self.assertIn(said, text)
            self.assertNotIn(unsaid, text)

    def test_bus_bandwidth_and_overlap(self):
        self.write("a.csv", flat(1, spread=None, bus_mb_per_s=500, overlap_percent=40))
        for panel, tick in ("bus", "500 MB/s"), ("overlap", "40%"):
            self.assertEqual(self.levels("a.csv", "--show", panel), {"mpi:send": [tick] * 2})

    def test_against_ranks(self):
        rows = {ranks: flat(time, [8], ranks=ranks, **ALLREDUCE)
                + flat(10 * time, [2**20], ranks=ranks, **ALLREDUCE)
                + flat(1, [0], ranks=ranks, **{**ALLREDUCE, "variant": "barrier"})
                for ranks, time in ((16, 10), (2, 1), (6, 5))}
        self.write("all.csv", sum(rows.values(), []))
        for ranks in rows:
            self.write(f"{ranks}.csv", rows[ranks])
        for files in ["all.csv"], ["16.csv", "2.csv", "6.csv"]:
            self.assertEqual(self.levels(*files, "--against", "ranks", "--sizes", "1M"),
                             {"collective:allreduce": ["10 us", "50 us", "100 us"]})
        shutil.copy(self.folder / "all.csv", self.folder / "other.csv")
        self.assertLessEqual({"ranks", "6", "all.csv", "other.csv", "Time at 0 B (lower is better)",
                              "Time at 1 MiB (lower is better)"},
                             set(self.texts("all.csv", "other.csv", "--against", "ranks")))
        done = self.pipesweep("plot", "all.csv", "--against", "ranks", "--sizes", "9", status=2)
        self.assert_said_once(done, "nearest size is 8")

    def test_the_signature(self):
        self.write("a.csv", flat(1, [1000]) + flat(10, [2000]) + flat(5, [3000]))
        self.assertEqual(self.levels("a.csv", "--against", "time"),
                         {"mpi:send": ["1 GB/s", "600 MB/s", "200 MB/s"]})
        self.assertRegex(self.execute(["gnuplot", "-e", "against='time'", "-c",
                                       ROOT / "plots/sweep.gp", "a.csv"]).stdout, "1 us .* 10 us")

    def test_a_trend_goes_by_the_date(self):
        for name, time, date in [("a", 10, "2027-03-01T02:00:00Z"), ("b", 1, "2027-01-01"),
                                 ("c", 5, "Mon Feb  1 02:00:00 2027"), ("d", 2, "yesterday")]:
            self.write(f"nightly/{name}.csv", flat(time, [8, 2**20]), date=date)
        self.write("nightly/e.csv", flat(2))
        self.assertEqual(self.levels("nightly", "--against", "date", "--sizes", "8"),
                         {"mpi:send": ["1 us", "5 us", "10 us"]})
        texts = "\n".join(self.texts("nightly", "--against", "date"))
        for part in ("2027-02-", "Throughput at 1 MiB", "d.csv is not drawn: its date cannot",
                     "e.csv is not drawn: it has no date"):
            self.assertIn(part, texts)

    def write_acceptance(self, day, header, rows):
        folder = self.folder / "runs" / str(day)
        folder.mkdir(parents=True)
        run = (DATA / "accept-v1-passed/run.csv").read_text()
        (folder / "run.csv").write_text(re.sub("(?m)^date,.*", f"date,2027-01-0{day}", run))
        (folder / "links.csv").write_text("\n".join([header, *rows, ""]))

    def test_a_trend_of_acceptances(self):
        """A sound fabric, a bad receiver, a bad pair, one that its retest clears, all slow."""
        faults = [lambda src, dst: 1, lambda src, dst: 5 if dst == 2 else 1,
                  lambda src, dst: 10 if (src, dst) == (0, 1) else 1,
                  lambda src, dst: 10 if (src, dst) == (4, 5) else 1, lambda src, dst: 2]
        for day, fault in enumerate(faults, 1):
            rows = [f"n{src},n{dst},8,{fault(src, dst)},"
                    for src, dst in itertools.permutations(range(6), 2)]
            rows += ["n4,n5,8,1,retest"] if day == 4 else []
            self.write_acceptance(day, "src,dst,bytes,time_us,phase", rows)
        for name, times in (("median-pair", [1, 1, 1, 1, 2]), ("worst-host", [1, 5, 1, 1, 2]),
                            ("worst-pair", [1, 5, 10, 1, 2])):
            self.assertEqual(self.levels("runs", "--against", "date", "--only", name),
                             {f"accept:{name}": [f"{time} us" for time in times]})

    def test_a_trend_has_each_rail_at_its_worst_pass(self):
        slow = {(1, 1, 0): 2, (2, 2, 1): 5, (3, 3, "all"): 10}
        for day in 1, 2, 3:
            rows = [f"n{src},n{dst},8,{slow.get((day, soak, rail), 1)},pairs,{soak},1,0,1,{rail},ok"
                    for soak, rail in itertools.product((1, 2, 3), (0, 1, "all"))
                    for src, dst in itertools.permutations(range(3), 2)]
            self.write_acceptance(
                day, "src,dst,bytes,time_us,phase,pass,round,turn,elapsed_s,rail,status", rows)
        for rail, times in (0, [2, 1, 1]), (1, [1, 5, 1]), ("all", [1, 1, 10]):
            levels = self.levels("runs", "--against", "date", "--only", f"worst-host rail={rail}")
            self.assertEqual(levels, {"accept:worst-host": [f"{time} us" for time in times]})
