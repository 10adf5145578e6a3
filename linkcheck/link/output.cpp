#include "linkcheck/link/output.h"

#include "linkcheck/elf/described_binary.h"

namespace linkcheck {
namespace {

using Definition = LinkSymbol::Definition;
using Output = LinkerLine::Output;

void add_import(const LinkResult& link, const LinkSymbol& symbol, DescribedBinary& output) {
  const LinkInput& library = link.input_of(symbol.definer);
  const std::string_view version =
      library.file->binary->find_export(Lookup(symbol.name, symbol.version)).value_or(Symbol()).version;
  output.add({.name = symbol.name,
              .version = library.needed ? version : "",
              .weak = !symbol.strong_in_object,
              .function = symbol.function});
  std::vector<VersionNeed>& needs = output.dynamic.version_needs;
  if (version.empty() || !library.needed) return;
  const std::string name = library.needed_name();
  if (find_first(needs, [&](const VersionNeed& need) {
        return need.version == version && need.library == name;
      }) == nullptr) {
    needs.push_back({name, std::string(version)});
  }
}

}  // namespace

std::shared_ptr<const Binary> predict_output(const LinkResult& link, std::future<bool> writes_runpath,
                                             const Environment& environment) {
  const LinkerLine& line = link.line;
  const bool library = line.output == Output::SharedLibrary;
  auto output = std::make_shared<DescribedBinary>(library ? BinaryKind::SharedLibrary : BinaryKind::Program,
                                                  link.target);
  DynamicInfo& info = output->dynamic;
  info.soname = line.soname;
  info.no_default_folders = line.no_default_folders;
  for (const LinkInput& input : link.inputs) {
    if (input.needed) add_once(info.needed, input.needed_name());
  }
  if (!library && !info.needed.empty()) info.interpreter = line.interpreter;

  Strings run_paths;
  for (const Word& folder : line.run_paths) add_once(run_paths, folder.text);
  if (run_paths.empty() && link.linker.reads_ld_run_path) run_paths = environment.folders("LD_RUN_PATH");
  if (!run_paths.empty()) (writes_runpath.get() ? info.runpath : info.rpath) = join(run_paths, ":");

  for (const LinkSymbol& symbol : link.symbols.all()) {
    const bool exported = library || line.export_dynamic || symbol.first_library_user != kNobody;
    if (symbol.defined_in_output() && exported && !symbol.hidden) output->define(symbol.name);
    if (symbol.definition == Definition::Shared && symbol.first_object_user != kNobody) {
      add_import(link, symbol, *output);
    }
  }
  return output;
}

}  // namespace linkcheck
