#include "hpl/cpu/cpu_backend.h"

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <new>
#include <stdexcept>
#include <utility>

#include "hpl/core/emulator.h"
#include "hpl/core/fillers.h"
#include "hpl/core/memory_limit.h"
#include "hpl/core/peer_memory.h"
#include "hpl/cpu/blas.h"
#include "hpl/cpu/host.h"
#include "hpl/cpu/kernels.h"
#include "hpl/cpu/scheduler.h"

namespace hpl {
namespace {

/// The grain of a side that must stay whole.
constexpr Index kUncut = std::numeric_limits<int>::max();
/// A multiple of the register tiles of common matrix kernels, and long enough to be worth a hand-over.
constexpr Index kGrain = 192;

Tile tile_of(MatrixView a) { return {{0, a.rows}, {0, a.cols}}; }

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int ranks_on_node)
      : threads_(std::clamp(host::processor_count() / ranks_on_node, 1, blas_threads_.count())),
        scheduler_(threads_, [this] { blas_threads_.confine_this_thread(); }) {
    traits_.name = "cpu";
    traits_.device = host::processor_name();
    traits_.blas = blas::name();
    traits_.threads = blas_threads_.borrowed() ? threads_ : 0;
    traits_.tallest_panel = std::numeric_limits<int>::max();
    traits_.warm_up_order = 1024;
  }

  const BackendTraits& traits() const override { return traits_; }

  Index panel_width(Index order) const override {
    return order > 5000 ? 384 : order > 2500 ? 256 : order > 1000 ? 128 : 64;
  }

  std::size_t available_bytes(int sharers) const override {
    // A thread's first calls map a buffer of the BLAS and an arena of malloc. Little of either is ever
    // touched, but all of it counts against the limits of a process.
    const auto reserve = static_cast<std::uint64_t>(threads_) * (std::uint64_t{256} << 20);
    MemoryLimit limit = memory_limit();
    limit.process_bytes -= std::min(limit.process_bytes, reserve);
    return limit.bytes_for_each_of(sharers);
  }

