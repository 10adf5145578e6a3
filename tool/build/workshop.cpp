#include "tool/build/workshop.h"

#include <atomic>
#include <filesystem>
#include <future>
#include <mutex>

#include "linkcheck/shell/shell.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/files.h"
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
      folder_(arguments.build.folder),
      jobs_(arguments.build.jobs > 0 ? arguments.build.jobs : usable_processors()) {
  const bool writable = make_writable_folder(bin_folder_);
  if (folder_.empty())
    folder_ = writable ? bin_folder_ + "/.hpl-doctor" : cache_folder(arguments.options, arguments.arch);
  if (!writable) bin_folder_ = sformat("{}/bin/{}", folder_, arguments.arch);
  fs::create_directories(folder_);
  fs::create_directories(bin_folder_);
  lock_.emplace(folder_);
}

bool Workshop::is_current(const std::string& fingerprint) const {
  const std::string stamp = folder_ + "/fingerprint";
  const std::string program = bin_folder_ + "/xhpl";
  return fs::exists(stamp) && fs::exists(program) &&
         fs::last_write_time(program) <= fs::last_write_time(stamp) && read_file(stamp) == fingerprint;
}

std::string Workshop::start_afresh() {
  // A name of our own, since --build-dir may hold other things.
  std::string work = folder_ + "/hpl-doctor-objects";
  fs::remove(folder_ + "/fingerprint");
  fs::remove_all(work);
  fs::create_directories(work);
  return work;
}

void Workshop::record(const std::string& fingerprint) const {
  write_file(folder_ + "/fingerprint", fingerprint);
}

void Workshop::run_all(const std::vector<Job>& jobs) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::string failed;
  const auto work = [&] {
    for (std::size_t index = next++; index < jobs.size(); index = next++) {
      const Job& job = jobs[index];
      show_progress(jobs.size() > 1 ? sformat("[{}/{}] {}", index + 1, jobs.size(), job.title) : job.title,
                    true);
      const Outcome outcome = run({job.words, job.folder, job.environment, {}, [](std::string_view) {}});
      const std::scoped_lock guard(mutex);
      log_ += shell_join(job.words) + '\n' + outcome.output + outcome.errors;
      if (outcome.status == 0) continue;
      failed = job.title;
      next = jobs.size();
    }
  };
  std::vector<std::future<void>> workers(std::min(jobs.size(), static_cast<std::size_t>(jobs_)));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  write_file(folder_ + "/build.log", log_);
  if (!failed.empty()) throw StepFailed(failed + " failed", folder_ + "/build.log");
}

void Workshop::install(const std::string& file, const std::string& name) const {
  const std::string draft = sformat("{}/.{}.new", bin_folder_, name);
  fs::copy_file(file, draft, fs::copy_options::overwrite_existing);
  fs::rename(draft, join_path(bin_folder_, name));
}

std::string shared_data_folder() {
  std::string folder = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/hpl-doctor";
  if (!fs::exists(folder + "/hpl/main.cpp")) {
    throw Error(
        sformat("the solver's source is not in {}; install hpl-doctor with its share folder", folder));
  }
  return folder;
}

}  // namespace tool
