#include "analyzer/count/Outlined.h"

#include "analyzer/count/Expressions.h"
#include "analyzer/count/UserCode.h"

using namespace llvm;
using namespace matlens::report;

namespace matlens {

/// Gives, for each subprogram of \p Region, the one of \p Owner that it is now.
static std::vector<unsigned> absorbSubprograms(Lowering &Owner,
                                               const Lowering &Region) {
  std::vector<unsigned> NewIds;
  for (Subprogram Own : Region.Subprograms) {
    unsigned Parent = Own.Parent ? NewIds[*Own.Parent] : 0;
    if (!Own.Parent || isOutlined(Own.Name)) {
      NewIds.push_back(Parent);
      Owner.Subprograms[Parent].Self += Own.Self;
    } else {
      NewIds.push_back(Owner.Subprograms.size());
      Own.Parent = Parent;
      Owner.Subprograms.push_back(std::move(Own));
    }
  }
  Owner.Subprograms[0].Inclusive += Region.Total;
  return NewIds;
}

void absorbOutlined(Lowering &Owner, Lowering Region) {
  unsigned FirstNode = Owner.Nodes.size(), FirstRegion = Owner.Regions.size();
  if (Owner.Nodes.empty()) {
    Owner.Is = Region.Is;
    erase_if(Owner.Decisions, [](const report::Decision &D) {
      return D.Kind != DecisionKind::Loops;
    });
  } else if (Owner.Is != Region.Is && !Region.Nodes.empty()) {
    Owner.Is = Status::Partial;
  }
  std::vector<unsigned> Subprograms = absorbSubprograms(Owner, Region);
  for (report::Node &N : Region.Nodes) {
    N.Id += FirstNode;
    for (unsigned &Operand : N.Operands)
      Operand += FirstNode;
    if (N.Region)
      *N.Region += FirstRegion;
    N.Subprogram = Subprograms[N.Subprogram];
    Owner.Nodes.push_back(std::move(N));
  }
  for (report::Region &R : Region.Regions) {
    R.Id += FirstRegion;
    for (unsigned &Member : R.Nodes)
      Member += FirstNode;
    Owner.Regions.push_back(std::move(R));
  }
  for (report::Decision &D : Region.Decisions) {
    if (D.Node)
      *D.Node += FirstNode;
    Owner.Decisions.push_back(std::move(D));
  }
  Owner.Expressions = findExpressions(Owner);

  Owner.Total += Region.Total;
  Owner.IfOverlap += Region.IfOverlap;
  if (Region.Scalar)
    Owner.Scalar = *Region.Scalar += Owner.Scalar.value_or(Counts());
  for (uint64_t Lowering::*Sum :
       {&Lowering::MatrixOps, &Lowering::UnitMacs, &Lowering::UsefulUnitMacs})
    Owner.*Sum = addCounts(Owner.*Sum, Region.*Sum);
  Owner.ExposedTransposes += Region.ExposedTransposes;
  Owner.PeakRegisters = std::max(Owner.PeakRegisters, Region.PeakRegisters);
  Owner.VectorBits = std::max(Owner.VectorBits, Region.VectorBits);
  if (Owner.Narrow.empty())
    Owner.Narrow = Region.Narrow;
  append_range(Owner.Warnings, Region.Warnings);
  for (const Assumption &A : Region.Assumed)
    if (!is_contained(Owner.Assumed, A))
      Owner.Assumed.push_back(A);
}

} // namespace matlens
