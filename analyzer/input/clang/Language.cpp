#include "analyzer/input/clang/Language.h"

#include "analyzer/support/Files.h"

#include "clang/Driver/Types.h"
#include "clang/Options/Options.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang::options;
namespace types = clang::driver::types;

namespace matlens {
namespace {

types::ID typeOf(StringRef Path, ArrayRef<Flag> Flags) {
  for (const Flag &F : reverse(Flags)) {
    if (F.Id != OPT_x)
      continue;
    if (F.Values[0] == "none")
      break;
    return types::lookupTypeForTypeSpecifier(F.Values[0].c_str());
  }
  StringRef Extension = sys::path::extension(Path).substr(1);
  types::ID Type = types::lookupTypeForExtension(Extension);
  if (Type == types::TY_INVALID)
    Type = types::lookupTypeForExtension(Extension.lower());
  bool IsCxxDriver = false;
  for (const Flag &F : Flags)
    if (F.Id == OPT_driver_mode)
      IsCxxDriver = F.Values[0] == "g++";
  return IsCxxDriver ? types::lookupCXXTypeForCType(Type) : Type;
}

} // namespace

Language languageOf(StringRef Path, ArrayRef<Flag> Flags) {
  types::ID Type = typeOf(Path, Flags);
  if (Type == types::TY_INVALID)
    return {};
  if (types::isLLVMIR(Type))
    return {Language::Ir};
  if (types::isCuda(Type) || types::isHIP(Type) || types::isOpenCL(Type) ||
      types::isHLSL(Type))
    return {Language::Gpu, types::getTypeName(Type)};
  if (Type == types::TY_Asm || Type == types::TY_PP_Asm)
    return {Language::Assembly};
  if (types::isAcceptedByFlang(Type))
    return {Language::Fortran};
  if (types::onlyPrecompileType(Type))
    return {Language::Header, types::isCXX(Type) ? "c++" : "c"};
  if (Type == types::TY_CXXModule || Type == types::TY_PP_CXXModule)
    return {Language::Source, "c++"};
  if (types::isDerivedFromC(Type))
    return {Language::Source, types::getTypeName(Type)};
  return {};
}

bool hasSourceName(StringRef Path) {
  Language::Family Own = languageOf(Path).Is;
  return (Own != Language::Other && Own != Language::Ir) ||
         is_contained({".inc", ".inl", ".ipp", ".tpp", ".tcc", ".h++", ".ixx",
                       ".ino", ".cuh", ".def"},
                      extensionOf(Path));
}

} // namespace matlens
