// What `run` starts, what it judges, and what it reports.
#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>

#include "hpl/core/memory_limit.h"
#include "linkcheck/machine/hardware.h"
#include "tests/cases/case.h"
#include "tool/run/hpl_output.h"
#include "tool/run/sizing.h"

namespace tests {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using tool::Verdict;

/// An HPL.dat for the grid 1 x 2.
std::string dat_with(const std::string& sizes, const std::string& block_sizes = "64",
                     const std::string& threshold = "16.0") {
  Strings lines = split(tool::hpl_dat_for({1, 1, 1, 2}), '\n');
  lines[4] = std::to_string(split_blanks(sizes).size());
  lines[5] = sizes;
  lines[6] = std::to_string(split_blanks(block_sizes).size());
  lines[7] = block_sizes;
  lines[12] = threshold;
  return join(lines, "\n");
}

class Runs : public Case {
 protected:
  nlohmann::json report(const std::string& options, const std::string& before = "") const {
    return nlohmann::json::parse(shell(sformat("{} {} --format json {}", before, run, options)).output);
  }

  static Strings verdicts_in(const nlohmann::json& json) {
    Strings verdicts;
    for (const nlohmann::json& test : json.at("tests")) verdicts.push_back(test.at("verdict"));
    return verdicts;
  }

  void expect_the_slowest_test_to_be_judged() const {
    // N = 0 has no operations to count, so its rate is below any limit however busy the machine is.
    write("two.dat", dat_with("0 300"));
    const nlohmann::json both = report("--dat two.dat");
    ASSERT_THAT(verdicts_in(both), ElementsAre("passed", "passed"));
    EXPECT_EQ(both.at("slowest_gflops"), both["tests"][0].at("gflops"));
    EXPECT_EQ(both.at("gflops"), both["tests"][1].at("gflops"));
    const Outcome junit = shell(run + "--dat two.dat --min-gflops 1e-9 --format junit");
    EXPECT_EQ(junit.status, 1);
    EXPECT_THAT(junit.output,
                AllOf(HasSubstr(R"(name="test 1: N = 0, 1 x 2")"),
                      HasSubstr(R"(name="test 2: N = 300, 1 x 2")"), HasSubstr(R"(failures="2")")));
    const nlohmann::json slow = report("--dat two.dat --min-gflops 1e-9");
    EXPECT_THAT(slow.value("failure", ""), HasSubstr("0.0 Gflop/s is below --min-gflops"));
    EXPECT_EQ(slow["tests"][0].at("ok"), false);
    EXPECT_EQ(slow["tests"][1].at("ok"), true);
  }

  void expect_no_threshold_to_excuse_a_wrong_result() const {
    library("librounding.so", R"c(
      #include <dlfcn.h>
      typedef void Gemm(char*, char*, int*, int*, int*, void*, void*, int*, void*, int*, void*, double*, int*);
      void dgemm_(char* s, char* t, int* m, int* n, int* k, void* alpha, void* a, int* lda, void* b, int* ldb,
                  void* beta, double* c, int* ldc) {
        ((Gemm*)dlsym(RTLD_NEXT, "dgemm_"))(s, t, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
        for (int j = 0; j < *n; ++j)
          for (int i = 0; i < *m; ++i) c[i + j * *ldc] = (float)c[i + j * *ldc];
      })c",
            "-D_GNU_SOURCE");
    for (const char* threshold : {"1e12", "-16"}) {
      write("lax.dat", dat_with("300", "64", threshold));
      EXPECT_EQ(doctor("check lax.dat")["hpl-dat"].line, 13);
      const nlohmann::json json = report("--dat lax.dat", "LD_PRELOAD=" + path("librounding.so"));
      EXPECT_EQ(json.at("ok"), false) << threshold;
      EXPECT_THAT(verdicts_in(json), ElementsAre("failed")) << threshold;
    }
    EXPECT_THAT(verdicts_in(report("--dat lax.dat")), ElementsAre("passed"));
  }

  void expect_no_best_block_size() const {
    write("sweep.dat", dat_with("1200", "32 48"));
    EXPECT_THAT(must(run + "--dat sweep.dat"),
                AllOf(HasSubstr("PASSED: all 2 tests"), HasSubstr("are repeats"), Not(HasSubstr("NB ="))));
  }

  void expect_the_log_to_survive_signals() const {
    write("long.dat", dat_with("100 200 12000"));
    for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGKILL}) {
      // A script's background jobs ignore SIGINT, so it is the watcher that goes to the background.
      const Outcome ended = shell(
          sformat("rm -rf bin/test/run-* seen; (while kill -0 $$ && [ \"$(grep -c PASSED seen)\" != 2 ]; do "
                  "sleep 0.05; done; kill -{} $$) "
                  "> /dev/null 2>&1 & exec env --default-signal {} --dat long.dat --launcher {} 2> seen",
                  signal, run, path("launch")));
      if (signal == SIGKILL) shell("kill $(cat launcher.pid)");  // Nobody else is left to end the ranks.
      EXPECT_EQ(ended.status, 128 + signal);
      EXPECT_EQ(must("grep -c PASSED bin/test/run-*/xhpl.log"), "2\n") << signal;
    }
  }

  const std::string run = "hpl-doctor run --arch=test --here ";
};

// One test, since the solver takes a while to compile.
TEST_F(Runs, EveryTestOfTheBundledSolverCounts) {
  write("site.h", "\n");
  write_make_arch({{"CCFLAGS", "-O0 -include " + path("site.h")}});
  write("launch", sformat("#!/bin/sh\necho $$ > {}; exec mpirun.mpich \"$@\"\n", path("launcher.pid")));
  must("chmod +x launch; hpl-doctor build --arch=test --no-run");
  expect_the_slowest_test_to_be_judged();
  expect_no_threshold_to_excuse_a_wrong_result();
  expect_no_best_block_size();
  expect_the_log_to_survive_signals();
  write("site.h", "#ifdef __cplusplus\n#error the header was read again\n#endif\n");
  EXPECT_THAT(shell("hpl-doctor build --arch=test --no-run").output, HasSubstr("failed: compiling"));
}

