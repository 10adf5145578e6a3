// Inputs that cannot go into one output.
#include "rules/checks/check.h"

namespace rules {
namespace {

constexpr std::array kTexts{
    RuleText{"duplicate-symbol", "Two inputs give one symbol a strong definition.",
             "A variable is defined in a header (GCC 10 made -fno-common the default), a file is linked "
             "twice, or an archive member that was taken for one symbol brings another.",
             "Keep one definition, and declare the others `extern`.",
             "--allow-multiple-definition, which picks one at random as far as you are concerned."},
    RuleText{
        "not-pic",
        "An object that needs a fixed address goes into a position-independent program or a shared library.",
        "Current distributions link programs as PIE by default, while old static libraries were compiled "
        "without -fPIC.",
        "For a program, link with -no-pie. For a shared library, rebuild the object with -fPIC.",
        "Adding -fPIC to the link line, where it does nothing."}};

void check_duplicates(const LinkResult& link, Findings& findings) {
  for (const DuplicateSymbol& duplicate : link.duplicates) {
    const LinkInput& first = link.input_of(duplicate.first);
    const LinkInput& second = link.input_of(duplicate.second);
    const std::string subject = first.path + ' ' + second.path;
    if (Finding* same = finding_about(findings, subject)) {
      same->symbols.push_back(duplicate.name);
      continue;
    }
    findings.push_back({.rule = "duplicate-symbol",
                        .message = sformat("both {} and {} define `{}`", link.name_of(duplicate.first),
                                           link.name_of(duplicate.second), demangle(duplicate.name)),
                        .span = second.item.span,
                        .advice = first.file == second.file
                                      ? "link the file only once"
                                      : "keep one definition; a variable in a header needs `extern`",
                        .symbols = {duplicate.name},
                        .files = {first.path, second.path},
                        .subject = subject,
                        .blame = second.item.span});
  }
}

void check_fixed_addresses(Replay& replay, const LinkResult& link, Findings& findings) {
  if (link.fixed_addresses.empty()) return;
  const FixedAddress& first = link.fixed_addresses.front();
  const bool shared = link.line.output == LinkerLine::Output::SharedLibrary;
  const Span span = link.input_of(first.user).item.span;
  Finding finding{.rule = "not-pic",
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
  const Editor editor(replay);
  if (!shared) {
    finding.candidates =
        offer({{.summary = "link with `-no-pie`",
                .edits = {replay.hpl() != nullptr ? editor.append_to_variable("LINKFLAGS", flag)
                                                  : editor.add_libraries(flag)}}});
  }
  findings.push_back(std::move(finding));
}

void check(Replay& replay, Findings& findings) {
  if (replay.link() == nullptr) return;
  check_duplicates(*replay.link(), findings);
  check_fixed_addresses(replay, *replay.link(), findings);
}

}  // namespace

extern const RuleFamily kLinkConflicts{check, kTexts};

}  // namespace rules
