#include "tool/builder/inputs.h"

#include "tool/builder/source_files.h"

namespace tool {
namespace {

using namespace rules;
namespace fs = std::filesystem;

/// Compilers and linkers read these, so they change the program without showing in any command.
constexpr std::array kToolVariables{"CPATH",       "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH",
                                    "LD_RUN_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

std::string digest_of(const Strings& parts) {
  return sformat("{:x}", std::hash<std::string>()(join(parts, "\n")));
}

/// The commands that compile, with an MPI wrapper both as it is named and as what it runs.
std::vector<Command> compilers_of(Build& build) {
  std::vector<Command> commands{build.probe()->driver.command};
  for (const CompileCommand& compile : build.compiles()) commands.push_back(compile.command);
  if (const std::optional<Command> nvcc = build.gpu_compile()) commands.push_back(*nvcc);
  return commands;
}

Strings settings_of(const Mended& mended) {
  Build& build = mended.replay->build();
  Strings parts = mended.replay->options().overrides;
  parts.push_back(build.description());
  append(parts, build.link()->words());
  for (const Command& compiler : compilers_of(build)) append(parts, compiler.words());
  for (const SourceFile& file : mended.replay->subject().sources.files()) parts.push_back(file.text);
  for (const SourceEdit& edit : mended.replay->subject().source_edits) parts.push_back(edit.to);
  if (const MakeReplay* make = build.make()) {
    for (const MakeStep& step : make->steps) append(parts, step.command.words());
  }
  for (const char* name : kToolVariables) parts.push_back(build.compiles()[0].command.environment.get(name));
  // The predefined macros show what -march=native means here, and which compiler is behind a wrapper.
  for (const auto& [name, value] : build.probe()->macros) parts.push_back(name + '=' + value);
  return parts;
}

std::set<std::string> files_of(Replay& replay) {
  Build& build = replay.build();
  Strings paths = build.make() != nullptr
                      ? build.make()->makefiles
                      : files_below(shared_data_folder() + "/hpl/", "*.cpp *.h *.cu *.cuh");
  for (const CompileCommand& compile : build.compiles()) append(paths, compile.sources);
  std::vector<Command> commands = compilers_of(build);
  commands.push_back(*build.link());
  for (const Command& command : commands)
    paths.push_back(find_program(command.tool.text, command.environment, command.folder).value_or(""));
  // These show a header that now comes earlier on the search path, which no dependency file can.
  append(paths, build.probe()->headers);
  for (const LinkInput& input : replay.link()->inputs) {
    if (!input.file->planned) paths.push_back(input.file->real_path);
  }
  return {paths.begin(), paths.end()};
}

}  // namespace

std::string fingerprint_of(const Mended& mended) {
  Strings parts = settings_of(mended);
  parts.push_back(state_of(files_of(*mended.replay)));
  return digest_of(parts);
}

std::string state_of(const std::set<std::string>& paths) {
  Strings states;
  for (const std::string& path : paths) {
    std::error_code missing;  // A missing file has a state too: each of these then gives a fixed value.
    states.push_back(sformat("{} {} {}", fs::canonical(path, missing).string(), fs::file_size(path, missing),
                             fs::last_write_time(path, missing).time_since_epoch().count()));
  }
  return digest_of(states);
}

bool any_changed_between(const std::set<std::string>& paths, fs::file_time_type start,
                         fs::file_time_type end) {
  return std::ranges::any_of(paths, [&](const std::string& path) {
    std::error_code missing;
    const fs::file_time_type changed = fs::last_write_time(path, missing);
    return start < changed && changed <= end;
  });
}

bool writes_dependency_files(const Command& compiler) {
  return dialect_of(compiler.tool.text) != Dialect::Unknown;
}

Strings read_dependency_file(const std::string& path) {
  const std::string text = replace_all(read_file(path), "\\\n", " ");
  Strings words(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escaped =
        contains(std::array{"\\ ", "\\\t", "\\#", "$$"}, std::string_view(text).substr(at, 2));
    if (escaped || !is_blank(text[at])) {
      words.back() += text[escaped ? ++at : at];
    } else if (text[at] == '\n') {
      break;  // Any further rules are the empty ones of -MP.
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  const auto colon = std::ranges::find_if(words, [](const std::string& word) { return word.ends_with(':'); });
  return colon == words.end() ? Strings() : Strings(colon + 1, words.end());
}

}  // namespace tool
