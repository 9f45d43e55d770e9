// Functions on GLM's vectors, matrices and quaternions.
#include <glm/ext.hpp>
#include <glm/glm.hpp>

#define ON(NAME, OUT, LEFT, RIGHT, ...)                                        \
  extern "C" void f_##NAME(glm::OUT &c, const glm::LEFT &a, const glm::RIGHT &b) { c = __VA_ARGS__; }

#define SQUARE(M, V)                                                           \
  ON(product_##M, M, M, M, a * b)                                              \
  ON(apply_##M, V, M, V, a * b)                                                \
  ON(apply_left_##M, V, M, V, b * a)                                           \
  ON(transpose_##M, M, M, M, glm::transpose(a) + b)                            \
  ON(inverse_##M, M, M, M, glm::inverse(a))                                    \
  ON(outer_##M, M, V, V, glm::outerProduct(a, b))                              \
  ON(reflect_##M, V, V, V, glm::reflect(a, b))

SQUARE(mat2, vec2)
SQUARE(mat3, vec3)
SQUARE(mat4, vec4)
SQUARE(dmat2, dvec2)
SQUARE(dmat3, dvec3)
SQUARE(dmat4, dvec4)

ON(wide, mat3, mat4x3, mat3x4, a * b)
ON(cross, vec3, vec3, vec3, glm::cross(a, b))
ON(unit, vec3, vec3, vec3, glm::normalize(a))
ON(translate, mat4, mat4, vec3, glm::translate(a, b))
ON(scale, mat4, mat4, vec3, glm::scale(a, b))
ON(rotate, mat4, mat4, vec4, glm::rotate(a, b.w, glm::vec3(b)))
ON(look, mat4, vec3, vec3, glm::lookAt(a, b, glm::vec3(0, 1, 0)))
ON(compose, quat, quat, quat, a * b)
ON(turn, vec3, quat, vec3, a * b)
ON(as_matrix, mat3, quat, quat, glm::mat3_cast(a))
ON(integers, ivec4, ivec4, ivec4, a * b + a)

extern "C" void f_skin(glm::vec4 *c, const glm::mat4 *a, const glm::vec4 *b, int m, int n) {
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      c[i] += a[j] * b[i];
}
