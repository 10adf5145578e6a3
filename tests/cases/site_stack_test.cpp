// The stacks of other systems than Debian, as small mocks of their layouts. scripts/stack-check has real
// ones.
#include "linkcheck/elf/constant_function.h"
#include "linkcheck/machine/modules.h"
#include "linkcheck/machine/providers.h"
#include "tests/cases/case.h"

namespace tests {
namespace {

using testing::AllOf;
using testing::ElementsAre;

class SiteStack : public Case {
 protected:
  Distribution system_with(const std::string& os_release) const {
    write("etc/os-release", os_release);
    FolderRoot root(folder());
    return Distribution::of(root);
  }

  /// A library with the routines that the solver calls, and with `source`.
  void plant_blas(const std::string& name, const std::string& source) const {
    std::string routines;
    for (const std::string& routine :
         split_blanks("dgemm dtrsm dtrsv dgemv dger dscal dswap dcopy daxpy idamax"))
      routines += sformat("void {}_(void) {{}}\n", routine);
    must("mkdir -p " + folder_of(name));
    library(name, routines + source, "-O2");
  }
};

TEST_F(SiteStack, AdviceIsForTheSystemInHand) {
  const Family& blas = *family_with_id("openblas");
  const std::map<std::string, std::string> commands{
      {"ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\nVERSION_ID=\"9.4\"",
       "`dnf --enablerepo=crb install openblas-devel`"},
      {"ID=almalinux\nID_LIKE=rhel\nVERSION_ID=8.10\n", "--enablerepo=powertools "},
      {"ID=rhel\nVERSION_ID=9.4\n", "codeready-builder-for-rhel-9-"},
      {"ID=fedora\nVERSION_ID=41\n", "`dnf install openblas-devel`"},
      {"ID=centos\nVERSION_ID=7\n", "`yum install openblas-devel`"},
      {"ID=sles\nVERSION_ID=15.6\n", "`zypper install libopenblas_pthreads-devel`"},
      {"ID=ubuntu\nID_LIKE=debian\n", "`apt-get install libopenblas-dev`"},
      {"ID=arch\n", "libopenblas-dev (Debian, Ubuntu) or openblas-devel (Red Hat)"}};
  for (const auto& [os_release, command] : commands)
    EXPECT_THAT(install_advice(blas, system_with(os_release)), HasSubstr(command));
  EXPECT_THAT(install_advice(*family_with_id("mpich"), system_with("ID=ubuntu\nVERSION_ID=\"24.04\"\n")),
              Not(HasSubstr("apt-get")));

  const auto to_run = [&](const std::string& soname, const std::string& os_release) {
    const Family& family = *family_of_name(soname);
    return advice_to_run(family.name, family.supply, system_with(os_release), soname);
  };
  EXPECT_THAT(to_run("libgfortran.so.5", "ID=debian"), HasSubstr("`apt-get install libgfortran5`"));
  EXPECT_THAT(to_run("libopenblasp.so.0", "ID=rhel\nVERSION_ID=9.4"),
              HasSubstr("`dnf install 'libopenblasp.so.0()(64bit)'`"));
  EXPECT_THAT(to_run("libcudart.so.11.0", "ID=rhel"), HasSubstr("cuda-cudart-11-Y"));
}

TEST_F(SiteStack, AModuleComesBeforeAPackage) {
  write("modules/magma/2.7.lua", sformat("local root = \"{}\"\n", path("old")));
  write("modules/magma/2.8", sformat("#%Module\nprepend-path LD_LIBRARY_PATH {}/lib\n", path("new")));
  for (const char* other : {"magma/.version", "magma/README", "magma-tools/1.lua", "mpi/openmpi-x86_64.lua"})
    write(sformat("modules/{}", other), "\n");
  environment.set("MODULEPATH", path("modules"));
  FolderRoot root;
  EXPECT_THAT(loadable_modules(root, environment, "magma"), ElementsAre("magma/2.7", "magma/2.8"));
  EXPECT_THAT(loadable_modules(root, environment, "openmpi"), ElementsAre("mpi/openmpi-x86_64"));

  must("mkdir -p old/lib64");
  library("old/lib64/libmagma.so.2", "int magma_init(void) { return 0; }");
  object("t.o", "int magma_init(void); int main(void) { return magma_init(); }");
  must("gcc t.o old/lib64/libmagma.so.2");
  EXPECT_THAT(doctor("check a.out").text, AllOf(HasSubstr("`module load magma/2.7`"), Not(HasSubstr("2.8"))));
  EXPECT_THAT(doctor("check -- gcc t.o").text, HasSubstr("`module load magma/2.8`"));
  environment.set("LOADEDMODULES", "magma/2.7:magma/2.8");
  EXPECT_THAT(doctor("check -- gcc t.o").text, Not(HasSubstr("module load")));
}

TEST_F(SiteStack, AThreadedOpenBlasIsPreferredAndASerialOneGetsARankForEachCore) {
  const std::string config = "const char* openblas_get_config(void) { return \"\"; }\n";
  plant_blas("el/lib64/libopenblas.so", config);
  plant_blas("el/lib64/libopenblasp.so",
             config + "int pthread_create(); int exec_blas(void) { return pthread_create(); }");
  must("hpl-doctor init --arch=el --blas el");
  EXPECT_THAT(read("Make.el"), HasSubstr("-lopenblasp"));
  EXPECT_THAT(doctor("check Make.el").text, Not(HasSubstr("slow-blas")));
  write("Make.el", replace_all(read("Make.el"), "-lopenblasp", "-lopenblas"));
  EXPECT_EQ(doctor("check Make.el")["slow-blas"].severity, "note");
  EXPECT_THAT(must("hpl-doctor run --arch=el --here --dry-run"), HasSubstr("OPENBLAS_NUM_THREADS=1 "));
}

TEST_F(SiteStack, BlisSaysWhatItIsWhateverItsName) {
  NEEDS("powerpc64le-linux-gnu-gcc");
  NEEDS("aarch64-linux-gnu-ld");
  write("blis.c",
        "long bli_info_get_blas_int_type_size(void) { return 64; } long bli_info_get_enable_openmp(void) { "
        "return 0; }"
        "long bli_info_get_enable_pthreads(void) { return THREADS; } int n; int varies(void) { return n; }");
  const Strings compilers{"gcc", "gcc -fcf-protection", "powerpc64le-linux-gnu-gcc",
                          "clang --target=aarch64-linux-gnu -mbranch-protection=standard"};
  for (const std::string& compiler : compilers) {
    for (const int threads : {0, 1}) {
      must(sformat("rm -f libblis-mt.so; {} -O2 -shared -fPIC -nostdlib -DTHREADS={} blis.c -o libblis-mt.so",
                   compiler, threads));
      FolderRoot root;
      FileSet files(root);
      const File& file = files.open(path("libblis-mt.so"));
      EXPECT_TRUE(has_wide_integers(file, file.real_path)) << compiler;
      EXPECT_EQ(is_serial_blas(file), threads == 0) << compiler;
      EXPECT_EQ(constant_returned_by(file, "varies"), std::nullopt) << compiler;
    }
  }
}

TEST_F(SiteStack, OpenMpi1IsNotTakenForMpich) {
  library("libmpi.so.12", "int ompi_mpi_comm_world; int PMPI_Init(void) { return 0; }");
  object("t.o", "extern int ompi_mpi_comm_world; int main(void) { return ompi_mpi_comm_world; }");
  must("gcc t.o libmpi.so.12 -Wl,-rpath,$PWD; ./a.out");
  EXPECT_THAT(doctor("check a.out").text, Not(HasSubstr("mixed-mpi")));
}

TEST_F(SiteStack, PalsAndMvapich2AreToldOfThreads) {
  plant_tree();
  must(
      "mkdir -p pals/1.4/bin pals/1.4/lib; printf '#!/bin/sh\\n' > pals/1.4/bin/mpiexec; chmod +x "
      "pals/1.4/bin/*");
  library("pals/1.4/lib/libmpi.so.12", "const char setting[] = \"MV2_ENABLE_AFFINITY\"; int PMPI_Init;",
          "-Wl,--no-as-needed -lmpich");
  write_make_arch({{"CC", "gcc"},
                   {"MPinc", std::string(trim(must("pkg-config --cflags-only-I mpich")))},
                   {"MPlib", sformat("-Wl,--no-as-needed {0}/libmpi.so.12 -lmpich -Wl,-rpath,{0}",
                                     path("pals/1.4/lib"))}});
  EXPECT_THAT(must("hpl-doctor run --arch=test --here --dry-run --ranks 2 --threads 8"),
              AllOf(HasSubstr("mpiexec -n 2 --ppn 2 --depth 8 --cpu-bind depth "),
                    HasSubstr("MV2_ENABLE_AFFINITY=0")));
}

TEST_F(SiteStack, TheHpcSdkKeepsCublasApart) {
  NEEDS("nvcc");
  must(R"(real=$(dirname $(dirname $(readlink -f $(command -v nvcc))))
    mkdir -p sdk/compilers/bin sdk/cuda/lib64 sdk/cuda/include sdk/cuda/bin sdk/math_libs/lib64 sdk/math_libs/include
    printf '#!/bin/sh\nexec %s "$@"\n' $real/bin/nvcc | tee sdk/cuda/bin/nvcc > sdk/compilers/bin/nvcc
    chmod +x sdk/*/bin/nvcc
    ln -s $real/include/* sdk/cuda/include; mv sdk/cuda/include/cublas* sdk/math_libs/include
    cp -a $real/lib64/libcudart.so* sdk/cuda/lib64; ln -s $real/lib64/libcublas*.so* sdk/math_libs/lib64)");
  const std::string chosen = sformat("({})", path("sdk/cuda"));
  EXPECT_THAT(must("hpl-doctor init --arch=CUDA1 --cuda sdk"), HasSubstr(chosen));
  EXPECT_THAT(
      must("env -u CUDA_HOME -u CUDA_PATH PATH=$PWD/sdk/compilers/bin:$PATH hpl-doctor init --arch=CUDA2"),
      HasSubstr(chosen));
  EXPECT_THAT(must("env -u CUDA_HOME -u CUDA_PATH NVHPC_ROOT=$PWD/sdk hpl-doctor init --arch=CUDA3"),
              HasSubstr(chosen));
}

}  // namespace
}  // namespace tests
