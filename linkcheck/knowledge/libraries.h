// What is known of the libraries that HPL and its neighbours link. Adding one is a new row in libraries.cpp.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <functional>
#include "linkcheck/elf/file_set.h"
#include "linkcheck/knowledge/packages.h"

namespace linkcheck {

enum class Role { Blas, GpuBlas, Mpi, OpenMp, Other };

/// All lists are separated by blanks, and `files`, `symbols` and `markers` are shell patterns.
struct Family {
  std::string_view id;  ///< As --blas and --mpi take it.
  std::string_view name;
  Role role = Role::Other;
  std::string_view files;      ///< Names of its libraries.
  std::string_view hints;      ///< Parts of a path or tool name that point at it.
  std::string_view markers;    ///< Symbols that only it defines; these are plain names.
  std::string_view symbols;    ///< Symbols that belong to it.
  std::string_view variables;  ///< Environment variables that name its prefix.
  /// Sets of libraries that work together, best first, separated by `|`.
  std::string_view link_sets;
  Supply supply;
  std::string_view headers;        ///< Patterns for the names of its headers.
  std::string_view header_macros;  ///< For an MPI, the macros that only its mpi.h defines.
  /// For a BLAS whose maker tells the single-threaded builds apart by name, patterns for those names.
  std::string_view serial_files;
  bool in_cuda_toolkit = false;  ///< `--cuda` chooses which install of it is used.
};

std::span<const Family> families();
const Family* family_with_id(std::string_view id);

/// By the name of a library file, or of `-l`'s argument with "lib" and a suffix added.
const Family* family_of_name(std::string_view file_name);
/// "libm.so" for -lm, and the last part of a path. It is empty for any other option.
std::string library_named_by(std::string_view word);
/// By its symbols and dependencies first, since libblas.so or libmpi.so may be anyone's.
const Family* family_of_file(const File& file, std::string_view path);
const Family* family_of_header(std::string_view name);
/// The family that a -l or a library's path names; null for any other word.
const Family* family_of_word(std::string_view word);
/// Whether the family is linked as several libraries that belong together.
bool comes_in_parts(const Family* family);
/// The family of this role that a path or tool name points at.
const Family* family_hinted_by(std::string_view text, Role role);

/// The MPI whose mpi.h defines the macros that `defines` accepts; null if it is none that we know.
const Family* mpi_family_by_macros(const std::function<bool(const std::string&)>& defines);

/// BLAS and LAPACK routines belong to every BLAS, and MPI's functions to every MPI.
struct SymbolOwner {
  Role role = Role::Other;
  const Family* family = nullptr;  ///< Null if any of the role will do, or if nothing is known.

  bool known() const { return role != Role::Other || family != nullptr; }
  bool operator==(const SymbolOwner&) const = default;
  std::string name() const;
  /// Whether a library of this family, which may be null, has such symbols.
  bool is_supplied_by(const Family* library) const;
};
SymbolOwner owner_of_symbol(std::string_view symbol);

/// "dgemm" for dgemm_, DGEMM, cblas_dgemm and dgemm_64_; empty for what is no BLAS or LAPACK routine.
std::string blas_routine_of(std::string_view symbol);
/// The other ways in which compilers and libraries spell a Fortran routine's name.
Strings other_spellings(std::string_view symbol);

/// The Fortran module that a symbol would come from. Any plain `name_` may be a module's, so for those the
/// answer is only a possibility.
std::string fortran_module_of(const std::string& symbol);

/// How to get what it takes to build with the family. For an unknown system it names the packages of each.
std::string install_advice(const Family& family, const Distribution& system = {});

/// Whether the compute node's GPU driver brings this library.
bool belongs_to_driver(std::string_view soname);

}  // namespace linkcheck
