"""xhpl as a user runs it, under a real MPI launcher.

XHPL names the program, MPIEXEC its launcher, BACKEND the back end to test and CC a C compiler.
"""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

XHPL = os.environ["XHPL"]
MPIEXEC = os.environ["MPIEXEC"]
BACKEND = os.environ["BACKEND"]
SKIPPED = 77

# What other projects look for in HPL's output.
RAMBLE = r".*\s+([0-9]+)\s+([0-9]+)\s+([0-9]+)\s+([0-9]+)\s+([0-9]+\.[0-9]+)\s+([0-9].*)\n"
REFRAME_EXCALIBUR = r"^W[R|C]\S+\s+\d+\s+\d+\s+\d+\s+\d+\s+\d[\d.]+\s+(\d[\d.eE+]+)"
REFRAME_CSCS = r"WR05L2L8(?:\s+\d+(?:.\d+)?){5}\s+(\S+)"
PERFKIT = r"^WR\S+\s+\d+\s+\d+\s+\d+\s+\d+\s+\d+\.\d+\s+([\d\.e\+\-]+)"


def dat(sizes=(50,), blocks=(8,), grids=((1, 1),), pmap=0, threshold=16.0, device=6, variant="11C2R4", nbmins=None):
    """An HPL.dat. `variant` is the tail of a T/V code."""
    def listed(values):
        return [len(values), " ".join(map(str, values))]

    depth, bcast, rfact, ndiv, pfact, nbmin = variant
    ps, qs = zip(*grids)
    lines = ["Title", "Subtitle", "report.txt", device, *listed(sizes), *listed(blocks), pmap, *listed(ps),
             listed(qs)[1], threshold, *listed(["LCR".index(pfact)]), *listed(nbmins or [nbmin]), *listed([ndiv]),
             *listed(["LCR".index(rfact)]), *listed([bcast]), *listed([depth]), 2, 64, 0, 0, 1, 8]
    return "".join(f"{line}\n" for line in lines)


class XhplTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def launch(self, text, command, ranks):
        if text is not None:
            (self.folder / "HPL.dat").write_text(text)
        return subprocess.run([MPIEXEC, "-n", str(ranks), *command], cwd=self.folder, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, timeout=300, check=False)

    def xhpl(self, text, *options, ranks=1, status=0):
        """Runs xhpl, and checks that every rank exits with `status`."""
        record_status = ["sh", "-c", '"$@"; echo $? >> statuses', "sh"]
        run = self.launch(text, [*record_status, XHPL, f"--backend={BACKEND}", "--json", "out.json", *options], ranks)
        statuses = self.folder / "statuses"
        self.assertEqual(statuses.read_text().split(), [str(status)] * ranks, run.stdout + run.stderr)
        statuses.unlink()
        return run

    def json(self):
        return json.loads((self.folder / "out.json").read_text())

    def test_solves_netlibs_system_on_any_grid(self):
        for pmap, grids in ((0, [(1, 1), (1, 3)]), (1, [(2, 1)])):
            run = self.xhpl(dat([1000], [64], grids, pmap, threshold=1e-30), ranks=3, status=1)
            # As netlib's HPL 2.3 prints them.
            for line in ("||A||_oo . . . . . . . . . . . . . . . . . . . =         262.773468",
                         "||A||_1  . . . . . . . . . . . . . . . . . . . =         263.865287",
                         "||x||_oo . . . . . . . . . . . . . . . . . . . =          11.351297",
                         "||x||_1  . . . . . . . . . . . . . . . . . . . =        2619.625251",
                         "||b||_oo . . . . . . . . . . . . . . . . . . . =           0.499776"):
                self.assertEqual(run.stdout.splitlines().count(line), len(grids), line)
            self.assertIn(f" {len(grids)} tests completed and failed residual checks,", run.stdout)
            self.assertFalse(self.json()["ok"])

    def test_awkward_sizes_agree_on_every_grid(self):
        sizes = [0, 1, 2, 6, 15, 31]
        self.xhpl(dat(sizes, [3, 40], [(1, 1), (2, 2), (3, 2), (1, 5), (5, 1)], pmap=1), ranks=6)
        tests = self.json()["tests"]
        self.assertEqual([test["status"] for test in tests], ["passed"] * 60)
        for test in tests:
            first = next(other for other in tests if other["n"] == test["n"])
            for norm in ("norm_a", "norm_x", "norm_b"):
                self.assertAlmostEqual(test[norm], first[norm], delta=1e-10 * first[norm], msg=test)

    def test_runs_every_combination_in_netlibs_order(self):
        self.xhpl(dat([9, 8], [1, 2], [(1, 2), (1, 1)], nbmins=[2, 16]), ranks=2)
        self.assertEqual([(t["q"], t["n"], t["nb"], t["variant"]) for t in self.json()["tests"]],
                         [(q, n, nb, f"WR11C2R{nbmin}") for q in (2, 1) for n in (9, 8) for nb in (1, 2)
                          for nbmin in (2, 16)])

    def test_other_tools_find_the_result_and_nothing_else(self):
        run = self.xhpl(dat(range(300, 310), [192], variant="05L2L8"))
        log = run.stdout + run.stderr
        rates = [f"{test['gflops']:.4e}" for test in self.json()["tests"]]
        for pattern in (REFRAME_EXCALIBUR, REFRAME_CSCS, PERFKIT):
            self.assertEqual(re.findall(pattern, log, re.MULTILINE), rates, pattern)
        matches = filter(None, (re.match(RAMBLE, line) for line in log.splitlines(keepends=True)))
        self.assertEqual([match.group(1, 2, 6) for match in matches],
                         [(str(300 + i), "192", rate) for i, rate in enumerate(rates)])
        for text in ("End of Tests.", " 0 tests completed and failed residual checks",
                     " 0 tests skipped because of illegal input values.", f"\nBack end : {BACKEND}",
                     "\nN      :     300      301      302      303      304      305      306      307 \n"
                     "             308      309 \nNB     :     192 \n"):
            self.assertIn(text, run.stdout)

        phoronix = [line.split() for line in self.xhpl(dat(variant="01R2R4")).stdout.splitlines() if "WR01R2R4" in line]
        self.assertEqual([fields[6] for fields in phoronix], [f"{self.json()['tests'][0]['gflops']:.4e}"])

    def test_a_result_has_netlibs_layout_and_operation_count(self):
        run = self.xhpl(dat([200], [16]))
        test = self.json()["tests"][0]
        self.assertAlmostEqual(test["gflops"] * test["seconds"] * 1e9, 2 / 3 * 200**3 + 1.5 * 200**2, delta=1e-3)
        stamp = r"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}\n\n"
        self.assertRegex(run.stdout, (
            r"\n={80}\nT/V {16}N    NB     P     Q {15}Time {17}Gflops\n-{80}\n"
            r"WR11C2R4 {9}200    16     1     1 [ \d]{15}\.\d\d {13}\d\.\d{4}e[+-]\d\d\n"
            rf"HPL_pdgesv\(\) start time {stamp}HPL_pdgesv\(\) end time   {stamp}-{{80}}\n"
            + re.escape(f"||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)= {test['residual']:16.8e} ...... PASSED\n")))

    def preloaded(self, source):
        """The start of a command that runs a program with this C code in place of its libraries' own."""
        library = self.folder / "preloaded.so"
        subprocess.run([os.environ["CC"], "-shared", "-fPIC", "-xc", "-", "-o", library], input=source, text=True,
                       check=True)
        return ["env", f"LD_PRELOAD={library}", "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"]

    def test_no_solve_passes_with_a_blas_routine_that_does_nothing(self):
        def first_test(prefix):
            self.launch(dat([300], [64]), [*prefix, XHPL, f"--backend={BACKEND}", "--json=out.json"], ranks=1)
            return self.json()["tests"][0]

        right = first_test([])
        self.assertEqual(right["status"], "passed")
        imports = (Path(__file__).resolve().parents[2] / "hpl/imports.txt").read_text()
        if BACKEND == "cpu":
            routines = [(f"{name}_", f"cblas_{name}") for name in re.findall(r"(?m)^blas (\w+)", imports)]
        else:
            routines = [(name,) for name in re.findall(r"(?m)^cublas (cublasD[a-z]+_v2)", imports) if "Destroy" not in name]
        self.assertGreaterEqual(len(routines), 3)
        for names in routines:
            with self.subTest(names[0]):
                test = first_test(self.preloaded("".join(f"long {name}() {{ return 0; }}" for name in names)))
                if names[0] == "idamax_" and test["status"] == "passed":
                    # Poor pivots can still give the right answer.
                    self.assertAlmostEqual(test["norm_x"], right["norm_x"], delta=1e-7)
                else:
                    self.assertEqual(test["status"], "failed")

    def test_a_death_in_mpis_start_does_not_leave_the_last_verdict(self):
        (self.folder / "out.json").write_text('{"ok": true}')
        prefix = self.preloaded("#include <unistd.h>\nint MPI_Init_thread() { _exit(3); }")
        self.assertNotEqual(self.launch(dat(), [*prefix, XHPL, "--json=out.json"], ranks=1).returncode, 0)
        self.assertEqual((self.folder / "out.json").read_text(), "")

    def start_long_run(self, grid, *options):
        """Returns the launcher once a test has passed. Each rank's process id is in the file `pids`."""
        (self.folder / "HPL.dat").write_text(dat([50] + [3000] * 19, range(100, 120), [grid] * 20))
        command = ["sh", "-c", 'echo ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} $$ >> pids; exec "$@"', "sh", XHPL]
        launcher = subprocess.Popen([MPIEXEC, "-n", str(grid[0] * grid[1]), *command, f"--backend={BACKEND}", *options],
                                    cwd=self.folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                    stderr=subprocess.STDOUT, text=True)
        self.addCleanup(launcher.terminate)
        self.assertTrue(any("PASSED" in line for line in launcher.stdout))
        return launcher

    def signal_rank(self, rank, number):
        pids = dict(map(int, line.split()) for line in (self.folder / "pids").read_text().splitlines())
        os.kill(pids[rank], number)

    def test_a_killed_run_keeps_its_results_and_is_not_ok(self):
        launcher = self.start_long_run((1, 1), "--json=out.json")
        self.assertTrue(any("PASSED" in line for line in launcher.stdout))
        self.signal_rank(0, signal.SIGKILL)
        launcher.communicate(timeout=300)
        report = self.json()
        self.assertEqual((report["ok"], report["error"]), (False, "the run has not finished"))
        self.assertEqual([test["status"] for test in report["tests"][:2]], ["passed"] * 2)

    def test_a_silent_rank_is_named_and_ends_the_job(self):
        launcher = self.start_long_run((2, 2), "--timeout=4", "--pivoting=distributed")
        self.signal_rank(2, signal.SIGSTOP)
        log, _ = launcher.communicate(timeout=300)
        self.assertNotEqual(launcher.returncode, 0)
        self.assertIn(f"HPL ERROR: after a wait of 4 s, there is no answer from rank 2 on {socket.gethostname()}. ", log)

    def test_each_rank_is_placed_as_asked_and_says_where(self):
        cores = sorted(os.sched_getaffinity(0))
        run = self.xhpl(dat(grids=[(1, 2)]), f"--bind={cores[-1]}:{cores[0]}", ranks=3)
        placement = self.json()["placement"]
        self.assertEqual([(place["rank"], place["host"], place["cores"]) for place in placement],
                         [(0, socket.gethostname(), str(cores[-1])), (1, socket.gethostname(), str(cores[0]))])
        for place in placement:
            self.assertIn(f": host {place['host']}; cores {place['cores']}; {place['device']}", run.stdout)
            if BACKEND == "cuda":
                self.assertIn(place["uuid"], subprocess.check_output(["nvidia-smi", "-L"], text=True))
                self.assertIn(place["uuid"], run.stdout)

    def test_every_transport_and_pivoting_that_is_asked_for_is_used(self):
        norms = []
        for transport, pivoting in (("auto", "distributed"), ("host", "gathered")):
            run = self.xhpl(dat([150], [16], [(2, 2)]), f"--transport={transport}", f"--pivoting={pivoting}", ranks=4)
            self.assertIn(f"\nTransport: {self.json()['transport_description']}\n", run.stdout)
            self.assertIn(f"\nPivoting used: {pivoting}\n", run.stdout)
            self.assertEqual(self.json()["transport"] == "host", transport == "host")
            norms.append(self.json()["tests"][0]["norm_x"])
        self.assertAlmostEqual(*norms, delta=1e-10 * norms[0])

    def test_an_mpi_that_misreports_cuda_support_is_not_believed(self):
        for answer in ("return 1", "abort()"):
            prefix = self.preloaded(f"#include <stdlib.h>\nint MPIX_Query_cuda_support() {{ {answer}; }}")
            run = self.launch(dat(grids=[(1, 2)]), [*prefix, XHPL, f"--backend={BACKEND}"], ranks=2)
            self.assertIn("PASSED", run.stdout, run.stderr)

    def test_the_blocking_can_follow_nb(self):
        run = self.xhpl(dat([1100], [37, 600, 9000]), "--blocking=nb", status=1)
        self.assertEqual([(test["status"], test.get("panel_width")) for test in self.json()["tests"]],
                         [("passed", 37), ("passed", 600), ("skipped", None)])
        self.assertIn("--blocking=nb takes an NB of at most 8192", run.stdout)

    def test_a_profile_has_every_phase_of_every_rank_and_counts_the_traffic(self):
        n, p, q = 768, 3, 2
        run = self.xhpl(dat([n], [16], [(p, q)]), "--profile", "--blocking=nb", "--pivoting=gathered", ranks=p * q)
        self.assertEqual(len(re.findall(RAMBLE, run.stdout)), 1)
        self.assertEqual(re.findall(r"(?m)^(\d) +(?:\d+\.\d+ +){8}\d+$", run.stdout), list("012345"))
        test = self.json()["tests"][0]
        self.assertEqual([(rank["row"], rank["column"]) for rank in test["profile"]], [divmod(i, q) for i in range(p * q)])
        for rank in test["profile"]:
            self.assertEqual([seconds > 0 for seconds in rank["seconds"].values()], [True] * 7, rank)
            self.assertAlmostEqual(rank["row_bytes"] / (8 * n * n / (2 * p) * (1 - 1 / q)), 1.1, delta=0.15)

    def test_json_in_a_pipe_is_one_document(self):
        script = '"$@" --json=/dev/fd/3 3>&1 >/dev/null | cat > out.json'
        self.launch(dat([20, 30]), ["sh", "-c", script, "sh", XHPL, f"--backend={BACKEND}"], ranks=1)
        self.assertEqual((self.json()["ok"], self.json()["error"], len(self.json()["tests"])), (True, None, 2))

    def test_a_threshold_of_zero_skips_the_check(self):
        run = self.xhpl(dat([20, 30], threshold=0))
        self.assertIn(" 2 tests completed without checking,", run.stdout)
        self.assertEqual(run.stdout.count("T/V     "), 1)
        self.assertNotIn("PASSED", run.stdout)

    def test_the_report_goes_where_the_file_says(self):
        run = self.xhpl(dat(device=7))
        self.assertEqual(("PASSED" in run.stdout, "PASSED" in run.stderr), (False, True))
        (self.folder / "other.dat").write_text(dat(device=8))
        self.assertEqual(self.xhpl(None, "--input", "other.dat").stdout, "")
        self.assertIn("PASSED", (self.folder / "report.txt").read_text())

    def test_too_large_a_problem_is_skipped_with_the_largest_that_fits(self):
        run = self.xhpl(dat([2_000_000_000, 40], grids=[(1, 2)]), ranks=2, status=1)
        self.assertEqual([test["status"] for test in self.json()["tests"]], ["skipped", "passed"])
        self.assertIn(" 1 tests skipped because of illegal input values.", run.stdout)
        found = re.search(r"does not fit .* and has ([\d.]+) GiB; the largest N that does is (\d+)", run.stdout)
        self.assertAlmostEqual(8 * int(found[2]) ** 2 / 2 / (float(found[1]) * 2**30), 0.95, delta=0.05)

    @unittest.skipUnless(BACKEND == "cpu", "a GPU's memory is not limited in this way")
    def test_the_limits_of_a_process_are_respected(self):
        for option in ("-v", "-d"):
            command = ["sh", "-c", f'ulimit {option} 2000000 && OMP_NUM_THREADS=1 exec "$@"', "sh", XHPL, "--backend=cpu"]
            run = self.launch(dat([17000, 40]), command, ranks=1)
            self.assertRegex(run.stdout, r"(?s)N = 17000 does not fit .* and has [01]\.\d\d GiB.*PASSED", run.stderr)

    def test_bad_input_is_reported_once_and_stops_every_rank(self):
        pair = dat(grids=[(1, 2)])
        for text, options, status, message in (
                (None, [], 1, "cannot read HPL.dat: No such file"),
                (dat(["10,000"]), [], 1, "HPL.dat:6:1: error: N is ambiguous"),
                (dat(grids=[(1, 1), (2, 2)]), [], 1, "Need at least 4 processes"),
                (dat(), ["--json=missing/out.json"], 1, "cannot write missing/out.json"),
                (dat(), ["--backend=opencl"], 2, "--backend takes cpu or cuda, not `opencl`"),
                (dat(), ["--fp64=fast"], 2, "--fp64 takes native or emulated, not `fast`"),
                (dat(), ["--fp64=emulated", "--moduli=11"], 2, "--moduli takes 12 to 15, not `11`"),
                (dat(), ["--moduli=14"], 2, "--moduli needs --fp64=emulated"),
                (dat(), ["--backend=cpu", "--fp64=emulated"], 1, "--fp64=emulated needs the CUDA back end"),
                (dat(), ["--emulate-from=100"], 2, "--emulate-from needs --fp64=emulated"),
                (dat(), ["--transport=rdma"], 2, "--transport takes auto, nccl, mpi, host or ipc, not `rdma`"),
                (dat(), ["--timeout=1m"], 2, "--timeout takes a positive whole number, not `1m`"),
                (dat(), ["--bind=0:"], 2, "--bind takes auto, none or cores for each rank"),
                (dat(), ["--node-grid=4"], 2, "--node-grid takes auto, none or a shape"),
                (pair, ["--bind=0"], 1, "--bind has no cores for rank 1 of this node"),
                (pair, ["--bind=8000:8001"], 1, "cannot bind to cores 8000"),
                (pair, ["--node-grid=2x1"], 1, "--node-grid=2x1 does not divide the 1 x 2 grid"),
                (pair, ["--backend=cpu", "--transport=nccl"], 1, "--transport=nccl does not work here: it needs the CUDA"),
                (dat(), ["--input"], 2, "--input needs a value"),
                (dat(), ["HPL.dat"], 2, "unknown argument `HPL.dat`")):
            (self.folder / "out.json").write_text('{"ok": true}')
            run = self.xhpl(text, *options, ranks=2, status=status)
            if "--json=missing/out.json" not in options:
                self.assertEqual((self.json()["ok"], self.json()["tests"]), (False, []), message)
                self.assertIn(self.json()["error"], run.stderr)
            self.assertEqual(run.stderr.count(message), 1, run.stderr)
            self.assertEqual(run.stdout, "")

    def test_an_error_on_one_rank_ends_the_others(self):
        # Rank 0 loses its output in the middle of the tests, while rank 1 waits for it in the next.
        script = 'trap "" PIPE; "$@" 2>>errors | head -n 100'
        run = self.launch(dat(range(20), range(1, 21), [(1, 2)]),
                          ["bash", "-o", "pipefail", "-c", script, "bash", XHPL, f"--backend={BACKEND}"], ranks=2)
        self.assertNotEqual(run.returncode, 0)
        self.assertIn("HPL ERROR: cannot write standard output", (self.folder / "errors").read_text())

    def test_without_a_gpu_the_cuda_back_end_fails_and_says_why(self):
        run = self.launch(dat(grids=[(1, 2)]), ["env", "CUDA_VISIBLE_DEVICES=-1", XHPL, "--backend=cuda"], ranks=2)
        self.assertNotEqual(run.returncode, 0)
        self.assertRegex(run.stderr, "no usable GPU: .+|built without CUDA")
        self.assertNotIn("WR11C2R4", run.stdout)

    def test_native_fp64_is_the_default(self):
        self.assertIn(f"\nBack end : {BACKEND}, native FP64\n", self.xhpl(dat()).stdout)
        self.assertEqual((self.json()["fp64"], self.json()["tests"][0]["moduli"]), ("native", None))

    @unittest.skipUnless(BACKEND == "cuda", "only a GPU emulates")
    def test_emulation_is_announced_and_accurate(self):
        for options, in_header, moduli in (([], "12 moduli, or 13", 13), (["--moduli=15"], "15 moduli", 15)):
            run = self.xhpl(dat([100, 28801], [256]), "--fp64=emulated", *options)
            self.assertRegex(run.stdout, f"EMULATED FP64: not valid for the TOP500\nEmulation: .* with {in_header}")
            self.assertEqual(re.findall(r"FP64 used: (native|EMULATED, with \d+)", run.stdout),
                             ["native", f"EMULATED, with {moduli}"])
            self.assertEqual(len(re.findall(RAMBLE, run.stdout)), 2)
            report = self.json()
            small, large = report["tests"]
            self.assertEqual((report["fp64"], small["moduli"], large["moduli"]), ("emulated", None, moduli))
            self.assertEqual((small["emulated_columns"], large["emulated_columns"] > 0), (0, True))
            self.assertLess(large["residual"], 0.01)

    @unittest.skipUnless(BACKEND == "cuda", "only a GPU's kernel waits for the host")
    def test_blocking_launches_do_not_hang_distributed_pivoting(self):
        run = self.launch(dat(grids=[(2, 1)]), ["env", "CUDA_LAUNCH_BLOCKING=1", XHPL, "--pivoting=distributed"], ranks=2)
        self.assertIn("PASSED", run.stdout, run.stderr)

    def test_help_needs_no_input(self):
        self.assertEqual(self.xhpl(None, "--help", ranks=2).stdout.count("Usage:"), 1)


def skip_without_backend():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "HPL.dat").write_text(dat())
        run = subprocess.run([MPIEXEC, "-n", "1", XHPL, f"--backend={BACKEND}"], cwd=folder, capture_output=True,
                             text=True, check=False)
    if reason := re.search("no usable GPU.*|.*built without CUDA", run.stderr):
        print("Skipped:", reason[0])
        sys.exit(SKIPPED)


if __name__ == "__main__":
    skip_without_backend()
    unittest.main()