TEST_F(Runs, AFailedDgemmProbeIsExplained) {
  plant_tree();
  write_make_arch();
  write("launch",
        "#!/bin/sh\ncase $* in *dgemm-rate*) set -- -n 1 sh -c 'kill -9 $$';; esac\nexec mpirun.mpich "
        "\"$@\"\n");
  must("chmod +x launch");
  const nlohmann::json json = report("--ranks 2 --launcher " + path("launch"));
  EXPECT_THAT(json.value("failure", ""), HasSubstr("the DGEMM probe failed"));
  EXPECT_EQ(json.at("findings").back().at("rule"), "out-of-memory");
}

TEST_F(Runs, ATestThatXhplLeavesOutFailsTheRun) {
  plant_tree();  // Its xhpl solves N = 2 with NB = 2 once, whatever HPL.dat says.
  write_make_arch();
  write("three.dat", dat_with("100 2 200", "2"));
  const nlohmann::json json = report("--dat three.dat");
  EXPECT_THAT(verdicts_in(json), ElementsAre("not run", "passed", "not run"));
  EXPECT_THAT(json.value("failure", ""), HasSubstr("skipped a test"));
}

TEST_F(Runs, IsSizedForTheNodesAndLimitsThatItHas) {
  plant_tree();
  write_make_arch();
  const double values = static_cast<double>(hpl::memory_limit().installed_bytes) / sizeof(double);
  write("large.dat", dat_with(sformat("{:.0f}", std::sqrt(1.5 * values))));
  for (const char* options : {"--dry-run", "--launcher mpirun.mpich"})
    EXPECT_THAT(shell(run + "--dat large.dat " + options).output, HasSubstr("but 1 node like this one has"));
  EXPECT_THAT(shell(run + "--nodes 2 --ranks 2 --launcher mpirun.mpich").errors,
              HasSubstr("sized for 2 nodes, but the launcher started its ranks on 1"));
  write("hosts", "node1\n");
  EXPECT_THAT(shell(run + "--nodes 2 --hostfile hosts --dry-run").errors, HasSubstr("has only 1"));
  EXPECT_THAT(must(run + "--dry-run --launcher 'mpirun.mpich -np 6'"),
              HasSubstr("2            P\n3            Q"));
  EXPECT_THAT(shell(run + "--ranks 4 --launcher 'srun -n6'").errors, HasSubstr("--launcher starts 6"));
  EXPECT_THAT(must("SLURM_JOB_ID=1 SLURM_MEM_PER_NODE=32 " + run + "--dry-run --memory 100% --ranks 1"),
              HasSubstr("--memory cannot be met"));

  const std::string limited = "ulimit -v 1500000;";
  write("large.dat", dat_with("21000"));
  EXPECT_THAT(shell(limited + run + "--dat large.dat --dry-run").output, HasSubstr("ulimit leaves 2 ranks"));
  const Strings dat =
      split(report("--dry-run --ranks 2 --threads 1", limited).at("hpl_dat").get<std::string>(), '\n');
  EXPECT_THAT(leading_number(dat.at(5)), AllOf(testing::Gt(8000), testing::Lt(14000)));
}

TEST(RunSizing, TimeThatMemoryCannotFillIsFilledWithRepeats) {
  constexpr double kGflops = 1000;
  for (const long seconds : {10, 100, 150, 1000, 8 * 3600, 100 * 3600}) {
    tool::Workload workload{.problem = {51200, 256, 1, 2}};
    tool::fit_to_time(workload, std::chrono::seconds(seconds), kGflops);
    const hpl::DatReading reading = hpl::read_dat(tool::hpl_dat_for(workload.problem, workload.repeats));
    ASSERT_TRUE(reading.dat && reading.netlib_misreads.empty());
    const hpl::Dat& dat = *reading.dat;
    const auto tests = static_cast<double>(dat.sizes.size() * dat.block_sizes.size() * dat.grids.size());
    const double at_dgemm_rate = tests * 2 / 3 * std::pow(dat.sizes[0], 3) / kGflops / 1e9;
    EXPECT_LE(dat.sizes[0], 51200);
    EXPECT_NEAR(at_dgemm_rate / static_cast<double>(seconds), 0.88, 0.1) << seconds;
  }
}

TEST(RunVerdict, TheWordPassedIsNotTakenOnTrust) {
  const auto verdict = [](const std::string& residual) {
    const tool::HplOutput output = tool::judge_hpl_output(
        "- The relative machine precision (eps) is taken to be 1.110223e-16\nWR11C2R4 300 64 1 2 0.01 "
        "1.8e+00\n" +
            (residual.empty() ? "" : "||Ax-b||_oo/(eps*N)= " + residual + " ...... PASSED\n") +
            "End of Tests.\n",
        dat_with("300"));
    EXPECT_EQ(output.fault.empty(), output.tests.at(0).verdict == Verdict::Passed);
    return output.tests[0].verdict;
  };
  EXPECT_EQ(verdict("15.9"), Verdict::Passed);
  EXPECT_EQ(verdict(""), Verdict::Unchecked);
  for (const char* residual : {"16.0", "4.4e+04", "nan", "-nan", "inf"})
    EXPECT_EQ(verdict(residual), Verdict::Failed);
}

}  // namespace
}  // namespace tests
