#include "analyzer/verify/amx/Tile.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;
using namespace llvm::support::endian;

namespace matlens::run {
namespace {

void multiplyBytes(Tile &Sum, const Tile &Left, bool LeftSigned,
                   const Tile &Right, bool RightSigned) {
  auto Extend = [](uint8_t Byte, bool Signed) {
    return Signed ? int(int8_t(Byte)) : int(Byte);
  };
  for (unsigned M = 0; M < Sum.Shape.Rows; ++M)
    for (unsigned N = 0; N < Sum.Shape.Bytes; N += 4) {
      uint32_t Total = read32le(&Sum.Rows[M][N]);
      for (unsigned K = 0; K < Left.Shape.Bytes; ++K)
        Total += Extend(Left.Rows[M][K], LeftSigned) *
                 Extend(Right.Rows[K / 4][N + K % 4], RightSigned);
      write32le(&Sum.Rows[M][N], Total);
    }
}

float flush(float Value) {
  return std::fpclassify(Value) == FP_SUBNORMAL ? std::copysign(0.0F, Value)
                                                : Value;
}

using Widened =
    std::array<std::array<float, Tile::MaxBytes / 2>, Tile::MaxRows>;

/// A denormal half is a normal float, so only bfloat loses its denormals.
Widened widen(const Tile &T, const fltSemantics &Format) {
  Widened Floats{};
  for (unsigned R = 0; R < T.Shape.Rows; ++R)
    for (unsigned C = 0; C < T.Shape.Bytes / 2; ++C)
      Floats[R][C] =
          flush(APFloat(Format, APInt(16, read16le(&T.Rows[R][2 * C])))
                    .convertToFloat());
  return Floats;
}

/// Even and odd k have a sum each, and the two meet before they join Sum.
void multiplyPairs(Tile &Sum, const Tile &Left, const Tile &Right,
                   const fltSemantics &Format) {
  Widened A = widen(Left, Format), B = widen(Right, Format);
  for (unsigned M = 0; M < Sum.Shape.Rows; ++M)
    for (unsigned N = 0; N < Sum.Shape.Bytes / 4; ++N) {
      std::array<float, 2> Partial{};
      for (unsigned K = 0; K < Left.Shape.Bytes / 2; ++K)
        Partial[K % 2] =
            flush(std::fma(A[M][K], B[K / 2][2 * N + K % 2], Partial[K % 2]));
      uint8_t *Element = &Sum.Rows[M][4 * N];
      float Before = flush(bit_cast<float>(read32le(Element)));
      write32le(Element, bit_cast<uint32_t>(
                             flush(Before + flush(Partial[0] + Partial[1]))));
    }
}

} // namespace

Error checkShape(TileShape Shape) {
  if (Shape.Rows >= 1 && Shape.Rows <= Tile::MaxRows && Shape.Bytes >= 4 &&
      Shape.Bytes <= Tile::MaxBytes && Shape.Bytes % 4 == 0)
    return Error::success();
  return createStringError(
      formatv("it uses a tile of {0} rows by {1} bytes, but a tile has 1 to 16 "
              "rows of 4 to 64 bytes, in steps of 4",
              Shape.Rows, Shape.Bytes));
}

void multiplyTiles(TileProduct Kind, Tile &Sum, const Tile &Left,
                   const Tile &Right) {
  using enum TileProduct;
  if (Kind == Bf16 || Kind == Fp16)
    multiplyPairs(Sum, Left, Right,
                  Kind == Bf16 ? APFloat::BFloat() : APFloat::IEEEhalf());
  else
    multiplyBytes(Sum, Left, Kind == SS || Kind == SU, Right,
                  Kind == SS || Kind == US);
}

} // namespace matlens::run
