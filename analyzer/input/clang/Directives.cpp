#include "analyzer/input/clang/Directives.h"

#include "analyzer/support/Files.h"

#include "clang/Basic/TokenKinds.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace clang::dependency_directives_scan;

namespace matlens {

/// What follows the directive's first \p Keywords tokens.
static std::string operandOf(const Directive &D, size_t Keywords,
                             StringRef Text) {
  std::string Operand;
  for (const Token &T : drop_begin(D.Tokens, Keywords)) {
    if (T.isOneOf(clang::tok::semi, clang::tok::l_square, clang::tok::eod))
      break;
    Operand += Text.slice(T.Offset, T.getEnd());
  }
  return Operand;
}

Directives scanDirectives(const std::string &Path) {
  std::optional<std::unique_ptr<MemoryBuffer>> File;
  if (sys::fs::is_regular_file(Path))
    File = expectedToOptional(readFile(Path));
  if (!File)
    return {};
  StringRef Text = (*File)->getBuffer();
  SmallVector<Token> Tokens;
  SmallVector<Directive> All;
  clang::scanSourceForDependencyDirectives(Text, Tokens, All);

  Directives Out;
  std::string Primary;
  for (const Directive &D : All) {
    bool Exports =
        D.Kind == cxx_export_module_decl || D.Kind == cxx_export_import_decl;
    if (D.Kind == pp_include) {
      Out.Includes.emplace_back(StringRef(operandOf(D, 2, Text)).trim("\"<>"));
    } else if (D.Kind == cxx_import_decl || D.Kind == cxx_export_import_decl) {
      std::string Name = operandOf(D, 1 + Exports, Text);
      Out.Imports.push_back(Name.starts_with(':') ? Primary + Name : Name);
    } else if (D.Kind == cxx_module_decl || D.Kind == cxx_export_module_decl) {
      // `module;` and `module :private;` name no module.
      std::string Name = operandOf(D, 1 + Exports, Text);
      if (Name.empty() || Name.starts_with(':'))
        continue;
      Primary = StringRef(Name).split(':').first;
      if (Exports || Name != Primary)
        Out.Module = Name;
      else
        Out.Imports.push_back(Name);
    }
  }
  return Out;
}

} // namespace matlens
