// Collects SPIR-V instructions, and gives them as a binary or as spirv-as text.

#pragma once

#include "lowering/gpu/vulkan/Words.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace matlens::spirv {

enum class Id : uint32_t { None };

struct Operand {
  std::vector<uint32_t> Words;
  std::string Text;

  Operand(Id Value);
  Operand(Word Named) : Words{Named.Value}, Text(Named.Name) {}
  Operand(uint32_t Number) : Words{Number}, Text(std::to_string(Number)) {}
  Operand(std::vector<uint32_t> Words, std::string Text)
      : Words(std::move(Words)), Text(std::move(Text)) {}
  static Operand string(llvm::StringRef Text);
};

using Operands = std::vector<Operand>;

class Assembler {
public:
  /// In the order that a module has them. A function's variables come before
  /// its body.
  enum Section {
    Capabilities,
    Preamble,
    EntryPoints,
    Modes,
    Decorations,
    Globals,
    Functions,
    Body,
    SectionCount
  };

  Id fresh() { return Id{++LastId}; }
  /// \p Type and \p Result may be None.
  Id add(Section To, Word Op, Id Type, Id Result, const Operands &Rest);
  void add(Section To, Word Op, const Operands &Rest = {}) {
    add(To, Op, Id::None, Id::None, Rest);
  }
  /// Adds an instruction to the body, and returns its result.
  Id compute(Word Op, Id Type, const Operands &Rest) {
    return add(Body, Op, Type, fresh(), Rest);
  }
  /// A type or a constant, which is declared the first time only.
  Id declare(Word Op, Id Type, const Operands &Rest = {});
  void addOnce(Section To, Word Op, const Operands &Rest);
  /// Moves the body behind the function's head.
  void endFunction();

  std::string binary() const;
  std::string text() const;

private:
  struct Code {
    std::vector<uint32_t> Words;
    std::string Text;
  };
  std::array<Code, SectionCount> Sections;
  std::map<std::vector<uint32_t>, Id> Known;
  uint32_t LastId = 0;
};

} // namespace matlens::spirv
