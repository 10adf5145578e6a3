// Gives each node a rectangle of the process grid, so that less of the traffic leaves the node.
//
// Panels travel along process rows, and pivot rows along process columns. A node that holds p x q ranks of a
// P x Q grid takes in about (p / P + q / Q) N^2 / 2 values from other nodes, less a part that is the same for
// every shape. netlib's order gives it a single row or column.

#pragma once

#include <optional>
#include <vector>

#include "hpl/dat/hpl_dat.h"

namespace hpl {

// `nodes` has a number for each rank of the grid, which is equal for the ranks of one node.

/// The shape with the least traffic. There is none on a single node, or if the nodes differ in size.
std::optional<GridShape> best_node_grid(const std::vector<int>& nodes, GridShape grid);

/// Throws if the nodes cannot tile the grid in that shape.
void check_node_grid(const std::vector<int>& nodes, GridShape grid, GridShape node_grid);

/// The number of the place that `rank` takes. `order` numbers the places of the grid, the rectangles, and the
/// places within each. Rank 0 keeps place 0.
int place_in_grid(const std::vector<int>& nodes, GridShape grid, GridShape node_grid, RankOrder order,
                  int rank);

}  // namespace hpl
