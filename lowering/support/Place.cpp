#include "lowering/support/Place.h"

#include "lowering/support/Demangle.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace matlens {
namespace {

MDNode *makeMark(LLVMContext &Context, unsigned Line, unsigned Column) {
  auto Number = [&](unsigned N) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(Context), N));
  };
  return MDNode::get(Context, {Number(Line), Number(Column)});
}

Place readMark(const Module &M, const MDNode *Mark) {
  auto Number = [&](unsigned Index) -> unsigned {
    return Mark ? mdconst::extract<ConstantInt>(Mark->getOperand(Index))
                      ->getZExtValue()
                : 0;
  };
  return {M.getModuleIdentifier(), Number(0), Number(1)};
}

Place placeOf(const DILocation &At) {
  return {fileOf(*At.getScope()), At.getLine(), At.getColumn()};
}

} // namespace

std::string fileOf(const DIScope &Scope) {
  SmallString<128> Path = Scope.getFilename();
  sys::path::make_absolute(Scope.getDirectory(), Path);
  return std::string(Path);
}

Place placeInCallee(const Instruction &I) {
  // Code that the optimizer merged or hoisted has line 0; its call site is the
  // next best place.
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
    if (At->getLine() != 0)
      return placeOf(*At);
  return placeOf(I);
}

Place placeOf(const Instruction &I) {
  const DILocation *At = I.getDebugLoc();
  if (At && At->getInlinedAtLocation()->getLine() != 0)
    return placeOf(*At->getInlinedAtLocation());
  if (I.getFunction()->getSubprogram())
    return placeOf(*I.getFunction());
  return readMark(*I.getModule(), I.getMetadata(PlaceMark));
}

Place placeOf(const Function &F) {
  if (const DISubprogram *Subprogram = F.getSubprogram())
    return {fileOf(*Subprogram), Subprogram->getLine()};
  return readMark(*F.getParent(), F.getMetadata(PlaceMark));
}

std::string atPlaceOf(const Instruction &I) {
  Place Own = placeInCallee(I);
  std::string Home = placeOf(*I.getFunction()).File;
  if (Own.Line == 0 || Own.File == Home)
    return Own.Line ? " at line " + std::to_string(Own.Line) : "";
  SmallVector<std::string> Way;
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
    if (At->getLine() != 0)
      Way.push_back((fileOf(*At->getScope()) == Home
                         ? "line "
                         : sys::path::filename(At->getFilename()).str() + ":") +
                    std::to_string(At->getLine()));
  // The way through a library is long, and its ends say enough.
  if (constexpr size_t Longest = 4; Way.size() > Longest) {
    Way.erase(Way.begin() + 1, Way.end() - 2);
    Way[1].insert(0, "... ");
  }
  std::string Calls = join(drop_begin(Way), ", called from ");
  return " at " + Way[0] +
         (Calls.empty() ? "" : " (called from " + Calls + ")");
}

void markPlace(Instruction &I, unsigned Line, unsigned Column) {
  I.setMetadata(PlaceMark, makeMark(I.getContext(), Line, Column));
}

void markPlace(Function &F, unsigned Line) {
  F.setMetadata(PlaceMark, makeMark(F.getContext(), Line, 0));
}

void PlacedError::log(raw_ostream &OS) const {
  OS << Where.File;
  if (Where.Line != 0)
    OS << ':' << Where.Line << ':' << std::max(Where.Column, 1U);
  OS << ": error: " << Cause;
}

Error errorAt(Place Where, const Twine &Cause) {
  return make_error<PlacedError>(std::move(Where), Cause.str());
}

Error errorAt(const Instruction &I, const Twine &Cause) {
  return errorAt(placeOf(I), Cause + " (in function '" +
                                 demangled(I.getFunction()->getName()) + "')");
}

} // namespace matlens
