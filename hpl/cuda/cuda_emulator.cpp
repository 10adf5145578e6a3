#include "hpl/cuda/cuda_emulator.h"

#include "hpl/core/format.h"
#include "hpl/cuda/gpu_attribute.h"
#include "hpl/cuda/int8_product.h"
#include "hpl/cuda/recombination.h"
#include "hpl/cuda/residue_kernels.h"

namespace hpl::cuda {
namespace {

std::vector<Range> parts_of(Range whole, Index length) {
  std::vector<Range> parts;
  for (Index begin = whole.begin; begin < whole.end; begin += length) {
    parts.push_back({begin, std::min(begin + length, whole.end)});
  }
  return parts;
}

class CudaEmulator final : public Emulator {
 public:
  CudaEmulator(cudaStream_t panel, cudaStream_t update)
      : panel_(panel), update_(update), kernel_(update_.fastest_kernel()) {}

  EmulationRange range() const override {
    // Where FP64 is slow, panels are dear and any product of some depth gains.
    constexpr int kSlowFp64 = 16;
    if (gpu_attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) >= kSlowFp64) return {4096, 1024, 2048};
    return {12288, 4096, kDeepestEmulatedProduct};
  }

  void subtract_product(Lane lane, MatrixView a, MatrixView b, MatrixView c, int count,
                        Workspace workspace) override {
    if (a.empty() || b.empty()) return;
    Int8Product& integers = lane == Lane::kPanel ? panel_ : update_;
    cudaStream_t stream = integers.stream();
    const Moduli moduli = Moduli::largest(count, a.cols);
    const Tiling tiling(c.rows, c.cols, a.cols, count, workspace);

    measure_lines(stream, a, 0, tiling.row_scales);
    measure_lines(stream, b.transposed(), c.rows, tiling.col_scales);
    for (const Range band : parts_of({0, c.cols}, tiling.band_cols)) {
      const auto lines_of_b = [&](Range cols) {
        return TileLines{b.col_block(cols).transposed(), tiling.col_scales + cols.begin,
                         tiling.col_residues.from_line(cols.begin - band.begin)};
      };
      for (const Range cols : parts_of(band, tiling.tile_cols)) {
        take_residues(stream, lines_of_b(cols), moduli, Rounding::kStored);
      }
      for (const Range rows : parts_of({0, c.rows}, tiling.tile_rows)) {
        const TileLines lines_of_a{a.row_block(rows), tiling.row_scales + rows.begin, tiling.row_residues};
        take_residues(stream, lines_of_a, moduli, Rounding::kDiscarded);
        for (const Range cols : parts_of(band, tiling.tile_cols)) {
          const Tile tile{lines_of_a, lines_of_b(cols), tiling.products, c.block(rows, cols),
                          tiling.discrepancy};
          integers.multiply(kernel_, tile.rows.residues, rows.size(), tile.cols.residues, cols.size(), count,
                            tile.products);
          subtract_recombined(stream, tile, moduli);
        }
      }
    }
  }

 private:
  Int8Product panel_;
  Int8Product update_;
  Int8Product::Kernel kernel_;
};

}  // namespace

std::unique_ptr<Emulator> make_emulator(cudaStream_t panel, cudaStream_t update) {
  constexpr int kFirstWithInt8Cores = 75;
  const int sm = 10 * gpu_attribute(cudaDevAttrComputeCapabilityMajor) +
                 gpu_attribute(cudaDevAttrComputeCapabilityMinor);
  if (sm < kFirstWithInt8Cores) {
    throw std::runtime_error(
        format("--fp64=emulated needs the INT8 tensor cores of sm_%d or later; this GPU is sm_%d",
               kFirstWithInt8Cores, sm));
  }
  return std::make_unique<CudaEmulator>(panel, update);
}

}  // namespace hpl::cuda
