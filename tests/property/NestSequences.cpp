// Nests that hand an array on to the next, and so may be raised as one.

#include "tests/property/NestWriter.h"

using namespace llvm;

namespace matlens::property {

/// A larger local would not fit the smallest stack that the programs get.
static constexpr unsigned MaxLocalElements = 512;

std::string NestWriter::wholeLoops(ArrayRef<Axis> Axes, Text Body) {
  SmallVector<Axis, 3> Order = shuffled(to_vector<3>(Axes));
  for (const Axis &A : reverse(Order))
    Body = formatv("for ({0} {1} = 0; {1} < {2}; ++{1}) {{\n{3}}\n",
                   CounterType, A.Counter, A.Over->spelled(), Body);
  return Body;
}

std::string NestWriter::wholeProduct(const Text &Out, ArrayRef<Axis> Kept,
                                     const Axis &Along, const Text &Term) {
  Result.MostMacs +=
      Batch.Value * I.Over->Value * J.Over->Value * K.Over->Value +
      Batch.Value * I.Over->Value * J.Over->Value;
  Text Sum = wholeLoops(Along, "sum += " + Term + ";\n");
  return wholeLoops(Kept, SumType + " sum = 0;\n" + Sum + Out + " = sum;\n");
}

std::string NestWriter::activationInPlace() {
  Array Out = newArray(SumType, I.Over, J.Over, /*IsWritten=*/true);
  Text Own = element(Out, "i", "j"), Term = term({I, K}, {K, J});
  Text First = wholeProduct(Own, {I, J}, K, Term);
  if (Out.IsFlat && !Out.IsBatched && C.oneIn(2)) {
    Text Head = formatv("for ({0} i = 0; i < {1} * {2}; ++i)\n", CounterType,
                        I.Over->spelled(), J.Over->spelled());
    return First + Head +
           formatv("  {{ {0} = {0} > 0 ? {0} : 0; }\n", Out.Name + "[i]").str();
  }
  Text Last = finished("(" + Own + " * 2)", {I, J});
  return First + loops(shuffled({I, J}), Own + " = " + Last + ";\n");
}

std::string NestWriter::handOver() {
  unsigned Elements = I.Over->Value * J.Over->Value;
  if (DrawsSizes || Elements > MaxLocalElements ||
      isSpirv(Result.Lowering.Goal) || C.oneIn(4))
    return activationInPlace();

  Text Name = formatv("local{0}", Nests);
  Text Held = C.oneIn(2)
                  ? formatv("{0}[i * {1} + j]", Name, J.Over->spelled()).str()
                  : formatv("{0}[j * {1} + i]", Name, I.Over->spelled()).str();
  Text Code = formatv("{0} {1}[{2}]", SumType, Name, Elements + 1);
  Text Source = input(SumType, {I, J});
  unsigned Writer = C.pick(5);
  Code += Writer == 4 ? " = {0};\n" : ";\n";
  if (Writer < 2) {
    Text Value = Writer == 0 ? Source : Source + " * " + scalar();
    Code += wholeLoops({I, J}, Held + " = " + Value + ";\n");
  } else if (Text Term = term({I, K}, {K, J}); Writer < 4) {
    Code += wholeProduct(Held, {I, J}, K, Term);
  } else {
    Result.MostMacs += Batch.Value * Elements * K.Over->Value;
    Code += loops(shuffled({I, J, K}), Held + " += " + Term + ";\n");
  }
  // What the local was made from may be gone by the time that it is read.
  if (C.oneIn(6)) {
    Result.IsRegular = false;
    Code += loops({I, J}, Source + " = " + scalar() + ";\n");
  }
  for (unsigned Readers = 1 + C.oneIn(4); Readers != 0; --Readers) {
    bool SumsRows = C.oneIn(2);
    const Axis &Kept = SumsRows ? I : J, &Along = SumsRows ? J : I;
    unsigned Reader = C.pick(4);
    SmallVector<Axis, 2> Axes{Kept}, OtherAxes{Along};
    if (Reader == 0) {
      Text Out = output({I, J}), Last = finished(Held, {I, J});
      Code += loops(shuffled({I, J}), formatv("{0} = {1};\n", Out, Last));
      continue;
    }
    if (Reader == 1) {
      Axes.push_back(K);
      OtherAxes.push_back(K);
    }
    Text Out = output(Axes), Other = input(SumType, OtherAxes);
    Code += wholeProduct(Out, Axes, Along, formatv("{0} * {1}", Held, Other));
  }
  return Code;
}

} // namespace matlens::property
