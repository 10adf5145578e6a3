#include "linkcheck/knowledge/compilers.h"

#include <array>

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

struct Row {
  std::string_view key;
  std::string_view value;
};

/// The first key that occurs in the name is replaced.
constexpr auto kCxxDrivers = std::to_array<Row>({{"mpiicx", "mpiicpx"},
                                                 {"mpiicc", "mpiicpc"},
                                                 {"mpigcc", "mpigxx"},
                                                 {"mpicc", "mpicxx mpic++ mpiCC"},
                                                 {"nvcc", "nvcc"},
                                                 {"++", "++"},
                                                 {"cxx", "cxx"},
                                                 {"pgcc", "pgc++"},
                                                 {"gcc", "g++"},
                                                 {"clang", "clang++"},
                                                 {"icx", "icpx"},
                                                 {"icc", "icpc"},
                                                 {"nvc", "nvc++"},
                                                 {"xlc", "xlC"},
                                                 {"cc", "CC c++"}});

constexpr auto kSuccessors = std::to_array<Row>({{"g77 f77 g95 f90 f95 gfortran*", "gfortran"},
                                                 {"gcc-* gcc[0-9]* cc", "gcc"},
                                                 {"g++-* c++", "g++"},
                                                 {"clang-*", "clang"},
                                                 {"icc", "icx"},
                                                 {"icpc", "icpx"},
                                                 {"ifort", "ifx"},
                                                 {"mpiicc", "mpiicx"},
                                                 {"pgcc", "nvc"},
                                                 {"pgc++ pgCC", "nvc++"},
                                                 {"pgf*", "nvfortran"},
                                                 {"*ranlib", "ranlib"},
                                                 {"xiar *-ar", "ar"}});

struct ToolSupply {
  std::string_view key;
  Supply supply;
};

constexpr auto kToolSupplies = std::to_array<ToolSupply>(
    {{"gcc cc", {"gcc", {"gcc", "gcc", "gcc"}}},
     {"g++ c++", {"gcc", {"g++", "gcc-c++", "gcc-c++"}}},
     {"gfortran g77 f77", {"gcc", {"gfortran", "gcc-gfortran", "gcc-fortran"}}},
     {"clang*", {"clang llvm", {"clang", "clang", "clang"}}},
     {"ar ranlib ld ld.bfd ld.gold", {"binutils", {"binutils", "binutils", "binutils"}}},
     {"ld.lld", {"lld llvm", {"lld", "lld", "lld"}}},
     {"make", {"make gmake", {"make", "make", "make"}}},
     {"icx icpx ifx icc icpc ifort", {"intel-compilers intel-oneapi-compilers"}},
     {"nvc nvc++ nvfortran", {"nvhpc"}},
     {"mpii*", {"impi intel-mpi intel-oneapi-mpi"}},
     {"powerpc64le-*", {"", {"g++-powerpc64le-linux-gnu"}}},
     {"aarch64-*", {"", {"g++-aarch64-linux-gnu"}}}});

constexpr auto kFlags = std::to_array<Row>({
    {"-qopenmp -fiopenmp -mp -mp=* -qsmp -qsmp=* -homp", "-fopenmp"},
    {"-xHost -xHOST -xhost -tp=native -tp=host", "-march=native"},
    {"-xCORE-AVX512 -xCOMMON-AVX512 -xcore-avx512", "-march=skylake-avx512"},
    {"-xCORE-AVX2 -xcore-avx2", "-march=haswell"},
    {"-xAVX -xavx", "-mavx"},
    {"-fast -fastsse -O5", "-O3"},
    {"-ipo -qipa", "-flto"},
    {"-ansi-alias", "-fstrict-aliasing"},
    {"-no-prec-div -unroll -unroll[0-9]* -ip -ax* -xSSE* -xS -i-static -static-intel -shared-intel "
     "-i_dynamic -nocompchk -mt_mpi -nofor-main "
     "-nofor_main -Mnomain -Minfo* -fp-model=* -qopt-* -qstrict -qarch=* -qtune=* -qmaxmem=* -diag-* "
     "-vec-report* -restrict",
     ""},
});

const auto* row_matching(const auto& table, std::string_view text) {
  return find_first(table, [&](const auto& row) { return matches_any(row.key, text); });
}

}  // namespace

Strings cxx_drivers_for(const std::string& c_driver) {
  const std::string name = base_name(c_driver);
  const Row* row =
      find_first(kCxxDrivers, [&](const Row& candidate) { return name.contains(candidate.key); });
  if (row == nullptr) return {c_driver};
  Strings drivers;
  for (const std::string& spelling : split_blanks(row->value)) {
    drivers.push_back(std::string(c_driver).replace(c_driver.rfind(row->key), row->key.size(), spelling));
  }
  return drivers;
}

std::string c_driver_for(const std::string& cxx_driver) {
  for (const Row& row : kCxxDrivers) {
    for (const std::string& spelling : split_blanks(row.value)) {
      // "clang++" also holds "g++".
      if (spelling != row.key && matches_any(sformat("{0}* *[!a-z]{0}*", spelling), base_name(cxx_driver)))
        return std::string(cxx_driver).replace(cxx_driver.rfind(spelling), spelling.size(), row.key);
    }
  }
  return {};
}

Strings successors_of(std::string_view tool) {
  const Row* row = row_matching(kSuccessors, tool);
  return row != nullptr ? split_blanks(row->value) : Strings();
}

const Supply* supply_of_tool(std::string_view tool) {
  const ToolSupply* row = row_matching(kToolSupplies, tool);
  return row != nullptr ? &row->supply : nullptr;
}

std::optional<Strings> gcc_equivalent(std::string_view flag) {
  const Row* row = row_matching(kFlags, flag);
  return row != nullptr ? std::optional(split_blanks(row->value)) : std::nullopt;
}

}  // namespace linkcheck
