// Each back end's operations against textbook loops.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "hpl/core/buffer.h"
#include "hpl/core/fillers.h"
#include "tests/solver/backends.h"
#include "tests/solver/mirrored.h"
#include "tests/solver/yielding_peer.h"

namespace hpl {
namespace {

/// `count` different rows out of `rows`.
std::vector<int> random_rows(int rows, int count) {
  std::vector<int> all(static_cast<std::size_t>(rows));
  std::iota(all.begin(), all.end(), 0);
  std::shuffle(all.begin(), all.end(), std::mt19937(rows));
  return {all.begin(), all.begin() + count};
}

class BackendTest : public OnEachBackend {
 protected:
  /// Factors one leaf of `body`, and returns its pivots.
  std::vector<int> factor_leaf(MatrixView body, MatrixView top, PivotPeers* peers = nullptr) {
    const Buffer<int> pivots(backend(), body.cols);
    backend().factor_leaf({body, top, pivots.data()}, {0, body.cols}, peers);
    return download(backend(), pivots.data(), body.cols);
  }

  void expect_textbook_pivots(const std::vector<Index>& heights, PivotPeers* peers);
};

void BackendTest::expect_textbook_pivots(const std::vector<Index>& heights, PivotPeers* peers) {
  for (const Index rows : heights) {
    if (rows > backend().traits().tallest_panel) continue;
    const Index widest = std::min(rows, backend().leaf_width(rows, peers != nullptr));
    for (const Index cols : {widest, divide_up(widest * 5, 9)}) {
      SCOPED_TRACE(testing::Message() << rows << " x " << cols);
      Mirrored body(backend(), rows, cols, Layout::kColumnMajor, 1);
      Mirrored top(backend(), cols, cols, Layout::kRowMajor, 2);
      const MatrixView factored = body.on_backend();
      const std::vector<int> pivots = factor_leaf(factored, top.on_backend(), peers);

      std::vector<Index> live(static_cast<std::size_t>(rows));
      std::iota(live.begin(), live.end(), 0);
      for (Index k = 0; k < cols; ++k) {
        const auto best = std::max_element(live.begin(), live.end(), [&](Index a, Index b) {
          return std::fabs(body(a, k)) < std::fabs(body(b, k));
        });
        ASSERT_EQ(pivots[k], *best) << "column " << k;
        live.erase(best);
        for (Index j = 0; j < cols; ++j) top(k, j) = body(pivots[k], j);
        for (const Index i : live) body(i, k) /= top(k, k);
        for (Index j = k + 1; j < cols; ++j) {
          for (const Index i : live) body(i, j) -= body(i, k) * top(k, j);
        }
      }
      EXPECT_LT(top.difference(), 1e-10);
      const std::vector<double> multipliers = body.fetch();
      Index wrong = 0;
      for (Index j = 0; j < cols; ++j) {
        for (const Index i : live)
          wrong += !(std::fabs(multipliers[factored.offset(i, j)] - body(i, j)) < 1e-10);
      }
      EXPECT_EQ(wrong, 0);
    }
  }
}

TEST_P(BackendTest, LeafChoosesExactlyTheTextbookPivots) {
  // The heights reach every shape of the GPU's kernel: small and large clusters, and each strip width.
  expect_textbook_pivots({1, 2, 33, 129, 2049, 4097, 8192, 8193, 20001, 70001, 140001, 280001}, nullptr);
}

TEST_P(BackendTest, LeafWithPeersChoosesThemToo) {
  YieldingPeer peer;
  expect_textbook_pivots({1, 2, 33, 2049, 20001, 70001, 530001}, &peer);
}

/// Another rank, which holds the pivot of every second column: a row of the identity, scaled to win.
class AlternatingPeer final : public PivotPeers {
 public:
  static constexpr double kPivot = 0x1p200;

  bool agree(double magnitude, int /*row*/, double* host_values, int count) override {
    EXPECT_EQ(magnitude, std::fabs(host_values[0]));
    if (rounds_++ % 2 == 0) return true;
    std::fill_n(host_values, count, 0);
    host_values[0] = kPivot;
    return false;
  }
  void share(MatrixView /*rows*/) override {}

