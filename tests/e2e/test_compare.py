"""pipesweep compare, on files with known numbers."""
import csv
import itertools
import json
from unittest import mock

from fixtures import COLUMNS, SIZES, curve, write_result
from harness import BRIEF, ROOT, Case, read_notes, read_rows


def scaled(factor, **cells):
    return curve(slowdown=lambda size: factor, **cells)


class Sides(Case):
    def write(self, name, rows, **notes):
        extra = [name for name in ("time_mean_us", "overlap_percent")
                 if any(name in row for row in rows)]
        with mock.patch("fixtures.COLUMNS", COLUMNS + extra):
            write_result(self.folder / name, rows, **notes)
        return name

    def compare(self, before, after, *options, status=0):
        """Each side is a list of launches."""
        sides = [[self.write(f"{name}{n}.csv", rows) for n, rows in enumerate(launches)]
                 for name, launches in (("b", before), ("a", after))]
        divider = ["vs"] if len(before) + len(after) > 2 else []
        return self.pipesweep("compare", *sides[0], *divider, *sides[1], *options, status=status)

    def changes(self, before, after, *options, status=0):
        done = self.compare(before, after, "-o", "-", *options, status=status)
        rows = csv.DictReader(line for line in done.stdout.splitlines() if line[0] != "#")
        return {row["change"] for row in rows}


