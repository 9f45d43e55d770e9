#include "analyzer/count/CallTree.h"

#include "lowering/support/Demangle.h"
#include "lowering/support/Place.h"

using namespace llvm;

namespace matlens {

std::string plainNameOf(const DISubprogram &Function) {
  std::string Name;
  for (const DIScope *Part = &Function;
       Part && !isa<DIFile, DICompileUnit>(Part); Part = Part->getScope()) {
    StringRef Own = Part->getName();
    size_t Skipped = Own.starts_with("operator<")
                         ? Own.find_first_not_of("<=", strlen("operator<"))
                         : 0;
    Own = Own.take_front(Own.find('<', Skipped));
    if (!Own.empty())
      Name.insert(0, Own.str() + (Name.empty() ? "" : "::"));
  }
  return Name;
}

CallTree::CallTree(const walk::Trace &Found, const UserCode &Whose)
    : Found(Found), Whose(Whose) {
  const Function &Root = Found.Contexts[0].Code->Source;
  Place Start = placeOf(Root);
  Callees.push_back({shortName(Root.getName()), {Start.File, Start.Line}});
  Symbols.push_back(Root.getName());
  Entries[0] = {0, Callees[0].Where};
}

CallTree::Position CallTree::child(Position From, report::Callee Called,
                                   StringRef Symbol) {
  auto [Entry, IsNew] = Children.try_emplace(
      {From.Callee, From.Line, Called.Name}, Callees.size());
  Position Inside{Entry->second, Called.IsLibrary || !Called.Where.Line
                                     ? From.Line
                                     : Called.Where};
  if (IsNew) {
    Called.CalledAt = From.Line;
    Called.Parent = From.Callee;
    Callees.push_back(std::move(Called));
    Symbols.push_back(Symbol);
  }
  return Inside;
}

CallTree::Position CallTree::enter(Position From, const DISubprogram *Callee,
                                   StringRef Symbol) {
  bool IsLibrary = Whose.isLibrary(Callee);
  if (isOutlined(Symbol) || (IsLibrary && Callees[From.Callee].IsLibrary))
    return From;
  report::Callee Called{IsLibrary ? plainNameOf(*Callee) : shortName(Symbol)};
  if (Callee)
    Called.Where = {fileOf(*Callee), Callee->getLine()};
  Called.IsLibrary = IsLibrary;
  return child(std::move(From), std::move(Called), Symbol);
}

CallTree::Position CallTree::below(Position Entry, const DILocation *At) {
  SmallVector<const DILocation *> Chain;
  for (; At; At = At->getInlinedAt())
    Chain.push_back(At);
  for (const DILocation *Frame : reverse(Chain)) {
    if (const DISubprogram *Own = Frame->getScope()->getSubprogram();
        Frame->getInlinedAt())
      Entry = enter(std::move(Entry), Own,
                    Own->getLinkageName().empty() ? Own->getName()
                                                  : Own->getLinkageName());
    // Code that the optimizer has merged or hoisted has line 0.
    if (!Callees[Entry.Callee].IsLibrary && Frame->getLine() != 0)
      Entry.Line = {fileOf(*Frame->getScope()), Frame->getLine()};
  }
  return Entry;
}

CallTree::Position CallTree::entryOf(unsigned Context) {
  if (auto Entry = Entries.find(Context); Entry != Entries.end())
    return Entry->second;
  const walk::Context &Own = Found.Contexts[Context];
  const Function &Callee = Own.Code->Source;
  Position Entry = enter(of({Own.Caller, Own.Site}), Callee.getSubprogram(),
                         Callee.getName());
  return Entries[Context] = Entry;
}

CallTree::Position CallTree::of(walk::Spot Where) {
  const DILocation *At =
      Where.Start ? Where.Start : Where.At->getDebugLoc().get();
  if (!At) {
    Position Entry = entryOf(Where.Context);
    if (Place Marked = placeOf(*Where.At);
        Marked.Line && !Where.At->getFunction()->getSubprogram())
      Entry.Line = {Marked.File, Marked.Line};
    return Entry;
  }
  if (auto Seen = Known.find({Where.Context, At}); Seen != Known.end())
    return Seen->second;
  Position Own = below(entryOf(Where.Context), At);
  return Known[{Where.Context, At}] = Own;
}

CallTree::Position CallTree::inRoutine(walk::Spot Call,
                                       const std::string &Name) {
  Position From = of(Call);
  return Callees[From.Callee].IsLibrary
             ? From
             : child(From, {.Name = Name, .IsLibrary = true}, "");
}

report::Assumption CallTree::placed(report::Assumption Made, walk::Spot Where) {
  if (!Where.At)
    return Made;
  Position Own = of(Where);
  std::vector<report::Location> Way{Own.Line};
  for (unsigned Id = Own.Callee; Id != 0; Id = *Callees[Id].Parent)
    if (Callees[Id].CalledAt != Way.front())
      Way.insert(Way.begin(), Callees[Id].CalledAt);
  Made.Line = Way.front().Line;
  Made.Inside.assign(Way.begin() + 1, Way.end());
  return Made;
}

} // namespace matlens
