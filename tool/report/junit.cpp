// JUnit XML, as Jenkins and GitLab take it: a test case for each finding, one for each test of a benchmark
// run, and one for the whole command.
#include "tool/report/renderers.h"
#include "tool/report/terminal.h"

namespace tool {
namespace {

std::string escaped(std::string_view text) {
  std::string xml = printable(text);
  for (const auto& [plain, entity] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}) {
    xml = replace_all(xml, plain, entity);
  }
  return xml;
}

std::string escaped_lines(Strings lines) {
  for (std::string& line : lines) line = escaped(line);
  return join(lines, "\n");
}

std::string text_of(const Fact& fact) {
  return std::visit(
      []<typename Value>(const Value& value) {
        if constexpr (std::is_same_v<Value, Strings>) {
          return join(value, "; ");
        } else {
          return sformat("{}", value);
        }
      },
      fact.value);
}

class JunitRenderer {
 public:
  JunitRenderer(const Result& result, const Arguments& arguments)
      : result_(result), fail_on_(arguments.fail_on), suite_("hpl-doctor." + arguments.command_name) {}

  std::string render() {
    for (const Finding& finding : result_.report.findings) {
      const bool fails = finding.severity >= fail_on_ && !result_.is_settled(finding);
      add_finding(finding, fails ? "failure" : "", finding.message);
    }
    for (const Finding& finding : result_.known) add_finding(finding, "skipped", "in the baseline");
    for (const auto& [waiver, findings] : result_.waived) {
      for (const Finding& finding : findings) add_finding(finding, "skipped", "waived: " + waiver->reason);
    }
    for (const TestReport& test : result_.tests) add_test(test);
    add_whole_command();

    std::string properties;
    for (const Fact& fact : result_.facts) {
      properties +=
          sformat("      <property name=\"{}\" value=\"{}\"/>\n", fact.name, escaped(text_of(fact)));
    }
    const std::string totals = sformat(R"(name="{}" tests="{}" failures="{}" errors="{}")", suite_, tests_,
                                       verdicts_["failure"], verdicts_["error"]);
    return sformat(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\">\n"
        "    <properties>\n{2}    </properties>\n{3}  </testsuite>\n</testsuites>\n",
        totals, verdicts_["skipped"], properties, cases_);
  }

 private:
  /// `verdict` names the element that says what went wrong. It is empty if the case passed.
  void add_case(const std::string& name, const std::string& verdict, const std::string& message,
                const Strings& details) {
    ++tests_;
    ++verdicts_[verdict];
    const std::string body = verdict.empty() ? sformat("<system-out>{}</system-out>", escaped_lines(details))
                                             : sformat("<{0} message=\"{1}\">{2}</{0}>", verdict,
                                                       escaped(message), escaped_lines(details));
    cases_ += sformat("    <testcase classname=\"{}\" name=\"{}\">\n      {}\n    </testcase>\n", suite_,
                      escaped(name), body);
  }

  void add_finding(const Finding& finding, const std::string& verdict, const std::string& message) {
    const Location& at = finding.location;
    Strings details{sformat("{}[{}]: {}", result_.is_settled(finding) ? "fixed" : name_of(finding.severity),
                            finding.rule->name, finding.message),
                    at.line > 0 ? sformat("at {}:{}:{}", at.file, at.line, at.column) : "at " + at.file};
    append(details, remarks_on(finding));
    add_case(sformat("{}: {} ({})", finding.rule->name, finding.message, at.file), verdict, message, details);
  }

  void add_test(const TestReport& test) {
    Strings details;
    for (const Fact& fact : test.facts) details.push_back(sformat("{}: {}", fact.name, text_of(fact)));
    add_case(test.name, test.failure.empty() ? "" : "failure", test.failure, details);
  }

  void add_whole_command() {
    Strings details = result_.report.context;
    append(details, result_.outcome);
    if (!result_.failure.empty()) {
      add_case("completes", "failure", result_.failure, details);
    } else {
      add_case("completes", result_.report.unknown.empty() ? "" : "error", join(result_.report.unknown, "; "),
               details);
    }
  }

  const Result& result_;
  Severity fail_on_;
  std::string suite_;
  std::string cases_;
  std::size_t tests_ = 0;
  std::map<std::string, std::size_t> verdicts_;
};

}  // namespace

std::string render_junit(const Result& result, const Arguments& arguments) {
  return JunitRenderer(result, arguments).render();
}

}  // namespace tool
