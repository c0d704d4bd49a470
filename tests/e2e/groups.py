"""What the tests of the group modules share."""
from harness import BUILD, Case, read_rows
from rigs.simulated import command, leaf_and_spine

__all__ = ["CHECKED", "ONCE", "GroupCase", "leaf_and_spine"]

ONCE = ["--samples", "1", "--repeats", "1"]
CHECKED = [*ONCE, "--verify"]


class GroupCase(Case):
    def simulate(self, fabric, *arguments, settings=(), **options):
        return self.execute(command(fabric, self.folder, "sweep", *arguments, settings=settings,
                                    library=BUILD / "simgrid/pipesweep.so"), **options)

    def simulated_rows(self, fabric, *arguments, **options):
        self.simulate(fabric, *arguments, "-o", "rows.csv", **options)
        return read_rows(self.folder / "rows.csv")

    def assert_delivered(self, rows, variants, points):
        """Each of the variants, and no other, has that many points, and all passed their check."""
        self.assertEqual(sorted(row["variant"] for row in rows), sorted(variants * points))
        self.assertLessEqual({row["status"] for row in rows}, {"ok", "verify"})

    def assert_close(self, value, expected, tolerance=0.01):
        self.assertAlmostEqual(float(value) / expected, 1, delta=tolerance)

    def assert_caught(self, fault, *arguments, saying, **options):
        done = self.sweep(*arguments, fault=fault, status=1, **options)
        self.assertIn("corrupt data", done.stderr)
        self.assertIn(saying, done.stderr)
