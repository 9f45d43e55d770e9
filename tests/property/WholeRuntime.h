// What each generated whole program is linked with. It is compiled once,
// without the plugin, and needs only the C library.

#pragma once

namespace matlens::property {

enum class Element { Int8, Int16, Int32, Int64, Half, Bfloat, Float, Double };

/// What floats are drawn from. Integers are always -1, 0 or 1.
enum class Data {
  Whole,      ///< Small, and never zero.
  Fractions,  ///< Of either sign.
  Infinities, ///< Positive, and some of them infinite.
  Signs,      ///< -1, 0 or 1.
};

enum class Heap { Works, Fails, Forbidden };

extern "C" {
/// Lies against a page that may not be touched, at its end or else at its
/// start.
void *makeBuffer(long Count, Element Kind, Data Values, int EndsAtGuard);
/// Prints a hash, to which all NaNs are alike and both zeros.
void printBuffer(const void *Buffer, long Count, Element Kind);
void noteStep(long Step);
/// Calls \p Nests on a thread of its own. Then it prints what they did to
/// `errno` and to the heap, and in a last line their floating-point exceptions.
void runNests(void (*Nests)(), int StackKiB, Heap Allocations);
}

} // namespace matlens::property
