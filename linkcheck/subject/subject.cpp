#include "linkcheck/subject/subject.h"

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/path.h"

namespace linkcheck {

Subject Subject::link_command(const Strings& words, std::string folder) {
  Subject subject{.kind = Kind::LinkCommand, .folder = std::move(folder)};
  subject.sources.add({"<command>", {}, shell_join(words)});
  return subject;
}

Subject Subject::make_arch(const std::string& name, const std::string& folder) {
  Subject subject{.kind = Kind::MakeArch, .path = join_path(folder, name)};

  const std::string& text = subject.sources.file(subject.sources.load(name, subject.path)).text;
  if (text.contains("\r") && !text.contains('\n')) {
    throw Error(
        sformat("the lines of {} end in a carriage return alone, so make reads them as one; convert it with "
                "`tr '\\r' '\\n'`",
                name));
  }
  return subject;
}

void Subject::add_overrides(const Strings& words) {
  for (const std::string& word : words) sources.add({"<command>", {}, word});
}

Strings Subject::overrides(const Strings& given) const {
  Strings words;
  for (const SourceFile& file : sources.files()) {
    if (file.path.empty()) words.push_back(file.text);
  }
  return words.empty() ? given : words;
}

Subject Subject::program(std::string path, RunSystem& system, Environment environment) {
  return {.kind = Kind::Program,
          .path = std::move(path),
          .system = &system,
          .environment = std::move(environment)};
}

}  // namespace linkcheck
