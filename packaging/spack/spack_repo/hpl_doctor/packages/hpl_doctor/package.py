import os
import platform

from spack_repo.builtin.build_systems.generic import Package

from spack.package import *


class HplDoctor(Package):
    """A build-and-link doctor for HPL, with a fast HPL of its own for GPUs and CPUs.

    This installs the static tarball, which must lie in the current folder or in a mirror. Making the tarball takes
    GCC 16, CMake 4.4 and LLVM 22. The program needs no other package: it builds the benchmark with whichever
    compiler, MPI and BLAS are loaded when it runs.
    """

    url = f"file://{os.getcwd()}/hpl-doctor-0.1.0-{platform.machine()}.tar.gz"
    manual_download = True

    # Each site makes its own tarball, so there is no checksum to give.
    version("0.1.0")

    requires("platform=linux")

    def install(self, spec, prefix):
        install_tree(".", prefix)
