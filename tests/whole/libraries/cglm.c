// Functions on cglm's vectors, matrices and quaternions.
#include <cglm/cglm.h>

#define UNARY(NAME, OUT, IN) void f_##NAME(OUT c, IN a) { glm_##NAME(a, c); }
#define BINARY(NAME, OUT, LEFT, RIGHT) void f_##NAME(OUT c, LEFT a, RIGHT b) { glm_##NAME(a, b, c); }
#define IN_PLACE(NAME, T) void f_##NAME(T c) { glm_##NAME(c); }
#define MEASURE(NAME, T) void f_##NAME(float *c, T a) { *c = glm_##NAME(a); }

#define SQUARE(M, V)                                                           \
  BINARY(M##_mul, M, M, M)                                                     \
  BINARY(M##_mulv, V, M, V)                                                    \
  UNARY(M##_inv, M, M)                                                         \
  UNARY(M##_transpose_to, M, M)                                                \
  UNARY(M##_copy, M, M)                                                        \
  void f_##M##_scale(M c, float *a) { glm_##M##_scale(c, *a); }                \
  MEASURE(M##_det, M)

SQUARE(mat2, vec2)
SQUARE(mat3, vec3)
SQUARE(mat4, vec4)

#define VECTOR(V)                                                              \
  BINARY(V##_add, V, V, V)                                                     \
  BINARY(V##_sub, V, V, V)                                                     \
  BINARY(V##_mul, V, V, V)                                                     \
  BINARY(V##_div, V, V, V)                                                     \
  BINARY(V##_muladd, V, V, V)                                                  \
  BINARY(V##_maxv, V, V, V)                                                    \
  UNARY(V##_normalize_to, V, V)                                                \
  void f_##V##_dot(float *c, V a, V b) { *c = glm_##V##_dot(a, b); }

VECTOR(vec2)
VECTOR(vec3)
VECTOR(vec4)

BINARY(vec3_cross, vec3, vec3, vec3)
BINARY(vec3_proj, vec3, vec3, vec3)
BINARY(mul, mat4, mat4, mat4)
BINARY(mul_rot, mat4, mat4, mat4)
BINARY(translate_to, mat4, mat4, vec3)
BINARY(scale_to, mat4, mat4, vec3)
BINARY(quat_mul, versor, versor, versor)
UNARY(quat_mat4, mat4, versor)
UNARY(quat_inv, versor, versor)
UNARY(mat4_inv_fast, mat4, mat4)
UNARY(mat4_pick3t, mat3, mat4)
UNARY(euler_xyz, mat4, vec3)
IN_PLACE(inv_tr, mat4)
IN_PLACE(mat4_transpose, mat4)
IN_PLACE(mat4_identity, mat4)

void f_chain(mat4 c, mat4 *a, int n) {
  for (int i = 0; i < n; ++i)
    glm_mat4_mul(c, a[i], c);
}
