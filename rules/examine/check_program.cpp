#include "rules/examine/check_program.h"

#include "linkcheck/support/error.h"
#include "rules/checks/checks.h"

namespace rules {
namespace {

Mended examine_file(Machine& machine, const std::string& name) {
  const Options& options = machine.options;
  const File& file = machine.files().open(join_path(options.folder, name));
  if (!file.binary) return {{.findings = {damaged_program(name, file)}}};
  if (file.binary->kind == BinaryKind::Object)
    throw Error(
        sformat("{} is an object file; check the command that links it: hpl-doctor check -- COMMAND", name));
  if (options.sysroot.empty() && !runs_on_this_machine(file.target))
    return {{.findings = {foreign_to_this_machine(name, file.target)}}};

  const bool in_sysroot = !options.sysroot.empty() && is_inside(file.real_path, options.sysroot);
  const std::string path =
      in_sysroot ? file.real_path.substr(options.sysroot.size()) : join_path(options.folder, name);
  RunSystem& system = machine.system_at(options.sysroot);
  Subject subject =
      Subject::program(path, system, options.sysroot.empty() ? options.environment : Environment());
  subject.binary = in_sysroot ? nullptr : file.binary.get();
  if (options.sysroot.empty()) subject.folder = options.folder;

  return diagnose(machine, subject);
}

}  // namespace

Mended check_program(Machine& machine, const std::string& name) {
  Mended checked = examine_file(machine, name);
  for (Findings* list : {&checked.report.findings, &checked.report.unchecked}) {
    for (Finding& finding : *list) finding.location.file = name;
  }
  return checked;
}

}  // namespace rules
