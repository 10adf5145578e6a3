#include "hpl/comm/node_grid.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "hpl/comm/grid.h"
#include "hpl/core/format.h"

namespace hpl {
namespace {

/// 0 if the nodes differ.
int ranks_on_each(const std::vector<int>& nodes) {
  std::map<int, int> sizes;
  for (const int node : nodes) ++sizes[node];
  const int first = sizes.begin()->second;
  return std::all_of(sizes.begin(), sizes.end(), [&](const auto& node) { return node.second == first; })
             ? first
             : 0;
}

bool tiles(GridShape part, GridShape grid) { return grid.p % part.p == 0 && grid.q % part.q == 0; }

}  // namespace

std::optional<GridShape> best_node_grid(const std::vector<int>& nodes, GridShape grid) {
  const int size = ranks_on_each(nodes);
  if (size == grid.p * grid.q) return {};
  const auto traffic = [&](GridShape part) { return part.p * grid.q + part.q * grid.p; };
  std::optional<GridShape> best;
  // Of two equal shapes the taller wins, because the search for each pivot runs down a column too.
  for (int p = size; p >= 1; --p) {
    const GridShape part{p, size / p};
    if (size % p == 0 && tiles(part, grid) && (!best || traffic(part) < traffic(*best))) best = part;
  }
  return best;
}

void check_node_grid(const std::vector<int>& nodes, GridShape grid, GridShape node_grid) {
  const std::string option = format("--node-grid=%dx%d", node_grid.p, node_grid.q);
  if (!tiles(node_grid, grid))
    throw std::runtime_error(format("%s does not divide the %d x %d grid", option.c_str(), grid.p, grid.q));
  if (ranks_on_each(nodes) != node_grid.p * node_grid.q) {
    throw std::runtime_error(format("%s needs %d ranks of the %d x %d grid on every node", option.c_str(),
                                    node_grid.p * node_grid.q, grid.p, grid.q));
  }
}

int place_in_grid(const std::vector<int>& nodes, GridShape grid, GridShape node_grid, RankOrder order,
                  int rank) {
  std::map<int, int> numbers;  // The nodes are numbered as they first appear.
  for (const int node : nodes) numbers.emplace(node, static_cast<int>(numbers.size()));
  const auto rank_on_node = static_cast<int>(std::count(nodes.begin(), nodes.begin() + rank, nodes[rank]));
  const Position outer =
      position_of(numbers[nodes[rank]], {grid.p / node_grid.p, grid.q / node_grid.q}, order);
  const Position inner = position_of(rank_on_node, node_grid, order);
  const int row = outer.row * node_grid.p + inner.row;
  const int col = outer.col * node_grid.q + inner.col;
  return order == RankOrder::kRowMajor ? row * grid.q + col : row + col * grid.p;
}

}  // namespace hpl
