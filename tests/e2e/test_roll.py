"""Hosts that cannot be reached from the start, and those that are left out."""
import os
import re
import shutil
import unittest

from harness import BRIEF, BUILD, ROOT, program
from rigs.namespaces import Cluster, unavailable
from test_accept import Acceptance

# These tests check who is named, and no speed.
ACCEPT = ["accept", "--sizes", "8,4K", *BRIEF, "--tolerance", "99.9", "--line-rate", "1kb/s", "-q",
          "-o", "out"]
SHORT = ["--timeout", "4"]


def as_srun(cluster):
    return ["env", f"SLURM_STEP_NODELIST=node[1-{len(cluster.hosts)}]",
            f"SLURM_STEP_NUM_TASKS={len(cluster.hosts)}"]


def late(rank, milliseconds):
    return ["env", f"LD_PRELOAD={BUILD / 'openmpi/tests/roll/liblate.so'}",
            f"FAULT=late,{rank},0,{milliseconds}"]


class Verdict(Acceptance):
    def judge(self, rows, status, without=()):
        """A run that passed, with more rows in run.csv and `without` one pair's links."""
        shutil.copytree(ROOT / "tests/e2e/data/accept-v1-passed", self.folder / "out",
                        dirs_exist_ok=True)
        run, links = self.folder / "out/run.csv", self.folder / "out/links.csv"
        run.write_text(run.read_text().replace("end,", rows + "\nend,"))
        links.write_text("".join(line for line in links.read_text().splitlines(True)
                                 if set(line.split(",")[:2]) != set(without)))
        return self.pipesweep("judge", "out", status=status, env={"PATH": ""}).stdout

    def test_a_port_that_is_down_is_the_cause_or_else_a_finding(self):
        self.judge("unreachable,node0001\nport_down,node0001 eth0\nport_down,node00010 eth1", 1)
        self.assertEqual({(row["subject"], row["metric"], row["element"],
                           *re.findall(r"eth\d", row["evidence"]))
                          for row in self.rows("findings.csv")},
                         {("node00010", "port", "eth1"), ("node0001", "reach", "", "eth0")})

    def test_with_one_host_to_judge_no_other_is_drained(self):
        self.judge("finished,no\nscope,host\nfocus,node0000\nunreachable,node0001", 3)
        self.assertEqual((self.drained(), self.findings("warn")[-1]), ([], ("host", "node0001")))

    def test_hosts_that_the_run_was_waiting_for_are_not_sound(self):
        self.assertIn(", 2 not judged",
                      self.judge("finished,no\nstalled,node0000\nstalled,node0001", 3))

    def test_the_absent_host_is_named_and_not_its_partner(self):
        out = self.judge("absent,node0002", 3, without=["node0000", "node0002"])
        self.assertIn("node0002 was absent, so 1 of", out)
        self.assertNotIn("node0000", out)


@unittest.skipIf(unavailable(), unavailable())
class Roll(Acceptance):
    def job(self, cluster, *arguments, before=(), mpi="openmpi", **launch):
        return self.start([*cluster.launcher(mpi, **launch), *before, program(mpi), *arguments])

    def assert_failed(self, process, host, element=""):
        done = self.finish(process, 1)
        self.assert_said_once(done, host)
        failures = [(row["kind"], row["subject"], row["metric"], row["element"])
                    for row in self.rows("findings.csv") if row["severity"] == "fail"]
        self.assertEqual(failures, [("host", host, "reach", element)])
        self.assertEqual((self.drained(), os.listdir(self.folder)), ([host], ["out"]))
        return done

    def assert_incomplete(self, process, said):
        self.assert_said_once(self.finish(process, 3), said)
        self.assertEqual((self.drained(), os.listdir(self.folder)), ([], ["out"]))

    def hide_folder(self, cluster, host):
        self.execute([*cluster.on(host), "mount", "-t", "tmpfs", "tmpfs", self.folder])

    def test_a_host_that_is_cut_off_fails_and_the_rest_resume(self):
        with Cluster(4) as cluster:
            cluster.cut("node1")
            done = self.assert_failed(self.job(cluster, *ACCEPT, *SHORT), "node1")
            self.assertEqual(self.pipesweep("judge", "out", status=1).stdout, done.stdout)

            before = self.rows("run.csv")
            done = self.finish(self.job(cluster, *ACCEPT, *SHORT), 2)
            self.assert_said_once(done, "node1", "is not empty")
            self.assertEqual(self.rows("run.csv"), before)
            self.assert_failed(self.job(cluster, *ACCEPT, *SHORT, "--resume"), "node1")

            rest = self.job(cluster, *ACCEPT, "--resume", hosts=cluster.hosts[1:])
            self.assertIn("node1 was absent, so 3 of 6 pairs", self.finish(rest, 1).stdout)
            self.assertIn("node1", self.drained())
            self.assertEqual({row["src"] for row in self.rows("links.csv")}, {*cluster.hosts[1:]})

    def test_without_the_file_system_srun_gives_the_name(self):
        with Cluster(3) as cluster:
            cluster.cut("node1")
            self.hide_folder(cluster, "node1")
            self.assert_failed(self.job(cluster, *ACCEPT, *SHORT, before=as_srun(cluster)), "node1")

    def test_a_late_rank_is_no_fault(self):
        with Cluster(3) as cluster:
            before = [*as_srun(cluster), *late(1, 2500)]
            done = self.finish(self.job(cluster, *ACCEPT, "--timeout", "8", before=before))
            self.assertEqual((done.stderr, os.listdir(self.folder)), ("", ["out"]))

    def test_nor_one_that_misses_the_deadline(self):
        with Cluster(3) as cluster:
            before = [*as_srun(cluster), *late(1, 60000)]
            self.assert_incomplete(self.job(cluster, *ACCEPT, "--timeout", "6", before=before),
                                   "did not finish starting on node2")

    def test_one_silent_rank_is_its_adapter(self):
        with Cluster(2, rails=2) as cluster:
            self.execute([*cluster.on("node2"), "nft", "add rule ip rig input ip daddr",
                          cluster.address("node2", "eth1"), "drop"])
            process = self.job(cluster, *ACCEPT, *SHORT, ranks_per_host=2)
            self.assert_failed(process, "node2", "eth1")

    def test_where_mpi_does_not_start_the_host_names_its_port(self):
        with Cluster(4, rails=2) as cluster:
            cluster.set_link("node3", False, "eth1")
            aborted = self.job(cluster, "sweep", "--timeout", "2", mpi="mpich",
                               before=["env", "UCX_NET_DEVICES=eth1"])
            self.assertIn("node3: port eth1 is down", self.finish(aborted, None).stderr)
            cluster.cut("node3")
            hung = self.finish(self.job(cluster, *ACCEPT, "--timeout", "2", mpi="mpich"), 3)
            self.assertIn("node3: port eth1 is down", hung.stderr)
            self.assertEqual((hung.stderr.count("stalled"), os.listdir(self.folder)), (1, []))