 private:
  int rounds_ = 0;
};

TEST_P(BackendTest, LeafYieldsToAPeersPivots) {
  for (const Index rows : {100, 20001, 70001}) {
    if (rows > backend().traits().tallest_panel) continue;
    // The peer's pivots eliminate nothing, so mine are those of the even columns alone.
    const Index cols = backend().leaf_width(rows, true);
    Mirrored body(backend(), rows, cols, Layout::kColumnMajor, 1);
    Mirrored even(backend(), rows, cols / 2, Layout::kColumnMajor, 1);
    Mirrored top(backend(), cols, cols, Layout::kRowMajor, 2);
    for (Index j = 0; j < cols / 2; ++j) std::copy_n(&body(0, 2 * j), rows, &even(0, j));
    const std::vector<int> alone =
        factor_leaf(even.on_backend(), top.on_backend().block({0, cols / 2}, {0, cols / 2}));
    AlternatingPeer peer;
    const MatrixView shared_top = top.on_backend();
    const std::vector<int> pivots = factor_leaf(body.on_backend(), shared_top, &peer);

    const std::vector<double> values = top.fetch();
    for (Index k = 0; k < cols; ++k) {
      EXPECT_EQ(pivots[k], k % 2 == 0 ? alone[k / 2] : kNoRow) << rows << " rows, column " << k;
      const double* const row = &values[shared_top.offset(k, 0)];
      EXPECT_EQ(std::count(row, row + cols, 0.0), k % 2 == 0 ? 0 : cols) << rows << " rows, column " << k;
    }
  }
}

TEST_P(BackendTest, LeafTellsApartMagnitudesThatDifferInTheLastBit) {
  for (const int winner : {0, 1, 77, 2999}) {
    Mirrored body(backend(), 3000, 1, Layout::kColumnMajor, 1);
    Mirrored top(backend(), 1, 1, Layout::kRowMajor, 2);
    for (Index i = 0; i < 3000; ++i) body(i, 0) = 1;
    body(winner, 0) = -std::nextafter(1.0, 2.0);
    EXPECT_EQ(factor_leaf(body.on_backend(), top.on_backend()), std::vector<int>{winner});
  }
}

TEST_P(BackendTest, LeafNeverRepeatsAPivotEvenIfSingular) {
  for (const double value : {0.0, 1.0, static_cast<double>(NAN)}) {
    const Index rows = 600;
    const Index cols = backend().leaf_width(rows, false);
    Mirrored body(backend(), rows, cols, Layout::kColumnMajor, 1);
    Mirrored top(backend(), cols, cols, Layout::kRowMajor, 2);
    for (Index j = 0; j < cols; ++j) std::fill_n(&body(0, j), rows, value);
    const std::vector<int> pivots = factor_leaf(body.on_backend(), top.on_backend());
    const std::set<int> distinct(pivots.begin(), pivots.end());
    EXPECT_EQ(distinct.size(), pivots.size()) << value;
    EXPECT_GE(*distinct.begin(), 0);
    EXPECT_LT(*distinct.rbegin(), rows);
  }
}

TEST_P(BackendTest, FillersAndPivotRowsMakeAPermutation) {
  for (const auto& [rows, count] : {std::pair{1, 1}, {40, 40}, {50, 33}, {3000, 2048}}) {
    const std::vector<int> pivots = random_rows(rows, count);
    std::vector<int> fillers(pivots.size());
    find_fillers(pivots.data(), fillers.data(), count);
    const Buffer<int> pivot_list(backend(), pivots);
    const Buffer<int> filler_list(backend(), count);
    backend().find_fillers(pivot_list.data(), filler_list.data(), count);
    ASSERT_EQ(download(backend(), filler_list.data(), count), fillers);

    constexpr Index kCols = 1700;
    Mirrored a(backend(), rows, kCols, Layout::kRowMajor, 1);
    Mirrored taken(backend(), count, kCols, Layout::kRowMajor, 2);
    backend().take_pivot_rows(Lane::kUpdate, taken.on_backend(), a.on_backend(), pivot_list.data(),
                              filler_list.data());
    std::multiset<double> unseen;
    for (Index i = 0; i < rows; ++i) unseen.insert(a(i, 0));
    for (Index i = 0; i < count; ++i) {
      std::copy_n(&a(pivots[i], 0), kCols, &taken(i, 0));
      if (fillers[i] != kNoRow) std::copy_n(&a(fillers[i], 0), kCols, &a(pivots[i], 0));
    }
    EXPECT_EQ(taken.difference(), 0);
    EXPECT_EQ(a.difference(), 0);
    for (Index i = 0; i < rows; ++i) unseen.erase(i < count ? taken(i, 0) : a(i, 0));
    EXPECT_TRUE(unseen.empty());
  }
}

TEST_P(BackendTest, CopiesBetweenAllLayouts) {
  constexpr Index kRows = 403;
  constexpr Index kCols = 70;
  std::vector<int> rows = random_rows(kRows, 300);
  rows[5] = kNoRow;
  const Buffer<int> list(backend(), rows);
  for (const Layout from_layout : {Layout::kRowMajor, Layout::kColumnMajor}) {
    for (const Layout to_layout : {Layout::kRowMajor, Layout::kColumnMajor}) {
      Mirrored from(backend(), kRows, kCols, from_layout, 1);
      Mirrored whole(backend(), kRows, kCols, to_layout, 2);
      Mirrored picked(backend(), kRows, kCols, to_layout, 3);
      const MatrixView source = from.on_backend();
      backend().copy(Lane::kUpdate, whole.on_backend(), source);
      backend().copy_rows(Lane::kPanel, {picked.on_backend()}, {source, list.data()}, 300);
      for (Index j = 0; j < kCols; ++j) {
        for (Index i = 0; i < kRows; ++i) whole(i, j) = from(i, j);
        for (Index i = 0; i < 300; ++i) picked(i, j) = rows[i] == kNoRow ? picked(i, j) : from(rows[i], j);
      }
      EXPECT_EQ(whole.difference(), 0);
      EXPECT_EQ(picked.difference(), 0);
    }
  }
}

TEST_P(BackendTest, SolvesWithAUnitLowerTriangle) {
  for (const auto& [order, cols] :
       {std::pair<Index, Index>{1, 1}, {31, 9}, {128, 130}, {300, 77}, {150, 4500}}) {
    SCOPED_TRACE(testing::Message() << order << " x " << cols);
    Mirrored l(backend(), order, order, Layout::kRowMajor, 1);
    Mirrored b(backend(), order, cols, Layout::kRowMajor, 2);
    Mirrored x(backend(), order, cols, Layout::kRowMajor, 3);
    const MatrixView triangle = l.on_backend();
    backend().solve_lower(Lane::kUpdate, triangle, b.on_backend(), x.on_backend());
    backend().finish(Lane::kUpdate);
    const MatrixView in_place = b.on_backend();
    backend().solve_lower(Lane::kPanel, triangle, in_place, in_place);

    double largest = 0;
    for (Index i = 0; i < order; ++i) {
      for (Index j = 0; j < cols; ++j) {
        for (Index k = 0; k < i; ++k) b(i, j) -= l(i, k) * b(k, j);
        x(i, j) = b(i, j);
        largest = std::max(largest, std::fabs(x(i, j)));
      }
    }
    EXPECT_LT(x.difference(), 1e-12 * largest);
    EXPECT_LT(b.difference(), 1e-12 * largest);
  }
}

TEST_P(BackendTest, LanesAreOrderedByMarks) {
  constexpr Index kOrder = 900;
  constexpr Index kDepth = 8;
  Mirrored a(backend(), kOrder, kDepth, Layout::kColumnMajor, 1);
  Mirrored b(backend(), kDepth, kOrder, Layout::kRowMajor, 2);
  Mirrored c(backend(), kOrder, kOrder, Layout::kRowMajor, 3);
  Mirrored seen(backend(), kOrder, kOrder, Layout::kColumnMajor, 4);
  const MatrixView views[] = {a.on_backend(), b.on_backend(), c.on_backend(), seen.on_backend()};
  constexpr int kRepeats = 20;
  for (int i = 0; i < kRepeats; ++i) backend().subtract_product(Lane::kUpdate, views[0], views[1], views[2]);
  backend().order_after(Lane::kPanel, backend().mark(Lane::kUpdate));
  backend().copy(Lane::kPanel, views[3], views[2]);

  for (Index i = 0; i < kOrder; ++i) {
    for (Index j = 0; j < kOrder; ++j) {
      seen(i, j) = c(i, j);
      for (Index k = 0; k < kDepth; ++k) seen(i, j) -= kRepeats * a(i, k) * b(k, j);
    }
  }
  EXPECT_LT(seen.difference(), 1e-12);
}

TEST_P(BackendTest, EachLaneKeepsItsOwnTimesInOrder) {
  Mirrored a(backend(), 300, 300, Layout::kRowMajor, 1);
  Mirrored b(backend(), 300, 300, Layout::kRowMajor, 2);
  const MatrixView views[] = {a.on_backend(), b.on_backend()};
  backend().note_time(Lane::kPanel);
  backend().note_time(Lane::kUpdate);
  backend().copy(Lane::kUpdate, views[0], views[1]);
  backend().note_time(Lane::kUpdate);
  const std::vector<double> times = backend().take_times(Lane::kUpdate);
  ASSERT_EQ(times.size(), 2U);
  EXPECT_LT(times[0], times[1]);
  EXPECT_EQ(backend().take_times(Lane::kUpdate).size(), 0U);
  EXPECT_EQ(backend().take_times(Lane::kPanel).size(), 1U);
}

INSTANTIATE_TEST_SUITE_P(On, BackendTest, OnEachBackend::names(), OnEachBackend::name);

}  // namespace
}  // namespace hpl
