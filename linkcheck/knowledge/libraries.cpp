#include "linkcheck/knowledge/libraries.h"

#include <array>
#include <unordered_set>

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

constexpr std::string_view kCudaModules = "cuda cudatoolkit cuda-toolkit nvhpc";

// Within a role the order is that of preference, where the user names no family.
constexpr auto kFamilies = std::to_array<Family>({
    {.id = "openblas",
     .name = "OpenBLAS",
     .role = Role::Blas,
     .files = "libopenblas* libgoto*",
     .hints = "openblas gotoblas",
     .markers = "openblas_get_config openblas_get_config64_",
     .symbols = "openblas_* goto_set_num_threads",
     .variables = "OPENBLAS_ROOT OPENBLAS_DIR OPENBLAS_HOME EBROOTOPENBLAS",
     .link_sets = "openblas|openblasp|openblaso|openblas64|openblasp64|openblas64_",
     .supply = {.modules = "openblas",
                .to_build = {.debian = "libopenblas-dev",
                             .red_hat = "openblas-devel",
                             .suse = "libopenblas_pthreads-devel",
                             .conda = "openblas"},
                .to_run = {.debian = "libopenblas0"},
                .repository = Repository::Builder}},
    {.id = "mkl",
     .name = "Intel MKL",
     .role = Role::Blas,
     .files = "libmkl*",
     .hints = "mkl",
     .symbols = "mkl_* MKL_* Dfti* vsl*",
     .variables = "MKLROOT MKL_ROOT",
     .link_sets =
         "mkl_intel_lp64 mkl_gnu_thread mkl_core gomp|mkl_intel_lp64 mkl_intel_thread mkl_core iomp5|"
         "mkl_intel_lp64 mkl_sequential mkl_core|mkl_rt|mkl_intel_ilp64 mkl_gnu_thread mkl_core gomp|"
         "mkl_intel_ilp64 mkl_sequential mkl_core",
     .supply = {.modules = "mkl imkl intel-mkl intel-oneapi-mkl",
                .to_build = {.debian = "libmkl-dev",
                             .red_hat = "intel-oneapi-mkl-devel",
                             .suse = "intel-oneapi-mkl-devel",
                             .conda = "mkl-devel"},
                .to_run = {.debian = "libmkl-rt", .red_hat = "intel-oneapi-mkl", .suse = "intel-oneapi-mkl"},
                .repository = Repository::Vendor},
     .headers = "mkl*.h",
     .serial_files = "libmkl_sequential.*"},
    {.id = "blis",
     .name = "BLIS",
     .role = Role::Blas,
     .files = "libblis*",
     .hints = "blis aocl",
     .markers = "bli_info_get_version_str",
     .symbols = "bli_*",
     .variables = "BLIS_ROOT AOCL_ROOT EBROOTBLIS",
     .link_sets = "blis-mt|blis|blisp|bliso|blis64",
     .supply = {.modules = "blis aocl aocl-blas amdblis",
                .to_build = {.debian = "libblis-dev", .red_hat = "blis-devel", .conda = "blis"},
                .to_run = {.debian = "libblis#"},
                .repository = Repository::Epel}},
    {.id = "essl",
     .name = "IBM ESSL",
     .role = Role::Blas,
     .files = "libessl*",
     .hints = "essl",
     .variables = "ESSL_ROOT OLCF_ESSL_ROOT",
     .link_sets = "esslsmp|essl|esslsmp6464|essl6464",
     .supply = {.modules = "essl",
                .to_build = {.debian = "essl.rte", .red_hat = "essl.rte"},
                .to_run = {.debian = "essl.rte", .red_hat = "essl.rte"},
                .repository = Repository::Vendor},
     .serial_files = "libessl.* libessl6464.*"},
    {.id = "nvpl",
     .name = "NVIDIA NVPL",
     .role = Role::Blas,
     .files = "libnvpl_*",
     .hints = "nvpl",
     .symbols = "nvpl_*",
     .variables = "nvpl_ROOT NVPL_ROOT",
     .link_sets = "nvpl_blas_lp64_gomp|nvpl_blas_lp64_seq|nvpl_blas_ilp64_gomp",
     .supply =
         {.modules = "nvpl nvpl-blas",
          .to_build = {.debian = "nvpl", .red_hat = "nvpl", .suse = "nvpl", .conda = "libnvpl-blas-dev"},
          .to_run = {.debian = "nvpl", .red_hat = "nvpl", .suse = "nvpl"},
          .repository = Repository::Vendor},
     .serial_files = "libnvpl_blas_*_seq.*"},
    {.id = "armpl",
     .name = "Arm Performance Libraries",
     .role = Role::Blas,
     .files = "libarmpl*",
     .hints = "armpl",
     .symbols = "armpl*",
     .variables = "ARMPL_DIR",
     .link_sets = "armpl_lp64_mp|armpl_lp64|armpl_ilp64_mp",
     .supply = {.modules = "armpl armpl-gcc",
                .to_build = {.debian = "arm-performance-libraries",
                             .red_hat = "arm-performance-libraries",
                             .suse = "arm-performance-libraries"},
                .to_run = {.debian = "arm-performance-libraries",
                           .red_hat = "arm-performance-libraries",
                           .suse = "arm-performance-libraries"},
                .repository = Repository::Vendor},
     .serial_files = "libarmpl.* libarmpl_*64.*"},
    {.id = "flexiblas",
     .name = "FlexiBLAS",
     .role = Role::Blas,
     .files = "libflexiblas*",
     .hints = "flexiblas",
     .markers = "flexiblas_avail",
     .symbols = "flexiblas_*",
     .variables = "EBROOTFLEXIBLAS",
     .link_sets = "flexiblas|flexiblas64",
     .supply = {.modules = "flexiblas",
                .to_build = {.red_hat = "flexiblas-devel"},
                .repository = Repository::Builder}},
    {.id = "libsci",
     .name = "Cray LibSci",
     .role = Role::Blas,
     .files = "libsci_*",
     .hints = "libsci",
     .variables = "CRAY_LIBSCI_PREFIX_DIR CRAY_LIBSCI_PREFIX",
     .link_sets = "sci_gnu_mp|sci_gnu|sci_cray_mp|sci_cray",
     .supply = {.modules = "cray-libsci"},
     .serial_files = "libsci_gnu.* libsci_cray.*"},
    {.id = "atlas",
     .name = "ATLAS",
     .role = Role::Blas,
     .files = "libatlas* libf77blas* lib[st]atlas*",
     .hints = "atlas",
     .markers = "ATL_buildinfo",
     .symbols = "ATL_*",
     .link_sets = "tatlas|f77blas cblas atlas",
     .supply = {.modules = "atlas",
                .to_build = {.debian = "libatlas-base-dev", .red_hat = "atlas-devel"},
                .to_run = {.debian = "libatlas3-base"}},
     .serial_files = "libsatlas.*"},
    {.id = "acml",
     .name = "AMD ACML",
     .role = Role::Blas,
     .files = "libacml*",
     .hints = "acml",
     .link_sets = "acml_mp|acml",
     .serial_files = "libacml.*"},
    {.id = "reference",
     .name = "the reference BLAS",
     .role = Role::Blas,
     .files = "libblas.* libblas64.* librefblas* libcblas.* liblapack.* liblapack64.* blas_*.a",
     .link_sets = "blas|cblas blas|lapack blas|blas64",
     .supply = {.to_build = {.debian = "libblas-dev",
                             .red_hat = "blas-devel",
                             .suse = "blas-devel",
                             .conda = "libblas"},
                .to_run = {.debian = "libblas3 liblapack3"},
                .repository = Repository::Builder}},

    {.id = "nvblas", .name = "NVBLAS", .role = Role::GpuBlas, .files = "libnvblas*"},
    {.id = "fermi",
     .name = "the FERMI GPU shim",
     .role = Role::GpuBlas,
     .files = "libdgemm.*",
     .symbols = "assignDeviceToProcess",
     .link_sets = "dgemm"},

    {.id = "openmpi",
     .name = "Open MPI",
     .role = Role::Mpi,
     .files =
         "libmpi.so.40* libmpi.so.20* libmpi_ibm* libopen-pal* libopen-rte* libmpi_mpifh* libmpi_usempi*",
     .hints = "openmpi open-mpi ompi hpcx spectrum_mpi",
     .markers = "ompi_mpi_comm_world",
     .symbols = "ompi_* opal_*",
     .variables = "OPENMPI_ROOT OPENMPI_DIR EBROOTOPENMPI HPCX_MPI_DIR",
     .link_sets = "mpi|mpi_ibm",
     .supply = {.modules = "openmpi ompi hpcx spectrum-mpi",
                .to_build = {.debian = "libopenmpi-dev openmpi-bin",
                             .red_hat = "openmpi-devel",
                             .suse = "openmpi4-devel",
                             .conda = "openmpi"},
                .to_run = {.debian = "openmpi-bin", .red_hat = "openmpi", .suse = "openmpi4"}},
     .header_macros = "OPEN_MPI"},
    // Intel MPI, MVAPICH and Cray MPICH share MPICH's ABI.
    {.id = "mpich",
     .name = "MPICH",
     .role = Role::Mpi,
     .files = "libmpich* libpmpich* libmpi.so.12* libmpifort* libmpi_gnu* libmpi_cray* libmpi_intel* "
              "libmpi_nvidia*",
     .hints = "mpich mvapich impi mpiicc mpiicx oneapi/mpi",
     .markers = "MPIR_Dup_fn MPIR_Err_create_code",
     .symbols = "MPIR_* MPII_*",
     .variables = "MPICH_ROOT MPICH_DIR EBROOTMPICH I_MPI_ROOT MVAPICH2_ROOT EBROOTMVAPICH2",
     .link_sets = "mpich|mpi",
     .supply = {.modules = "mpich cray-mpich mvapich mvapich2 impi intel-mpi intel-oneapi-mpi",
                .to_build = {.debian = "libmpich-dev mpich",
                             .red_hat = "mpich-devel",
                             .suse = "mpich-devel",
                             .conda = "mpich"},
                .to_run = {.debian = "mpich", .red_hat = "mpich", .suse = "mpich"}},
     .header_macros = "MPICH_VERSION MPICH"},

    {.id = "gomp",
     .name = "GNU OpenMP",
     .role = Role::OpenMp,
     .files = "libgomp*",
     .symbols = "GOMP_* GOACC_*",
     .link_sets = "gomp",
     .supply =
         {.to_build = {.debian = "libgomp1", .red_hat = "libgomp", .suse = "libgomp1", .conda = "libgomp"},
          .to_run = {.debian = "libgomp#"}}},
    {.id = "iomp",
     .name = "Intel or LLVM OpenMP",
     .role = Role::OpenMp,
     .files = "libiomp5* libomp.* libomp5* libguide*",
     .symbols = "__kmpc_* kmp_*",
     .link_sets = "iomp5|omp",
     .supply = {.to_build = {.debian = "libomp-dev", .red_hat = "libomp-devel", .conda = "llvm-openmp"},
                .to_run = {.debian = "libomp5"}}},
    {.id = "nvomp",
     .name = "NVHPC OpenMP",
     .role = Role::OpenMp,
     .files = "libnvomp*",
     .symbols = "__nvomp_*",
     .link_sets = "nvomp",
     .supply = {.modules = "nvhpc"}},

    {.id = "cuda-driver",
     .name = "the CUDA driver",
     .files = "libcuda.*",
     .symbols = "cu[A-Z]*",
     .link_sets = "cuda",
     .supply = {.modules = kCudaModules,
                .to_build = {.debian = "nvidia-cuda-dev",
                             .red_hat = "cuda-driver-devel-X-Y",
                             .suse = "cuda-driver-devel-X-Y",
                             .conda = "cuda-driver-dev"},
                .repository = Repository::Vendor},
     .in_cuda_toolkit = true},
    {.id = "cudart",
     .name = "the CUDA runtime",
     .files = "libcudart*",
     .symbols = "cuda[A-Z]* __cuda*",
     .link_sets = "cudart|cudart_static",
     .supply = {.modules = kCudaModules,
                .to_build = {.debian = "nvidia-cuda-toolkit",
                             .red_hat = "cuda-toolkit",
                             .suse = "cuda-toolkit",
                             .conda = "cuda-cudart-dev"},
                .to_run = {.debian = "libcudart#", .red_hat = "cuda-cudart-#-Y", .suse = "cuda-cudart-#-Y"},
                .repository = Repository::Vendor},
     .headers = "cuda.h cuda_* cuComplex.h driver_types.h vector_types.h device_launch_parameters.h",
     .in_cuda_toolkit = true},
    {.id = "cublaslt",
     .name = "cuBLASLt",
     .files = "libcublasLt*",
     .symbols = "cublasLt*",
     .link_sets = "cublasLt|cublasLt_static",
     .supply = {.modules = kCudaModules,
                .to_build = {.debian = "nvidia-cuda-dev",
                             .red_hat = "libcublas-devel-X-Y",
                             .suse = "libcublas-devel-X-Y",
                             .conda = "libcublas-dev"},
                .to_run = {.debian = "libcublaslt#", .red_hat = "libcublas-#-Y", .suse = "libcublas-#-Y"},
                .repository = Repository::Vendor},
     .in_cuda_toolkit = true},
    {.id = "cublas-fortran",
     .name = "cuBLAS's Fortran wrappers",
     .symbols = "cublas_[a-z]*_",
     .in_cuda_toolkit = true},
    {.id = "cublas",
     .name = "cuBLAS",
     .files = "libcublas*",
     .symbols = "cublas[A-Z]*",
     .link_sets = "cublas|cublas_static",
     .supply = {.modules = kCudaModules,
                .to_build = {.debian = "nvidia-cuda-dev",
                             .red_hat = "libcublas-devel-X-Y",
                             .suse = "libcublas-devel-X-Y",
                             .conda = "libcublas-dev"},
                .to_run = {.debian = "libcublas#", .red_hat = "libcublas-#-Y", .suse = "libcublas-#-Y"},
                .repository = Repository::Vendor},
     .headers = "cublas*",
     .in_cuda_toolkit = true},
    {.id = "cusolver",
     .name = "cuSOLVER",
     .files = "libcusolver*",
     .symbols = "cusolver[A-Z]*",
     .link_sets = "cusolver",
     .supply = {.modules = kCudaModules,
                .to_build = {.debian = "nvidia-cuda-dev",
                             .red_hat = "libcusolver-devel-X-Y",
                             .suse = "libcusolver-devel-X-Y",
                             .conda = "libcusolver-dev"},
                .to_run = {.debian = "libcusolver#", .red_hat = "libcusolver-X-Y", .suse = "libcusolver-X-Y"},
                .repository = Repository::Vendor},
     .headers = "cusolver*",
     .in_cuda_toolkit = true},
    {.id = "cusparse",
     .name = "cuSPARSE",
     .files = "libcusparse*",
     .symbols = "cusparse[A-Z]*",
     .link_sets = "cusparse",
     .supply = {.modules = kCudaModules,
                .to_build = {.debian = "nvidia-cuda-dev",
                             .red_hat = "libcusparse-devel-X-Y",
                             .suse = "libcusparse-devel-X-Y",
                             .conda = "libcusparse-dev"},
                .to_run = {.debian = "libcusparse#", .red_hat = "libcusparse-X-Y", .suse = "libcusparse-X-Y"},
                .repository = Repository::Vendor},
     .headers = "cusparse*",
     .in_cuda_toolkit = true},
    {.id = "nvml",
     .name = "NVML",
     .files = "libnvidia-ml*",
     .symbols = "nvml[A-Z]*",
     .link_sets = "nvidia-ml",
     .supply = {.modules = kCudaModules,
                .to_build = {.debian = "libnvidia-ml-dev",
                             .red_hat = "cuda-nvml-devel-X-Y",
                             .suse = "cuda-nvml-devel-X-Y",
                             .conda = "cuda-nvml-dev"},
                .repository = Repository::Vendor},
     .headers = "nvml.h"},
    {.id = "nccl",
     .name = "NCCL",
     .files = "libnccl*",
     .symbols = "nccl[A-Z]*",
     .variables = "NCCL_ROOT NCCL_HOME",
     .link_sets = "nccl",
     .supply = {.modules = "nccl",
                .to_build = {.debian = "libnccl-dev",
                             .red_hat = "libnccl-devel",
                             .suse = "libnccl-devel",
                             .conda = "nccl"},
                .to_run = {.debian = "libnccl#", .red_hat = "libnccl", .suse = "libnccl"},
                .repository = Repository::Vendor},
     .headers = "nccl.h"},
    {.id = "magma",
     .name = "MAGMA",
     .files = "libmagma*",
     .hints = "magma",
     .symbols = "magma_* magmablas_* magmaf_*",
     .variables = "MAGMA_ROOT MAGMA_HOME MAGMADIR",
     .link_sets = "magma|magma magmablas",
     .supply = {.modules = "magma",
                .to_build = {.debian = "libmagma-dev", .conda = "libmagma-devel"},
                .to_run = {.debian = "libmagma#"}}},
    {.id = "ucx",
     .name = "UCX",
     .files = "libuc[mpst].*",
     .symbols = "uc[mpst]_*",
     .link_sets = "ucp|ucs|uct",
     .supply = {.modules = "ucx",
                .to_build =
                    {.debian = "libucx-dev", .red_hat = "ucx-devel", .suse = "libucp-devel", .conda = "ucx"},
                .to_run = {.debian = "libucx0"}}},
    {.id = "gfortran",
     .name = "the GNU Fortran runtime",
     .files = "libgfortran*",
     .symbols = "_gfortran_*",
     .link_sets = "gfortran",
     .supply = {.to_build = {.debian = "gfortran",
                             .red_hat = "gcc-gfortran",
                             .suse = "gcc-fortran",
                             .conda = "gfortran"},
                .to_run = {.debian = "libgfortran#"}}},
    {.id = "quadmath",
     .name = "GCC's quad-precision library",
     .files = "libquadmath*",
     .symbols = "quadmath_*",
     .link_sets = "quadmath",
     .supply = {.to_build = {.debian = "gfortran",
                             .red_hat = "libquadmath-devel",
                             .suse = "gcc-fortran",
                             .conda = "gfortran"},
                .to_run = {.debian = "libquadmath#"}}},
    {.id = "ifcore",
     .name = "the Intel Fortran runtime",
     .files = "libifcore*",
     .symbols = "for_[a-z]*",
     .link_sets = "ifcore",
     .supply = {.to_build = {.conda = "intel-fortran-rt"}}},
    {.id = "nvf",
     .name = "the NVHPC Fortran runtime",
     .files = "libnvf.* libpgf90*",
     .symbols = "pgf90* pghpf_* pgcrf90*",
     .link_sets = "nvf",
     .supply = {.modules = "nvhpc"}},
    {.id = "stdc++",
     .name = "the C++ runtime",
     .files = "libstdc++*",
     .symbols = "_ZSt* _ZNS[stoia]* _ZNKS[stoi]* _Z[nd][wal]* _ZT[VIS]N10__cxxabiv1* _ZT[VIS]St* "
                "__cxa_guard_* __cxa_*throw* __cxa_*_catch "
                "__cxa_*_exception __cxa_pure_virtual __gxx_personality_v0",
     .link_sets = "stdc++",
     .supply = {.to_build = {.debian = "g++", .red_hat = "gcc-c++", .suse = "gcc-c++", .conda = "gxx"},
                .to_run = {.debian = "libstdc++#"}}},
    {.id = "m",
     .name = "the C maths library",
     .files = "libm.* libm-*",
     .symbols = "sqrt sqrtf pow powf exp expf exp2 log logf log2 log10 log10f sin sinf cos cosf tan atan "
                "atan2 sincos sincosf floor ceil round "
                "lround fmod fmax fmin hypot cabs cabsf csqrt cexp cbrt tanh fe[gs]et*",
     .link_sets = "m",
     .supply = {.to_build = {.debian = "libc6-dev", .red_hat = "glibc-devel", .suse = "glibc-devel"},
                .to_run = {.debian = "libc6"}}},
    {.id = "pthread",
     .name = "POSIX threads",
     .files = "libpthread*",
     .symbols = "pthread_* sem_*",
     .link_sets = "pthread",
     .supply = {.to_build = {.debian = "libc6-dev", .red_hat = "glibc-devel", .suse = "glibc-devel"},
                .to_run = {.debian = "libc6"}}},
    {.id = "dl",
     .name = "the dynamic loading library",
     .files = "libdl.*",
     .symbols = "dlopen dlsym dlclose dlerror dladdr",
     .link_sets = "dl",
     .supply = {.to_build = {.debian = "libc6-dev", .red_hat = "glibc-devel", .suse = "glibc-devel"},
                .to_run = {.debian = "libc6"}}},
    {.id = "rt",
     .name = "the POSIX real-time library",
     .files = "librt.*",
     .symbols = "shm_open shm_unlink",
     .link_sets = "rt",
     .supply = {.to_build = {.debian = "libc6-dev", .red_hat = "glibc-devel", .suse = "glibc-devel"},
                .to_run = {.debian = "libc6"}}},
});

