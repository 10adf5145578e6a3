"""What the solver asks of the linker: hpl/imports.txt, and the BLAS under each of netlib's spellings.

XHPL names the program and CXX the compiler that built it.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# These are renamed by the headers of some CUDA versions from 11 to 13, or are not called under all of them.
VERSIONED_CUDART = re.compile("cudaGetDeviceProperties|cudaLaunchKernel|cudaFuncSetAttribute|cudaOccupancy"
                              "|cudaEventElapsedTime")


def undefined_symbols(path):
    listing = subprocess.run(["nm", "--undefined-only", path], capture_output=True, text=True, check=True).stdout
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


def listed(group):
    lines = (line.split() for line in (ROOT / "hpl/imports.txt").read_text().splitlines())
    return {words[1] for words in lines if words and words[0] == group}


def matching(pattern, symbols):
    return {symbol for symbol in symbols if re.fullmatch(pattern, symbol)}


class LinkTest(unittest.TestCase):
    symbols = undefined_symbols(os.environ["XHPL"])

    def test_the_list_of_mpi_and_blas_imports_is_exact(self):
        self.assertEqual(matching(r"MPI_[A-Z][a-z].*", self.symbols), listed("mpi"))
        self.assertEqual(matching(r"[a-z][a-z0-9]+_", self.symbols), {f"{name}_" for name in listed("blas")})
        self.assertLessEqual(listed("blas"), set("idamax dcopy daxpy dscal dgemv dger dtrsv dgemm dtrsm".split()))

    def test_the_list_of_cuda_imports_is_exact(self):
        if not matching("cu.*", self.symbols):
            self.skipTest("built without CUDA")
        self.assertEqual(matching("cublas.*", self.symbols), listed("cublas"))
        self.assertEqual({name for name in matching("cuda.*", self.symbols) if not VERSIONED_CUDART.match(name)},
                         listed("cudart"))
        self.assertEqual(matching("cu[A-Z].*", self.symbols), set(), "the driver must not be needed to start")

    def test_each_define_gives_netlibs_spelling(self):
        spellings = {"Add_": "{}_".format, "Add__": "{}_".format, "NoChange": str, "UpCase": str.upper,
                     "HPL_CALL_CBLAS": "cblas_{}".format}
        for define, spell in spellings.items():
            with self.subTest(define), tempfile.NamedTemporaryFile(suffix=".o") as output:
                subprocess.run([os.environ["CXX"], "-std=c++17", f"-I{ROOT}", f"-D{define}", "-c",
                                ROOT / "hpl/cpu/blas.cpp", "-o", output.name], check=True)
                routines = matching("(?i)(cblas_)?(" + "|".join(listed("blas")) + ")_*", undefined_symbols(output.name))
                self.assertEqual(routines, {spell(name) for name in listed("blas")})


if __name__ == "__main__":
    unittest.main()
