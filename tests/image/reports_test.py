"""Waivers, baselines, SARIF and JUnit."""
import json
import os
import unittest
from pathlib import Path
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from small_image import ImageCase, Report

BROKEN = ["error missing-at-load"]
RELEASED = Path(__file__).parent / "released"
CALLS_TWO = "int a(void), b(void); int main(void) { return a() + b(); }"


class Reports(ImageCase):
    def setUp(self):
        super().setUp()
        self.plant_missing_library("/opt/a", "/usr/bin/b")

    def configure(self, text):
        (self.folder / ".hpl-doctor.toml").write_text(text)

    def waive(self, *paths, rule="missing-at-load"):
        self.configure("".join(f'[[waiver]]\nrule = "{rule}"\npath = "{path}"\nreason = "why"\n' for path in paths))

    def test_a_waiver_covers_only_its_files(self):
        self.waive("/opt/*")
        report = self.expect(BROKEN)
        self.assertEqual(report.findings[0]["files"], ["libgone.so.1", "/usr/bin/b"])
        self.assertEqual([(f["location"]["file"], f["reason"]) for f in report.json["waived"]], [("/opt/a", "why")])
        self.waive("libgone.so*")
        self.assertEqual(self.expect([]).findings, [])
        self.assertEqual(self.doctor("check", "root/opt/a").returncode, 0)
        self.waive("*", rule="stale-soname")
        self.expect(BROKEN)
        self.assertEqual(self.doctor("check", "root/opt/a").returncode, 1)

    def test_an_unused_waiver_is_reported(self):
        self.waive("/opt/*", "/usr/*", "/old/*")
        self.assertEqual([(f["rule"], f["location"]["line"]) for f in self.expect([]).findings],
                         [("unused-waiver", 9)])

    def test_bad_settings_are_refused(self):
        entry = '[[waiver]]\nrule = "missing-at-load"\npath = "*"\n'
        for text, cause in [(entry, ":1: .*reason"), (entry + 'reasons = "x"', ":4: `reasons`"),
                            (entry.replace("-at-", "-") + 'reason = "x"', "no rule"), ("schema = 2", "schema = 1"),
                            ("[waiver]", r"\[\[waiver"), ("\n= 1", "toml:2")]:
            self.configure(text)
            self.expect_refusal(cause, "root")

    def test_a_baseline_fails_only_on_what_is_new(self):
        baseline = self.folder / "old.json"
        baseline.write_text(json.dumps(self.expect(BROKEN).json))
        baseline.write_text(json.dumps(self.expect([], "--baseline=old.json").json))
        self.expect([], "--baseline=old.json")
        self.plant_missing_library("/usr/bin/c")
        self.assertEqual(self.expect(BROKEN, "--baseline=old.json").findings[0]["files"],
                         ["libgone.so.1", "/usr/bin/c"])
        baseline.write_text("[]")
        self.expect_refusal("--format json", "root", "--baseline=old.json")

    def plant_two_libraries(self, folder):
        libraries = [self.library(f"{folder}/lib{name}.so.1", f"int {name}(void) {{ return 0; }}") for name in "ab"]
        self.program("/usr/bin/two", CALLS_TWO, " ".join(map(str, libraries)))
        return libraries

    def expect_partial(self, reason, *options):
        report = Report(self.doctor("image", "root", "--format=json", *options))
        self.assertEqual((report.status, report.faults, report.json["partial"]), (2, [], True), report.json)
        self.assertRegex(" ".join(report.json["unknown"]), reason)

    def save_baseline(self):
        (self.folder / "old.json").write_text(self.doctor("image", "root", "--format=json").stdout)

    def test_a_baseline_does_not_cover_another_library_of_the_folder(self):
        first, _ = self.plant_two_libraries("/srv/deep")
        self.program("/usr/bin/two", "int a(void); int main(void) { return a(); }", first)
        self.save_baseline()
        self.expect([], "--baseline=old.json")
        self.plant_two_libraries("/srv/deep")
        self.expect(["error not-on-loader-path"], "--baseline=old.json")

    def test_each_library_of_a_finding_needs_a_waiver(self):
        self.plant_two_libraries("/srv/deep")
        self.waive("liba.so.1", rule="not-on-loader-path")
        self.expect(["error not-on-loader-path"], "--skip=*/[ab]")
        self.waive("liba.so.1", "libb.so.1", rule="not-on-loader-path")
        self.assertEqual(self.expect([], "--skip=*/[ab]").findings, [])
        self.library("/srv/deep/libb.so.1", "int renamed;")
        self.expect_partial("defines b,", "--skip=*/[ab]")

    def test_a_stale_soname_is_waived_by_the_missing_name(self):
        self.library("/usr/lib/libgone.so.2")
        self.expect(["error stale-soname"])
        self.waive("libgone.so.1", rule="stale-soname")
        self.assertEqual(self.expect([]).findings, [])

    def test_what_an_excused_library_hides_makes_the_result_partial(self):
        first, _ = self.plant_two_libraries("/usr/lib")
        first.unlink()
        self.save_baseline()
        self.expect([], "--baseline=old.json")
        self.library("/usr/lib/libb.so.1", "int renamed;")
        self.expect_partial("/usr/bin/two .* defines .*b", "--baseline=old.json")
        self.waive("lib*")
        self.expect_partial("/usr/bin/two .* defines .*b")
        self.assertEqual(self.doctor("check", "--sysroot=root", "root/usr/bin/two").returncode, 2)
        self.waive("libgone*", "/usr/bin/two")
        self.expect([])

    def test_the_waivers_and_baseline_of_the_first_release_still_hold(self):
        """released/baseline.json is what release 0.1.0 printed for this root. Neither file may be edited."""
        self.plant_two_libraries("/srv/deep")
        for name, later in [("stale", "/usr/lib/libstale.so.2"), ("changed", "/usr/lib/libchanged.so.1")]:
            library = self.library(f"/usr/lib/lib{name}.so.1")
            self.program(f"/opt/{name}", flags=library)
            library.unlink()
            self.library(later, "int other;")
        self.program("/opt/module/app", flags=self.library("/opt/module/private/libm1.so"))
        self.expect(["error missing-at-load"] * 2 + ["error not-on-loader-path"] * 2 + ["error stale-soname"])
        self.assertEqual(len(self.expect([], f"--baseline={RELEASED}/baseline.json").json["known"]), 5)
        report = self.expect([], f"--config={RELEASED}/waivers.toml")
        self.assertEqual((report.findings, len(report.json["waived"])), ([], 4))

    def test_a_refusal_is_a_report_too(self):
        for words in [["image", "absent"], ["check", "--bogus"], ["fix", "absent"], ["explain", "absent"], ["run"]]:
            process = self.doctor(*words, "--format", "json")
            report = json.loads(process.stdout)
            self.assertEqual((process.returncode, report["ok"], report["refused"]), (2, False, True))
            self.assertIn(report["unknown"][0], process.stderr)
            run = json.loads(self.doctor(*words, "--format=sarif").stdout)["runs"][0]
            self.assertEqual((run["invocations"][0]["executionSuccessful"], run["results"]), (False, []))
            suites = ElementTree.fromstring(self.doctor(*words, "--format=junit").stdout)
            self.assertEqual(suites.find(".//error").get("message"), report["unknown"][0])
        (self.folder / "old.json").write_text(json.dumps(report))
        self.expect_refusal("was refused", "root", "--baseline=old.json")

    def test_sarif_and_junit(self):
        self.waive("/opt/*")
        run = json.loads(self.doctor("image", "root", "--format=sarif").stdout)["runs"][0]
        self.assertEqual([rule["id"] for rule in run["tool"]["driver"]["rules"]], ["missing-at-load"])
        self.assertEqual([r["properties"]["files"] for r in run["results"]], [["libgone.so.1", "/usr/bin/b"]])
        suite = ElementTree.fromstring(self.doctor("image", "root", "--format=junit").stdout)[0]
        self.assertEqual([case[0].tag for case in suite.iter("testcase")], ["failure", "skipped", "system-out"])
        self.assertEqual([suite.get(count) for count in ["tests", "failures", "skipped"]], ["3", "1", "1"])

    def test_a_partial_result_is_no_pass(self):
        self.waive("*")
        self.program("/usr/bin/other", "int main(void) { return 0; }", "-Wl,--dynamic-linker=/lib/ld-uClibc.so.1")
        process = self.doctor("image", "root", "--format=junit")
        self.assertEqual((process.returncode, ElementTree.fromstring(process.stdout).get("errors")), (2, "1"))
        run = json.loads(self.doctor("image", "root", "--format=sarif").stdout)["runs"][0]
        self.assertFalse(run["invocations"][0]["executionSuccessful"])

    def test_a_failed_run_fails_the_whole_suite(self):
        (self.folder / "Make.test").write_text("ARCH = test\nCC = cc\nLAlib = -lnowhere\n")
        process = self.doctor("run", "--arch=test", "--format=junit")
        whole = ElementTree.fromstring(process.stdout).find(".//testcase[@name='completes']/failure")
        self.assertEqual((process.returncode, whole.get("message")), (1, "nothing was built"))

    def test_names_are_escaped(self):
        name = b'/opt/\x1b[2J\xc2\x9b\xff<&"\n\xc3\xa9'
        os.rename(self.inside("/opt/a"), bytes(self.root) + name)
        outputs = {form: self.doctor("image", "root", "--format", form).stdout
                   for form in ["text", "json", "sarif", "junit"]}
        for output in outputs.values():
            self.assertNotRegex(output, "[\x1b\x9b]")
        shown = r'/opt/\x1b[2J\xc2\x9b\xff<&"\x0aé'
        self.assertIn(shown, outputs["text"])
        self.assertIn(shown, ElementTree.fromstring(outputs["junit"]).find(".//failure").text)
        self.assertIn(name.decode(errors="replace"), json.loads(outputs["json"])["findings"][0]["files"])
        place = json.loads(outputs["sarif"])["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
        self.assertEqual(unquote_to_bytes(place["artifactLocation"]["uri"]), b"file://" + name)


if __name__ == "__main__":
    unittest.main()
