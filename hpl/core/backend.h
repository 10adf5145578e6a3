// What the LU algorithm asks of a processor. hpl/cpu and hpl/cuda implement it.
//
// Work is queued on one of two lanes. Each lane runs in order; the two run side by side, the panel lane
// first when they compete, and are ordered by marks. An operation that names no lane is on the panel lane.
// Pointers and views are in the back end's memory unless named "host". Operands may be empty.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "hpl/core/generator.h"
#include "hpl/core/matrix_view.h"

namespace hpl {

enum class Lane { kPanel, kUpdate };

/// A point in a lane. The default one has always been passed.
struct Mark {
  Lane lane = Lane::kPanel;
  std::uint64_t serial = 0;
};

/// Something to undo: an allocation to free, a pinned range to release.
using Resource = std::unique_ptr<void, std::function<void(void*)>>;

class Allocator {
 public:
  virtual ~Allocator() = default;
  virtual Resource allocate(std::size_t bytes) = 0;
};

/// Rows of a matrix by number: rows[0], rows[1], ..., or all of them in order if `rows` is null.
struct RowSelection {
  MatrixView matrix;
  const int* rows = nullptr;
};

inline constexpr int kNoRow = -1;

/// The other ranks that hold rows of a panel, when each pivot must be agreed with them.
class PivotPeers {
 public:
  static constexpr int kMostValues = 32;

  virtual ~PivotPeers() = default;

  /// Offers my best row (kNoRow if I have none left). `host_values` is replaced by what the winner offered.
  /// Returns whether that was me.
  virtual bool agree(double magnitude, int row, double* host_values, int count) = 0;
  /// Each of these rows is on one rank and zero on the others. Gives all of them to every rank.
  virtual void share(MatrixView rows) = 0;
};

/// A panel under factorisation. Its rows never move: a pivot row is copied to `top`, and then left out.
struct PanelView {
  MatrixView body;  ///< Column-major, with an even stride; becomes the multipliers.
  MatrixView top;   ///< Row-major and square; becomes L11 and U11.
  int* pivots;      ///< For each column, its pivot's row in `body`, or kNoRow if a peer holds it.
};

/// The results of Backend::sum_lines.
struct LineSums {
  double* products;  ///< A x.
  double* row_magnitudes;
  double* col_magnitudes;
};

struct BackendTraits {
  std::string name;
  std::string device;
  std::string uuid;  ///< Of a GPU. The ranks of a node draw on the same memory if theirs are equal.
  std::string blas;
  int threads = 1;          ///< On the host; 0 if the BLAS decides, and does not tell.
  bool on_host = true;      ///< If so, its memory is the host's, and the caller runs the panel lane itself.
  Index tallest_panel = 0;  ///< In rows on one rank.
  Index warm_up_order = 0;  ///< A solve of this order calls on every part of the libraries.
  void* panel_stream = nullptr;  ///< On a GPU, the panel lane's cudaStream_t.
};

class Emulator;
class PeerMemory;

class Backend : public Allocator {
 public:
  virtual const BackendTraits& traits() const = 0;
  /// The best panel width when a rank's part of the trailing matrix is about `order` squared. Never grows as
  /// `order` shrinks.
  virtual Index panel_width(Index order) const = 0;

  /// What is free now for this rank, when `sharers` ranks draw on the same memory.
  virtual std::size_t available_bytes(int sharers) const = 0;
  /// Makes copies to and from a range of host memory fast and asynchronous.
  virtual Resource pin(void* host, std::size_t bytes) = 0;
  /// Either side may be on the host.
  virtual void copy_bytes(void* to, const void* from, std::size_t bytes) = 0;

  virtual Mark mark(Lane lane) = 0;
  /// Holds back later work on `lane` until `mark` is passed.
  virtual void order_after(Lane lane, Mark mark) = 0;
  /// Blocks the caller until `mark` is passed.
  virtual void wait(Mark mark) = 0;
  /// Lends the calling thread, which has nothing to do, to a little of the queued work.
  virtual void lend_thread() = 0;
  void finish(Lane lane) { wait(mark(lane)); }

  /// Has the lane note the time when it gets here.
  virtual void note_time(Lane lane) = 0;
  /// Waits for the lane. Returns the times that it has noted since the last call, in seconds from any origin.
  virtual std::vector<double> take_times(Lane lane) = 0;

  /// Fills a row-major matrix.
  virtual void generate(MatrixView to, GeneratedMatrix from) = 0;
  /// For the check of a solution, so it must not call the BLAS that found the solution.
  virtual void sum_lines(GeneratedMatrix a, const double* x, LineSums sums) = 0;

  /// The layouts may differ.
  virtual void copy(Lane lane, MatrixView to, MatrixView from) = 0;
  /// Copies `count` rows, skipping each pair in which either is kNoRow. No row is both read and written.
  virtual void copy_rows(Lane lane, RowSelection to, RowSelection from, Index count) = 0;
  /// Copies each pivot row of `from` to `to`, and puts its filler in its place. Both are row-major.
  virtual void take_pivot_rows(Lane lane, MatrixView to, MatrixView from, const int* pivots,
                               const int* fillers) = 0;
  /// See hpl/core/fillers.h.
  virtual void find_fillers(const int* pivots, int* fillers, Index count) = 0;

  /// The most columns that factor_leaf takes at once. With peers, it is the same for any `rows`.
  virtual Index leaf_width(Index rows, bool with_peers) const = 0;
  /// Eliminates `cols` with partial pivoting; the columns before them are done. Each pivot row is copied to
  /// `top` at the panel's full width, or zeros are if a peer holds it. `peers` may be null.
  virtual void factor_leaf(PanelView panel, Range cols, PivotPeers* peers) = 0;

  /// C -= A B.
  virtual void subtract_product(Lane lane, MatrixView a, MatrixView b, MatrixView c) = 0;
  /// X = L^-1 B for a unit lower triangle; all row-major. B is destroyed, and X may be B.
  virtual void solve_lower(Lane lane, MatrixView l, MatrixView b, MatrixView x) = 0;
  /// y -= A x, for a row-major A.
  virtual void subtract_vector_product(MatrixView a, const double* x, double* y) = 0;
  /// x = U^-1 x, for a row-major upper triangle.
  virtual void solve_upper(MatrixView u, double* x) = 0;

  /// It works on this back end's lanes, and must not outlive it. Throws if the processor cannot emulate.
  virtual std::unique_ptr<Emulator> make_emulator() = 0;
  /// Throws if other processes cannot map this back end's memory.
  virtual std::unique_ptr<PeerMemory> make_peer_memory() = 0;
};

}  // namespace hpl
