"""NetPIPE 3.7's options and file format."""
from harness import Case

BRIEF = ["-n", "2", "--samples", "1"]


class NetpipeOptions(Case):
    def test_sizes_are_netpipes(self):
        for arguments, expected in [
            ("-l 100 -u 200", [97, 100, 103, 147, 150, 153, 197, 200, 203]),
            ("-l 1000 -u 5000 -p 0", [1000, 1500, 2000, 3000, 4000]),
            ("-l 5 -u 20", [5, 7, 9, 13, 14, 17, 20]),
            ("-u 32 -p 10", [1, 2, 3, 4, 6, 8, 12, 16, 22, 24, 32, 42]),
        ]:
            rows = self.sweep_rows(*arguments.split(), *BRIEF)
            self.assertEqual([int(row["bytes"]) for row in rows], expected)

    def test_switches_keep_their_meanings(self):
        for arguments, expected in [
            ("-a", {"variant": "prepost"}),
            ("-B -I", {"variant": "burst", "buffers": "cold"}),
            ("-S -s", {"variant": "ssend", "pattern": "stream"}),
            ("mpi -z -i", {"variant": "anysource", "status": "verify"}),
            ("-2 -a", {"variant": "prepost", "pattern": "bidir"}),
            ("-aSz", {"variant": "prepost", "options": "send-mode=synchronous source=any"}),
            ("-g", {"module": "rma", "variant": "get-fence"}),
            ("rma -f", {"variant": "put-nofence"}),
            ("-g -f", {"variant": "get-nofence"}),
            ("tcp -b 65536", {"options": "socket-buffer=64K"}),
            ("-O 1,3", {"options": "send-offset=1 receive-offset=3"}),
        ]:
            with self.subTest(arguments):
                row, = self.sweep_rows(*arguments.split(), "-l", "8", "-u", "8", *BRIEF)
                self.assertEqual({key: row[key] for key in expected}, expected)

    def test_contradictions_are_refused(self):
        for arguments, cause in [
            ("-s -2", "contradicts"),
            ("mpi:send -a", "contradicts"),
            ("-a -g", "one-sided"),
            ("-l 9 -u 8", "above --upper"),
            ("-u 8 --sizes 8", "either"),
            ("mpi:all --format netpipe", "one curve"),
        ]:
            self.assert_said_once(self.sweep(*arguments.split(), status=2), cause)

    def test_np_out(self):
        for arguments, factor in ([], 1), (["-2"], 2):
            self.sweep("--sizes", "8,1M", "--format", "netpipe", *arguments, *BRIEF)
            rows = [line.split() for line in (self.folder / "np.out").read_text().splitlines()]
            self.assertEqual([int(row[0]) for row in rows], [8 * factor, factor << 20])
            for size, rate, seconds in rows:
                self.assertAlmostEqual(float(rate) * float(seconds) * 2**20 / 8 / int(size), 1, 3)
