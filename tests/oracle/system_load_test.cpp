// The loader's settings that belong to a whole system: the cache, preloads and the interpreter. The real
// ld.so runs in a small root of the test's own, or on this machine's files.
#include <gtest/gtest.h>

#include <set>

#include "linkcheck/load/loader.h"
#include "tests/support/workspace.h"

namespace tests {
namespace {

/// A program whose exit status tells which copy of libx.so.1 it got.
class RootOracle : public testing::Test {
 protected:
  void SetUp() override {
    if (host_target() != processor_named("x86_64")->target) GTEST_SKIP() << "the program is x86-64";
    workspace_.environment.set("PATH", workspace_.environment.get("PATH") + ":/usr/sbin:/sbin");
    if (workspace_.shell("chroot / true").status != 0) launcher_ = "unshare -r chroot";
    if (workspace_.shell(launcher_ + " / true").status != 0) GTEST_SKIP() << "chroot is not permitted";
    workspace_.write(
        "p.s",
        ".globl _start; _start: mov copy@GOTPCREL(%rip), %rdi; mov (%rdi), %edi; mov $60, %eax; syscall\n");
    workspace_.must("mkdir -p root/etc root/lib64; cp /lib64/ld-linux-x86-64.so.2 root/lib64; as p.s -o p.o");
  }

  void install(const std::string& folder, const std::string& name = "libx.so.1") {
    copies_.push_back(join_path(folder, name));
    workspace_.must(
        sformat("mkdir -p 'root{0}'; echo '.data; .globl copy; copy: .long {2}' | as -o x.o; ld -shared "
                "-soname {1} x.o -o x.so;"
                "cp x.so 'root{0}/{1}'",
                folder, name, copies_.size() + kFirstStatus - 1));
  }

  void link(const std::string& options = {}) {
    workspace_.must("ld -pie -z now p.o x.so -dynamic-linker /lib64/ld-linux-x86-64.so.2 -o root/program " +
                    options);
  }

  void run_ldconfig(const std::string& folders, const std::string& options = {}) {
    workspace_.write("root/etc/ld.so.conf", replace_all(folders, " ", "\n") + "\n");
    workspace_.must(sformat("{}ldconfig -r root {}", replace_all(launcher_, "chroot", ""), options));
  }

  /// The copy that really supplies the symbol, to which the replay is held; empty if the program cannot
  /// start.
  std::string winner() {
    const Outcome real = workspace_.shell(launcher_ + " root /program");
    const auto number = static_cast<std::size_t>(real.status - kFirstStatus);
    std::string path = number < copies_.size() ? copies_[number] : "";
    FolderRoot root(workspace_.path("root"));
    FileSet files(root);
    Loader loader(files);
    const LoadResult load = loader.load({"/program", files.open("/program").binary.get(), "/", {}});
    EXPECT_EQ(load.succeeds() ? tidy_path(load.provider_of("copy")->path) : "", path) << real.errors;
    return path;
  }