class Compare(Sides):
    def test_a_regression_is_summed_up_as_ranges(self):
        after = curve(slowdown=lambda size: 1.3 if 256 <= size <= 4096 else 0.5 if size < 2 else 1)
        text = self.compare([curve()], [after], status=1).stdout
        self.assertRegex(text, r"slower +3 sizes: 256 to 4K \(1\.30x\)\n")
        self.assertRegex(text, r"faster +1 size: +1 \(0\.50x\)\n")
        self.assertRegex(text, r"same +8 sizes: 4 to 64, 16K to 4M\n")
        self.assertRegex(text, r"1K +1\.10 us +1\.43 us +1\.300 +1\.27 to 1\.33 +slower")

    def test_slow_launches_that_outvote_the_odd_one_are_no_pass(self):
        for factors in (1, 1, 3, 10), (1, 1, 1, 9, 9):
            self.compare([curve()] * len(factors), [scaled(factor) for factor in factors], status=3)
        lone = curve(slowdown=lambda size: 5 if size == 1024 else 1)
        self.compare([curve()] * 5, [curve()] * 2 + [lone] * 3, status=3)

    def test_a_size_that_most_launches_lack_was_not_compared(self):
        after = [curve(), *[curve()[:1]] * 4]
        self.assertIn("some launches lack", self.compare([curve()] * 5, after, status=3).stdout)
        self.compare([curve()] * 5, after, "--common")

    def test_corruption_counts_in_a_curve_without_a_partner(self):
        self.compare([curve()], [curve() + curve(pattern="stream", status="corrupt")], "--common",
                     status=1)

    def test_logs_that_hide_rows_are_no_pass(self):
        table = "# OSU MPI Latency Test v5.9\n# Size Latency (us)\n8 1.00\n16 1.00\n"
        groups = ("# Benchmarking Multi-PingPong\n"
                  "# ( 2 groups of 2 processes each running simultaneous )\n"
                  "Group #bytes #repetitions t[usec] Mbytes/sec\n0 8 1000 1.00 8.00\n")
        for log, status in ((table, 0), (groups + "1 8 1000 8.00 1.00\n", 0),
                            (groups + "warning: 1 8 1000 8.00 1.00\n", 3),
                            (table + "# My Allreduce\n1024 50.00\n", 3),
                            (table + "done\n4711 35\n", 3), ("8 1.00\n16 2.00\n" + table, 3)):
            (self.folder / "log").write_text(log)
            self.pipesweep("compare", "log", "log", status=status)

    def test_a_change_must_exceed_tolerance_and_noise(self):
        for after, options, change in [
                (scaled(1.09), [], "same"), (scaled(1.1), [], "same"), (scaled(1.11), [], "slower"),
                (scaled(1.09), ["--tolerance", "5"], "slower"), (scaled(0.8), [], "faster"),
                (scaled(1.3), ["--tolerance", "40%"], "same"),
                (scaled(1.2, spread=0.2), [], "unclear"), (scaled(2, spread=0.2), [], "slower"),
                (scaled(1.2, spread=None), [], "slower"),
                # Disturbed for most samples, and at its best as fast as before.
                (scaled(1.3, spread=0.215), [], "unclear")]:
            with self.subTest(after[0], options=options):
                self.assertEqual(self.changes([curve()], [after], *options,
                                              status={"slower": 1, "unclear": 3}.get(change, 0)),
                                 {change})

    def test_a_stray_sample_hides_no_regression(self):
        self.assertEqual(self.changes([curve([8], time_high_us=2.0)], [scaled(1.2, sizes=[8])],
                                      status=1), {"slower"})

    def test_with_several_launches_their_spread_is_the_noise(self):
        steady = [scaled(factor, spread=None) for factor in (0.99, 1, 1.01)]
        shaky = [scaled(factor) for factor in (0.9, 1, 1.3)]
        after = [scaled(factor) for factor in (1.19, 1.2, 1.21)]
        self.assertEqual(self.changes(steady, after, status=1), {"slower"})
        self.assertEqual(self.changes(shaky, after, status=1), {"slower"})
        self.assertEqual(self.changes(shaky, [scaled(1.2)], status=3), {"unclear"})
        self.assertEqual(self.changes(shaky, [scaled(1.5)], status=1), {"slower"})
        self.assertEqual(self.changes(steady, [*steady, scaled(9)]), {"same"})

    def test_only_many_launches_outweigh_their_own_intervals(self):
        before, after = [scaled(1, spread=0.3)], [scaled(1.2, spread=0.3)]
        self.assertEqual(self.changes(before * 5, after * 5, status=3), {"unclear"})
        self.assertEqual(self.changes(before * 9, after * 9, status=1), {"slower"})

    def test_one_odd_launch_turns_nothing(self):
        for count, odd, side, (factor, status) in itertools.product(
                (3, 4, 5, 6, 9), (3, 1 / 3), (0, 1), ((1, 0), (1.3, 1))):
            factors = [[level * (1 + n / 200) for n in range(count)] for level in (1, factor)]
            factors[side][1] *= odd
            with self.subTest(factors):
                self.compare(*([scaled(f) for f in launches] for launches in factors),
                             status=status)

    def test_equal_medians_show_nothing_where_launches_scatter(self):
        wide = [scaled(factor) for factor in (0.6, 0.8, 1, 1.3, 1.6)]
        self.compare(wide, [scaled(factor) for factor in (0.7, 0.85, 1, 1.2, 1.5)], status=3)
        self.compare([scaled(1), scaled(3)], [scaled(2), scaled(2)], status=3)
        steady = [scaled(1)] * 5
        self.compare(steady, [scaled(factor) for factor in (1, 1, 2, 2, 2)], status=3)
        self.compare(steady, [scaled(factor) for factor in (1, 1, 1.11, 1.11, 3)])
        self.compare(wide, wide[::-1])
        self.compare([scaled(1, spread=0.4)], [scaled(1, spread=0.4)])

    def test_only_its_neighbours_clear_an_open_size(self):
        for sizes, doubtful, factor, status in [
                (SIZES, [64], 1.2, 0), (SIZES, [1], 1.2, 0), (SIZES, [64, 4096], 1.2, 0),
                (SIZES, [64, 256], 1.2, 3), ([8, 4096, 2**20], [4096], 1.2, 3),
                (SIZES, SIZES, 0.85, 0)]:
            after = curve(sizes, lambda size: factor if size in doubtful else 1, spread=0.2)
            with self.subTest(doubtful):
                text = self.compare([curve(sizes)], [after], status=status).stdout
                self.assertEqual("the noise leaves a slowdown" in text, status == 3)

    def test_what_was_not_compared_passes_only_on_request(self):
        for more in curve() + curve([3]), curve() + curve(variant="ssend"):
            for sides in ([more], [curve()]), ([curve()], [more]):
                self.assertIn("--common accepts", self.compare(*sides, status=3).stdout)
                self.assertIn("Not compared", self.compare(*sides, "--common").stdout)
            self.compare([more], [scaled(2)], "--common", status=1)
        self.compare([curve()], [curve(status="incomplete")], "--common", status=3)
        self.compare([curve()], [curve()], "--only", "mpi", "--only", "tcp", status=3)

    def test_a_folder_is_a_side(self):
        for name, factor in ("old", 1), ("new", 1.5):
            (self.folder / name).mkdir()
            for number in range(3):
                self.write(f"{name}/{number}.csv", scaled(factor))
        self.assertIn("new/0.csv and 2 more launches",
                      self.pipesweep("compare", "old", "new/", status=1).stdout)

    def test_set_ups_and_missing_parts_are_reported(self):
        self.write("b.csv", curve() + curve(variant="ssend"), mpi="MPICH 4", cpu="X", date="1")
        self.write("a.csv", curve(SIZES[2:] + [2**23]), mpi="MPICH 5", cpu="X", date="2",
                   **{"env UCX_TLS": "tcp"})
        text = self.pipesweep("compare", "b.csv", "a.csv", "--common").stdout
        self.assertRegex(text, r"differ in\n  mpi\n +before +MPICH 4\n +after +MPICH 5\n"
                               r"  env UCX_TLS\n +before +\(not recorded\)\n +after +tcp\n\n")
        self.assertRegex(text, r"only before +2 sizes: 1 to 4\n +only after +1 size: +8M\n")
        self.assertIn("no partner (before): mpi:ssend", text)

    def test_unlike_curves_are_paired_only_on_request(self):
        for cells in dict(buffers="reuse"), dict(options="send-offset=1"), dict(ranks=4):
            after = [scaled(2, **cells)]
            self.assert_said_once(self.compare([curve()], after, status=2), "--ignore")
            self.compare([curve()], after, "--ignore", *cells, status=1)
        both = [curve() + scaled(2, variant="ssend")]
        self.compare(both, both, "--ignore", "all")
        self.compare(both, both, "--pair", "mpi:send/ssend", status=1)
        self.compare(both, [scaled(2) + scaled(2, variant="ssend")], "--only", "ssend")
        self.assert_said_once(self.compare(both, both, "--pair", "mpi/ssend", status=2), "names 2")

    def test_another_tools_file_matches_where_it_is_known(self):
        (self.folder / "np.out").write_text("".join(
            f"{size} {size * 8 / 2**20 / seconds:f} {seconds:.8f}\n"
            for size in SIZES for seconds in [(1 + size / 1e4) * 1e-6]))
        self.write("same.csv", curve() + scaled(3, pattern="stream"))
        self.write("slow.csv", scaled(1.2))
        self.write("reuse.csv", curve(buffers="reuse"))
        self.write("two.csv", curve() + curve(module="tcp"))
        for name, status in ("same.csv", 0), ("slow.csv", 1), ("reuse.csv", 2), ("two.csv", 2):
            self.pipesweep("compare", "np.out", name, "--common", status=status)

    def test_what_is_not_whole_never_passes(self):
        self.write("b.csv", curve())
        for rows, notes, status in [
                (curve(), dict(status="incomplete"), 3), (scaled(2), dict(status="incomplete"), 1),
                (curve(status="incomplete"), {}, 3), (curve(status="verify"), {}, 2),
                (curve([1]) + curve([4], status="corrupt"), {}, 1),
                (curve([1]) + curve([4], time_us=""), {}, 3), (curve(time_us=0), {}, 2),
                (curve(time_us="nan"), {}, 2), (curve(time_us=-1), {}, 2), (curve([3]), {}, 2)]:
            with self.subTest(rows[-1], notes=notes):
                self.pipesweep("compare", "b.csv", self.write("a.csv", rows, **notes),
                               status=status)
        text = (self.folder / "b.csv").read_text()
        for length in range(0, len(text) - 1, 37):
            (self.folder / "a.csv").write_text(text[:length])
            self.assertIn(self.pipesweep("compare", "b.csv", "a.csv", status=None).returncode,
                          (2, 3), text[:length])

    def test_the_plot_and_the_csv(self):
        self.compare([curve()], [scaled(1.5)], "-o", "r.svg", "-o", "r.csv", status=1)
        rows = read_rows(self.folder / "r.csv")
        self.assertEqual({round(float(row["ratio"]), 3) for row in rows}, {1.5})
        self.assertEqual(read_notes(self.folder / "r.csv")["verdict"], "failed")
        self.execute(["gnuplot", "-c", ROOT / "plots/ratio.gp", "r.csv", "hand.svg"])
        for name in "r.svg", "hand.svg":
            self.assertIn("the 10% tolerance", (self.folder / name).read_text())
        self.compare([curve([0])], [curve([0])], "-o", "r.txt", "-o", "r.png")

    def test_refusals(self):
        self.write("a.csv", curve())
        for arguments, part in [(["a.csv"], "two sides"), (["a.csv"] * 3, " vs "),
                                (["a.csv", "vs"], "two sides"), (["a.csv", "no.csv"], "no.csv"),
                                (["a.csv", "a.csv", "-o", "a.csv"], "replace an input"),
                                (["a.csv", "a.csv", "-o", "r.gif"], ".csv, .png"),
                                (["a.csv", "a.csv", "--ignore", "bufers"], "mean buffers")]:
            with self.subTest(arguments):
                self.assert_said_once(self.pipesweep("compare", *arguments, status=2), part)


