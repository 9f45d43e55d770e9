// A unit takes the integer product as it stands, and the other only if narrowed.
#define MATRIX(type) type __attribute__((matrix_type(8, 8)))
typedef MATRIX(signed char) s8;
typedef MATRIX(int) s32;
typedef MATRIX(float) f32;

void both(s32 *restrict c, const s8 *a, const s8 *b, f32 *restrict z, const f32 *x, const f32 *y) {
  *c = (s32)*a * (s32)*b;
  *z = *x * *y;
}
