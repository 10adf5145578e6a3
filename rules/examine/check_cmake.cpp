// The verdict and the fixes come from the generated commands. The line of CMakeLists.txt is then found by
// name.
#include "rules/examine/check_cmake.h"

#include <filesystem>

#include "linkcheck/generators/cmake_folder.h"
#include "linkcheck/generators/cmake_lists.h"
#include "linkcheck/knowledge/libraries.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/path.h"
#include "rules/examine/link_reports.h"

namespace rules {
namespace {

constexpr std::string_view kCallsThatLink = "*link_libraries *link_options *link_directories";

class CMakeTerms {
 public:
  CMakeTerms(const CMakeFolder& folder, std::string name, const std::string& users_folder)
      : cache_(folder.cache), name_(std::move(name)) {
    for (const std::string& path : folder.list_files)
      lists_.load(std::filesystem::path(path).lexically_proximate(users_folder), path);
    calls_ = read_cmake_calls(lists_);
  }

  void reword(const CheckedLink& link, Finding& finding) const {
    const std::string target = cmake_target_of(link.step);
    std::string word = join(split_quoted(link.command.text_of(finding.span)));
    // For a library that is missing, the word is only its user.
    if (finding.rule == &kMissingLibrary || word.ends_with(".o")) word.clear();
    const std::string variable = cache_entry_with(word);
    const Span span = place_of(target, word, variable);
    finding.location = span ? lists_.locate(span) : Location{join_path(name_, "CMakeCache.txt")};
    finding.label.clear();
    finding.notes.push_back(sformat("this is in the link of the target {}", target));
    if (!variable.empty())
      finding.notes.push_back(sformat("`{}` comes from {} in CMake's cache", word, variable));
    std::string& text = finding.fix ? finding.fix->summary : finding.advice;
    if (const std::string change = change_for(link, finding, word, variable); !change.empty())
      text += sformat("{}in CMake, {}", text.empty() ? "" : "; ", change);
  }

 private:
  std::string cache_entry_with(const std::string& word) const {
    for (const auto& [name, entry] : cache_) {
      if (!matches_any("INTERNAL STATIC", entry.type) &&
          contains(split_blanks(replace_all(entry.value, ";", " ")), word))
        return name;
    }
    return {};
  }

  static bool is_about(const CMakeCall& call, const std::string& target) {
    return !call.arguments.empty() && call.arguments[0].text == target;
  }

  Span place_of(const std::string& target, const std::string& word, const std::string& variable) const {
    const std::string file = library_named_by(word);
    const std::string stem = file.starts_with("lib") ? file.substr(3, file.find('.') - 3) : word;
    const std::string package = variable.substr(0, variable.find('_'));
    const auto brings_word = [&](const Word& argument) {
      const std::string& text = argument.text;
      return !word.empty() &&
             (text == word || text == stem || text.ends_with("/" + base_name(word)) ||
              (!variable.empty() && (text.contains(package + "_") || text.starts_with(package + "::"))));
    };
    const auto find_word = [&](std::string_view names, bool of_target) {
      for (const CMakeCall& call : calls_) {
        if (!matches_any(names, call.name.text) || call.arguments.empty() ||
            (of_target && !is_about(call, target)))
          continue;
        const auto items = std::span(call.arguments).subspan(call.name.text.starts_with("target_") ? 1 : 0);
        if (const Word* found = find_first(items, brings_word)) return found->span;
      }
      return Span();
    };
    for (const Span span :
         {find_word(kCallsThatLink, true), find_word(kCallsThatLink, false), find_word("set list", false)}) {
      if (span) return span;
    }
    // A target's name is often written as a variable.
    for (const bool by_variable : {false, true}) {
      for (const char* name : {"target_link_libraries", "add_executable", "add_library"}) {
        const CMakeCall* call = find_first(calls_, [&](const CMakeCall& one) {
          return one.name.text == name && !one.arguments.empty() &&
                 (by_variable ? one.arguments[0].text.contains("${") : is_about(one, target));
        });
        if (call != nullptr) return call->name.span;
      }
    }
    return {};
  }

  /// The new words of a finding's own fix, with the run paths that later fixes add for its folders.
  static Strings words_of_fix(const CheckedLink& link, const Finding& finding) {
    Strings own;
    for (const Edit& edit : finding.fix ? finding.fix->edits : std::vector<Edit>())
      append(own, split_quoted(edit.replacement));
    Strings words = link.added;
    std::erase_if(words, [&](const std::string& word) {
      return !contains(own, word) &&
             !(word.starts_with("-Wl,-rpath,") && contains(own, "-L" + word.substr(word.rfind(',') + 1)));
    });
    return words;
  }

  std::string change_for(const CheckedLink& link, const Finding& finding, const std::string& word,
                         const std::string& variable) const {
    const Strings words = words_of_fix(link, finding);
    const std::string target = cmake_target_of(link.step);
    if (!variable.empty() && cache_.at(variable).type == "FILEPATH") {
      const bool is_path = !words.empty() && words[0].starts_with('/');
      return is_path
                 ? sformat("run `{}`", shell_join({"cmake", sformat("-D{}={}", variable, words[0]), name_}))
                 : sformat("`{}` has it look again", shell_join({"cmake", "-U" + variable, name_}));
    }
    if (finding.rule == &kLinkOrder) return "name it in target_link_libraries() of the target that needs it";
    if (words.empty() ||
        !std::ranges::all_of(words, [](const std::string& one) { return matches_any("-* /*", one); }))
      return {};
    Strings items;
    for (const std::string& one : words) items.push_back(one.contains(' ') ? '"' + one + '"' : one);
    const bool replaces = std::ranges::any_of(finding.fix->edits, [&](const Edit& edit) {
      return !word.empty() && edit.span == finding.span && !contains(split_quoted(edit.replacement), word);
    });
    return sformat("add `{}` to target_link_libraries({} ...){}", join(items), target,
                   replaces ? sformat(", in place of `{}`", word) : "");
  }

  const CMakeCache& cache_;
  std::string name_;
  Sources lists_;
  std::vector<CMakeCall> calls_;
};

}  // namespace

Report check_cmake_folder(Machine& machine, const std::string& name, const std::string& target) {
  const Options& options = machine.options;
  const CMakeFolder folder = read_cmake_folder(machine.toolchain, machine.root(),
                                               join_path(options.folder, name), target, options.environment);
  const CMakeTerms terms(folder, name, options.folder);
  Report report = check_generated_links(machine, folder.steps, [&](const CheckedLink& link) {
    for (Finding& finding : link.findings) terms.reword(link, finding);
  });
  append(report.unknown, folder.unknown);
  return report;
}

}  // namespace rules
