#include "linkcheck/make/file_commands.h"

#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Effect = FileCommands::Effect;
using Kind = MakeStep::Kind;

Effect failure(const Command& command, const std::string& why) {
  return {.status = 1, .complaint = sformat("`{}` fails, because {}", join(command.words()), why)};
}

bool has_flag(const Command& command, char letter) {
  return command.has(sformat("-{0}* -[!-]*{0}*", letter));
}

/// Options that change nothing which matters here, for each tool that takes paths.
bool takes_options(const std::string& tool, const Command& command) {
  const std::string_view letters = tool == "mkdir"   ? "pv"
                                   : tool == "ln"    ? "sfnvrT"
                                   : tool == "touch" ? "acm"
                                                     : "afprRuvLdPi";
  return std::ranges::all_of(command.matching("-[!-]*"), [&](const Argument* option) {
    return option->text.find_first_not_of(letters, 1) == std::string::npos;
  });
}

}  // namespace

std::string place_of(Root& root, const std::string& path) {
  const Resolved folder = root.resolve(folder_of(path));
  return folder.entry.type == FileType::Folder ? tidy_path(join_path(folder.path, base_name(path))) : "";
}

Effect FileCommands::make_folders(const Command& command, const Strings& paths) {
  const bool parents = has_flag(command, 'p') || command.has("--parents");
  Effect effect;
  for (const std::string& name : paths) {
    const std::string path = join_path(command.folder, name);
    if (!parents && place_of(files_.root(), path).empty())
      return failure(command, "the folder above does not exist");
    // An existing folder is an error without -p, but then an earlier build has done this step.
    files_.plan_folder(path);
    effect.steps.push_back({Kind::MakeFolder, command, files_.root().resolve(path).path});
  }
  return effect;
}

Effect FileCommands::touch(const Command& command, const Strings& paths) {
  Effect effect;
  for (const std::string& name : paths) {
    const std::string path = place_of(files_.root(), join_path(command.folder, name));
    if (path.empty()) return failure(command, "its folder does not exist");
    const File& file = files_.open(path);
    if (file.exists() && file.kind != File::Kind::Empty) continue;
    files_.plan_unknown(path);
    effect.steps.push_back({Kind::Touch, command, path});
  }
  return effect;
}

Effect FileCommands::copy_or_link(const Command& command, const Strings& paths) {
  Root& root = files_.root();
  const bool links = base_name(command.tool.text) == "ln";
  const bool symbolic = links && (has_flag(command, 's') || command.has("--symbolic"));
  if (paths.size() < 2 && !links) return failure(command, "it names no destination");
  const std::string destination = paths.size() < 2 ? command.folder : join_path(command.folder, paths.back());
  const bool into_folder = root.is_folder(destination) && !has_flag(command, 'n');
  if (paths.size() > 2 && !into_folder) return failure(command, paths.back() + " is not a folder");

  Effect effect;
  for (std::size_t index = 0; index < std::max<std::size_t>(paths.size() - 1, 1); ++index) {
    const std::string path =
        place_of(root, into_folder ? join_path(destination, base_name(paths[index])) : destination);
    if (path.empty()) return failure(command, folder_of(paths.back()) + " does not exist");
    const Resolved source = root.resolve(
        join_path(symbolic && !has_flag(command, 'r') ? folder_of(path) : command.folder, paths[index]));
    if (!source && !symbolic) return failure(command, paths[index] + " does not exist");
    // A copy reads like a link, since nothing here changes a file afterwards.
    if (source.path != path) files_.plan_link(path, source.path);
    effect.steps.push_back({.kind = symbolic ? Kind::Symlink : Kind::Copy,
                            .command = command,
                            .output = path,
                            .source = source.path,
                            .overwrites = !links || has_flag(command, 'f') || command.has("--force") ||
                                          removed_.contains(path)});
  }
  return effect;
}

std::optional<Effect> FileCommands::test(const Command& command) {
  Strings words = command.words();
  words.erase(words.begin());
  if (command.tool.text == "[" && !words.empty()) words.pop_back();
  const bool negated = !words.empty() && words[0] == "!";
  if (negated) words.erase(words.begin());
  bool holds = false;
  if (words.size() == 2 && matches_any("-[defrsxLh]", words[0])) {
    const FileType type = files_.root().resolve(join_path(command.folder, words[1])).entry.type;
    holds = words[0] == "-d"   ? type == FileType::Folder
            : words[0] == "-f" ? type == FileType::File
                               : type != FileType::Missing;
  } else if (words.size() == 2 && matches_any("-[nz]", words[0])) {
    holds = words[1].empty() == (words[0] == "-z");
  } else if (words.size() == 3 && matches_any("= == !=", words[1])) {
    holds = (words[0] == words[2]) != (words[1] == "!=");
  } else {
    return std::nullopt;
  }
  return Effect{.status = holds == negated ? 1 : 0};
}

std::optional<Effect> FileCommands::run(const Command& command) {
  const std::string tool = base_name(command.tool.text);
  if (matches_any("echo printf true : ls pwd date sleep chmod", tool)) return Effect();
  if (tool == "false") return failure(command, "it always does");
  if (tool == "test" || tool == "[") return test(command);
  if (!matches_any("mkdir touch cp mv ln rm", tool)) return std::nullopt;

  Strings paths = command.words();
  paths.erase(paths.begin());
  std::erase_if(paths, [](const std::string& word) { return word.starts_with('-'); });
  if (tool == "rm") {  // The replay starts as if from a clean tree, so there is nothing to remove.
    for (const std::string& name : paths)
      removed_.insert(place_of(files_.root(), join_path(command.folder, name)));
    return Effect();
  }
  if (paths.empty()) return failure(command, "it names no file");
  if (!takes_options(tool, command)) return std::nullopt;
  if (tool == "mkdir") return make_folders(command, paths);
  return tool == "touch" ? touch(command, paths) : copy_or_link(command, paths);
}

}  // namespace linkcheck
