#include "lowering/gpu/vulkan/Declarations.h"

#include "lowering/emit/Builtins.h"
#include "lowering/units/Units.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace matlens::spirv {

static constexpr uint32_t SubgroupScope = 3;

/// In hexadecimal, so that the text loses nothing. spirv-as reads an exponent
/// past the largest as infinity or NaN.
static std::string spell(const APFloat &Number) {
  if (!Number.isFinite())
    return formatv("{0}0x1{1}p+{2}", Number.isNegative() ? "-" : "",
                   Number.isNaN() ? ".8" : "",
                   APFloat::semanticsMaxExponent(Number.getSemantics()) + 1);
  APFloat Wide = Number;
  bool Loses = false;
  Wide.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &Loses);
  std::string Text;
  raw_string_ostream(Text) << format("%a", Wide.convertToDouble());
  return Text;
}

Declarations::Declarations(Assembler &Out, LLVMContext &Context)
    : Out(Out), Context(Context) {
  for (Word Always : {capability::Shader, capability::VulkanMemoryModel,
                      capability::PhysicalStorageBufferAddresses,
                      capability::CooperativeMatrixKHR})
    require(Always);
  Out.add(Assembler::Preamble, op::Extension,
          {Operand::string(unitOf(Target::SpirvKhr).Extension)});
  Glsl = Out.add(Assembler::Preamble, op::ExtInstImport, Id::None, Out.fresh(),
                 {Operand::string("GLSL.std.450")});
  Out.add(Assembler::Preamble, op::MemoryModel,
          {word::PhysicalStorageBuffer64, word::Vulkan});
}

void Declarations::require(Word Capability) {
  Out.addOnce(Assembler::Capabilities, op::Capability, {Capability});
}

Id Declarations::integer(unsigned Bits) {
  if (Bits == 1)
    return Out.declare(op::TypeBool, Id::None);
  if (Bits != 32)
    require(Bits == 8    ? capability::Int8
            : Bits == 16 ? capability::Int16
                         : capability::Int64);
  return Out.declare(op::TypeInt, Id::None, {Bits, 0U});
}

Id Declarations::type(Type *Ty) {
  if (Ty->isVoidTy())
    return Out.declare(op::TypeVoid, Id::None);
  if (std::optional<CooperativeType> Tile = CooperativeType::of(Ty))
    return Out.declare(op::TypeCooperativeMatrixKHR, Id::None,
                       {type(Tile->Element), number(SubgroupScope),
                        number(Tile->Rows), number(Tile->Columns),
                        number(Tile->Use)});
  unsigned Bits = Ty->isPointerTy() ? 64 : Ty->getScalarSizeInBits();
  if (!Ty->isFloatingPointTy())
    return integer(Bits);
  if (Bits != 32)
    require(Bits == 16 ? capability::Float16 : capability::Float64);
  return Out.declare(op::TypeFloat, Id::None, {Bits});
}

Id Declarations::pointer(Word Storage, Id Pointee) {
  return Out.declare(op::TypePointer, Id::None, {Storage, Pointee});
}

Id Declarations::stored(Type *Ty) {
  if (unsigned Bits = Ty->getScalarSizeInBits(); Bits == 8 || Bits == 16)
    require(Bits == 8 ? capability::StorageBuffer8BitAccess
                      : capability::StorageBuffer16BitAccess);
  return type(Ty);
}

Id Declarations::array(Type *Element) {
  Id Array = Out.declare(op::TypeRuntimeArray, Id::None, {stored(Element)});
  Id Block = Out.declare(op::TypeStruct, Id::None, {Array});
  Out.addOnce(
      Assembler::Decorations, op::Decorate,
      {Array, decoration::ArrayStride, Element->getScalarSizeInBits() / 8});
  Out.addOnce(Assembler::Decorations, op::Decorate, {Block, decoration::Block});
  Out.addOnce(Assembler::Decorations, op::MemberDecorate,
              {Block, 0U, decoration::Offset, 0U});
  return Block;
}

Id Declarations::constant(const Constant &C) {
  Id Ty = type(C.getType());
  if (isa<UndefValue>(C))
    return Out.declare(op::Undef, Ty);
  if (C.getType()->isIntegerTy(1))
    return Out.declare(C.isOneValue() ? op::ConstantTrue : op::ConstantFalse,
                       Ty);

  APInt Bits(64, 0);
  std::string Text = "0";
  if (auto *Real = dyn_cast<ConstantFP>(&C)) {
    APFloat Number = Real->getValue();
    if (Number.isNaN())
      Number = APFloat::getQNaN(Number.getSemantics());
    Bits = Number.bitcastToAPInt();
    Text = spell(Number);
  } else if (auto *Whole = dyn_cast<ConstantInt>(&C)) {
    Bits = Whole->getValue();
    Text = utostr(Bits.getZExtValue());
  }
  std::vector<uint32_t> Words{Lo_32(Bits.getZExtValue())};
  if (Bits.getBitWidth() == 64)
    Words.push_back(Hi_32(Bits.getZExtValue()));
  return Out.declare(op::Constant, Ty, {{Words, Text}});
}

Id Declarations::number(uint64_t Value, unsigned Bits) {
  return constant(*ConstantInt::get(Context, APInt(64, Value).trunc(Bits)));
}

} // namespace matlens::spirv
