#include "linkcheck/subject/products.h"

#include <filesystem>

#include "linkcheck/driver/side_outputs.h"
#include "linkcheck/elf/described_binary.h"
#include "linkcheck/knowledge/libraries.h"
#include "linkcheck/link/replay.h"
#include "linkcheck/make/file_commands.h"
#include "linkcheck/support/path.h"

namespace linkcheck {
namespace {

using Kind = MakeStep::Kind;

bool is_made_by_a_tool(const MakeStep& step) {
  return step.kind == Kind::Compile || step.kind == Kind::Archive || step.kind == Kind::Link;
}

Argument option(const std::string& text) { return {Argument::Kind::Option, text, {text}}; }

}  // namespace

std::shared_ptr<const Archive> archive_after(
    const Command& ar, const Archive* before,
    const std::function<std::shared_ptr<const Binary>(const std::string&)>& object_at) {
  const Strings words = ar.words();
  std::vector<ArchiveMember> members;
  for (const ArchiveMember* member :
       before != nullptr ? before->members() : std::vector<const ArchiveMember*>())
    members.push_back(*member);
  // Two objects of one command may share a name, and both are kept.
  const std::size_t old_count = members.size();
  for (std::size_t index = 3; index < words.size(); ++index) {
    const std::string name = base_name(words[index]);
    const std::span old = std::span(members).first(old_count);
    ArchiveMember* replaced =
        find_first(old, [&](const ArchiveMember& member) { return member.name == name; });
    (replaced != nullptr ? *replaced : members.emplace_back()) =
        ArchiveMember{name, object_at(join_path(ar.folder, words[index])), "it does not exist"};
  }
  return Archive::described(std::move(members));
}

std::string edited_copy_of(Machine& machine, const Subject& subject, const std::string& path) {
  if (std::ranges::none_of(subject.source_edits, [&](const SourceEdit& edit) { return edit.file == path; }))
    return path;
  const std::string text = with_source_edits(machine.files().open(path).bytes, path, subject.source_edits);
  std::string copy = machine.toolchain.scratch_path(text, base_name(path));
  create_file(copy, text);
  return copy;
}

Products::Products(Machine& machine, const Subject& subject, FileSet& files, std::span<const MakeStep> steps,
                   bool may_reuse)
    : machine_(machine), subject_(subject), files_(files), steps_(steps) {
  if (may_reuse && are_current()) {
    reuse();
    return;
  }
  for (const MakeStep& step : steps_) {
    if (step.kind == Kind::Compile && step.command.sources().empty() && !step.command.has("-dlink"))
      add_once(unknown_, "a compile command names no source");
    for (const std::string& name : step.kind == Kind::Compile ? step.command.sources() : Strings())
      add_source(step, name);
  }
  compile();
  archive_and_link();
}

bool Products::are_current() const {
  Root& disk = machine_.root();
  const std::int64_t settings = disk.resolve(subject_.path).entry.modified;
  return std::ranges::all_of(steps_, [&](const MakeStep& step) {
    if (!is_made_by_a_tool(step)) return step.kind != Kind::Other;
    const std::int64_t made = disk.resolve(step.output).entry.modified;
    const Target target = machine_.files().open(step.output).content_target();
    return made > settings && !contains(subject_.removed, step.output) && target &&
           runs_on_this_machine(target) &&
           std::ranges::all_of(step.command.sources(), [&](const std::string& name) {
             return disk.resolve(join_path(step.command.folder, name)).entry.modified <= made;
           });
  });
}

void Products::reuse() {
  for (const MakeStep& step : steps_) {
    if (!is_made_by_a_tool(step)) continue;
    const File& file = machine_.files().open(step.output);
    if (file.archive) files_.plan(step.output, file.archive);
    if (file.binary) files_.plan(step.output, file.binary);
  }
}

/// A scratch folder with the headers that make copies or links into `folder`; empty if there are none.
std::string Products::headers_planned_in(const std::string& folder) {
  std::string links;
  for (const MakeStep& step : steps_) {
    if (step.source.empty() || !step.output.ends_with(".h") || folder_of(step.output) != folder) continue;
    links = folder_of(machine_.toolchain.scratch_path("headers of " + folder, "header"));
    std::error_code made_before;
    std::filesystem::create_symlink(step.source, join_path(links, base_name(step.output)), made_before);
  }
  return links;
}

/// The command's compiler and flags in a form that works in any folder, since its own may not exist yet.
Command Products::movable(const Command& command) {
  const auto absolute = [&](const std::string& path) {
    return files_.root().resolve(join_path(command.folder, path)).path;
  };
  Command moved = Command::context("/", command.environment);
  moved.tool = command.tool;
  if (moved.tool.text.contains('/') && !moved.tool.text.starts_with('/'))
    moved.tool.text = tidy_path(join_path(command.folder, moved.tool.text));
  for (Argument& argument : options_that_write_nothing(command)) {
    if (argument.text.starts_with("-I")) {
      const std::string folder = absolute(argument.text.substr(2));
      if (const std::string links = headers_planned_in(folder); !links.empty())
        moved.arguments.push_back(option("-I" + links));
      if (machine_.root().is_folder(folder)) moved.arguments.push_back(option("-I" + folder));
    } else if (!matches_any("-l* -L* -Wl,*", argument.text)) {
      if (argument.text.starts_with("-i") && argument.words.size() == 2 &&
          machine_.root().exists(absolute(argument.words[1])))
        argument.words[1] = absolute(argument.words[1]);
      moved.arguments.push_back(std::move(argument));
    }
  }
  return moved;
}

/// The output of the first step that takes the object. It is empty for the program's own objects.
std::string Products::destination_of(const std::string& object) const {
  const std::string name = base_name(object);
  const MakeStep* user = find_first(steps_, [&](const MakeStep& step) {
    return (step.kind == Kind::Archive || step.kind == Kind::Link) &&
           std::ranges::any_of(step.command.arguments, [&](const Argument& input) {
             return input.text.ends_with(name) &&
                    place_of(files_.root(), join_path(step.command.folder, input.text)) == object;
           });
  });
  return user != nullptr ? user->output : "";
}

void Products::add_source(const MakeStep& step, const std::string& name) {
  const Command& command = step.command;
  const std::string source = files_.root().resolve(join_path(command.folder, name)).path;
  const std::string object = place_of(files_.root(), join_path(command.folder, object_of(command, name)));
  if (files_.open(source).planned)
    return add_once(unknown_, sformat("{} is generated, so it was not compiled", base_name(source)));
  UnitySource unity{movable(command), edited_copy_of(machine_, subject_, source), destination_of(object),
                    subject_.compiles_exactly};
  if (unity.path != source) unity.compiler.arguments.push_back(option("-I" + folder_of(source)));
  sources_.push_back(std::move(unity));
  objects_.push_back({object, source});
}

void Products::compile() {
  std::map<std::string, bool> works;
  for (std::size_t index = sources_.size(); index-- > 0;) {
    const Command& compiler = sources_[index].compiler;
    const auto [known, is_new] = works.try_emplace(compiler.tool.text);
    if (is_new) known->second = machine_.toolchain.unwrap(compiler).tool_exists;
    if (known->second) continue;
    add_once(unknown_, sformat("`{}` cannot be run, so its sources were not compiled", compiler.tool.text));
    sources_.erase(sources_.begin() + static_cast<long>(index));
    objects_.erase(objects_.begin() + static_cast<long>(index));
  }
  const UnityBuild built = compile_together(machine_.toolchain, sources_);

  // One object of a unit gets all of its symbols, and the others are empty.
  const std::shared_ptr<const Binary> empty = std::make_shared<DescribedBinary>(BinaryKind::Object, Target());
  for (const MakeStep& step : steps_) {
    if (step.kind == Kind::Compile) files_.plan(step.output, empty);
  }
  for (const Object& object : objects_) files_.plan(object.path, empty);
  for (const UnityObject& unit : built.objects) {
    if (const File& file = machine_.files().open(unit.path); file.binary)
      files_.plan(objects_[unit.sources[0]].path, file.binary);
  }
  failures_.clear();
  const bool has_unknown_steps =
      std::ranges::any_of(steps_, [](const MakeStep& step) { return step.kind == Kind::Other; });
  for (const UnityFailure& failure : built.failures) {
    const std::string header = find_missing_header(failure.outcome.errors);
    if (has_unknown_steps && !header.empty() && header != "mpi.h" && family_of_header(header) == nullptr) {
      add_once(unknown_, sformat("{} does not exist yet, and may be generated", header));
    } else {
      failures_.emplace_back(objects_[failure.source].source, failure.outcome);
    }
  }
}

void Products::archive_and_link() {
  side_links_.clear();
  std::map<std::string, std::shared_ptr<const Archive>> archives;
  for (const MakeStep& step : steps_) {
    if (step.kind == Kind::Archive) {
      std::shared_ptr<const Archive>& archive = archives[step.output];
      archive = archive_after(step.command, archive.get(),
                              [&](const std::string& path) { return files_.open(path).binary; });
      files_.plan(step.output, archive);
    } else if (step.kind == Kind::Link) {
      const DryRun driver = dry_run(machine_.toolchain, step.command);
      side_links_.push_back(
          {&step, replay_link(files_, link_request_for(machine_.toolchain, step.command, driver))});
      files_.plan(step.output, side_links_.back().result.output);
    }
  }
}

bool Products::separate_users_of(const Strings& symbols) {
  bool any = false;
  for (UnitySource& source : sources_) {
    const std::string_view text = machine_.files().open(source.path).bytes;
    if (!source.alone &&
        std::ranges::any_of(symbols, [&](const std::string& symbol) { return text.contains(symbol); }))
      source.alone = any = true;
  }
  if (!any) return false;
  compile();
  archive_and_link();
  return true;
}

}  // namespace linkcheck
