"""A root of a few files, built with the real compiler, in which tests plant faults."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

DOCTOR = os.environ["HPL_DOCTOR"]
AS_ROOT = "" if os.geteuid() == 0 else "unshare --map-root-user "
ENVIRONMENT = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
CALLS_F = "int f(void); int main(void) { return f(); }"
DEFINES_F = "int f(void) { return 0; }"


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name, path=ENVIRONMENT["PATH"])]
    return unittest.skipIf(missing, f"{missing} not installed")


class Report:
    def __init__(self, process):
        self.status, self.errors = process.returncode, process.stderr
        self.json = json.loads(process.stdout) if process.stdout else {}
        self.findings = self.json.get("findings", [])
        self.faults = sorted(f"{f['severity']} {f['rule']}" for f in self.findings if f["severity"] != "note")


class ImageCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.root = self.folder / "root"
        self.spool = self.folder / "spool"
        self.sh("mkdir -p spool root/usr/bin root/usr/lib root/etc && ln -s usr/bin root/bin")
        self.install("/bin/sh", "/usr/bin/sh")

    def sh(self, script, text=None):
        done = subprocess.run(["sh", "-ec", script], cwd=self.folder, env=ENVIRONMENT, input=text,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, script + "\n" + done.stderr)
        return done.stdout

    def inside(self, path):
        place = self.root / path.lstrip("/")
        place.parent.mkdir(parents=True, exist_ok=True)
        return place

    def install(self, source, path):
        """Copies one of this machine's programs, and its libraries."""
        shutil.copy(source, self.inside(path))
        for word in self.sh(f"ldd {source}").split():
            if word.startswith("/"):
                shutil.copy(word, self.inside(word))

    def program(self, path, source=CALLS_F, flags="", compiler="cc"):
        self.sh(f"{compiler} -x c - -x none -o {self.inside(path)} {flags}", source)
        return self.inside(path)

    def library(self, path, source=DEFINES_F, flags=""):
        return self.program(path, source, f"-shared -fPIC -Wl,-soname,{Path(path).name} {flags}")

    def start(self, path, variables="", root="root"):
        """Really starts a program in a chroot."""
        return subprocess.run(f"{AS_ROOT}env LD_BIND_NOW=1 {variables} chroot {root} {path}", shell=True,
                              cwd=self.folder, env=ENVIRONMENT, capture_output=True, text=True)

    def assert_starts(self, *where):
        process = self.start(*where)
        self.assertEqual(process.returncode, 0, process.stderr)

    def assert_fails_with(self, message, *where):
        process = self.start(*where)
        self.assertNotEqual(process.returncode, 0)
        self.assertIn(message, process.stderr)

    def doctor(self, *arguments):
        process = subprocess.run([DOCTOR, *arguments], cwd=self.folder, capture_output=True, text=True,
                                 env={**ENVIRONMENT, "TMPDIR": str(self.spool)})
        self.assertEqual(list(self.spool.iterdir()), [], "temporary files were left")
        return process

    def expect(self, faults, *options, image="root"):
        report = Report(self.doctor("image", image, "--format=json", *options))
        status = 1 if any(fault.startswith("error") for fault in faults) else 0
        self.assertEqual((report.faults, report.status), (faults, status), (report.json, report.errors))
        return report

    def expect_refusal(self, cause, image, *options):
        process = self.doctor("image", image, *options)
        self.assertEqual((process.returncode, process.stdout), (2, ""), process.stderr)
        self.assertRegex(process.stderr, cause)

    def plant_missing_library(self, *programs):
        library = self.library("/usr/lib/libgone.so.1")
        for path in programs:
            self.program(path, flags=library)
        library.unlink()
