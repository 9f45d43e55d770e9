// The calls that clang makes of LLVM's OpenMP library. They are followed as if
// the team had one thread, which then does the work of all.

#include "analyzer/count/walk/Walker.h"

using namespace llvm;

namespace matlens::walk {

class OpenMpCall {
public:
  OpenMpCall(Walker &W, Walker::Frame &F, const CallSite &Site, Walker::Path &P)
      : W(W), F(F), Site(Site), P(P) {}

  bool run(StringRef Name) {
    Counter.Bits = Name.ends_with("_8") || Name.ends_with("_8u") ? 64 : 32;
    if (Name == "fork_call" || Name == "fork_teams")
      return fork();
    if (Name.starts_with("for_static_init"))
      return shareStatically();
    if (Name.starts_with("dispatch_init"))
      return startDispatch();
    if (Name.starts_with("dispatch_next"))
      return dispatchNext();
    if (Name == "omp_task_alloc")
      return makeTask();
    if (Name == "omp_task" || Name == "omp_task_with_deps")
      return runTask();
    if (Name.starts_with("taskloop"))
      return false;
    return answer(is_contained(
        {"reduce", "reduce_nowait", "single", "master", "masked"}, Name));
  }

  bool answer(int64_t Number) {
    P.Values = {Scalar::of(Number)};
    return true;
  }

private:
  Scalar argument(unsigned Number) const {
    return Number < Site.Arguments.size() ? F.Slots[Site.Arguments[Number]]
                                          : Scalar();
  }
  Format pointer() const { return F.Code->Formats[Site.Callee]; }
  Scalar read(const Scalar &At, Format As) { return W.load(P, At, As, &Site); }

  /// What the library remembers of the loop that it is handing out.
  Scalar dispatchState(int64_t Field) {
    return Scalar::of(
        8 * Field, W.Given.allocation(F.Code->Source.front().front(), ~0U - 2));
  }

  /// (place, count, body, shared variables...)
  bool fork() {
    Scalar Thread = Scalar::of(0, W.Given.allocation(*Site.Call, 0));
    SmallVector<Scalar> Passed{Thread, Thread};
    for (unsigned Number = 3; Number < Site.Arguments.size(); ++Number)
      Passed.push_back(argument(Number));
    return W.enter(W.functionAt(argument(2)), F, Site, Passed, P);
  }

  /// (place, thread, schedule, &last, &lower, &upper, &stride, step, chunk)
  bool shareStatically() {
    Scalar Span =
        difference(read(argument(5), Counter), read(argument(4), Counter));
    W.store(P, argument(3), {.Bits = 32}, Scalar::of(1));
    W.store(P, argument(6), Counter, advanced(Span, 1, 1));
    return true;
  }

  /// (place, thread, schedule, lower, upper, step, chunk)
  bool startDispatch() {
    W.store(P, dispatchState(0), Counter, Scalar::of(1));
    for (unsigned Field : {1, 2, 3})
      W.store(P, dispatchState(Field), Counter, argument(2 + Field));
    return true;
  }

  /// (place, thread, &last, &lower, &upper, &step)
  bool dispatchNext() {
    Scalar HasWork = read(dispatchState(0), Counter);
    W.store(P, dispatchState(0), Counter, Scalar::of(0));
    W.store(P, argument(2), {.Bits = 32}, Scalar::of(1));
    for (unsigned Field : {1, 2, 3})
      W.store(P, argument(2 + Field), Counter,
              read(dispatchState(Field), Counter));
    P.Values = {HasWork};
    return true;
  }

  /// (place, thread, flags, size, size of the shared variables, body). A task
  /// starts with a pointer to those variables, and one to its body.
  bool makeTask() {
    Scalar Task = Scalar::of(0, W.Given.allocation(*Site.Call, 0));
    W.store(P, Task, pointer(),
            Scalar::of(0, W.Given.allocation(*Site.Call, 1)));
    W.store(P, advanced(Task, pointer().bytes(), 1), pointer(), argument(5));
    P.Values = {Task};
    return true;
  }

  /// (place, thread, task, ...)
  bool runTask() {
    Scalar Body = read(advanced(argument(2), pointer().bytes(), 1), pointer());
    return W.enter(W.functionAt(Body), F, Site, {argument(1), argument(2)}, P);
  }

  Walker &W;
  Walker::Frame &F;
  const CallSite &Site;
  Walker::Path &P;
  Format Counter;
};

bool Walker::callOpenMp(Frame &F, const CallSite &Site, StringRef Name,
                        Path &P) {
  OpenMpCall Call(*this, F, Site, P);
  if (Name.consume_front("__kmpc_"))
    return Call.run(Name);
  return Name.starts_with("omp_") &&
         Call.answer(Name.ends_with("_threads") || Name.ends_with("_teams") ||
                     Name.ends_with("_procs"));
}

} // namespace matlens::walk
