// What a link would do: plain facts, with no judgement.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "linkcheck/elf/file_set.h"
#include "linkcheck/link/linker.h"
#include "linkcheck/link/linker_line.h"
#include "linkcheck/link/symbol_table.h"

namespace linkcheck {

/// A file that the linker opened.
struct LinkInput {
  LinkItem item;             ///< As named on the line or in a script.
  std::size_t position = 0;  ///< Of the item on the line that led to it.
  std::string path;          ///< As the linker would print it.
  const File* file = nullptr;
  bool read = false;      ///< Its symbols took part.
  bool needed = false;    ///< A shared library that the output will list.
  bool indirect = false;  ///< Found only as another library's dependency.

  std::string recorded_name;  ///< If set, what stands in for a missing soname.

  /// What DT_NEEDED would say.
  std::string needed_name() const;
};

/// An object, archive member or shared library whose symbols took part.
struct Contributor {
  std::size_t input = 0;
  const ArchiveMember* member = nullptr;
  const Binary* binary = nullptr;
};

/// A file that a search came across and could not use.
struct SkippedFile {
  std::string path;
  const File* file = nullptr;
};

struct InputProblem {
  enum class Kind {
    LibraryNotFound,
    FileMissing,
    Damaged,
    NoIndex,
    Incompatible,
    SharedInStaticLink,
    ForeignLto
  };

  Kind kind = Kind::LibraryNotFound;
  LinkItem item;
  std::size_t position = 0;
  std::string path;
  std::string detail;
  Target target;  ///< Of an incompatible file.
  std::vector<SkippedFile> skipped;

  /// Whether the linker came across no file at all, as against one that it cannot use.
  bool is_absent() const {
    return kind == Kind::FileMissing || (kind == Kind::LibraryNotFound && skipped.empty());
  }
};

struct UndefinedSymbol {
  std::string name;
  std::string version;
  std::uint32_t user = kNobody;              ///< A contributor; nobody if the command line asked for it.
  std::uint32_t indirect_definer = kNobody;  ///< ld's "DSO missing from command line".
  bool hidden_in_output = false;  ///< The output defines it, but not for the library that needs it.
};

struct DuplicateSymbol {
  std::string name;
  std::uint32_t first = kNobody;
  std::uint32_t second = kNobody;
};

/// A relocation that position-independent output cannot hold.
struct FixedAddress {
  std::uint32_t user = kNobody;
  std::string relocation;
  std::string symbol;
  bool accepted = false;  ///< The linker lets it pass, and the program gets a wrong address.
};

struct MissingDependency {
  std::string name;
  std::size_t needed_by = 0;  ///< An input.
};

struct LinkResult {
  LinkerLine line;
  LinkerTraits linker;
  std::string folder;
  Target target;
  std::vector<LinkInput> inputs;
  std::vector<Contributor> contributors;
  SymbolTable symbols;

  std::vector<InputProblem> problems;
  std::vector<UndefinedSymbol> undefined;
  std::vector<DuplicateSymbol> duplicates;
  std::vector<FixedAddress> fixed_addresses;
  Words unsupported_options;
  /// Only a warning to the linker, but it leaves that library's symbols undefined.
  std::vector<MissingDependency> missing_dependencies;
  /// Why the verdict may be wrong.
  Strings unknown;

  /// The output, as far as it can be told even if the link fails.
  std::shared_ptr<const Binary> output;

  bool succeeds() const {
    return problems.empty() && undefined.empty() && duplicates.empty() && unsupported_options.empty() &&
           std::all_of(fixed_addresses.begin(), fixed_addresses.end(),
                       [](const FixedAddress& fixed) { return fixed.accepted; });
  }
  const LinkInput& input_of(std::uint32_t contributor) const {
    return inputs[contributors[contributor].input];
  }
  /// "libm.a(sin.o)".
  std::string name_of(std::uint32_t contributor) const;
  /// The input whose definition the output uses; null if there is none.
  const LinkInput* provider_of(std::string_view symbol) const;
};

}  // namespace linkcheck
