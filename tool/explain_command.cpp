#include <unistd.h>

#include <filesystem>

#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "rules/log/explain_log.h"
#include "rules/rule.h"
#include "tool/commands.h"
#include "tool/report/result.h"
#include "tool/report/terminal.h"

namespace tool {
namespace {

constexpr std::size_t kLineWidth = 100;

std::string wrap(std::string_view paragraph) {
  Strings lines{""};
  for (const std::string& word : split_blanks(paragraph)) {
    if (lines.back().size() + word.size() >= kLineWidth) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + word;
  }
  return join(lines, "\n") + '\n';
}

/// As Markdown, which reads well on a terminal too.
std::string describe_rule(const Rule& rule) {
  return sformat("## {}\n\n{}\n{}\n{}\n{}", rule.name, wrap(rule.fault),
                 wrap(sformat("**Why it happens.** {}", rule.cause)),
                 wrap(sformat("**The fix.** {}", rule.remedy)),
                 wrap(sformat("**The wrong fix.** {}", rule.wrong_remedy)));
}

/// This is docs/rules.md.
std::string describe_all_rules() {
  std::string page =
      "# Rules\n\nThis page is the output of `hpl-doctor explain`; `hpl-doctor explain RULE` prints one "
      "rule.\n";
  for (const Rule* rule : kRules) page += '\n' + describe_rule(*rule);
  return page;
}

}  // namespace

int explain_command(const Arguments& arguments) {
  if (arguments.files.empty()) print(stdout, describe_all_rules());

  std::optional<Result> result;
  for (const std::string& name : arguments.files) {
    if (const Rule* rule = rule_named(name)) {
      print(stdout, describe_rule(*rule));
      continue;
    }
    if (name != "-" && !std::filesystem::exists(name))
      throw Error(sformat("`{}` is neither a file nor a rule; `hpl-doctor explain` lists the rules", name));
    if (!result) result.emplace();
    merge(result->report, name == "-"
                              ? explain_log("<standard input>", read_all(STDIN_FILENO, "standard input"))
                              : explain_log(name, read_file(name)));
  }
  return result ? conclude(arguments, *result) : kClean;
}

}  // namespace tool
