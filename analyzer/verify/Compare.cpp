#include "analyzer/verify/Compare.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <cstring>

using namespace llvm;

namespace matlens::run {
namespace {

bool isVisible(const Buffer &B) {
  return B.What != Buffer::Stack && !B.IsByValue && !B.Touched.empty();
}

std::string spell(const BoundedValue &L, const Type *Element) {
  if (Element->isIntegerTy())
    return toString(bitsOf(L, Element), 10, /*Signed=*/true);
  SmallString<32> Text;
  floatOf(L, Element).toString(Text);
  return std::string(Text);
}

Type *typeOf(const Cell &C, LLVMContext &Context) {
  if (C.TypeID == Type::IntegerTyID || C.TypeID == Type::PointerTyID)
    return IntegerType::get(Context, C.Size * 8);
  return Type::getPrimitiveType(Context, Type::TypeID(C.TypeID));
}

bool agree(const BoundedValue &Got, const BoundedValue &Want,
           const Type *Element, Comparison &Result) {
  if (!Want.known())
    return true;
  if (isNaN(Want, Element))
    return isNaN(Got, Element);
  if (Want.Slack == 0)
    return equal(Got.Words, Want.Words);
  if (Want.Slack == SignOnly)
    return floatOf(Got, Element).isZero();
  double Error = std::abs(realOf(Got, Element) - realOf(Want, Element));
  if (!(Error <= Want.Slack))
    return false;
  Result.LargestError = std::max(Result.LargestError.value_or(0), Error);
  Result.ShareOfBound =
      std::max(Result.ShareOfBound.value_or(0), Error / Want.Slack);
  return true;
}

std::string compareElement(const Buffer &B, uint64_t Address,
                           ArrayRef<Cell> Bytes, LLVMContext &Context,
                           Comparison &Result) {
  Type *Element = typeOf(Bytes[0], Context);
  BoundedValue Want, Got;
  decode(Bytes, Element, Want);
  std::memcpy(Got.Words, Memory::bytesAt(Address), Bytes.size());
  if (agree(Got, Want, Element, Result))
    return "";
  std::string Text =
      formatv("{0} is {1} but should be {2}", B.describe(Address, Bytes.size()),
              spell(Got, Element), spell(Want, Element));
  if (Want.Slack > SignOnly)
    Text += formatv(" to within {0:e1}", Want.Slack);
  return Text;
}

std::string compareByte(const Buffer &B, uint64_t Address, const Cell &C) {
  uint8_t Got = *Memory::bytesAt(Address);
  uint8_t Want = C.filled() ? C.Value : Memory::Filler;
  if (C.Written ? C.Slack != 0 || !((Got ^ Want) & ~C.Padding) : Got == Want)
    return "";
  return formatv("{0} is {1:x2} but should {2} {3:x2}", B.describe(Address, 0),
                 Got, C.Written ? "be" : "have stayed", Want);
}

std::string compareBuffer(Buffer &B, LLVMContext &Context, Comparison &Result) {
  ArrayRef<Cell> Cells = B.cells(B.Touched);
  for (size_t Index = 0; Index < Cells.size();) {
    const Cell &C = Cells[Index];
    uint64_t Address = B.Touched.Begin + Index;
    ArrayRef<Cell> Bytes = Cells.drop_front(Index).take_front(C.Size);
    bool IsElement = C.Written && C.Size && isOneElement(Bytes);
    std::string Difference =
        IsElement ? compareElement(B, Address, Bytes, Context, Result)
                  : compareByte(B, Address, C);
    if (!Difference.empty())
      return Difference;
    Index += IsElement ? C.Size : 1;
  }
  for (auto [Index, C] : enumerate(Cells))
    if (C.VolatileAccesses)
      return formatv("it makes {0} volatile accesses to {1} than the original",
                     int8_t(C.VolatileAccesses) > 0 ? "fewer" : "more",
                     B.describe(B.Touched.Begin + Index, 0));
  Span Pages = Memory::pagesOf(B);
  for (Span Margin :
       {Span{Pages.Begin, B.Touched.Begin}, Span{B.Touched.End, Pages.End}})
    for (uint64_t Address = Margin.Begin; Address < Margin.End; ++Address)
      if (*Memory::bytesAt(Address) != Memory::Filler)
        return compareByte(B, Address, Cell());
  return "";
}

} // namespace

Coverage coverageOf(Memory &Mem) {
  Coverage Result;
  for (Buffer &B : Mem.Buffers)
    if (isVisible(B))
      for (const Cell &C : B.cells(B.Touched)) {
        Result.WrittenBytes += C.Written;
        Result.KnownBytes += C.Written && C.Slack != Unknown;
      }
  return Result;
}

Comparison compare(Memory &Mem, LLVMContext &Context) {
  Comparison Result;
  for (Buffer &B : Mem.Buffers)
    if (isVisible(B) && Result.Difference.empty())
      Result.Difference = compareBuffer(B, Context, Result);
  return Result;
}

} // namespace matlens::run
