// What people write or paste. Nothing here starts a program or opens a file.
#include <fnmatch.h>

#include "hpl/dat/hpl_dat.h"
#include "linkcheck/make/makefile.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "rules/checks/hpl_dat.h"
#include "rules/log/explain_log.h"
#include "tests/fuzz/harness.h"

namespace tests {
namespace {

using namespace linkcheck;

constexpr const char* kFolder = "/absent";

std::string echo(const std::string& script) { return script; }

Strings match_own_files(const std::string& pattern, const std::string& /*folder*/) {
  Strings names{"main.mk", "other.mk"};
  std::erase_if(names,
                [&](const std::string& name) { return fnmatch(pattern.c_str(), name.c_str(), 0) != 0; });
  return names;
}

void require_inside(const Sources& sources, Span span) {
  if (!span) return;
  require(span.begin <= span.end && span.end <= sources.file(span.file).text.size(),
          "a span lies in its file");
}

}  // namespace

/// Two make files, with a form feed between them. Their recipes go through the shell's word splitting.
bool try_make(std::string_view text) {
  const std::string_view first = text.substr(0, text.find('\f'));
  Sources sources;
  sources.add({"main.mk", sformat("{}/main.mk", kFolder), std::string(first)});
  sources.add({"other.mk", sformat("{}/other.mk", kFolder), std::string(text.substr(first.size()))});
  try {
    Makefile makefile(sources, {kFolder, {}, {"arch=test"}, echo, match_own_files});
    makefile.read("main.mk");
    const ShellContext shell{kFolder, makefile.recipe_environment(), echo, match_own_files};
    Strings lines = makefile.rules().recipes();
    lines.emplace_back("$(CC) $(CCFLAGS) $(HPL_LIBS)");
    for (const std::string& line : lines) {
      const TracedText expanded = makefile.expand(line);
      split_quoted(expanded.text());
      std::set<Span> spans;
      for (const Words& command : split_commands(expanded, shell)) {
        for (const Word& word : command) spans.insert(word.span);
      }
      for (const Span span : spans) require_inside(sources, span);
      if (spans.empty()) continue;
      for (const Reference* reference : makefile.references_under(*spans.rbegin())) {
        require_inside(sources, reference->trailing_blanks);
      }
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool try_log(std::string_view text) {
  const rules::Report report = rules::explain_log("log", std::string(text));
  require(!report.findings.empty() || !report.unknown.empty() || !report.context.empty(),
          "a log is called clean only for a success that it shows");
  for (const rules::Finding& finding : report.findings) {
    require(!finding.message.empty() && finding.location.line > 0, "a finding has a message and a line");
  }
  return !report.findings.empty();
}

bool try_dat(std::string_view text) {
  const hpl::DatReading reading = hpl::read_dat(text);
  require(reading.dat.has_value() == reading.errors.empty(), "a file is read, or an error says why not");
  rules::check_hpl_dat("HPL.dat", text, {.ranks = 4, .bytes_per_node = 1 << 30});
  if (!reading.dat) return false;
  const hpl::Dat& dat = *reading.dat;
  require(!dat.sizes.empty() && !dat.block_sizes.empty() && !dat.grids.empty(), "there is a test to run");
  for (const std::int64_t size : dat.sizes) require(size >= 0, "N is not negative");
  for (const int size : dat.block_sizes) require(size > 0, "NB is positive");
  for (const hpl::GridShape grid : dat.grids) require(grid.p > 0 && grid.q > 0, "a grid has ranks");
  return true;
}

}  // namespace tests
