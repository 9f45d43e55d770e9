// The kernels of the race on Eigen's fixed-size types.

#include <Eigen/Core>

template <typename T, int R, int C> using Fixed = Eigen::Matrix<T, R, C>;

template <int R, int C, typename T> static auto &as(T *Elements) {
  return *reinterpret_cast<Fixed<T, R, C> *>(Elements);
}

#define ab(T, M, N, K) as<M, N>(c).noalias() = as<M, K>(a) * as<K, N>(b)
#define mv ab
#define abc(T, M, N, K) as<M, N>(c).noalias() += as<M, K>(a) * as<K, N>(b)
#define abt(T, M, N, K)                                                        \
  as<M, N>(c).noalias() = as<M, K>(a) * as<N, K>(b).transpose()
#define atb(T, M, N, K)                                                        \
  as<M, N>(c).noalias() = as<K, M>(a).transpose() * as<K, N>(b)
#define fpf(T, M, N, K)                                                        \
  as<M, N>(c).noalias() =                                                      \
      as<M, K>(a) * as<K, N>(b) * as<M, K>(a).transpose() + as<M, N>(d)

#define KERNEL(Form, T, M, N, K)                                               \
  extern "C" void eigen_##Form##_##T##_##M##x##N##x##K(                        \
      T *__restrict a, T *__restrict b, T *__restrict c, T *__restrict d) {    \
    Form(T, M, N, K);                                                          \
  }
#include "list.inc"