constexpr std::string_view kUntypedRoutines =
    "isamax idamax icamax izamax xerbla lsame ilaenv snrm2 dnrm2 dznrm2 scnrm2 dzasum scasum";
/// These follow the letter that gives the precision.
constexpr std::string_view kTypedRoutines =
    "axpy copy dot dotc dotu asum rot rotg rotm rotmg scal swap gemv gbmv ger gerc geru hemv her her2 herk "
    "her2k hemm symv sbmv spmv syr syr2 spr spr2 syrk syr2k symm trmv trsv tbmv tbsv tpmv tpsv gemm trmm "
    "trsm getrf getri getrs gesv gesvd gesdd geqrf gels geev gehrd potrf potri potrs posv syev syevd syevr "
    "syevx heev heevd heevr heevx sygv sygvd stev stevd stevr stevx steqr stedc stemr sytrd sytrf sytrs "
    "orgqr ormqr ungqr trtri lamch lange lacpy laswp laset";

std::unordered_set<std::string> all_routines() {
  const Strings untyped = split_blanks(kUntypedRoutines);
  std::unordered_set<std::string> names(untyped.begin(), untyped.end());
  for (const std::string& routine : split_blanks(kTypedRoutines)) {
    for (const char precision : {'s', 'd', 'c', 'z'}) names.insert(precision + routine);
  }
  return names;
}