  static constexpr int kFirstStatus = 10;
  Workspace workspace_;
  std::string launcher_ = "chroot";
  Strings copies_;
};

TEST_F(RootOracle, ReadsTheCacheAndNotItsConfiguration) {
  install("/opt/a");
  install("/opt/b");
  link();
  workspace_.write("root/etc/ld.so.conf", "/opt/a\n");
  EXPECT_EQ(winner(), "");
  run_ldconfig("/opt/a /opt/b");
  EXPECT_EQ(winner(), "/opt/a/libx.so.1");
  run_ldconfig("/opt/b /opt/a", "-c compat");
  EXPECT_EQ(winner(), "/opt/b/libx.so.1");
  run_ldconfig("/opt/a /opt/b", "-c old");
  EXPECT_EQ(winner(), "/opt/a/libx.so.1");
  run_ldconfig("/opt/a /opt/b");
  workspace_.must("rm root/opt/a/libx.so.1");
  EXPECT_EQ(winner(), "");
  install("/usr/lib");
  EXPECT_EQ(winner(), "/usr/lib/libx.so.1");
  workspace_.write("root/etc/ld.so.cache", "no cache");
  EXPECT_EQ(winner(), "/usr/lib/libx.so.1");
}

TEST_F(RootOracle, ChoosesAmongCacheEntries) {
  workspace_.must(
      "mkdir -p root/32; as --32 /dev/null -o 32.o; ld -m elf_i386 -shared -soname libx.so.1 32.o -o "
      "root/32/libx.so.1");
  install("/opt/a");
  link();
  run_ldconfig("/32 /opt/a");
  EXPECT_EQ(winner(), "/opt/a/libx.so.1");
  // Which of these wins depends on the processor and on glibc's release.
  for (const char* subfolder : {"sse2", "x86_64", "haswell", "tls", "glibc-hwcaps/power9",
                                "glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v4"}) {
    install(join_path("/opt/b", subfolder));
    run_ldconfig("/32 /opt/a /opt/b");
    EXPECT_NE(winner(), "") << subfolder;
  }
}

TEST_F(RootOracle, HonoursNoDefaultLib) {
  install("/usr/lib");
  link("-z nodefaultlib");
  run_ldconfig("/usr/lib");
  EXPECT_EQ(winner(), "");
  install("/opt/a");
  run_ldconfig("/opt/a");
  EXPECT_EQ(winner(), "/opt/a/libx.so.1");
}

TEST_F(RootOracle, ExpandsPlatformAndLib) {
  for (const char* folder : {"x86_64", "haswell", "xeon_phi"}) install(sformat("/p/{}-only", folder));
  link("-rpath '/p/${PLATFORM}-only'");
  EXPECT_NE(winner(), "");
  link("-rpath '/p/$PLATFORM-only'");
  EXPECT_NE(winner(), "");
  for (const char* folder : {"lib", "lib64", "lib/x86_64-linux-gnu"}) install(sformat("/q/{}", folder));
  link("-rpath '/q/$LIB'");
  EXPECT_NE(winner(), "");
  link("-rpath '/q/$LIBRARY'");
  EXPECT_EQ(winner(), "");
}

TEST_F(RootOracle, PreloadsComeFirst) {
  install("/opt", "libpre.so");
  install("/usr/lib");
  link();
  workspace_.write("root/etc/ld.so.preload", "# /opt/libpre.so\n/absent.so\n");
  EXPECT_EQ(winner(), "/usr/lib/libx.so.1");
  workspace_.write("root/etc/ld.so.preload", "/absent.so:/opt/libpre.so");
  EXPECT_EQ(winner(), "/opt/libpre.so");
}

TEST_F(RootOracle, NeedsItsInterpreter) {
  install("/usr/lib");
  link("-dynamic-linker /opt/ld.so");
  EXPECT_EQ(winner(), "");
  workspace_.must("mkdir root/opt; ln -s /lib64/ld-linux-x86-64.so.2 root/opt/ld.so");
  EXPECT_EQ(winner(), "/usr/lib/libx.so.1");
  workspace_.must("chmod -x root/lib64/ld-linux-x86-64.so.2");
  EXPECT_EQ(winner(), "");
}

/// One line for each library loaded, and for each library, version and symbol that is missing.
std::set<std::string> facts_of(const LoadResult& load) {
  std::set<std::string> facts;
  for (const LoadedObject& object : load.objects) {
    if (object.found_by != FoundBy::Program && object.found_by != FoundBy::Interpreter)
      facts.insert("loads " + object.file->real_path);
  }
  for (const LibrarySearch& search : load.missing) facts.insert("lacks " + search.name);
  for (const MissingVersion& missing : load.missing_versions) facts.insert("version " + missing.version);
  for (const UnresolvedSymbol& symbol : load.unresolved) facts.insert("symbol " + symbol.name);
  return facts;
}

std::set<std::string> facts_of(const Outcome& ldd, Root& root) {
  std::set<std::string> facts;
  for (const std::string& line : split(ldd.output + ldd.errors, '\n')) {
    const Strings words = split_blanks(replace_all(line, ",", " "));
    if (line.starts_with("undefined symbol: ")) {
      facts.insert("symbol " + words[2]);
    } else if (line.contains(": version `") && line.contains("not found")) {
      facts.insert(sformat("version {}", between(line, "`", "'")));
    } else if (line.ends_with("=> not found")) {
      facts.insert("lacks " + words[0]);
    } else if (line.contains(" (0x") && line.contains('/') && !line.contains("/ld-linux")) {
      const std::string_view path = between(line, line.contains(" => ") ? " => " : "\t", " (0x");
      facts.insert("loads " + root.resolve(join_path("/", path)).path);
    }
  }
  return facts;
}

/// `ldd` has the loader map each file, so name only folders whose files you trust.
TEST(MachineOracle, AgreesWithLdd) {
  const Strings folders = Environment::of_this_process().folders("ORACLE_FOLDERS");
  if (folders.empty()) GTEST_SKIP() << "set ORACLE_FOLDERS, for example to /usr:/opt";
  const Workspace workspace;
  FolderRoot host;
  int total = 0;
  int faulty = 0;
  for (const std::string& folder : folders) {
    for (const std::string& path :
         split(workspace.run({"find", folder, "-xdev", "-type", "f", "-size", "+1"}).output, '\n')) {
      FileSet files(host);
      const File& file = files.open(path);
      if (!file.binary || file.binary->dynamic.needed.empty()) continue;
      const Outcome ldd = ask({{"ldd", "-r", path}, "/", workspace.environment});
      if ((ldd.output + ldd.errors).contains("not a dynamic executable")) continue;  // For another processor.
      Loader loader(files);
      const LoadResult load = loader.load({path, file.binary.get(), "/", workspace.environment});
      ++total;
      faulty += static_cast<int>(!load.succeeds());
      const std::set<std::string> real = facts_of(ldd, host);
      const std::set<std::string> predicted = facts_of(load);
      Strings differences;
      std::set_symmetric_difference(real.begin(), real.end(), predicted.begin(), predicted.end(),
                                    std::back_inserter(differences));
      EXPECT_EQ(join(differences, ", "), "") << path;
    }
  }
  std::printf("%d files; %d of them lack something\n", total, faulty);
  EXPECT_GT(total, 0);
}

}  // namespace
}  // namespace tests
