"""Waivers, baselines, SARIF and JUnit."""
import json
import os
import unittest
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from small_image import ImageCase

BROKEN = ["error missing-at-load"]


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

    def test_sarif_and_junit(self):
        self.waive("/opt/*")
        run = json.loads(self.doctor("image", "root", "--format=sarif").stdout)["runs"][0]
        self.assertEqual([rule["id"] for rule in run["tool"]["driver"]["rules"]], ["missing-at-load"])
        self.assertEqual([(r["level"], "suppressions" in r) for r in run["results"]],
                         [("error", False), ("error", True)])
        suite = ElementTree.fromstring(self.doctor("image", "root", "--format=junit").stdout)[0]
        self.assertEqual([case[0].tag for case in suite.iter("testcase")], ["failure", "skipped", "system-out"])
        self.assertEqual([suite.get(count) for count in ["tests", "failures", "skipped"]], ["3", "1", "1"])

    def test_a_partial_result_is_no_pass(self):
        self.waive("*")
        self.program("/usr/bin/other", "int main(void) { return 0; }", "-Wl,--dynamic-linker=/lib/ld-musl.so.1")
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
