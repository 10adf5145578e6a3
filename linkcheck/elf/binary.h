// An object, library or program as linkers and the loader see it, whether read from a file or only described.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "linkcheck/elf/target.h"
#include "linkcheck/support/text.h"

namespace linkcheck {

enum class BinaryKind { Object, SharedLibrary, Program };
enum class SymbolState : std::uint8_t { Undefined, Defined, Common };

/// A global symbol. Its views live as long as the Binary.
struct Symbol {
  std::string_view name;
  std::string_view version;
  std::uint32_t section = 0;  ///< 0 if it is in none.
  std::uint32_t place = 0;    ///< In a library's symbol table.
  SymbolState state = SymbolState::Undefined;
  bool weak : 1 = false;
  bool hidden : 1 = false;
  bool preemptible : 1 = true;  ///< Has default visibility.
  bool function : 1 = false;
  bool absolute : 1 = false;
  bool zeroed : 1 = false;         ///< A library's variable with no initial value.
  bool mergeable : 1 = false;      ///< In a COMDAT group, or GNU-unique: copies do not clash.
  bool old_version : 1 = false;    ///< name@V, not name@@V.
  bool first_version : 1 = false;  ///< Of the oldest version that its library defines.
};

/// A name to look up in shared libraries, hashed once for all of them.
struct Lookup {
  enum class By { Linker, Loader };
  explicit Lookup(std::string_view wanted_name, std::string_view wanted_version = {}, By asker = By::Linker);

  bool accepts(const Symbol& definition) const;

  std::string_view name;
  std::string_view version;
  By by;
  std::uint32_t hash;
};

struct VersionNeed {
  std::string library;
  std::string version;
  bool weak = false;
};

struct DynamicInfo {
  std::string soname;
  Strings needed;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  std::string interpreter;
  std::vector<VersionNeed> version_needs;
  Strings versions;
  bool no_default_folders = false;  ///< -z nodefaultlib.
};

struct Section {
  std::string_view name;
  std::string_view group;         ///< Signature of its COMDAT group.
  std::uint32_t follows = 0;      ///< With SHF_LINK_ORDER, the section whose fate it shares.
  std::uint32_t relocations = 0;  ///< The section that holds its relocations.
  bool allocated = false;
  bool writable = false;
  bool code = false;
  bool retained = false;  ///< --gc-sections keeps it for its type or flags.
};

struct Relocation {
  static constexpr std::uint32_t kLocal = ~std::uint32_t{0};
  std::uint32_t type = 0;
  std::uint32_t symbol = kLocal;  ///< Index into symbols().
  std::uint32_t section = 0;      ///< The target of a local relocation.
};

class Binary {
 public:
  virtual ~Binary() = default;

  BinaryKind kind = BinaryKind::Object;
  Target target;
  DynamicInfo dynamic;
  bool has_section_headers = true;
  bool foreign_system = false;  ///< Its OS ABI is not Linux.
  bool debug_only = false;      ///< A separate debug file: headers with nothing behind them.
  enum class Lto { None, Gcc, Llvm } lto = Lto::None;

  /// Of an object, every global symbol. Of a library or program, those that it needs from others.
  virtual const std::vector<Symbol>& symbols() const = 0;
  /// What a library or program offers.
  virtual std::optional<Symbol> find_export(const Lookup& lookup) const = 0;
  virtual std::vector<std::string_view> export_names() const = 0;
  /// Whether a dynamic relocation uses this import; the loader never looks for any other.
  virtual bool binds_at_load(std::string_view /*name*/) const { return true; }

  /// Empty for a described binary, all of whose references count as used.
  virtual std::vector<Section> sections() const { return {}; }
  /// Replaces the contents of `into`, so that a scan of many sections allocates once.
  virtual void read_relocations(const Section& /*section*/, std::vector<Relocation>& into) const {
    into.clear();
  }
  /// Whether an allocated section has a relocation of one of these types.
  virtual bool has_relocation(std::span<const std::uint32_t> /*types*/) const { return false; }
  virtual std::string_view section_bytes(std::string_view /*name*/) const { return {}; }

  bool defines(std::string_view name) const;
  /// True if it refers to a symbol that matches one of the blank-separated patterns and leaves it undefined.
  bool imports_any(std::string_view patterns) const;
};

/// The C++ name behind a mangled one; any other name, or one that could grow huge, as it is.
std::string demangle(std::string_view name);

}  // namespace linkcheck
