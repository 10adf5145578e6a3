"""A model of xhpl on many GPUs, fed with measurements of one. docs/solver-design.md explains its terms.

`scripts/solver-benchmark model` measures and predicts. `python3 scripts/solver_model.py <FILE` predicts again from
the line of JSON that it printed.
"""

import json
import math
import sys
from collections import namedtuple

from solver_support import row, table

WIDTH = 2048
LEAF_WIDTH = 32
MEASURED_DELAY_MICROSECONDS = 10

# Everything from here to CLUSTERS is assumed, not measured.
NCCL_SHARE_OF_GPU = 16 / 132  # While it transfers.
PIPELINE_COST = 1.25  # Of a broadcast, over the time of one hop.
# Bytes a second for each rank; seconds for one round of a pivot's messages, and for the sum after each leaf.
Cluster = namedtuple("Cluster", "p q order bandwidth round_latency sum_latency")
CLUSTERS = [Cluster(2, 4, 270_000, 200e9, 2e-6, 50e-6), Cluster(2, 4, 270_000, 25e9, 2e-6, 100e-6),
            Cluster(32, 32, 3_000_000, 50e9, 4e-6, 300e-6), Cluster(32, 32, 3_000_000, 25e9, 4e-6, 300e-6)]


def values_along_row(order, p, q):
    """What the average rank receives in a whole solve."""
    return order**2 / (2 * p) * (1 - 1 / q)


def values_along_column(order, p, q):
    return order**2 / (2 * q) * column_traffic(p)


def column_traffic(p):
    """Values received for each value of U: all but the rank's own stripe, the pivot rows of that, and displaced rows."""
    return (1 - 1 / p) * (1 + 2 / p)


def interpolate(points, x):
    (x0, y0), (x1, y1) = next((pair for pair in zip(points, points[1:]) if x <= pair[1][0]), points[-2:])
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def step_seconds(measured, cluster, blocks_left):
    p, q, w = cluster.p, cluster.q, WIDTH
    rows, cols = w * math.ceil(blocks_left / p), w * math.ceil(blocks_left / q)  # On the busiest rank.
    per_value_of_u = {phase: seconds / (measured["order"] ** 2 / 2) for phase, seconds in measured["phases"].items()}
    passes_over_u = 1 if p == 1 else 2

    def pivot_row_work(width):
        return w * width * (per_value_of_u["triangular_solve"] / p + per_value_of_u["row_exchange"] * passes_over_u)

    def product(width):
        return 2 * rows * width * w / measured["dgemm"]

    broadcast = PIPELINE_COST * 8 * w * rows / cluster.bandwidth if q > 1 else 0
    transfers = broadcast + 8 * w * cols * column_traffic(p) / cluster.bandwidth
    latency = w * (math.ceil(math.log2(p)) * cluster.round_latency - MEASURED_DELAY_MICROSECONDS * 1e-6)
    latency += w / LEAF_WIDTH * cluster.sum_latency
    panel = interpolate([(height, beside) for height, _, beside, _ in measured["panels"]], rows)
    lost_to_panel = interpolate([(height, lost) for height, _, _, lost in measured["panels"]], rows)
    lost_to_panel *= (panel + latency) / panel

    gpu_is_busy = product(cols) + pivot_row_work(cols) + lost_to_panel / q + NCCL_SHARE_OF_GPU * transfers
    next_panel_is_ready = product(w) + pivot_row_work(cols) + panel + latency + transfers
    return max(gpu_is_busy, next_panel_is_ready)


def rate(measured, cluster):
    blocks = cluster.order / WIDTH
    seconds = sum(step_seconds(measured, cluster, blocks - done) for done in range(1, math.ceil(blocks)))
    seconds += step_seconds(measured, cluster, 0)  # For the first panel, which nothing hides.
    seconds += measured["phases"]["back_substitution"] * cluster.order / measured["order"]
    return 2 / 3 * cluster.order**3 / seconds


def report(measured):
    table("rows of a panel", "alone, ms", "beside an update, ms", "lost by the update, ms")
    for rows, *seconds in measured["panels"]:
        row(rows, *(f"{1000 * value:.0f}" for value in seconds))
    alone = rate(measured, Cluster(1, 1, measured["order"], math.inf, 0, 0))
    print(f"\nOne GPU at N = {measured['order']}: measured {measured['rate'] / 1e12:.1f} TFLOP/s, model {alone / 1e12:.1f}")

    table("GPUs", "grid", "N", "received by a rank, GB", "assumed GB/s", "model, PFLOP/s", "share of one GPU's rate")
    for cluster in CLUSTERS:
        p, q, order = cluster[:3]
        received = 8 * (values_along_row(order, p, q) + values_along_column(order, p, q))
        total = rate(measured, cluster)
        row(p * q, f"{p} x {q}", f"{order:,}", f"{received / 1e9:.0f}", f"{cluster.bandwidth / 1e9:.0f}",
            f"{total / 1e15:.3g}", f"{total / (p * q) / measured['rate']:.0%}")


if __name__ == "__main__":
    report(json.load(sys.stdin))
