"""The tuning variables in a result file."""
from harness import BRIEF, Case, read_notes

HARMLESS = {"UCX_IB_PKEY": "0x8001", "OMPI_MCA_btl_openib_pkey": "32769",
            "UCX_RKEY_PTR_SEG_SIZE": "512K", "MV2_INITIAL_CREDITS": "12",
            "MV2_IBA_HCA": "mlx5_0:1 mlx5_1:1", "I_MPI_ADJUST_BCAST": "1:0-100; 2",
            "I_MPI_PIN_PROCESSOR_LIST": "allcores:map=scatter"}
SECRET = {"FI_AUTH_KEY": "4711", "FI_TLS_PKEY": "hush", "FI_PKEY_TOKEN": "4711",
          "FI_A": "user=hush", "FI_B": "login -p hush", "FI_C": "Bearer hush", "FI_D": "a\nhush",
          "FI_E": "/bin/login hush", "FI_F": "map=a pw=hush", "FI_G": "me:hush@host x",
          "FI_AGENT": "login hush", "FI_CREDITS": "hush", "FI_H": "helper bob hush",
          "FI_I": "sitemap=hush", "FI_PROXY": "bob:hush@host", "FI_A_PW": "hush"}


class Environment(Case):
    def record(self, name, variables):
        self.sweep("--sizes", "8", *BRIEF, "-o", name, env=variables)
        return read_notes(self.folder / name)

    def test_harmless_values_are_recorded_and_of_the_rest_the_names(self):
        notes = self.record("out.csv", {**HARMLESS, **SECRET})
        self.assertEqual({name: notes.get("env " + name) for name in [*HARMLESS, *SECRET]},
                         {**HARMLESS, **dict.fromkeys(SECRET, "(withheld)")})
        self.assertNotIn("hush", (self.folder / "out.csv").read_text())

    def test_compare_shows_the_change(self):
        self.record("b.csv", {"UCX_IB_PKEY": "0x8001", "FI_KEY": "one"})
        self.record("a.csv", {"UCX_IB_PKEY": "0x8002", "FI_KEY": "two", "FI_TOKEN": "three"})
        text = self.pipesweep("compare", "b.csv", "a.csv", status=None).stdout
        self.assertRegex(text, r"env UCX_IB_PKEY\n +before +0x8001\n +after +0x8002\n")
        self.assertRegex(text, r"env FI_TOKEN\n +before +\(not recorded\)\n +after +\(withheld\)\n")
        self.assertIn("env FI_KEY is withheld, and may differ", text)
