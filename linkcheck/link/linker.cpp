#include "linkcheck/link/linker.h"

#include <filesystem>

#include "linkcheck/elf/file_set.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Kind = LinkerTraits::Kind;

// clang-format off
//                                       remembers drops  reads  common index  skips  forgives gcc    llvm
constexpr LinkerTraits kBfd {Kind::Bfd,  "GNU ld", false, true,  true,  true,  true,  true,  true,  true,  false};
constexpr LinkerTraits kGold{Kind::Gold, "gold",   false, false, false, false, true,  true,  false, true,  false};
constexpr LinkerTraits kLld {Kind::Lld,  "lld",    true,  false, false, true,  false, false, true,  false, true};
// clang-format on

Strings script_folders(Toolchain& toolchain, const std::string& program, const Command& context,
                       Target target) {
  Strings question{program, "--verbose"};
  if (const Processor* processor = processor_of(target))
    append(question, {"-m", split(processor->emulations, ' ')[0]});
  Strings folders;
  for (const std::string& part : split(toolchain.ask(question, context).output, ';')) {
    if (const std::string_view folder = between(part, "SEARCH_DIR(\"", "\")"); !folder.empty())
      folders.emplace_back(folder);
  }
  return folders;
}

Strings gold_folders(Target target) {
  const Processor* processor = processor_of(target);
  const std::string triplet(processor != nullptr ? processor->triplet : "");
  return {"=/lib/" + triplet, "=/usr/lib/" + triplet, "=/lib", "=/usr/lib"};
}

/// No option prints this default, so an empty library is linked and looked at.
bool links_with_runpath(Toolchain& toolchain, const std::string& program, const Command& context) {
  const std::string library = toolchain.scratch_path(program, "empty.so");
  toolchain.ask({program, "-shared", "-rpath", "/", "-o", library, "/dev/null"}, context);
  FolderRoot host;
  FileSet files(host);
  const File& file = files.open(library);
  return !file.binary || !file.binary->dynamic.rpath;
}

}  // namespace

Linker identify_linker(Toolchain& toolchain, const std::string& program, const Environment& environment) {
  std::error_code absent;
  const std::string real_name = std::filesystem::canonical(program, absent).filename();
  const std::string name = absent ? base_name(program) : real_name;
  const Command context{.environment = environment};
  Linker linker{kLld, {}, [](Target) { return Strings(); }, [] { return true; }};
  if (has_text(name, "mold")) {
    linker.traits.name = "mold";
    linker.traits.skips_incompatible = linker.traits.reads_gcc_lto = true;
    linker.traits.common_extracts = false;
    linker.caveat =
        "mold is replayed by lld's rules, from which it differs where several inputs define a symbol";
  } else if (has_text(name, "lld")) {
    // --fortran-common stopped being the default in lld 15.
    const std::string printed = absent ? "" : std::filesystem::canonical(program).string();
    const long version = leading_number(between(printed, "/llvm-", "/"));
    linker.traits.common_extracts = version != 0 && version < 15;
  } else if (has_text(name, "gold")) {
    linker.traits = kGold;
    linker.built_in_folders = gold_folders;
  } else {
    linker.traits = kBfd;
    linker.built_in_folders = [=, &toolchain](Target target) {
      return script_folders(toolchain, program, context, target);
    };
    linker.writes_runpath = [=, &toolchain] { return links_with_runpath(toolchain, program, context); };
  }
  return linker;
}

}  // namespace linkcheck
