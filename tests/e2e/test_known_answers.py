"""Each pattern's time and rate, on simulated links whose true values are known."""
from harness import BUILD, Case, read_notes, read_rows
from rigs.simulated import command, leaf_and_spine

MIB = 1 << 20


class KnownAnswers(Case):
    def measure(self, fabric, *arguments):
        self.execute(command(fabric, self.folder, "sweep", *arguments, "-o", "out.csv",
                             library=BUILD / "simgrid/pipesweep.so"))
        return read_rows(self.folder / "out.csv")

    def assert_close(self, row, column, expected):
        self.assertAlmostEqual(float(row[column]) / expected, 1, delta=0.01, msg=row)

    def test_pingpong_is_half_a_round_trip(self):
        small, large = self.measure(leaf_and_spine([2], rate=1e9, latency_s=1e-6),
                                    "--sizes", "0,1M", "--tail")
        self.assert_close(small, "time_us", 2.016)  # SimGrid adds 16 bytes to a message
        self.assert_close(small, "p99_us", 2.016)
        self.assert_close(large, "time_us", 2 + MIB / 1000)
        self.assert_close(large, "mb_per_s", 1000)
        self.assertIn("simulated", read_notes(self.folder / "out.csv"))

    def test_a_stream_never_beats_the_wire_although_sends_are_buffered(self):
        fabric = leaf_and_spine([2], rate=1e8)
        fabric.hosts[1].send_rate = 1e7
        row, = self.measure(fabric, "--sizes", "8K", "--pattern", "stream", "--repeats", "1")
        self.assert_close(row, "mb_per_s", 100)
        self.assert_close(row, "msg_per_s", 1e8 / 8192)

    def test_a_long_delay_gets_a_window_that_fills_the_link(self):
        fabric = leaf_and_spine([2], rate=1.25e8, latency_s=10e-3)
        for pattern, links in ("stream", 1), ("bidir", 2):
            row, = self.measure(fabric, "--sizes", "4M", "--pattern", pattern, "--samples", "1")
            self.assertAlmostEqual(float(row["mb_per_s"]) / links / 125, 0.985, delta=0.015)

    def test_window_bytes_that_are_given_hold_whatever_the_delay(self):
        fabric = leaf_and_spine([2], rate=1.25e8, latency_s=5e-3)
        rates = [self.measure(fabric, "--sizes", "32K", "--pattern", "stream", *window)[0]
                 for window in (["--window", "2"], ["--window-bytes", "64K", "--window", "4096"])]
        self.assert_close(rates[1], "mb_per_s", float(rates[0]["mb_per_s"]))

    def test_a_mean_of_many_messages_has_no_tail(self):
        fabric = leaf_and_spine([2], rate=1e9)
        for arguments, has_tail in ((["--pattern", "stream,bidir"], False), (["batch"], False),
                                    (["--pattern", "stream", "--window", "1"], True),
                                    (["bcast"], True)):
            for row in self.measure(fabric, *arguments, "--sizes", "64", "--tail"):
                self.assertEqual(row["p99_us"] != "", has_tail, row)

    def test_bidir_counts_both_directions_at_the_pace_of_the_slower(self):
        for slow in 0, 1:
            fabric = leaf_and_spine([2], rate=1e9)
            fabric.hosts[slow].send_rate = 5e8
            row, = self.measure(fabric, "--sizes", "1M", "--pattern", "bidir", "--window", "4")
            self.assert_close(row, "time_us", MIB / 500)
            self.assert_close(row, "mb_per_s", 1000)

    def test_many_pairs_take_the_slowest_ones_time(self):
        fabric = leaf_and_spine([7], rate=1e9)
        fabric.hosts[5].send_rate = fabric.hosts[5].receive_rate = 2.5e8
        row, = self.measure(fabric, "--sizes", "1M")
        self.assert_close(row, "time_us", MIB / 250)
        self.assert_close(row, "mb_per_s", 3 * 250)

    def test_no_pair_stays_inside_a_host(self):
        row, = self.measure(leaf_and_spine([2], rate=1e9, ranks_per_host=[4, 2]), "--sizes", "1M")
        self.assert_close(row, "mb_per_s", 1000)
        notes = read_notes(self.folder / "out.csv")
        self.assertEqual(notes["pairs"].count("on node0000 and node0001 (other host)"), 2)
        self.assertEqual(notes["unpaired"].count("sits out"), 2)
