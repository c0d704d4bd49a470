"""pipesweep compare, on files with known numbers."""
import csv
import itertools

from fixtures import SIZES, curve, write_result
from harness import ROOT, Case, read_notes, read_rows


def scaled(factor, **cells):
    return curve(slowdown=lambda size: factor, **cells)


class Compare(Case):
    def write(self, name, rows, **notes):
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