def collective(slowest, mean=None, spread=0.01, **cells):
    """The rows of an allreduce that takes these times, where they are given, at both its sizes."""
    times = dict(time_us=slowest or "", mb_per_s="", msg_per_s="")
    if slowest and spread:
        times.update(time_low_us=slowest * (1 - spread), time_high_us=slowest * (1 + spread))
    if mean:
        times.update(time_mean_us=mean)
    keys = dict(module="collective", variant="allreduce", options="datatype=float",
                pattern="group", buffers="reuse", ranks=4)
    return curve([8, 16], spread=None, **{**keys, **times, **cells})


class Collectives(Sides):
    def against_import(self, imported, swept, *options, status=0):
        self.write("osu.csv", imported, source="OSU micro-benchmarks 7.4")
        self.write("ours.csv", swept)
        return self.pipesweep("compare", "osu.csv", "ours.csv", *options, status=status)

    def ratios(self, imported, swept, status=0):
        self.against_import(imported, swept, "-o", "r.csv", "-o", "r.json", status=status)
        found = [{(row["compared"], float(row["ratio"])) for row in rows} for rows in (
            read_rows(self.folder / "r.csv"),
            json.loads((self.folder / "r.json").read_text())["rows"])]
        self.assertEqual(*found)
        return found[0]

    def test_like_is_compared_with_like(self):
        released = collective(5, options="time=mean-of-ranks", spread=None)
        for imported, swept, expected, status in [
                (collective(10, 5), collective(10, 9), ("time_us", 1), 0),
                (collective(None, 5), collective(10, 5), ("time_mean_us", 1), 0),
                (collective(None, 5), collective(10, 8), ("time_mean_us", 1.6), 1),
                (released, collective(10, 5), ("time_mean_us", 1), 0),
                (released, collective(None, 10), ("time_mean_us", 2), 1),
                (released, released, ("time_mean_us", 1), 0)]:
            with self.subTest(imported[0], swept=swept[0]):
                self.assertEqual(self.ratios(imported, swept, status), {expected})
                text = self.against_import(imported, swept, status=status).stdout
                self.assertEqual("means over ranks" in text, expected[0] == "time_mean_us")

    def test_one_pair_is_its_own_mean(self):
        pair = {"module": "mpi", "variant": "send", "pattern": "pingpong"}
        for ranks, status in (2, 0), (4, 2):
            self.against_import(collective(None, 5, ranks=ranks, **pair),
                                collective(5, ranks=ranks, **pair), status=status)

    def test_a_mean_has_the_relative_interval_of_the_slowest_time(self):
        text = self.against_import(collective(None, 5), collective(20, 6, spread=0.25), status=3)
        self.assertRegex(text.stdout, r"1\.200 +0\.90 to 1\.50 +maybe slower \(means over ranks\)")

    def test_launches_with_and_without_the_slowest_time_meet_in_their_means(self):
        before = [collective(None, 5), collective(None, 5), collective(30, 5)]
        self.compare(before, [collective(10, 5)] * 3)
        self.compare(before, [collective(10, 8)] * 3, status=1)

    def test_a_launch_with_only_a_mean_hides_no_slow_rank(self):
        before = [collective(10, 5)] * 3 + [collective(None, 5)]
        self.compare(before, [collective(10, 5)] * 3)
        self.compare(before, [collective(30, 5)] * 3, status=1)

    def test_chars_are_bytes_unless_they_are_summed(self):
        def sides(variant):
            return [collective(10, variant=variant, options=f"datatype={name}")
                    for name in ("byte", "char")]
        self.against_import(*sides("iallgather"))
        done = self.against_import(*sides("allreduce"), status=2)
        self.assert_said_once(done, "sweep with --datatype byte")
        self.assertNotIn("--ignore", done.stderr)
        done = self.against_import(*(rows + curve() for rows in sides("allreduce")), status=3)
        self.assertIn("sweep with --datatype byte", done.stdout)

    def test_a_mean_against_a_maximum_is_not_compared(self):
        for mean in collective(None, 5), collective(5, options="time=mean-of-ranks"):
            done = self.against_import(mean, collective(5), "--ignore", "all", status=2)
            self.assert_said_once(done, "only the mean over ranks")
            both = mean + curve(), collective(5) + curve()
            self.assertRegex(self.against_import(*both, status=3).stdout,
                             r"(?s)unlike times +2 sizes.*INCOMPLETE: .* only the mean over ranks")
            self.assertIn("Not compared", self.against_import(*both, "--common").stdout)

    def test_options_that_a_file_leaves_out_are_unknown(self):
        swept = collective(10, variant="reduce", options="datatype=float root=0")
        for options, status in [("", 0), ("datatype=float", 0), ("root=0", 0), ("datatype=int", 2),
                                ("datatype=float root=1", 2), ("datatype=float memory=device", 2)]:
            with self.subTest(options):
                imported = collective(10, variant="reduce", options=options)
                self.against_import(imported, swept, status=status)
                self.write("imb.csv", swept, source="Intel MPI Benchmarks")
                self.pipesweep("compare", "imb.csv", "osu.csv", status=status)
        self.compare([collective(10, options="")], [collective(10)], status=2)

    def test_ranks_pair_only_with_their_equal(self):
        two, four, eight = (collective(ranks, ranks=ranks) for ranks in (2, 4, 8))
        self.compare([two + four], [four + two])
        self.compare([two + four], [two + eight], "--common")
        self.against_import(four, eight, status=2)
        unknown = collective(1, ranks="")
        self.against_import(unknown, two + four, status=2)
        self.assertIn("no partner (after)",
                      self.against_import(two + unknown, two + four, status=3).stdout)
        self.assertIn("does not say how many ranks",
                      self.against_import(unknown, four, status=1).stdout)


