#include "analyzer/verify/device/opencl/Multiply.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace matlens::opencl {
namespace {

/// After SPV_INTEL_subgroup_matrix_multiply_accumulate. Lane n has column n of
/// B and of C. A is a stream of elements, row by row, which is dealt out to the
/// lanes so that each gets a component of `a_bits` at a time.
constexpr const char *Library = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
static uint element(uint word, int bits, int index) {
  return (uint)((ulong)word >> (index * bits) & ((1ul << bits) - 1));
}
static float real(uint bits, int flags) {
  if (flags & 0x300) return as_float(bits & 0xFFFFE000u);
  return flags & 0xC00 ? convert_float(as_half((ushort)bits)) : as_float(bits << 16);
}
static void multiply(int rows, int depth, int a_bits, int flags,
                     const uint *a, const uint *b, uint *c) {
  int bits = 256 / depth, lanes = get_max_sub_group_size();
  for (int row = 0; row < rows; ++row) {
    int whole = 0;
    float fraction = 0;
    for (int k = 0; k < depth; ++k) {
      int place = row * depth + k, component = place / (a_bits / bits);
      uint x = element(sub_group_broadcast(a[component / lanes], component % lanes),
                       bits, place % (a_bits / bits));
      uint y = element(b[k * bits / 32], bits, k % (32 / bits));
      whole += (flags & 1 ? (int)(char)x : (int)x) * (flags & 2 ? (int)(char)y : (int)y);
      fraction = fma(real(x, flags), real(y, flags), fraction);
    }
    c[row] = bits == 8 ? c[row] + whole : as_uint(as_float(c[row]) + fraction);
  }
}
#define UNPACK(Words, Type, Bits, Count, From) { \
  union { Type whole; Bits parts[Count]; } own = {From}; \
  for (int i = 0; i < Count; ++i) Words[i] = own.parts[i]; }
)";

enum Op : uint32_t {
  Extension = 10,
  Capability = 17,
  TypeInt = 21,
  TypeFloat = 22,
  TypeVector = 23,
  TypeFunction = 33,
  Function = 54,
  FunctionParameter = 55,
  FunctionEnd = 56,
  FunctionCall = 57,
  Decorate = 71,
  Multiply = 6237,
};
constexpr uint32_t FirstType = 19, LastType = 39;
constexpr uint32_t Linkage = 5, MultiplyCapability = 6236;
constexpr uint32_t LinkageAttributes = 41, Import = 1;
constexpr size_t HeaderWords = 5, BoundWord = 3;

/// An opcode and its operands.
using Instruction = std::vector<uint32_t>;

struct Numbers {
  bool IsFloat = false;
  uint32_t Bits = 0, Count = 1;

  std::string bits() const { return Bits == 16 ? "ushort" : "uint"; }
  std::string name() const {
    return (IsFloat ? "float" : bits()) +
           (Count > 1 ? std::to_string(Count) : "");
  }
  std::string unpack(const std::string &Name) const {
    return "UNPACK(" + Name + "_, " + name() + ", " + bits() + ", " +
           std::to_string(Count) + ", " + Name + ");";
  }
};

class Rewriter {
public:
  explicit Rewriter(const std::vector<uint32_t> &Module)
      : Header(Module.begin(), Module.begin() + HeaderWords) {
    for (size_t At = HeaderWords; At < Module.size();) {
      size_t Length = Module[At] >> 16;
      if (Length == 0 || Length > Module.size() - At)
        throw std::runtime_error("the module is cut short");
      Code.emplace_back(&Module[At], &Module[At] + Length)[0] &= 0xFFFF;
      At += Length;
    }
  }

  std::string Source;

  std::vector<uint32_t> run() {
    for (Instruction &I : Code)
      if (I[0] == TypeInt || I[0] == TypeFloat)
        Types[I[1]] = {I[0] == TypeFloat, I[2]};
      else if (I[0] == TypeVector)
        Types[I[1]] = {Types[I[2]].IsFloat, Types[I[2]].Bits, I[3]};
    for (Instruction &I : Code)
      if (I[0] == Multiply)
        I = callFor(I);
    std::erase_if(Code, [](const Instruction &I) {
      return I == Instruction{Capability, MultiplyCapability} ||
             I == Instruction{Capability, Linkage} || I[0] == Extension;
    });
    insertBefore(Function, Function, Declarations);
    insertBefore(FirstType, LastType, Decorations);
    Code.insert(Code.begin(), {Capability, Linkage});

    std::vector<uint32_t> Words = Header;
    for (Instruction &I : Code) {
      I[0] |= I.size() << 16;
      Words.insert(Words.end(), I.begin(), I.end());
    }
    return Words;
  }

private:
  uint32_t newId() { return Header[BoundWord]++; }

