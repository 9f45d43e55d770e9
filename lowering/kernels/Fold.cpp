// Each lane carries one row's value through the columns, in order:
//
//   v = step(v, column 0);  v = step(v, column 1);  ...

#include "lowering/emit/Tiled.h"
#include "lowering/kernels/TileWork.h"
#include "lowering/kernels/Tiles.h"

using namespace llvm;

namespace matlens {

bool Fold::propose(const Setting &S, Region &R) {
  if (S.G[*R.Reducer].Kind != Op::Fold)
    return false;
  R.Kernel = Fold{tileDownRows(S, R).Steps};
  return true;
}

Cost Fold::price(const Graph &G, const Plan &P, const Region &R) {
  const Node &Own = G[*R.Reducer];
  unsigned Lanes = P.Lanes[*R.Reducer];
  double Latency = latencyOfSum(Own.Element, /*Fused=*/false, P.Cpu);
  Cost All;
  forEachWindow(
      R.Space, R.Tile, {1, 1}, [&](Shape Window, const Repeats &Times) {
        addToWindow(All, R, Times,
                    TileWork(G, P, R, Role::Result, R.Lanes).result(Window));
        unsigned Rows = R.ReducerTransposed ? Window.Columns : Window.Rows;
        for (const Repeat &Step : stepsOf(G, R))
          addToSteps(All, R, Times, Step,
                     TileWork(G, P, R, Role::Left, Lanes)
                         .strips(Own.Operands[0], {Rows, Step.Length}),
                     {Latency * Step.Length, Step.Size});
      });
  return All;
}

void Fold::emit(Emitter &E, const Region &R) const {
  unsigned Lanes = E.P.Lanes[*R.Reducer];
  // All that one tile transposes is in registers at once.
  unsigned Most =
      R.transposes(E.G, Role::Left) ? std::max(Lanes, 4U) : Steps.Depth;
  emitTiles(E, R, [&](const Window &W, Tile &Around) {
    SmallVector<Strip> Strips = cutIntoStrips({W.Size.Rows, 1}, Lanes);
    Values Starts = map_to_vector(Strips, [&](Strip S) {
      return Around.strip(*E.G[*R.Reducer].start(), S);
    });
    return RegisterMatrix(emitDepthLoop(
        E, R, Starts, [&](Index First, unsigned Count, Values Carried) {
          for (unsigned Done = 0; Done < Count; Done += Most) {
            unsigned Columns = std::min(Most, Count - Done);
            Tile Terms(E, R, Role::Left,
                       {W.Row, First + Done, {W.Size.Rows, Columns}}, Lanes);
            for (unsigned K : seq(Columns))
              for (auto [Own, S] : zip(Carried, Strips))
                Own = Terms.fold({K * W.Size.Rows + S.Offset, S.Lanes}, Own);
          }
          return Carried;
        }));
  });
}

} // namespace matlens