/// Without the prefixes and suffixes that interfaces add, in lower case.
std::string bare_name(std::string_view symbol) {
  std::string name = to_lower(symbol);
  if (name.starts_with("cblas_")) name.erase(0, std::string_view("cblas_").size());
  for (const std::string_view suffix : {"_64_", "64_", "_64", "__", "_"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name;
}

}  // namespace

std::span<const Family> families() { return kFamilies; }

const Family* family_with_id(std::string_view id) {
  return find_first(kFamilies, [&](const Family& family) { return family.id == id; });
}

const Family* family_of_name(std::string_view file_name) {
  return find_first(kFamilies, [&](const Family& family) { return matches_any(family.files, file_name); });
}

std::string library_named_by(std::string_view word) {
  if (word.starts_with("-l:")) return std::string(word.substr(3));
  if (word.starts_with("-l")) return sformat("lib{}.so", word.substr(2));
  return word.starts_with('-') ? "" : base_name(word);
}

const Family* family_of_header(std::string_view name) {
  return find_first(kFamilies, [&](const Family& family) { return matches_any(family.headers, name); });
}

const Family* family_of_word(std::string_view word) { return family_of_name(library_named_by(word)); }

bool comes_in_parts(const Family* family) {
  return family != nullptr && split(family->link_sets, '|')[0].contains(' ');
}

const Family* family_of_file(const File& file, std::string_view path) {
  const Family* named = nullptr;
  for (const std::string& name :
       {file.binary ? file.binary->dynamic.soname : "", base_name(file.real_path), base_name(path)}) {
    if (named == nullptr) named = family_of_name(name);
  }
  // libmpi.so.12 is the name in MPICH's ABI, and was also that of Open MPI 1.10.
  if (named != nullptr && named->id != "reference" && named->id != "mpich") return named;
  for (const Family& family : kFamilies) {
    const Strings markers = split_blanks(family.markers);
    if (std::any_of(markers.begin(), markers.end(),
                    [&](const std::string& marker) { return file.defines(marker); })) {
      return &family;
    }
  }
  if (named == nullptr || named->role != Role::Blas || !file.binary) return named;
  // Distributions make libblas.so.3 a thin front to a tuned library.
  for (const std::string& needed : file.binary->dynamic.needed) {
    const Family* behind = family_of_name(needed);
    if (behind != nullptr && behind->role == Role::Blas && behind != named) return behind;
  }
  return named;
}

const Family* family_hinted_by(std::string_view text, Role role) {
  const std::string lower = to_lower(text);
  // A hint counts at the start of a word or after "lib": "compilers" does not point at Open MPI.
  const auto mentions = [&](const std::string& hint) {
    return matches_any(sformat("{0}* *[!a-z]{0}* *lib{0}* -l{0}*", hint), lower);
  };
  return find_first(kFamilies, [&](const Family& family) {
    const Strings hints = split_blanks(family.hints);
    return family.role == role && std::any_of(hints.begin(), hints.end(), mentions);
  });
}

const Family* mpi_family_by_macros(const std::function<bool(const std::string&)>& defines) {
  return find_first(kFamilies, [&](const Family& family) {
    return std::ranges::any_of(split_blanks(family.header_macros), defines);
  });
}

std::string fortran_module_of(const std::string& symbol) {
  // gfortran writes __module_MOD_name and Intel module_mp_name_. PGI refers to module_ from each user.
  if (matches_any("__?*_MOD_*", symbol)) return std::string(between(symbol, "__", "_MOD_"));
  if (matches_any("?*_mp_*", symbol)) return symbol.substr(0, symbol.find("_mp_"));
  return symbol.ends_with('_') ? symbol.substr(0, symbol.find_last_not_of('_') + 1) : "";
}

std::string blas_routine_of(std::string_view symbol) {
  // This is asked of every symbol of a link, and of every import in an image.
  static const std::unordered_set<std::string> routines = all_routines();
  if (symbol.size() > std::string_view("cblas_dsyr2k_64_").size()) return {};
  std::string name = bare_name(symbol);
  return routines.contains(name) ? name : "";
}

Strings other_spellings(std::string_view symbol) {
  const std::string name = bare_name(symbol);
  Strings spellings{name + "_", name, to_upper(name), name + "__"};
  if (!blas_routine_of(symbol).empty())
    append(spellings, {"cblas_" + name, name + "_64_", "cblas_" + name + "64_"});
  std::erase(spellings, symbol);
  return spellings;
}

std::string SymbolOwner::name() const {
  if (family != nullptr) return std::string(family->name);
  return role == Role::Blas ? "BLAS" : role == Role::Mpi ? "MPI" : role == Role::OpenMp ? "OpenMP" : "";
}

bool SymbolOwner::is_supplied_by(const Family* library) const {
  if (library == nullptr) return false;
  return family != nullptr ? library == family : role != Role::Other && library->role == role;
}

SymbolOwner owner_of_symbol(std::string_view symbol) {
  if (!blas_routine_of(symbol).empty() || matches_any("cblas_* LAPACKE_*", symbol)) return {Role::Blas};
  if (matches_any("MPI_* PMPI_* mpi_*_ ompi_* MPIR_*", symbol)) return {Role::Mpi};
  if (matches_any("omp_* GOMP_*", symbol)) return {Role::OpenMp};
  const Family* family =
      find_first(kFamilies, [&](const Family& candidate) { return matches_any(candidate.symbols, symbol); });
  return {family != nullptr ? family->role : Role::Other, family};
}

std::string install_advice(const Family& family, const Distribution& system) {
  if (family.id == "cublas-fortran")
    return "compile src/fortran.c of the CUDA toolkit and link it; libcublas itself does not define these";
  if (family.id == "mpich" && system.id == "ubuntu" && system.release == "24.04") {
    return "build MPICH from its source, since the package of Ubuntu 24.04 starts each rank alone; or use "
           "Open MPI";
  }
  return advice_to_build(family.name, family.supply, system);
}

bool belongs_to_driver(std::string_view soname) {
  return matches_any("libcuda.so.1 libnvidia-*.so.* libnvcuvid.so.1", soname);
}

}  // namespace linkcheck
