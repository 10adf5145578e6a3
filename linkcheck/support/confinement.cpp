#include "linkcheck/support/confinement.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstdint>
#include <cstring>

#include <future>
#include "linkcheck/support/descriptor.h"
#include "linkcheck/support/error.h"
#include "linkcheck/support/text.h"

namespace linkcheck {
namespace {

constexpr std::uint64_t kWrites = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                                  LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                                  LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                                  LANDLOCK_ACCESS_FS_MAKE_SYM;

bool allow(const Descriptor& ruleset, const std::string& folder, std::uint64_t access) {
  const Descriptor opened(open(folder.c_str(), O_PATH | O_CLOEXEC));
  const landlock_path_beneath_attr rule{.allowed_access = access, .parent_fd = opened.get()};
  return syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

void confine_writes_to(const std::string& folder) {
  const landlock_ruleset_attr handled{.handled_access_fs = kWrites};
  const Descriptor ruleset(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (!ruleset) return;
  if (!allow(ruleset, folder, kWrites) || !allow(ruleset, "/dev", LANDLOCK_ACCESS_FS_WRITE_FILE) ||
      prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      syscall(SYS_landlock_restrict_self, ruleset.get(), 0) != 0) {
    throw Error(sformat("cannot confine the compiler to {}: {}", folder, strerror(errno)));
  }
}

}  // namespace

Outcome confined_to(const std::string& folder, const std::function<Outcome()>& start) {
  // Confinement cannot be undone, so it gets a thread that ends with the process.
  return std::async(std::launch::async,
                    [&] {
                      confine_writes_to(folder);
                      return start();
                    })
      .get();
}

}  // namespace linkcheck
