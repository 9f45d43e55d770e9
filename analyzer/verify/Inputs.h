// Draws the data and the pointers of each case.
//
// Nothing is drawn in advance. A byte gets its value when the literal reading
// first loads it, so its type is the type of that load; a loaded pointer gets a
// new buffer, or a place in an old one. What a case shows about each pointer
// (alignment, extent) decides where the later cases put it.

#pragma once

#include "analyzer/verify/Harness.h"
#include "analyzer/verify/Relations.h"
#include "analyzer/verify/Steering.h"

#include "llvm/ADT/StringMap.h"

#include <random>

namespace matlens::run {

class Inputs {
public:
  Inputs(const Harness &H, Memory &Mem, uint64_t Seed);

  /// Empties memory and chooses the kind of data and of overlap.
  void beginCase(unsigned Number);
  /// Makes one of bounds() about Size in this case. The others stay small, and
  /// nothing gives the lowered code a reason to avoid its fastest path.
  void lengthen(unsigned Bound, uint64_t Size);
  /// Gives this case middling sizes and no overlap, so that it is likely to run
  /// whichever code its branches lead to.
  void explore();
  /// Learns from a case that did not end. Returns false if no size in it was
  /// drawn, so that all others will be as large.
  bool noteRunaway();
  /// Learns from a case that ran to its end.
  void endCase();
  /// Loop bounds grow while most cases do nothing.
  void noteResult(bool HasAny);
  /// How many loads of a loop bound the cases so far have met.
  unsigned bounds() const { return Bounds.size(); }

  /// The initial value of an element that Reader loads from B.
  BoundedValue draw(const llvm::Instruction &Reader, Buffer &B,
                    uint64_t Address, llvm::Type *Element);
  /// The type to draw for a copy, which does not tell.
  llvm::Type *usualElement() const { return Usual; }

  void noteAccess(Buffer &B, const llvm::Type *Element, bool Writes);
  void noteMisaligned(Buffer &B, uint64_t Address, llvm::Align Needed);

  /// Such as "`c` = `a` + 8 bytes, `n` = 3".
  std::string describeCase() const;

private:
  enum class Style { Whole, Fractions, Extremes, Signs, Positive, Zeros, Tame };
  enum class Overlap { None, Equal, Partial };
  enum class Placement { BarelyAligned, AboveGuard, BelowGuard };

  struct Facts {
    /// The address is Residue modulo Alignment.
    uint64_t Alignment = 1, Residue = 0;
    /// The offsets that were touched last time.
    int64_t Begin = 0, End = 0;
    unsigned ElementBytes = 1;
    bool IsWritten = false;
    /// It holds indices or pointers, which overlap would only ruin.
    bool Steers = false;

    uint64_t roundDown(uint64_t Address) const {
      return llvm::alignDown(Address, Alignment, Residue);
    }
  };

  uint64_t below(uint64_t Limit) { return Random() % Limit; }
  Facts *factsOf(const Buffer &B);
  llvm::APInt drawInteger(unsigned Width);
  llvm::APFloat drawFloat(const llvm::fltSemantics &Format);
  uint64_t drawSteering(const llvm::Instruction &Reader, Range R);
  uint64_t drawRelated(const llvm::Instruction &Reader, Range R);
  BoundedValue drawOfPair(const llvm::Instruction &Reader,
                          const Relations::PointerPair &Pair,
                          const std::string &Name,
                          const llvm::Argument *Parameter);
  BoundedValue drawPointer(const std::string &Name,
                           const llvm::Argument *Parameter);
  uint64_t placeApart(uint64_t Origin, const Facts &F);
  uint64_t placeOver(const Pointer &Other, const Facts &F);

  const Harness &H;
  Memory &Mem;
  std::mt19937_64 Random;
  SteeringValues Steering;
  Relations Related;
  llvm::Type *Usual;
  bool MayOverlap;

  llvm::StringMap<Facts> Known;
  bool HasFinishedCase = false;
  unsigned Widenings = 0;
  llvm::SmallVector<const llvm::Instruction *> Bounds;
  /// A loop that tests at its bottom counts down from 0 for a very long time.
  bool AvoidsZero = false;

  Style Data = Style::Whole;
  Overlap Sharing = Overlap::None;
  Placement Where = Placement::BarelyAligned;
  /// One element in this many is extreme.
  unsigned Rarity = 1;
  /// Steering integers are multiples of Step, up to Reach above their least.
  uint64_t Reach = 1, Step = 1;
  /// Strides lie above every bound, so that columns do not overlap.
  bool WideStrides = false;
  std::optional<unsigned> LongBound;
  bool KeepInitializers = false;
  /// Integers that the function tests for being equal are so.
  bool IsConsistent = false;
  bool DrewBound = false, Explores = false;
  /// By the leader of those integers.
  llvm::DenseMap<const llvm::Instruction *, uint64_t> Agreed;
  /// By its load: the pointer of a pair that is still to be read.
  llvm::DenseMap<const llvm::Instruction *, BoundedValue> Awaited;
  std::vector<Pointer> Shareable;
  std::vector<std::string> Arrangement, Integers;
};

} // namespace matlens::run
