// All that a call starts from: its parameters, the memory that they and the
// globals lead to, and the results of code that the walk cannot follow. Objects
// and inputs come into being when a walk first meets them.

#pragma once

#include "analyzer/count/walk/Choices.h"
#include "analyzer/count/walk/Memory.h"
#include "lowering/graph/SourceInfo.h"

#include "llvm/ADT/StringMap.h"

#include <deque>

namespace matlens::walk {

/// How a value is read. Bits is its width.
struct Format {
  enum Kind : uint8_t { Integer, Pointer, Real } Is = Integer;
  uint8_t Bits = 64;

  int64_t bytes() const { return (Bits + 7) / 8; }
};

/// A piece of memory. Two objects never overlap.
struct Object {
  /// The same in every version of the code; empty if there is none such.
  std::string Key;
  /// The parameter, variable or function, if it is one.
  const llvm::Value *Origin = nullptr;
  /// The input that points to it. Without one, it cannot be null.
  InputId Pointer = 0;
  /// 0 if unknown.
  uint64_t Bytes = 0;
  uint64_t Alignment = 1;
  std::optional<SourceInfo::Object> Declared;
};

struct Input {
  /// As for an object.
  std::string Key;
  /// As the source spells it, or empty.
  std::string Name;
  Format As;
  std::optional<Choice> Chosen;
  bool IsGiven = false;
  /// What `--set` calls it, if it gave the value.
  std::string GivenAs;
  /// For a pointer.
  ObjectId Target = 0;
  /// For an element of an array: the input that stands for all of them.
  InputId Family = 0;
  bool IsFamily = false;
  /// For two members that were read as one number.
  InputId Low = 0, High = 0;
};

class Inputs {
public:
  explicit Inputs(const Choices &Known) : Known(Known) {}

  Object &object(ObjectId Id) { return Objects[Id]; }
  Input &input(InputId Id) { return All[Id]; }
  const std::deque<Input> &inputs() const { return All; }

  Scalar parameter(const llvm::Argument &A, unsigned Lane, Format As);
  Scalar constant(const llvm::Constant &C);
  /// An `alloca`, or the result of an allocation in one context of calls.
  ObjectId allocation(const llvm::Instruction &I, unsigned Context);
  /// What memory held before the call. \p FreshAt is the innermost level at
  /// which the address moves; each \p Reader of such pointers gets one object.
  Scalar initial(Address At, Format As, unsigned FreshAt = 0,
                 const void *Reader = nullptr);
  /// A result that the walk cannot work out. \p Where tells it from all others.
  Scalar opaque(const void *Where, unsigned Part, Format As, unsigned FreshAt,
                llvm::StringRef Name = "");
  Scalar valueOf(InputId Id, int64_t Offset = 0);

  /// The bytes from \p At to the end of the array that it lies in, if known.
  std::optional<int64_t> roomAt(Address At);
  /// The size of what the object is declared to hold, or 1.
  int64_t elementBytes(ObjectId Id);

private:
  ObjectId objectWithKey(const std::string &Key);
  const SourceInfo::Object &declared(ObjectId Id);
  const SourceInfo &sourceOf(const llvm::Function &F);
  InputId add(std::string Key, const SourceInfo::Member &Spelled, Format As);
  InputId inputAt(Address At, Format As);
  std::optional<Scalar> fromInitializer(Address At, Format As);

  const Choices &Known;
  std::deque<Object> Objects{1};
  std::deque<Input> All{1};
  llvm::StringMap<ObjectId> ObjectsByKey;
  llvm::StringMap<InputId> InputsByKey;
  llvm::DenseMap<std::pair<const void *, unsigned>, ObjectId> Allocations;
  llvm::DenseMap<std::pair<const void *, unsigned>, InputId> Opaque;
  llvm::DenseMap<std::tuple<ObjectId, int64_t, unsigned>, InputId> InMemory;
  std::map<const llvm::Function *, SourceInfo> Sources;
};

} // namespace matlens::walk