  void insertBefore(uint32_t Least, uint32_t Most,
                    const std::vector<Instruction> &New) {
    auto Place = std::ranges::find_if(Code, [&](const Instruction &I) {
      return I[0] >= Least && I[0] <= Most;
    });
    Code.insert(Place, New.begin(), New.end());
  }

  /// A value's definition has its type and then its id.
  uint32_t typeOf(uint32_t Value) const {
    for (const Instruction &I : Code)
      if (I.size() > 2 && I[2] == Value && Types.contains(I[1]) &&
          I[0] != Decorate && (I[0] < FirstType || I[0] > LastType))
        return I[1];
    throw std::runtime_error("an operand of a multiply has no type");
  }

  /// The multiply has a result type, a result, K, A, B, C and flags.
  Instruction callFor(const Instruction &Old) {
    Instruction Signature{TypeFunction, 0, Old[1]};
    for (size_t Operand = 3; Operand < 7; ++Operand)
      Signature.push_back(typeOf(Old[Operand]));
    uint32_t &Callee = Callees[{Signature, Old.at(7)}];
    if (Callee == 0)
      Callee = declare(Signature, Old[7]);
    return {FunctionCall, Old[1], Old[2], Callee,
            Old[3],       Old[4], Old[5], Old[6]};
  }

  uint32_t declare(Instruction Signature, uint32_t Flags) {
    uint32_t &Type = Signatures[Signature];
    if (Type == 0) {
      Signature[1] = Type = newId();
      Declarations.insert(Declarations.begin(), Signature);
    }
    uint32_t Id = newId();
    Declarations.push_back({Function, Signature[2], Id, 0, Type});
    for (size_t Parameter = 3; Parameter < Signature.size(); ++Parameter)
      Declarations.push_back(
          {FunctionParameter, Signature[Parameter], newId()});
    Declarations.push_back({FunctionEnd});

    std::string Name = "multiply" + std::to_string(Id);
    Instruction &Named =
        Decorations.emplace_back(Instruction{Decorate, Id, LinkageAttributes});
    Named.resize(3 + Name.size() / 4 + 1);
    std::ranges::copy(Name, reinterpret_cast<char *>(&Named[3]));
    Named.push_back(Import);
    define(Name, Types[Signature[4]], Types[Signature[5]], Types[Signature[6]],
           Flags);
    return Id;
  }

  void define(const std::string &Name, Numbers A, Numbers B, Numbers C,
              uint32_t Flags) {
    if (Source.empty())
      Source = Library;
    Source +=
        C.name() + " " + Name + "(uint k, " + A.name() + " a, " + B.name() +
        " b, " + C.name() + " c) {\n  uint a_[8], b_[8], c_[8];\n  " +
        A.unpack("a") + B.unpack("b") + C.unpack("c") + "\n  multiply(" +
        std::to_string(C.Count) + ", k, " + std::to_string(A.Bits) + ", " +
        std::to_string(Flags) + ", a_, b_, c_);\n  return as_" + C.name() +
        (C.Count > 1 ? "(vload" + std::to_string(C.Count) + "(0, c_))"
                     : "(c_[0])") +
        ";\n}\n";
  }

  std::vector<uint32_t> Header;
  std::vector<Instruction> Code, Decorations, Declarations;
  std::map<uint32_t, Numbers> Types;
  std::map<Instruction, uint32_t> Signatures;
  std::map<std::pair<Instruction, uint32_t>, uint32_t> Callees;
};

} // namespace

std::string callMultiplyInstead(std::vector<uint32_t> &Module) {
  if (Module.size() < HeaderWords)
    throw std::runtime_error("the module has no header");
  Rewriter Own(Module);
  Module = Own.run();
  return Own.Source;
}

} // namespace matlens::opencl