def step(size, jump=1.5, width=1):
    return f"1 us at {size - width} B, {jump} us at {size} B"


def hidden(*percents, **cells):
    return [{**row, "overlap_percent": percent}
            for row, percent in zip(curve([8, 16, 32, 64], **cells), percents)]


class Overlap(Sides):
    def test_a_loss_must_be_beyond_the_noise(self):
        full, none, dip = hidden(90, 90, 90, 90), hidden(0, 0, 0, 0), hidden(90, -900, 90, 90)
        noisy = hidden(0, 0, 0, 0, status="noisy")
        for before, after, status in [
                ([full], [none], 1), ([none], [full], 0), ([full], [hidden(70, 70, 70, 70)], 0),
                ([none], [hidden(-90, -90, -90, -90)], 0), ([full], [dip], 0), ([full], [noisy], 3),
                ([full] * 3, [noisy] * 3, 1), ([full] * 3, [dip] * 3, 1),
                ([full] * 3, [dip, dip, full], 0), ([full] * 3, [none, full, full], 0)]:
            with self.subTest(before=before, after=after):
                self.compare(before, after, status=status)

    def test_the_outputs(self):
        self.compare([hidden(90, 90, 90)], [hidden(5, 5, 5)], "-o", "r.csv", "-o", "r.json",
                     status=1)
        found = json.loads((self.folder / "r.json").read_text())
        self.assertEqual(found["sizes_overlap_lost"], 1)
        for rows in read_rows(self.folder / "r.csv"), found["rows"]:
            self.assertEqual([row["overlap_change"] for row in rows],
                             ["unclear", "lost", "unclear"])
            self.assertEqual(float(rows[0]["after_overlap_percent"]), 5)
        self.assertIn("only the side before has it",
                      self.compare([hidden(90)], [curve([8])]).stdout)

    def test_a_sweep_s_negative_overlap_is_read(self):
        self.sweep("collective:iallreduce", "--overlap", "--sizes", "8,1K", *BRIEF, "-o", "ov.csv")
        path = self.folder / "ov.csv"
        self.assertEqual(list(read_rows(path)[-1])[-1], "overlap_percent")
        path.write_text(path.read_text().rsplit(",", 1)[0] + ",-1395.73\n")
        self.pipesweep("plot", "ov.csv", "-o", "ov.svg")
        self.pipesweep("compare", "ov.csv", "ov.csv")
        self.pipesweep("import", "ov.csv", "-o", "again.csv")
        self.assertEqual(read_rows(self.folder / "again.csv")[-1]["overlap_percent"], "-1395.73")


