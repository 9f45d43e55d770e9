// The state of the generator, which Operands.cpp, Statements.cpp and
// Program.cpp share.

#pragma once

#include "tests/property/Program.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/NoFolder.h"

namespace matlens::property {

/// As a request, 0 and null stand for any.
struct Shape {
  unsigned Rows = 0, Columns = 0;
  llvm::Type *Element = nullptr;

  unsigned count() const { return Rows * Columns; }
  Shape transposed() const { return {Columns, Rows, Element}; }
  Shape of(llvm::Type *Other) const { return {Rows, Columns, Other}; }
  bool isFloat() const { return Element->isFloatingPointTy(); }
  /// LLVM 22 compiles `load <24 x i7>` to a splat of the first byte, and aborts
  /// on a copy of 8n + 1 bfloats.
  bool backEndLoadsIt() const {
    if (Element->isBFloatTy())
      return count() == 1 || count() % 8 != 1;
    return !Element->isIntegerTy(7) || count() % 8;
  }
  llvm::FixedVectorType *type() const {
    return llvm::FixedVectorType::get(Element, count());
  }
};

struct Matrix : Shape {
  llvm::Value *V = nullptr;
};

class Generator {
public:
  Generator(Row &Settings, llvm::LLVMContext &Context);

  void addStatement(Row &Numbers);
  Program finish();

private:
  /// Wider vectors may not stay whole, as they do in a shuffle or an argument:
  /// the back end would take seconds.
  static constexpr unsigned MaxWhole = 48;

  struct Parameter {
    std::unique_ptr<llvm::Argument> Placeholder;
    std::optional<int64_t> Given;
    /// What it points to, if it is a pointer.
    llvm::Type *Pointee = nullptr;
    bool IsNoAlias = false, IsBound = false;
  };
  struct Place {
    llvm::Value *Pointer;
    llvm::Align Alignment;
  };
  /// An open branch or loop.
  struct Scope {
    size_t Matrices, Scalars;
    /// The block that decides, and where the scope ends.
    llvm::BasicBlock *Head, *Exit;
    /// Loops only. Trips is null if the head has tested it already.
    llvm::PHINode *Counter = nullptr;
    llvm::Value *Trips = nullptr;
    llvm::SmallVector<Matrix, 2> Carried;
  };

  // Operands.cpp
  unsigned dimension();
  llvm::Type *anyElement();
  Shape complete(Shape Wanted);
  llvm::Value *parameter(llvm::Type *Ty, const char *Name,
                         std::optional<int64_t> Given = std::nullopt);
  llvm::Constant *constant(llvm::Type *Element, unsigned Choice);
  llvm::Value *scalar(llvm::Type *Element);
  llvm::Value *index(unsigned Count);
  llvm::Value *condition();
  Matrix operand(Shape Wanted = {});
  bool widensTo(const llvm::Type *Element) const;
  Matrix fresh(Shape S);
  Place place(Shape S, bool PreferOld);
  llvm::Value *stride(unsigned Rows);
  bool oneIn(unsigned OnCpu);
  Matrix load(Shape S, Place From);
  void store(const Matrix &M, Place To);

  // Statements.cpp
  llvm::Value *withFlags(llvm::Value *V);
  Matrix keep(Shape S, llvm::Value *V);
  Matrix widened(const Matrix &M);
  Matrix product(const Matrix &Left, const Matrix &Right);
  Matrix transposed(const Matrix &M);
  Matrix converted(const Matrix &M, llvm::Type *To);
  Matrix combined(const Matrix &Left, const Matrix &Right);
  void addMultiply();
  void addTranspose();
  void addBinary();
  void addIntrinsic();
  void addCast();
  void addSelect();
  void addInsert();
  void addExtract();
  void addReduce();
  void addShuffle();
  void addReshape();
  void addStore();
  void addClobber();
  void addLocal();

  // Program.cpp
  void chooseSettings();
  void chooseUnitSettings();
  llvm::BasicBlock *newBlock(const char *Name);
  void openBranch();
  void openLoop();
  void close();
  void closeBranch(const Scope &S);
  void closeLoop(const Scope &S);
  void leave(size_t FirstMatrix, size_t FirstScalar);
  llvm::Function *sign(llvm::Type *Result);

  Program Result;
  Choices Settings, C;
  /// Its blocks move into the real function once the parameters are known.
  llvm::Function *Draft;
  llvm::IRBuilder<llvm::NoFolder> B;

  llvm::Type *UsualElement = nullptr;
  /// What the operands of most products are widened from, if anything.
  llvm::Type *UnitElement = nullptr;
  unsigned MaxDimension = 0, LastDimension = 1;
  llvm::FastMathFlags UsualFlags;
  bool MixFlags = false, UsuallySigned = true;
  unsigned NoAliasInFour = 0;

  std::vector<Parameter> Parameters;
  /// What dominates the insertion point.
  std::vector<Matrix> Matrices;
  std::vector<llvm::Value *> Scalars;
  std::vector<Scope> Scopes;
};

} // namespace matlens::property
