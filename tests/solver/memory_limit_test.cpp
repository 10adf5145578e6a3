// The limits on memory, read from copies of the files that Linux shows under each version of control groups.

#include "hpl/core/memory_limit.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace hpl {
namespace {

class MemoryLimitTest : public testing::Test {
 protected:
  void SetUp() override {
    write("proc/meminfo", "MemTotal:  900 kB\nMemFree:  1 kB\nMemAvailable:  800 kB\n");
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << text;
  }
  MemoryLimit limit() const { return memory_limit(root_); }

 private:
  std::filesystem::path root_ = testing::TempDir() + "memory-limit-" + std::to_string(getpid());
};

TEST_F(MemoryLimitTest, WithoutAGroupTheRanksShareWhatIsAvailable) {
  EXPECT_EQ(limit().installed_bytes, 900U * 1024);
  EXPECT_EQ(limit().bytes_for_each_of(4), 200U * 1024);
}

TEST_F(MemoryLimitTest, TheTightestAncestorCountsInVersion2) {
  write("proc/self/cgroup", "0::/slurm/job:7/task\n");
  write("sys/fs/cgroup/slurm/job:7/task/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job:7/memory.max", "5000\n");
  write("sys/fs/cgroup/slurm/job:7/memory.stat", "anon 300\nfile 4000\nshmem 200\nanon_thp 100\n");
  write("sys/fs/cgroup/slurm/memory.max", "9000\n");
  EXPECT_EQ(limit().shared_bytes, 4500U);
  write("sys/fs/cgroup/slurm/memory.high", "4000\n");
  EXPECT_EQ(limit().shared_bytes, 4000U);
}

TEST_F(MemoryLimitTest, Version1IsReadFromTheMemoryHierarchy) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/\n");
  write("sys/fs/cgroup/cpu,cpuacct/other/memory.limit_in_bytes", "1\n");
  // A container sees its own group at the top of the hierarchy.
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  write("sys/fs/cgroup/memory/memory.stat",
        "rss 1\nshmem 20\ntotal_cache 4000\ntotal_rss 300\ntotal_shmem 200\n");
  EXPECT_EQ(limit().shared_bytes, 4500U);
}

TEST(MemoryLimit, ALimitOnAProcessIsNotDividedAmongRanks) {
  const MemoryLimit limit{1000, 800, 300};
  EXPECT_EQ(limit.bytes_for_each_of(2), 300U);
  EXPECT_EQ(limit.bytes_for_each_of(4), 200U);
}

}  // namespace
}  // namespace hpl
