// Small reports, written out.

#pragma once

#include "analyzer/report/Report.h"

namespace matlens::report {

/// \p Result = A * B, which takes \p Loads loads and nothing else.
inline Lowering product(uint64_t Loads, const std::string &Result = "C") {
  Lowering L{.Target = "auto",
             .Cpu = "x86-64",
             .Total = {.Loads = Loads},
             .Subprograms = {{}}};
  L.Nodes = {{.Id = 0, .Op = "load", .At = Address{"A"}},
             {.Id = 1, .Op = "load", .At = Address{"B", /*OnStack=*/true}},
             {.Id = 2, .Op = "multiply", .Type = "float", .Operands = {0, 1}},
             {.Id = 3, .Op = "store", .Operands = {2}, .At = Address{Result}}};
  L.Expressions = {{.Root = 3, .Own = L.Total, .Parts = {{}}}};
  return L;
}

inline Function functionOf(const FunctionKey &Key, Lowering L) {
  return {.Name = Key.Symbol,
          .Symbol = Key.Symbol,
          .File = Key.File,
          .Lowerings = {std::move(L)},
          .Build = Key.Build};
}

/// Of one function, f in a.c.
inline Report reportOf(Lowering L) {
  return {.Functions = {functionOf({"a.c", "f"}, std::move(L))}};
}

} // namespace matlens::report
