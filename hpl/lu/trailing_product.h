// A22 -= L21 U12, in the arithmetic that the plan gives each panel.

#pragma once

#include "hpl/core/buffer.h"
#include "hpl/core/emulator.h"
#include "hpl/lu/panel.h"
#include "hpl/lu/row_exchange.h"

namespace hpl {

class TrailingProduct {
 public:
  TrailingProduct(const System& system, const Footprint& footprint, Emulator* emulator,
                  const RowExchange& exchange)
      : backend_(system.backend),
        emulator_(emulator),
        plan_(system.plan.emulation),
        memory_(system.memory, footprint.emulation) {
    const auto workspace = [](double* data, Index values) {
      return Workspace{reinterpret_cast<std::byte*>(data), bytes_of<double>(values)};
    };
    // The panel lane's products are only one panel wide.
    const Index quarter = round_up(footprint.emulation / 4, Workspace::kAlignment);
    panel_lane_ = workspace(memory_.data(), quarter);
    update_lane_ = plan_.serial ? workspace(exchange.pivot_row_buffer(), footprint.pivot_rows)
                                : workspace(memory_.data() + quarter, footprint.emulation - quarter);
  }

  void subtract(Lane lane, const Panel& panel, MatrixView u, MatrixView trailing) const {
    const int moduli = plan_.moduli_for(panel.cols);
    if (moduli == 0) return backend_.subtract_product(lane, panel.lower(), u, trailing);
    emulator_->subtract_product(lane, panel.lower(), u, trailing, moduli,
                                lane == Lane::kPanel ? panel_lane_ : update_lane_);
  }

 private:
  Backend& backend_;
  Emulator* emulator_;
  const EmulationPlan& plan_;
  Buffer<double> memory_;
  Workspace panel_lane_;
  Workspace update_lane_;
};

}  // namespace hpl