  Resource allocate(std::size_t bytes) override {
    bytes = std::max<std::size_t>(bytes, 1);
    void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, bytes, MADV_HUGEPAGE);  // Only advice: a column of a large matrix has a page to each row.
    // The pages are claimed now, as they are on a GPU, and by the threads that will use them.
    constexpr Index kPage = 4096;
    const Tile pages{{0, divide_up(static_cast<Index>(bytes), kPage)}, {0, 1}};
    submit(Lane::kPanel, pages, 512, kUncut, [memory](Tile tile) {
      for (Index page = tile.rows.begin; page < tile.rows.end; ++page)
        static_cast<char*>(memory)[page * kPage] = 0;
    });
    return {memory, [bytes](void* address) { munmap(address, bytes); }};
  }

  Resource pin(void* /*host*/, std::size_t /*bytes*/) override { return {}; }

  void copy_bytes(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  Mark mark(Lane lane) override { return scheduler_.mark(lane); }
  void order_after(Lane lane, Mark mark) override {
    if (lane != mark.lane) wait(mark);
  }
  void wait(Mark mark) override { scheduler_.wait(mark); }
  void lend_thread() override { scheduler_.run_a_little(); }

  void note_time(Lane lane) override {
    submit(lane, {{0, 1}, {0, 1}}, kUncut, kUncut, [&times = times_[static_cast<int>(lane)]](Tile) {
      times.push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count());
    });
  }
  std::vector<double> take_times(Lane lane) override {
    finish(lane);
    return std::exchange(times_[static_cast<int>(lane)], {});
  }

  void generate(MatrixView to, GeneratedMatrix from) override {
    submit(Lane::kPanel, tile_of(to), kGrain, kUncut, [=](Tile tile) {
      for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
        double* const row = &to(i, 0);
        for (Index j = 0; j < to.cols; ++j) row[j] = from(i, j);
      }
    });
  }

  void sum_lines(GeneratedMatrix a, const double* x, LineSums sums) override {
    submit(Lane::kPanel, {{0, a.rows}, {0, 1}}, kGrain, kUncut, [=](Tile tile) {
      for (Index i = tile.rows.begin; i < tile.rows.end; ++i) {
        double product = 0;
        double magnitude = 0;
        for (Index j = 0; j < a.cols; ++j) {
          const double entry = a(i, j);
          product += entry * x[j];
          magnitude += std::fabs(entry);
        }
        sums.products[i] = product;
        sums.row_magnitudes[i] = magnitude;
      }
    });
    submit(Lane::kPanel, {{0, 1}, {0, a.cols}}, kUncut, kGrain, [=](Tile tile) {
      for (Index j = tile.cols.begin; j < tile.cols.end; ++j) {
        double magnitude = 0;
        for (Index i = 0; i < a.rows; ++i) magnitude += std::fabs(a(i, j));
        sums.col_magnitudes[j] = magnitude;
      }
    });
  }

  void copy(Lane lane, MatrixView to, MatrixView from) override {
    submit(lane, tile_of(from), kGrain, kUncut,
           [=](Tile tile) { cpu::copy(to.row_block(tile.rows), from.row_block(tile.rows)); });
  }

  void copy_rows(Lane lane, RowSelection to, RowSelection from, Index count) override {
    submit(lane, {{0, count}, {0, from.matrix.cols}}, kUncut, 4 * kGrain, [=](Tile tile) {
      cpu::copy_rows({to.matrix.col_block(tile.cols), to.rows}, {from.matrix.col_block(tile.cols), from.rows},
                     count);
    });
  }

  void take_pivot_rows(Lane lane, MatrixView to, MatrixView from, const int* pivots,
                       const int* fillers) override {
    submit(lane, tile_of(to), kUncut, 4 * kGrain, [=](Tile tile) {
      const MatrixView source = from.col_block(tile.cols);
      for (Index i = 0; i < to.rows; ++i) {
        cpu::copy_rows({to.block({i, i + 1}, tile.cols)}, {source, pivots + i}, 1);
        cpu::copy_rows({source, pivots + i}, {source, fillers + i}, 1);
      }
    });
  }

  void find_fillers(const int* pivots, int* fillers, Index count) override {
    hpl::find_fillers(pivots, fillers, count);
  }

  Index leaf_width(Index /*rows*/, bool /*with_peers*/) const override { return cpu::kLeafWidth; }
  void factor_leaf(PanelView panel, Range cols, PivotPeers* peers) override {
    cpu::factor_leaf(panel, cols, peers);
  }

  void subtract_product(Lane lane, MatrixView a, MatrixView b, MatrixView c) override {
    // A thin product gets more rows to a tile, to keep each worth a hand-over.
    const Index row_grain = kGrain * divide_up(kGrain * kGrain / 4, std::max<Index>(1, b.rows * b.cols));
    submit(lane, tile_of(c), row_grain, kGrain, [=](Tile tile) {
      blas::multiply(-1, a.row_block(tile.rows), b.col_block(tile.cols), 1, c.block(tile.rows, tile.cols));
    });
  }

  void solve_lower(Lane lane, MatrixView l, MatrixView b, MatrixView x) override {
    submit(lane, tile_of(b), kUncut, kGrain, [=](Tile tile) {
      // A strip at a time, so that it stays in cache through every level of the recursion.
      constexpr Index kStrip = 2 * kGrain;
      for (Index start = tile.cols.begin; start < tile.cols.end; start += kStrip) {
        const Range strip{start, std::min(start + kStrip, tile.cols.end)};
        cpu::solve_lower(l, b.col_block(strip), x.col_block(strip));
      }
    });
  }

  void subtract_vector_product(MatrixView a, const double* x, double* y) override {
    submit(Lane::kPanel, tile_of(a), kGrain, kUncut,
           [=](Tile tile) { blas::subtract_vector_product(a.row_block(tile.rows), x, y + tile.rows.begin); });
  }

  void solve_upper(MatrixView u, double* x) override {
    if (!u.empty()) blas::solve_upper(u, x);
  }

  std::unique_ptr<Emulator> make_emulator() override {
    throw std::runtime_error("--fp64=emulated needs the CUDA back end; a CPU's own FP64 is faster");
  }
  std::unique_ptr<PeerMemory> make_peer_memory() override {
    throw std::runtime_error("it needs the CUDA back end");
  }

 private:
  void submit(Lane lane, Tile whole, Index row_grain, Index col_grain, std::function<void(Tile)> run) {
    scheduler_.submit(lane, {whole, row_grain, col_grain, std::move(run)});
  }

  blas::BorrowedThreads blas_threads_;
  int threads_;
  std::vector<double> times_[2];  ///< For each lane.
  Scheduler scheduler_;
  BackendTraits traits_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(int ranks_on_node) {
  return std::make_unique<CpuBackend>(ranks_on_node);
}

}  // namespace hpl
