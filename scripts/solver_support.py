"""What the solver's scripts share."""

import math

ENVIRONMENT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def write_dat(path, sizes, grids, nb=256):
    def listed(values):
        return " ".join(map(str, values))

    ps, qs = zip(*grids)
    tuning = [1, 2, 1, 4, 1, 2, 1, 1, 1, 1, 1, 1, 2, 64, 0, 0, 1, 8]
    lines = ["HPL.dat", "", "-", 6, len(sizes), listed(sizes), 1, nb, 0, len(ps), listed(ps), listed(qs), 16.0, *tuning]
    path.write_text("".join(f"{line}\n" for line in lines))


def squarest_grid(ranks):
    p = max(p for p in range(1, math.isqrt(ranks) + 1) if ranks % p == 0)
    return p, ranks // p


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*titles):
    """Starts a table in Markdown."""
    print()
    row(*titles)
    row(*["---"] * len(titles))
