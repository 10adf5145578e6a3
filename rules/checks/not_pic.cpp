#include "rules/checks/checks.h"

namespace rules {

const Rule kNotPic{
    "not-pic",
    "An object that needs a fixed address goes into a position-independent program or a shared library.",
    "Current distributions link programs as PIE by default, while old static libraries were compiled "
    "without -fPIC.",
    "For a program, link with -no-pie. For a shared library, rebuild the object with -fPIC.",
    "Adding -fPIC to the link line, where it does nothing."};

void check_fixed_addresses(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr || replay.link()->fixed_addresses.empty()) return;
  const LinkResult& link = *replay.link();
  const FixedAddress& first = link.fixed_addresses.front();
  const bool shared = link.line.output == LinkerLine::Output::SharedLibrary;
  const Span span = link.input_of(first.user).item.span;
  Finding finding{.rule = &kNotPic,
                  .message = sformat("{} is not position-independent, but goes into {}",
                                     link.name_of(first.user), shared ? "a shared library" : "a PIE program"),
                  .span = span,
                  .notes = {sformat("it has a relocation of type {}", first.relocation)},
                  .advice = "rebuild it with -fPIC",
                  .blame = span};
  for (const FixedAddress& address : link.fixed_addresses)
    add_once(finding.files, link.input_of(address.user).path);
  const Strings flag = dialect_of(replay.command()->tool.text) == Dialect::Nvcc
                           ? Strings{"-Xcompiler", "-no-pie"}
                           : Strings{"-no-pie"};

  if (!shared) {
    finding.candidates =
        offer({{.summary = "link with `-no-pie`", .edits = {replay.editor().add(Setting::LinkFlags, flag)}}});
  }
  findings.push_back(std::move(finding));
}

}  // namespace rules
