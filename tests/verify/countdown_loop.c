// From 0 this counts down four billion times. Such a case is dropped, and another drawn.
// RUN: matlens verify %s --target auto | grep '1 ok'
typedef float m4 __attribute__((matrix_type(4, 4)));
void power(m4 *restrict state, const m4 *restrict step, unsigned steps) {
  m4 s = *state;
  do s = s * *step; while (--steps);
  *state = s;
}
