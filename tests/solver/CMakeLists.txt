# The solver's tests and benchmark.
