"""The installed program, its man page and its completion, and the release archive."""
import hashlib
import re
import shutil
import tarfile

from harness import BRIEF, BUILD, ROOT, Case, launcher


class Installed(Case):
    def setUp(self):
        super().setUp()
        self.execute(["meson", "install", "--no-rebuild", "-C", BUILD / "mpich",
                      "--destdir", self.folder / "stage"])

    def installed(self, pattern):
        path, = (self.folder / "stage").rglob(pattern)
        return path

    def complete(self, line):
        words = re.findall(r"[^ :]+|:", line) + [""] * line.endswith(" ")
        script = ('source "$1"; COMP_LINE=$2; COMP_POINT=${#2}; COMP_WORDS=("${@:3}"); '
                  'COMP_CWORD=$(($# - 3)); _pipesweep; echo "${COMPREPLY[@]}"')
        return self.execute(["bash", "-c", script, "bash", self.installed("completions/pipesweep"),
                             line, *words]).stdout.split()

    def test_the_program_alone_sweeps_and_plots(self):
        program = self.installed("bin/pipesweep").rename(self.folder / "pipesweep")
        self.execute([*launcher("mpich", 2), program, "sweep", "--quick", *BRIEF, "-o", "a.csv"])
        self.execute([program, "plot", "a.csv", "-o", "a.png"])
        self.assertEqual((self.folder / "a.png").read_bytes()[:4], b"\x89PNG")

    def test_compute_nodes_need_neither_small_library(self):
        needed = self.execute(["readelf", "--dynamic", self.installed("bin/pipesweep")]).stdout
        self.assertIn("[libhwloc", needed)
        self.assertNotRegex(needed, r"\[lib(csv|yajl)")

    def test_the_man_page_has_every_option_of_every_command(self):
        page = self.installed("man1/pipesweep.1").read_text().replace("\\-", "-")
        commands = re.findall(r"(?m)^  (\w+)  +\w", self.pipesweep("--help").stdout)
        self.assertIn("sweep", commands)
        for command in commands:
            self.assertIn(f'.SH "PIPESWEEP {command}"', page)
            for option in re.findall(r"--[a-z-]+", self.pipesweep(command, "--help").stdout):
                self.assertIn(option, page)

    def test_completion(self):
        self.assertEqual(self.complete("pipesweep sw"), ["sweep"])
        self.assertEqual(self.complete("pipesweep sweep --buf"), ["--buffers"])
        self.assertEqual(self.complete("pipesweep sweep --buffers "), ["bounce", "reuse", "cold"])
        self.assertEqual(self.complete("pipesweep sweep mpi:a"), ["anysource", "all"])


class Release(Case):
    """In a repository of its own, whose wraps lead to made-up archives on this disk."""

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "subprojects/packagefiles", self.folder / "subprojects/packagefiles")
        (self.folder / "scripts").mkdir()
        for name in "meson.build", "scripts/release":
            shutil.copy(ROOT / name, self.folder / name)
        for wrap in ROOT.glob("subprojects/*.wrap"):
            text = wrap.read_text()
            archive = self.folder / re.search("source_filename = (.*)", text)[1]
            with tarfile.open(archive, "w:gz") as file:
                file.add(wrap, re.search("(?m)^directory = (.*)", text)[1] + "/README")
            text = re.sub("(?<=source_url = ).*", archive.as_uri(), text)
            text = re.sub("(?<=source_hash = ).*", hashlib.sha256(archive.read_bytes()).hexdigest(),
                          text)
            (self.folder / "subprojects" / wrap.name).write_text(text)
        self.execute(["git", "init"])
        self.execute(["git", "add", "meson.build", "scripts", "subprojects"])
        self.execute(["git", "-c", "user.name=test", "-c", "user.email=test@localhost",
                      "-c", "commit.gpgsign=false", "commit", "-m", "Test"])

    def test_meson_finds_both_libraries_in_it(self):
        archive = self.execute(["scripts/release"]).stdout.split()[1]
        for source in self.folder.glob("*.tar.gz"):
            source.unlink()
        self.execute(["tar", "-xf", archive])
        unpacked, = self.folder.glob("pipesweep-[0-9]*")
        self.execute(["meson", "subprojects", "download", "--sourcedir", unpacked])
        self.assertEqual(len(list(unpacked.glob("subprojects/*-*/meson.build"))), 2)

    def test_none_is_made_of_a_wrong_library_or_uncommitted_changes(self):
        cache = self.folder / "subprojects/packagecache"
        cache.mkdir()
        source, other = self.folder.glob("*.tar.gz")
        shutil.copy(other, cache / source.name)
        self.assertIn("Incorrect hash", self.execute(["scripts/release"], status=1).stderr)
        (self.folder / "meson.build").write_text("changed")
        self.assertIn("commit", self.execute(["scripts/release"], status=2).stderr)
        self.assertEqual(list(self.folder.glob("build/*")), [])


class Docs(Case):
    def test_links_lead_somewhere(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
            for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page}: {name}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", heading).replace(" ", "-")
                                           for heading in headings], page)

    def test_the_options_page_is_current(self):
        written = self.execute([BUILD / "mpich/driver/manual/manual", "markdown"]).stdout
        self.assertEqual((ROOT / "docs/options.md").read_text(), written)
