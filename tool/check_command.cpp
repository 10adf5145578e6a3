#include "hpl/core/memory_limit.h"
#include "linkcheck/elf/reader.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"
#include "rules/checks/hpl_dat.h"
#include "rules/examine/check_cmake.h"
#include "rules/examine/check_configure.h"
#include "rules/examine/check_makefile.h"
#include "rules/examine/check_program.h"
#include "rules/examine/mend.h"
#include "tool/arguments/make_arch_file.h"
#include "tool/commands.h"
#include "tool/report/library_tree.h"
#include "tool/report/result.h"

namespace tool {
namespace {

Report check_elf(Machine& machine, const Arguments& arguments, const std::string& name) {
  Mended checked = check_program(machine, name);
  if (arguments.show_tree && checked.replay)
    append(checked.report.context, render_library_tree(*checked.replay->load()));
  return std::move(checked.report);
}

Report check_folder(Machine& machine, const Arguments& arguments, const std::string& name) {
  const auto has = [&](const char* file) {
    return machine.root().is_file(join_path(machine.options.folder, join_path(name, file)));
  };
  if (!machine.options.overrides.empty())
    throw Error("VAR=value is for a make file; a folder is checked as it was configured");
  if (has("CMakeCache.txt")) return check_cmake_folder(machine, name, arguments.make_target);
  if (has("config.log")) return check_configure_folder(machine, name, arguments.make_target);
  throw Error(sformat("cannot check {}: it is a folder in which neither CMake nor configure has run", name));
}

Report check_file(Machine& machine, const Arguments& arguments, const std::string& name) {
  const File& file = machine.files().open(join_path(machine.options.folder, name));
  const std::string base = base_name(name);
  if (file.bytes.starts_with(kElfMagic)) return check_elf(machine, arguments, name);
  if (file.kind == File::Kind::Folder) return check_folder(machine, arguments, name);
  if (!file.exists() || file.kind == File::Kind::Damaged)
    throw Error(sformat("cannot check {}: {}", name, file.problem));
  if (is_ordinary_makefile(arguments, name)) return check_makefile(machine, name, arguments.make_target);
  if (matches_any("*.dat HPL.dat* hpccinf.txt", base) ||
      (!base.starts_with("Make.") && file.bytes.substr(0, file.bytes.find('\n')).contains("HPLinpack"))) {
    return check_hpl_dat(name, file.bytes,
                         {arguments.run.ranks, hpl::memory_limit().installed_bytes, arguments.run.nodes});
  }
  if (base.starts_with("Make.") || file.bytes.contains("\nLAlib"))
    return diagnose(machine, make_arch_subject(arguments, name)).report;
  if (matches_any("*.so *.so.* xhpl*", base)) return check_elf(machine, arguments, name);
  throw Error(
      sformat("{} is not a Make.<arch>, a Makefile, an ELF program or library, or an HPL.dat; for a log, use "
              "`hpl-doctor explain`",
              name));
}

}  // namespace

int check_command(const Arguments& arguments) {
  Strings files = arguments.files;
  if (!arguments.arch.empty()) files.push_back(make_arch_file(arguments));
  if (files.empty() == arguments.link_command.empty())
    throw Error("check takes either files or `-- COMMAND`");

  Machine machine(arguments.options);
  Result result;
  for (const std::string& name : files) merge(result.report, check_file(machine, arguments, name));
  if (files.empty()) {
    result.report =
        diagnose(machine, Subject::link_command(arguments.link_command, machine.options.folder)).report;
  }
  return conclude(arguments, result);
}

}  // namespace tool
