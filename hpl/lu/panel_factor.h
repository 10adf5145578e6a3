// Factors a panel with partial pivoting, across the ranks of the process column that holds it.

#pragma once

#include "hpl/comm/transport.h"
#include "hpl/lu/panel.h"
#include "hpl/lu/row_exchange.h"

namespace hpl {

class PanelFactor {
 public:
  PanelFactor(const System& system, const Footprint& footprint, Transport& column, RowExchange& exchange);

  /// On the panel lane. Leaves L11 and U11 in the top on every rank, and each rank's multipliers in its body,
  /// with the interchanges made.
  void factor(Panel& panel);

 private:
  void factor_alone(Panel& panel, MatrixView body);
  void factor_distributed(Panel& panel);
  void factor_gathered(Panel& panel);

  const System& system_;
  Transport& column_;
  RowExchange& exchange_;
  Buffer<double> gathered_;
  Buffer<int> global_rows_;
};

}  // namespace hpl
