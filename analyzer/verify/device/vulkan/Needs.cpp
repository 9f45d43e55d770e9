#include "analyzer/verify/device/vulkan/Needs.h"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

namespace matlens::vulkan {
namespace {

constexpr uint32_t Magic = 0x07230203, HeaderWords = 5;

enum Opcode : uint32_t {
  OpExecutionMode = 16,
  OpCapability = 17,
  OpTypeInt = 21,
  OpTypeFloat = 22,
  OpConstant = 43,
  OpSpecConstant = 50,
  OpTypeCooperativeMatrixKHR = 4456,
  OpCooperativeMatrixMulAddKHR = 4459,
};

enum ProductOperand : uint32_t {
  SignedA = 1,
  SignedB = 2,
  SignedC = 4,
  SignedResult = 8,
  Saturating = 16
};

constexpr uint32_t FirstFloatControl = 4459, LastFloatControl = 4463;

using Instruction = std::vector<uint32_t>;

std::vector<Instruction> split(std::span<const uint32_t> Module) {
  if (Module.size() < HeaderWords || Module[0] != Magic)
    throw std::runtime_error("the module is not SPIR-V");
  std::vector<Instruction> Instructions;
  for (auto Rest = Module.subspan(HeaderWords); !Rest.empty();) {
    uint32_t Count = Rest[0] >> 16;
    if (Count == 0 || Count > Rest.size())
      throw std::runtime_error("the module ends inside an instruction");
    Instructions.emplace_back(Rest.begin(), Rest.begin() + Count)[0] &= 0xFFFF;
    Rest = Rest.subspan(Count);
  }
  return Instructions;
}

/// A product's operands say whether integers are signed, not their type.
bool isComponent(VkComponentTypeKHR Listed, const MatrixType &T,
                 std::optional<bool> Signed) {
  // Vulkan lists the widths of each kind in rising order.
  auto Is = [&](VkComponentTypeKHR Narrowest, uint32_t Bits) {
    return T.Bits >= Bits && T.Bits <= 64 &&
           Listed - Narrowest == std::countr_zero(T.Bits / Bits);
  };
  if (T.IsFloat)
    return Is(VK_COMPONENT_TYPE_FLOAT16_KHR, 16);
  return (Signed != false && Is(VK_COMPONENT_TYPE_SINT8_KHR, 8)) ||
         (Signed != true && Is(VK_COMPONENT_TYPE_UINT8_KHR, 8));
}

bool fits(const VkCooperativeMatrixPropertiesKHR &P,
          VkComponentTypeKHR Component, const MatrixType &T,
          std::optional<bool> Signed = std::nullopt) {
  return T.Scope == uint32_t(P.scope) && isComponent(Component, T, Signed) &&
         T.Rows == (T.As == MatrixType::B ? P.KSize : P.MSize) &&
         T.Columns == (T.As == MatrixType::A ? P.KSize : P.NSize);
}

bool fits(const VkCooperativeMatrixPropertiesKHR &P, const MatrixType &T) {
  if (T.As == MatrixType::Accumulator)
    return fits(P, P.CType, T) || fits(P, P.ResultType, T);
  return fits(P, T.As == MatrixType::A ? P.AType : P.BType, T);
}

bool fits(const VkCooperativeMatrixPropertiesKHR &P,
          const MatrixProduct &Product) {
  auto Has = [&](ProductOperand Bit) { return (Product.Operands & Bit) != 0; };
  return fits(P, P.AType, Product.A, Has(SignedA)) &&
         fits(P, P.BType, Product.B, Has(SignedB)) &&
         fits(P, P.CType, Product.C, Has(SignedC)) &&
         fits(P, P.ResultType, Product.Result, Has(SignedResult)) &&
         bool(P.saturatingAccumulation) == Has(Saturating);
}

std::string spell(const MatrixType &T, char Integer = 'i') {
  return std::to_string(T.Rows) + "x" + std::to_string(T.Columns) + " " +
         (T.IsFloat ? 'f' : Integer) + std::to_string(T.Bits);
}

std::string spell(const MatrixProduct &P) {
  auto Part = [&](const MatrixType &T, ProductOperand Bit) {
    return spell(T, P.Operands & Bit ? 's' : 'u');
  };
  return "product of " + Part(P.A, SignedA) + " by " + Part(P.B, SignedB) +
         " plus " + Part(P.C, SignedC) + " into " +
         Part(P.Result, SignedResult);
}

Needs gather(const std::vector<Instruction> &Instructions) {
  Needs Found;
  std::map<uint32_t, uint32_t> Constants;
  // By the number of a type, or of a value.
  std::map<uint32_t, MatrixType> Scalars, Matrices, Values;
  for (const Instruction &I : Instructions) {
    if (I.size() > 2 && Matrices.contains(I[1]))
      Values[I[2]] = Matrices[I[1]];
    if (I[0] == OpCapability) {
      Found.Capabilities.push_back(I.at(1));
    } else if (I[0] == OpExecutionMode && I.at(2) >= FirstFloatControl &&
               I[2] <= LastFloatControl) {
      Found.FloatControls.push_back({I[2], I.at(3)});
    } else if (I[0] == OpTypeInt || I[0] == OpTypeFloat) {
      Scalars[I.at(1)] = {.Bits = I.at(2), .IsFloat = I[0] == OpTypeFloat};
    } else if (I[0] == OpConstant || I[0] == OpSpecConstant) {
      Constants[I.at(2)] = I.at(3);
    } else if (I[0] == OpTypeCooperativeMatrixKHR) {
      MatrixType T = Scalars.at(I.at(2));
      T.Scope = Constants.at(I.at(3));
      T.Rows = Constants.at(I.at(4));
      T.Columns = Constants.at(I.at(5));
      T.As = MatrixType::Use(Constants.at(I.at(6)));
      Found.Types.push_back(Matrices[I[1]] = T);
    } else if (I[0] == OpCooperativeMatrixMulAddKHR) {
      Found.Products.push_back({Values.at(I.at(3)), Values.at(I.at(4)),
                                Values.at(I.at(5)), Matrices.at(I[1]),
                                I.size() > 6 ? I[6] : 0});
    }
  }
  return Found;
}

} // namespace

Needs readNeeds(std::span<const uint32_t> Module) {
  try {
    return gather(split(Module));
  } catch (const std::out_of_range &) {
    throw std::runtime_error("the module is not valid, or the size of a matrix "
                             "is no plain constant");
  }
}

void checkShapes(const Needs &Module,
                 std::span<const VkCooperativeMatrixPropertiesKHR> Listed) {
  auto Require = [&](const auto &Wanted, const char *Suffix) {
    if (std::ranges::none_of(Listed, [&](auto &P) { return fits(P, Wanted); }))
      throw std::runtime_error("it lists no " + spell(Wanted) + Suffix +
                               "; `matlens-vulkan describe` shows what it has");
  };
  for (const MatrixProduct &Product : Module.Products)
    Require(Product, "");
  for (const MatrixType &T : Module.Types)
    Require(T, " matrix");
}

} // namespace matlens::vulkan
