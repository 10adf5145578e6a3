#include "tool/build/workshop.h"

#include <filesystem>
#include <mutex>

#include "linkcheck/fs/mapped_file.h"
#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
#include "linkcheck/support/parallel.h"
#include "linkcheck/support/path.h"
#include "tool/run/hardware.h"

namespace tool {
namespace {

namespace fs = std::filesystem;

bool make_writable_folder(const std::string& path) {
  std::error_code ignored;
  fs::create_directories(path, ignored);
  return access(path.c_str(), W_OK) == 0;
}

std::string cache_folder(const Options& options, const std::string& arch) {
  const Environment& environment = options.environment;
  const std::string cache = environment.has("XDG_CACHE_HOME") ? environment.get("XDG_CACHE_HOME")
                                                              : environment.get("HOME") + "/.cache";
  return sformat("{}/hpl-doctor/{}-{:x}", cache, arch, std::hash<std::string>()(options.folder));
}

}  // namespace

Workshop::Workshop(const Arguments& arguments)
    : bin_folder_(sformat("{}/bin/{}", arguments.options.folder, arguments.arch)),

      jobs_(arguments.build.jobs > 0 ? arguments.build.jobs : usable_processors()) {
  const bool writable = make_writable_folder(bin_folder_);
  const std::string& chosen = arguments.build.folder;
  // A name of our own, since --build-dir may hold other things, such as the user's own build.log.
  folder_ = !chosen.empty() ? sformat("{}/hpl-doctor-{}", chosen, arguments.arch)
            : writable      ? bin_folder_ + "/.hpl-doctor"
                            : cache_folder(arguments.options, arguments.arch);
  if (!writable) bin_folder_ = sformat("{}/bin/{}", chosen.empty() ? folder_ : chosen, arguments.arch);
  // Two builds may share either folder without sharing the other.
  for (const std::string& folder : {bin_folder_, folder_}) {
    std::error_code problem;
    fs::create_directories(folder, problem);
    if (problem) throw Error(sformat("cannot create {}: {}", folder, problem.message()));
    locks_.emplace_back(folder);
  }
}

bool Workshop::is_current(const std::string& fingerprint) const {
  const std::string stamp = folder_ + "/fingerprint";
  const std::string program = bin_folder_ + "/xhpl";
  return fs::exists(stamp) && fs::exists(program) &&
         fs::last_write_time(program) <= fs::last_write_time(stamp) && read_file(stamp) == fingerprint;
}

std::string Workshop::start_afresh() {
  fs::remove(folder_ + "/fingerprint");
  // The compilers of a build that was killed may still be writing, so no two builds use one name.
  std::error_code still_in_use;
  fs::remove_all(folder_ + "/objects", still_in_use);
  std::string work = sformat("{}/objects/{}", folder_, getpid());
  fs::create_directories(work);
  return work;
}

void Workshop::record(const std::string& fingerprint) const {
  write_file(folder_ + "/fingerprint", fingerprint);
}

void Workshop::run_all(const std::vector<Job>& jobs) {
  const std::string log_file = folder_ + "/build.log";
  std::mutex log_guard;
  const auto run_job = [&](std::size_t index, std::size_t /*worker*/) {
    Job job = jobs[index];
    job.environment.set("LC_ALL", "C");  // We read the log if it fails.
    show_progress(jobs.size() > 1 ? sformat("[{}/{}] {}", index + 1, jobs.size(), job.title) : job.title,
                  true);
    const Outcome outcome = run({job.words, job.folder, job.environment, {}, [](std::string_view) {}});
    const std::scoped_lock lock(log_guard);
    log_ += shell_join(job.words) + '\n' + outcome.output + outcome.errors;
    if (outcome.status != 0) throw StepFailed(job.title + " failed", log_file);
  };
  try {
    in_parallel(jobs.size(), run_job, static_cast<std::size_t>(jobs_));
  } catch (const StepFailed&) {
    write_file(log_file, log_);
    throw;
  }
  write_file(log_file, log_);
}

void Workshop::install(const std::string& file, const std::string& name) const {
  const MappedFile product(file);
  if (!product.problem().empty()) throw Error(sformat("the build made no {}: {}", name, product.problem()));
  // Under another name first, so that it arrives executable, and replaces a link instead of its target.
  const std::string draft = sformat("{}/.{}.new", bin_folder_, name);
  write_file(draft, product.bytes());
  fs::permissions(draft, fs::status(file).permissions());
  fs::rename(draft, join_path(bin_folder_, name));
}

}  // namespace tool
