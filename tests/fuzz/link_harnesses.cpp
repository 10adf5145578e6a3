// What a linker and the loader read. The replays run on it too, under a root that holds nothing else.
#include <elf.h>

#include <fstream>

#include "linkcheck/elf/described_binary.h"
#include "linkcheck/elf/fatbin.h"
#include "linkcheck/elf/isa_note.h"
#include "linkcheck/elf/reader.h"
#include "linkcheck/elf/x86_code.h"
#include "linkcheck/link/linker_script.h"
#include "linkcheck/link/replay.h"
#include "linkcheck/load/loader.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "tests/fuzz/harness.h"
#include "tests/support/binaries.h"

namespace tests {
namespace {

using namespace linkcheck;

const std::string& scratch_root() {
  static const ScratchFolder folder;
  return folder.path();
}

/// By the rules of GNU ld, gold and lld. No program is asked anything.
std::vector<LinkResult> link_by_each(FileSet& files, std::string_view arguments) {
  std::vector<LinkResult> results;
  const LinkerLine line = LinkerLine::parse(words_from_nowhere(split_blanks(arguments)));
  for (const char* name : {"/absent/ld", "/absent/ld.gold", "/absent/ld.lld"}) {
    Toolchain unused;
    const Linker linker{identify_linker(unused, name, {}).traits,
                        {},
                        [](Target) { return Strings{"/"}; },
                        [] { return true; }};
    results.push_back(replay_link(files, {line, linker, "/", {}}));
  }
  return results;
}

std::shared_ptr<const Binary> main_object(Target target) {
  auto object = std::make_shared<DescribedBinary>(BinaryKind::Object, target);
  object->define("_start");
  object->require("entry");
  return object;
}

class Fatbin : public DescribedBinary {
 public:
  explicit Fatbin(std::string_view bytes) : DescribedBinary(BinaryKind::Object, {}), bytes_(bytes) {}
  std::string_view section_bytes(std::string_view /*name*/) const override { return bytes_; }

 private:
  std::string_view bytes_;
};

}  // namespace

bool try_elf(std::string_view bytes) {
  if (!count_symbols(bytes) && !is_archive(bytes)) return false;
  FolderRoot root(scratch_root());
  FileSet base(root);
  FileSet files(&base);
  try {
    if (is_archive(bytes)) {
      files.plan("/input", read_archive(bytes, [](const std::string&) { return std::nullopt; }));
    } else {
      files.plan("/input", read_binary(bytes));
    }
  } catch (const Damaged&) {
    return false;
  }
  const File& file = files.open("/input");
  files.plan("/main.o", main_object(file.content_target()));
  link_by_each(files, bytes.size() % 2 == 0 ? "-pie --gc-sections main.o input"
                                            : "-shared -z defs main.o --whole-archive input input");
  if (file.binary) Loader(files).load({"/input", file.binary.get(), "/", {}});
  if (file.binary) marked_isa_level(*file.binary);
  find_code_beyond(*cpu_named("x86-64"), file.bytes, "*");
  return true;
}

bool try_fatbin(std::string_view bytes) {
  bool found = false;
  for_each_gpu_container(Fatbin(bytes), [&](const std::vector<GpuCode>& codes) {
    require(!codes.empty(), "a container holds code");
    for (const GpuCode& code : codes) {
      require(code.runs_on(code.sm) && !code.name().empty(), "code suits its own GPU");
    }
    return found = true;
  });
  return found;
}

/// The same bytes also stand for ld.so, whose strings are read.
bool try_cache(std::string_view bytes) {
  const LoaderCache cache(bytes);
  bool found = false;
  for (const Target target : {Target{EM_X86_64, 64}, Target{EM_386, 32}, Target{}}) {
    const LoaderProfile profile(bytes, target, nullptr);
    require(profile.subfolders.back().empty(), "the folder itself is searched last");
    const std::string path = cache.find("libf.so.1", target, {"x86-64-v2"}, profile.legacy);
    require(path.empty() || bytes.contains(path), "a path comes from the cache");
    found = found || !path.empty();
  }
  return found;
}

/// The first line holds the linker's arguments, and the rest two scripts, with a form feed between them.
bool try_script(std::string_view text) {
  const std::string_view arguments = text.substr(0, text.find('\n'));
  const std::string_view scripts = text.substr(arguments.size());
  const std::string_view first = scripts.substr(0, scripts.find('\f'));
  const std::string_view second = scripts.substr(std::min(first.size() + 1, scripts.size()));
  // A sanitizer sees a read past the end here, and would not in a mapped file.
  const bool parses = parse_linker_script(second, {}).has_value();
  std::ofstream(scratch_root() + "/libfirst.so") << first;
  std::ofstream(scratch_root() + "/libsecond.so") << second;

  FolderRoot root(scratch_root());
  FileSet base(root);
  FileSet files(&base);
  auto library = std::make_shared<DescribedBinary>(BinaryKind::SharedLibrary, host_target());
  auto member = std::make_shared<DescribedBinary>(BinaryKind::Object, host_target());
  library->define("inner");
  library->require("outer");
  member->define("entry");
  member->require("inner");
  files.plan("/main.o", main_object(host_target()));
  files.plan("/libc.so.6", library);
  files.plan("/libc_nonshared.a", Archive::described({{"member.o", member, {}}}));
  try {
    link_by_each(files, arguments);
    return parses;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tests
