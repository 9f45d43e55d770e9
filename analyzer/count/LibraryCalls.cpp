#include "analyzer/count/LibraryCalls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace matlens {

/// Empty unless \p I calls a function that its file only declares.
static StringRef libraryNameOf(const Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->isDeclaration() || Callee->isIntrinsic())
    return "";
  StringRef Name = Callee->getName();
  // A vector form is `_ZGV`, its shape, an underscore and the scalar's name.
  if (Name.consume_front("_ZGV"))
    Name = Name.split('_').second;
  Name.consume_front("__");
  Name.consume_back("_chk") || Name.consume_back("_finite");
  return Name;
}

bool isBlockCopy(const Instruction &I) {
  return isa<MemTransferInst>(I) ||
         (is_contained({"memcpy", "memmove"}, libraryNameOf(I)) &&
          cast<CallBase>(I).arg_size() >= 3);
}

bool isBlockMove(const Instruction &I) {
  return isa<MemSetInst>(I) || isBlockCopy(I) ||
         (libraryNameOf(I) == "memset" && cast<CallBase>(I).arg_size() >= 3);
}

unsigned mathFlopsOf(const Instruction &I) {
  static const StringSet<> Math(
      from_range,
      split("acos acosh asin asinh atan atan2 atanh cabs carg cbrt ceil cexp "
            "clog copysign cos cosh cpow csqrt erf erfc exp exp10 exp2 expm1 "
            "fabs fdim floor fmax fmin fmod frexp hypot ilogb ldexp lgamma "
            "llrint llround log log10 log1p log2 logb lrint lround modf "
            "nearbyint nextafter pow remainder rint round roundeven scalbn sin "
            "sinh sqrt tan tanh tgamma trunc",
            ' '));
  StringRef Name = libraryNameOf(I);
  if (Name.empty())
    return 0;
  // The compiler's own complex product and quotient.
  if (Name.size() == 6 && Name.ends_with("c3"))
    return Name.starts_with("mul") ? 6 : Name.starts_with("div") ? 11 : 0;
  bool HasSuffix = Name.ends_with('f') || Name.ends_with('l');
  for (StringRef Plain : {Name, Name.drop_back(HasSuffix)}) {
    if (Plain == "fma" || Plain == "sincos")
      return 2;
    if (Math.contains(Plain))
      return 1;
  }
  return 0;
}

LibraryEffect libraryEffectOf(StringRef Symbol) {
  // `_Znw` and `_Zna` begin the forms of `new`, `_Zdl` and `_Zda` of `delete`.
  return StringSwitch<LibraryEffect>(Symbol)
      .Cases({"malloc", "calloc", "realloc", "aligned_alloc", "memalign",
              "valloc", "__errno_location"},
             LibraryEffect::Allocates)
      .StartsWith("_Znw", LibraryEffect::Allocates)
      .StartsWith("_Zna", LibraryEffect::Allocates)
      .Case("posix_memalign", LibraryEffect::AllocatesInto)
      .Cases(
          {"free", "__cxa_atexit", "__cxa_thread_atexit", "__cxa_guard_abort"},
          LibraryEffect::None)
      .StartsWith("_Zdl", LibraryEffect::None)
      .StartsWith("_Zda", LibraryEffect::None)
      .StartsWith("__ubsan_", LibraryEffect::None)
      .Case("__cxa_guard_acquire", LibraryEffect::BeginsStatic)
      .Case("__cxa_guard_release", LibraryEffect::EndsStatic)
      .Default(LibraryEffect::Unknown);
}

} // namespace matlens
