#include "linkcheck/replay/replay.h"

#include "linkcheck/machine/folders.h"
#include "linkcheck/support/path.h"

namespace linkcheck {

Replay::Replay(Machine& machine, Subject subject)
    : machine_(machine), subject_(std::move(subject)), build_(Build::of(machine, subject_)) {}

const Unwrapped& Replay::compiler() {
  return build_->probe() != nullptr ? build_->probe()->driver : driver()->driver;
}

const DryRun* Replay::driver() {
  if (command() == nullptr) return nullptr;
  if (!driver_) driver_ = dry_run(machine_.toolchain, *command());
  return &*driver_;
}

const LinkResult* Replay::link() {
  if (driver() == nullptr) return nullptr;
  if (!link_) {
    request_ = link_request_for(machine_.toolchain, *command(), *driver_);
    link_ = replay_link(files(), *request_);
    if (build_->look_closer_at(*link_)) link_ = replay_link(files(), *request_);
  }
  return &*link_;
}

LinkResult Replay::relink(LinkerLine line) {
  link();
  LinkRequest request = *request_;
  request.line = std::move(line);
  return replay_link(files(), request);
}

std::string Replay::sysroot() {
  if (link() == nullptr || !options().sysroot.empty()) return options().sysroot;
  const Target target = link_->target;
  if (!target || runs_on_this_machine(target))
    return {};  // Even with a sysroot, as conda's compilers have, the program is for this machine.
  const std::string named = link_->line.sysroot.empty()
                                ? "/"
                                : machine_.root().resolve(join_path(link_->folder, link_->line.sysroot)).path;
  const Processor* processor = processor_of(target);
  return named != "/" ? named
                      : sformat("/usr/{}",
                                processor != nullptr ? processor->triplet : "");  // Debian's cross libraries.
}

Loader& Replay::loader() {
  if (subject_.system != nullptr) return subject_.system->loader;
  if (!sysroot().empty() || &files() == &machine_.files()) return machine_.system_at(sysroot()).loader;
  if (!own_loader_) own_loader_.emplace(files());
  return *own_loader_;
}

const LoadResult* Replay::load() {
  if (load_) return &*load_;
  if (link() == nullptr) {
    const Binary* binary =
        subject_.binary != nullptr ? subject_.binary : loader().files().open(subject_.path).binary.get();
    if (binary == nullptr) return nullptr;
    load_ = loader().load({subject_.path, binary, subject_.folder.empty() ? "/" : subject_.folder,
                           subject_.environment, options().cpu});
  } else {
    if (link_->line.output == LinkerLine::Output::Object || !link_->target ||
        !machine_.root().is_folder(sysroot() + "/")) {
      return nullptr;
    }
    const bool here = sysroot().empty();
    // The program will be started by the user, and not in the environment of make.
    const std::string path = join_path(link_->folder, link_->line.output_path);
    load_ = loader().load({path, link_->output.get(), build_->start_folder(),
                           here ? options().environment : Environment(), options().cpu});
  }
  return &*load_;
}

const Providers& Replay::providers() {
  if (providers_) return *providers_;
  const LinkResult& linked = *link();
  Strings first;
  for (const Word& folder : linked.line.library_folders) {
    if (folder.span) first.push_back(folder.text);
  }
  for (const LinkItem& item : linked.line.items) {
    if (item.kind == LinkItem::Kind::File && item.span) add_once(first, folder_of(item.name));
  }
  for (std::string& folder : first) folder = join_path(linked.folder, folder);
  if (const std::string folder = editor().value_of(editor().variable_for(Setting::BlasFolder));
      !folder.empty())
    append(first, library_folders_of(join_path(linked.folder, folder), linked.target));
  Strings folders = library_folders(files().root(), options(), sysroot(), linked.target, first);
  // The compiler's own folders hold its runtimes.
  for (const Word& folder : linked.line.library_folders)
    add_once(folders, files().root().resolve(join_path(linked.folder, folder.text)).path);
  return providers_.emplace(files(), std::move(folders), linked.target, linked.line.static_output);
}

const Strings& Replay::run_time_folders() {
  if (run_time_folders_) return *run_time_folders_;
  const LoadResult& process = *load();
  Strings first;
  if (link() != nullptr) {
    for (const std::string& folder : providers().folders()) {
      if (is_inside(folder, sysroot())) first.push_back(folder.substr(sysroot().size()));
    }
  }
  append(first, process.request.environment.folders("LD_LIBRARY_PATH"));
  for (const LoadedObject& object : process.objects) {
    const std::string folder = folder_of(object.path);
    const DynamicInfo& info = object.binary->dynamic;
    for (const std::string& entry : split(info.runpath.value_or(info.rpath.value_or("$ORIGIN")), ':'))
      first.push_back(expand_origin(entry, folder));
    append(first, {folder, folder + "/lib", folder + "/../lib", folder + "/../lib64"});
  }
  if (subject_.system != nullptr) append(first, subject_.system->library_folders);
  Options seen_from_inside = options();
  seen_from_inside.environment = process.request.environment;
  return run_time_folders_.emplace(
      library_folders(loader().files().root(), seen_from_inside, {}, process.request.binary->target, first));
}

Span Replay::origin_of_library(const std::string& needed_name) {
  if (link() == nullptr) return {};
  const LinkInput* input = find_first(link_->inputs, [&](const LinkInput& candidate) {
    return candidate.needed && candidate.needed_name() == needed_name;
  });
  return input != nullptr ? input->item.span : Span();
}

Span Replay::origin_of(std::size_t loaded_object) {
  const std::vector<LoadedObject>& objects = load()->objects;
  while (objects[loaded_object].requester != 0) loaded_object = objects[loaded_object].requester;
  return origin_of_library(objects[loaded_object].name);
}

std::vector<const Argument*> Replay::arguments(std::string_view patterns) const {
  if (command() == nullptr) return {};
  std::vector<const Argument*> found = command()->matching(patterns);
  for (const CompileCommand& compile : build_->compiles()) {
    for (const Argument* argument : compile.command.matching(patterns)) {
      const auto same = [&](const Argument* other) {
        return other->span == argument->span && other->text == argument->text;
      };
      if (std::ranges::none_of(found, same)) found.push_back(argument);
    }
  }
  return found;
}

Strings Replay::unknown() {
  Strings reasons = build_->unknown();
  if (link() != nullptr) {
    if (!driver_->literal_reason.empty())
      reasons.push_back(driver_->literal_reason + ", so the line was taken literally");
    append(reasons, link_->unknown);
    if (load() == nullptr && link_->target && link_->line.output != LinkerLine::Output::Object) {
      reasons.push_back(sformat("loading was not checked: give --sysroot for {}", describe(link_->target)));
    }
  }
  if (load() != nullptr) append(reasons, load_->unknown);
  return reasons;
}

}  // namespace linkcheck
