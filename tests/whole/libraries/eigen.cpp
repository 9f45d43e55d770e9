// Functions on Eigen's matrices, of fixed sizes and of sizes m, n and k.
#include <Eigen/Core>
#include <Eigen/Geometry>
#include <Eigen/LU>

#define ON(NAME, OUT, LEFT, RIGHT, ...)                                        \
  extern "C" void f_##NAME(OUT &c, const LEFT &a, const RIGHT &b) { __VA_ARGS__; }

#define SQUARE(ID, T, N)                                                       \
  using M##ID = Eigen::Matrix<T, N, N>;                                        \
  using V##ID = Eigen::Matrix<T, N, 1>;                                        \
  ON(product_##ID, M##ID, M##ID, M##ID, c.noalias() = a * b)                   \
  ON(apply_##ID, V##ID, M##ID, V##ID, c.noalias() = a * b)                     \
  ON(blend_##ID, M##ID, M##ID, M##ID, c = 2 * a - b.transpose())               \
  ON(predict_##ID, M##ID, M##ID, M##ID, c = a * c * a.transpose() + b)         \
  ON(outer_##ID, M##ID, V##ID, V##ID, c.noalias() += a * b.transpose())        \
  ON(scale_##ID, V##ID, V##ID, V##ID, c = a * a.dot(b))

SQUARE(3f, float, 3)
SQUARE(4f, float, 4)
SQUARE(5f, float, 5)
SQUARE(2d, double, 2)
SQUARE(6d, double, 6)

ON(inverse_3, M3f, M3f, M3f, c = a.inverse())
ON(inverse_4, M4f, M4f, M4f, c = a.inverse())
ON(cross, V3f, V3f, V3f, c = a.cross(b))
ON(compose, Eigen::Quaternionf, Eigen::Quaternionf, Eigen::Quaternionf, c = a * b)
ON(rotate, V3f, Eigen::Quaternionf, V3f, c = a * b)
ON(chain, Eigen::Isometry3d, Eigen::Isometry3d, Eigen::Isometry3d, c = a * b)

using Grid = Eigen::Map<Eigen::MatrixXf, Eigen::Aligned16>;
using Line = Eigen::Map<Eigen::VectorXf, Eigen::Aligned16>;
#define SIZED(NAME, ...)                                                       \
  extern "C" void f_##NAME(float *c, float *a, float *b, int m, int n, int k) { __VA_ARGS__; }

SIZED(sum, Grid(c, m, n) = Grid(a, m, n) + 3 * Grid(b, m, n))
SIZED(transpose, Grid(c, m, n) = Grid(a, n, m).transpose())
SIZED(matrix_vector, Line(c, m).noalias() += Grid(a, m, k) * Line(b, k))
SIZED(vector_matrix, Line(c, k).noalias() += Grid(a, m, k).transpose() * Line(b, m))
SIZED(norm, *c = Line(a, m * n).squaredNorm())
SIZED(gemm, Grid(c, m, n).noalias() += Grid(a, m, k) * Grid(b, k, n))
