// What a panel costs a GPU when its pivots are agreed with other ranks, for scripts/solver-model.
//
//   panel_cost ROWS WIDTH MICROSECONDS
//
// The other ranks take that long to answer. Prints, in seconds: the panel's time on an idle GPU, its time
// beside a trailing update, and how much longer that update takes for it.

#include <cstdio>
#include <string>

#include "hpl/core/panel_recursion.h"
#include "hpl/cuda/cuda_backend.h"
#include "tests/solver/measuring.h"
#include "tests/solver/yielding_peer.h"

namespace hpl {
namespace {

void measure(Index rows, Index width, std::chrono::microseconds delay) {
  constexpr Index kUpdatedOrder = 32768;
  const std::unique_ptr<Backend> backend = make_cuda_backend(0);
  const RandomMatrix original(*backend, rows, width);
  const RandomMatrix body(*backend, width, rows);
  const RandomMatrix top(*backend, width, width);
  const RandomMatrix factor(*backend, width, kUpdatedOrder);
  const RandomMatrix trailing(*backend, kUpdatedOrder, kUpdatedOrder);
  const Buffer<int> pivots(*backend, width);
  YieldingPeer peer(delay);

  const auto factor_panel = [&] {
    const PanelView panel{body.view().transposed(), top.view(), pivots.data()};
    backend->copy(Lane::kPanel, panel.body, original.view());
    factor_by_halves(*backend, panel, {0, width}, &peer);
    backend->finish(Lane::kPanel);
  };
  const auto update_beside = [&](const std::function<void()>& work) {
    constexpr int kProducts = 8;  // They outlast the panels.
    for (int i = 0; i < kProducts; ++i) {
      backend->subtract_product(Lane::kUpdate, factor.view().transposed(), factor.view(), trailing.view());
    }
    work();
    backend->finish(Lane::kUpdate);
  };

  factor_panel();
  const double alone = seconds_for(factor_panel);
  for (int i = 0; i < 3; ++i) update_beside([] {});  // Until the power limit has set the clock.
  constexpr int kPanels = 4;
  double beside = 0;
  const double before = seconds_for([&] { update_beside([] {}); });
  const double both = seconds_for([&] {
    update_beside([&] {
      for (int i = 0; i < kPanels; ++i) beside += seconds_for(factor_panel);
    });
  });
  const double after = seconds_for([&] { update_beside([] {}); });
  std::printf("%.5f %.5f %.5f\n", alone, beside / kPanels, (both - (before + after) / 2) / kPanels);
}

}  // namespace
}  // namespace hpl

int main(int argc, char** argv) {
  try {
    if (argc != 4) throw std::runtime_error("expected ROWS WIDTH MICROSECONDS");
    hpl::measure(hpl::round_up(std::stoll(argv[1]), 16), std::stoll(argv[2]),
                 std::chrono::microseconds(std::stoll(argv[3])));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "panel_cost: %s\n", error.what());
    return 1;
  }
}