class Steps(Sides):
    def found(self, before, after, after_sizes=SIZES):
        """A side is a list of launches, and a launch a list of steps, or None if not searched."""
        sides = []
        for name, launches, sizes in ("b", before, SIZES), ("a", after, after_sizes):
            notes = [{} if steps is None else {"steps": "mpi:send, pingpong, bounce buffers, "
                                               "2 ranks: " + (" | ".join(steps) or "none")}
                     for steps in launches]
            sides.append([self.write(f"{name}{n}.csv", curve(sizes), **note)
                          for n, note in enumerate(notes)])
        self.text = self.pipesweep("compare", *sides[0], "vs", *sides[1], "--common",
                                   "-o", "r.json").stdout
        changes = json.loads((self.folder / "r.json").read_text())["steps"]
        self.assertEqual(self.text.count("    step "), len(changes))
        self.assertIn("set-ups do not differ", self.text)
        return [(change["change"], *(change[side] and change[side]["bytes"]
                                     for side in ("before", "after"))) for change in changes]

    def test_moved_appeared_and_gone(self):
        self.assertEqual(self.found([[step(93), step(2367), step(65536, 0.7)]],
                                    [[step(93), step(12288, 1.3, 4096), step(1 << 20)]]),
                         [("moved", 2367, 12288), ("gone", 65536, None),
                          ("appeared", None, 1 << 20)])
        self.assertIn("    step moved from 2367 B (+50% in time) to 8193-12288 B (+30% in time)\n"
                      "    step gone from 65536 B (-30% in time)\n"
                      "    step appeared at 1048576 B (+50% in time)\n", self.text)

    def test_the_same_step_is_within_16_bytes_or_overlaps(self):
        for other, moved in [(step(2016), False), (step(1984), False), (step(2017), True),
                             (step(1983), True), (step(3000, width=1500), False)]:
            self.assertEqual(bool(self.found([[step(2000)]], [[other]])), moved, other)

    def test_a_step_is_not_gone_from_where_nobody_searched(self):
        for stretch, changes in ("8 B to 4096 B", 0), ("4096 B to 8192 B", 1):
            self.assertEqual(len(self.found([[step(2000)]], [[f"not searched from {stretch}"]])),
                             changes)

    def test_a_weak_step_beside_a_strong_one_does_not_name_it(self):
        self.assertEqual(self.found([[step(1993, 1.12), step(2000)]], [[step(8000)]]),
                         [("moved", 2000, 8000)])

    def test_a_weak_step_can_move_but_not_appear_or_go(self):
        weak = [step(2000, 1.12)]
        self.assertEqual(self.found([weak], [[]]) + self.found([[]], [weak]), [])
        self.assertEqual(self.found([weak], [[step(4000, 1.12)]]), [])
        self.assertEqual(self.found([weak], [[step(4000)]]), [("moved", 2000, 4000)])
        self.assertEqual(self.found([weak], [[step(1 << 20, 1.12)]]), [])
        self.assertEqual(self.found([weak], [[step(2000)]]), [])

    def test_most_launches_must_agree(self):
        old, new = [step(2000)], [step(8000)]
        self.assertEqual(self.found([old, [step(2009)], new], [new, [], new]),
                         [("moved", 2000, 8000)])
        self.assertEqual(self.found([[]] * 3, [new, [], []]), [])
        self.assertEqual(self.found([old] * 2, [old, []]), [])
        self.assertEqual(self.found([old] * 3, [[step(size)] for size in (2100, 2200, 2300)]), [])

    def test_nothing_is_said_of_what_was_not_searched(self):
        self.assertEqual(self.found([[step(2000)]], [None]) + self.found([None], [[step(9)]]), [])
        self.assertEqual(self.found([[step(100), step(2000)]], [[]], after_sizes=SIZES[:6]),
                         [("gone", 100, None)])
