#include "tool/builder/build_folder.h"

#include <filesystem>
#include <mutex>

#include "linkcheck/machine/hardware.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/confinement.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/parallel.h"
#include "tool/files/user_files.h"

namespace tool {
namespace {

namespace fs = std::filesystem;

bool make_writable_folder(const std::string& path) {
  std::error_code ignored;
  fs::create_directories(path, ignored);
  return access(path.c_str(), W_OK) == 0;
}

/// Some tools, such as ar, do not say so when the disk is full.
bool is_full(const std::string& folder) {
  constexpr std::uintmax_t kLeastRoom = 1 << 20;
  return fs::space(folder).available < kLeastRoom;
}

Outcome run_confined(const Job& job) {
  Invocation invocation{job.words, job.folder, job.environment, {}, [](std::string_view) {}};
  if (job.writes_only_in.empty()) return run(invocation);
  invocation.environment.set("TMPDIR", job.writes_only_in);
  return confined_to(job.writes_only_in, [&] { return run(invocation); });
}

std::string cache_folder(const Options& options, const std::string& arch) {
  const Environment& environment = options.environment;
  const std::string cache = environment.has("XDG_CACHE_HOME") ? environment.get("XDG_CACHE_HOME")
                                                              : environment.get("HOME") + "/.cache";
  return sformat("{}/hpl-doctor/{}-{:x}", cache, arch, std::hash<std::string>()(options.folder));
}

}  // namespace

BuildFolder::BuildFolder(const Arguments& arguments)
    : bin_folder_(sformat("{}/bin/{}", arguments.options.folder, arguments.arch)),
      jobs_(arguments.build.jobs > 0 ? arguments.build.jobs : usable_processors()) {
  const bool writable = make_writable_folder(bin_folder_);
  const std::string& chosen = arguments.build.folder;
  // We work in a folder of our own below --build-dir, which may hold other things, such as a build.log.
  path_ = !chosen.empty() ? sformat("{}/hpl-doctor-{}", chosen, arguments.arch)
          : writable      ? bin_folder_ + "/.hpl-doctor"
                          : cache_folder(arguments.options, arguments.arch);
  if (!writable) bin_folder_ = sformat("{}/bin/{}", chosen.empty() ? path_ : chosen, arguments.arch);
  // Two builds may share either folder without sharing the other.
  for (const std::string& folder : {bin_folder_, path_}) {
    std::error_code problem;
    fs::create_directories(folder, problem);
    if (problem) throw Error(sformat("cannot create {}: {}", folder, problem.message()));
    locks_.emplace_back(folder);
  }
  // The default folders are ours by their names, but hpl-doctor-main may well be a copy of our source.
  // The first release left no mark, so its folders are known by what it compiled there.
  claim_folder(path_, chosen.empty() ? Strings{"*", ".*"} : Strings{"objects/[0-9]*/", "dgemm-rate.o"});
}

std::string BuildFolder::start_afresh() const {
  discard(path_, "objects");
  // The compilers of a build that was killed may still be writing, so no two builds use the same name.
  std::string work = sformat("{}/objects/{}", path_, getpid());
  fs::create_directories(work);
  return work;
}

void BuildFolder::run_all(const std::vector<Job>& jobs) {
  const std::string log_file = path_ + "/build.log";
  std::mutex log_guard;
  const auto run_job = [&](std::size_t index, std::size_t /*worker*/) {
    Job job = jobs[index];
    job.environment.set("LC_ALL", "C");  // We read the log if it fails.
    show_progress(jobs.size() > 1 ? sformat("[{}/{}] {}", index + 1, jobs.size(), job.title) : job.title,
                  true);
    const Outcome outcome = run_confined(job);
    const std::scoped_lock lock(log_guard);
    log_ += shell_join(job.words) + '\n' + outcome.output + outcome.errors;
    if (outcome.status != 0 && !job.may_fail)
      throw StepFailed(job.title + (is_full(path_) ? " failed: No space left on device" : " failed"),
                       log_file);
  };
  try {
    in_parallel(jobs.size(), run_job, static_cast<std::size_t>(jobs_));
  } catch (const StepFailed&) {
    write_file(log_file, log_);
    throw;
  }
  write_file(log_file, log_);
}

}  // namespace tool
