// The tables of libraries and CUDA releases. A new library gets a line here.
#include <gtest/gtest.h>

#include "linkcheck/knowledge/cuda.h"
#include "linkcheck/knowledge/libraries.h"

namespace linkcheck {
namespace {

using Table = std::vector<std::pair<std::string, std::string>>;

std::string id_of(const Family* family) { return family != nullptr ? std::string(family->id) : ""; }

TEST(Knowledge, LibrariesByName) {
  const Table names{{"libopenblasp-r0.3.21.so", "openblas"},
                    {"libmkl_gnu_thread.so.2", "mkl"},
                    {"libblis-mt.a", "blis"},
                    {"libesslsmp.so", "essl"},
                    {"libnvpl_blas_lp64_gomp.so", "nvpl"},
                    {"libarmpl_lp64_mp.so", "armpl"},
                    {"libflexiblas.so.3", "flexiblas"},
                    {"libsci_gnu_82.so", "libsci"},
                    {"libf77blas.a", "atlas"},
                    {"libacml_mp.so", "acml"},
                    {"libblas.so.3", "reference"},
                    {"libnvblas.so.12", "nvblas"},
                    {"libdgemm.so.1", "fermi"},
                    {"libmpi.so.40", "openmpi"},
                    {"libmpi_ibm.so.3", "openmpi"},
                    {"libmpi.so.12", "mpich"},
                    {"libmpi_gnu_91.so.12", "mpich"},
                    {"libmpi.so", ""},
                    {"libgomp.so.1", "gomp"},
                    {"libiomp5.so", "iomp"},
                    {"libomp.so.5", "iomp"},
                    {"libcuda.so.1", "cuda-driver"},
                    {"libcudart.so.12", "cudart"},
                    {"libcublasLt.so.12", "cublaslt"},
                    {"libcublas.so.12", "cublas"},
                    {"libmagmablas.a", "magma"},
                    {"libm.so.6", "m"},
                    {"libmagic.so.1", ""}};
  for (const auto& [name, id] : names) EXPECT_EQ(id_of(family_of_name(name)), id) << name;
}

TEST(Knowledge, EveryLinkSetStartsWithALibraryOfItsFamily) {
  for (const Family& family : families()) {
    for (const std::string& set : family.link_sets.empty() ? Strings() : split(family.link_sets, '|')) {
      const std::string name = "lib" + split_blanks(set).at(0) + ".so";
      EXPECT_EQ(id_of(family_of_name(name)), name == "libmpi.so" ? "" : family.id) << name;
    }
  }
}

TEST(Knowledge, OwnersOfSymbols) {
  const Table symbols{{"dgemm_", "BLAS"},
                      {"DGEMM", "BLAS"},
                      {"cblas_idamax", "BLAS"},
                      {"dstevr", "BLAS"},
                      {"dgemm_64_", "BLAS"},
                      {"dgemmx_", ""},
                      {"MPI_Init", "MPI"},
                      {"mpi_init_", "MPI"},
                      {"omp_get_thread_num", "OpenMP"},
                      {"__kmpc_fork_call", "Intel or LLVM OpenMP"},
                      {"cublasDgemm_v2", "cuBLAS"},
                      {"cublasLtMatmul", "cuBLASLt"},
                      {"cublas_dgemm_", "cuBLAS's Fortran wrappers"},
                      {"cublas_", ""},
                      {"cuInit", "the CUDA driver"},
                      {"__cudaRegisterFatBinary", "the CUDA runtime"},
                      {"magma_dgetrf", "MAGMA"},
                      {"mkl_serv_malloc", "Intel MKL"},
                      {"_gfortran_st_write", "the GNU Fortran runtime"},
                      {"__gxx_personality_v0", "the C++ runtime"},
                      {"sqrt", "the C maths library"}};
  for (const auto& [symbol, owner] : symbols) EXPECT_EQ(owner_of_symbol(symbol).name(), owner) << symbol;
}

TEST(Knowledge, HintsInPaths) {
  const Table paths{{"/nfs/mpich2/lib", "mpich"},
                    {"/opt/openmpi-4.1/bin/mpicc", "openmpi"},
                    {"/opt/intel/oneapi/mpi/latest", "mpich"},
                    {"/opt/compilers/bin", ""}};
  for (const auto& [path, id] : paths) EXPECT_EQ(id_of(family_hinted_by(path, Role::Mpi)), id) << path;
}

TEST(Knowledge, CudaReleases) {
  EXPECT_EQ(driver_floor(12), "525.60.13");
  EXPECT_EQ(why_gpu_unsupported("12.9", 70), "");
  EXPECT_EQ(why_gpu_unsupported("13.0", 70), "CUDA 13.0 dropped sm_70");
  EXPECT_EQ(why_gpu_unsupported("11.7", 90), "sm_90 needs CUDA 11.8 or later");
  EXPECT_EQ(why_gpu_unsupported("13.0", 107), "sm_107 needs CUDA 13.4 or later");
  EXPECT_EQ(newest_ptx_of_driver("590.44"), 91);
  EXPECT_EQ(why_processor_unsupported("12.4", "ppc64le"), "");
  EXPECT_NE(why_processor_unsupported("12.5", "ppc64le"), "");
  for (const char* spelling : {"sm_90", "90", "9.0", "sm_90a"}) EXPECT_EQ(parse_sm(spelling), 90) << spelling;
}

}  // namespace
}  // namespace linkcheck
