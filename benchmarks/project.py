"""usage: project.py FOLDER CLANG EIGEN_INCLUDE [PREFIX]

Writes a project of 41 files on Eigen, GLM, cglm and plain C, with its
compile_commands.json in build/. The files in net/ link to a program that runs.
With PREFIX, it has only the files whose paths start so.
"""

import json
import sys
from pathlib import Path

KALMAN = """#include <Eigen/Dense>
namespace filter$ {
using State = Eigen::Matrix<double, $, 1>;
using Square = Eigen::Matrix<double, $, $>;
using Sensor = Eigen::Matrix<double, 3, $>;
void predict(State &x, Square &P, const Square &F, const Square &Q) {
  x = F * x;
  P = F * P * F.transpose() + Q;
}
void update(State &x, Square &P, const Sensor &H, const Eigen::Matrix3d &R, const Eigen::Vector3d &z) {
  Eigen::Matrix3d S = H * P * H.transpose() + R;
  Eigen::Matrix<double, $, 3> K = P * H.transpose() * S.inverse();
  x += K * (z - H * x);
  P -= K * H * P;
}
}
"""
POSE = """#include <Eigen/Geometry>
using Pose = Eigen::Transform<$, 3, Eigen::Isometry>;
using Point = Eigen::Matrix<$, 3, 1>;
Pose tip(const Pose *joints, int count) {
  Pose all = Pose::Identity();
  for (int i = 0; i < count; ++i)
    all = all * joints[i];
  return all;
}
void move_cloud(Point *cloud, int points, const Pose &by) {
  for (int i = 0; i < points; ++i)
    cloud[i] = by * cloud[i];
}
"""
FIT = """#include <Eigen/Core>
using Grid = Eigen::Matrix<$, Eigen::Dynamic, Eigen::Dynamic>;
void normal_equations($ *out, const $ *jacobian, int samples, int unknowns) {
  Eigen::Map<const Grid> J(jacobian, samples, unknowns);
  Eigen::Map<Grid>(out, unknowns, unknowns).noalias() = J.transpose() * J;
}
"""
CAMERA = """#include <glm/ext.hpp>
glm::$mat4 view_projection(glm::$vec3 eye, glm::$vec3 target, const glm::$mat4 &lens) {
  return lens * glm::lookAt(eye, target, glm::$vec3(0, 1, 0));
}
glm::$mat3 normal_matrix(const glm::$mat4 &model) {
  return glm::transpose(glm::inverse(glm::$mat3(model)));
}
"""
SKIN = """#include <glm/glm.hpp>
void skin$(glm::vec4 *out, const glm::vec4 *in, const float *weights, const glm::mat4 *bones, int vertices) {
  for (int v = 0; v < vertices; ++v) {
    glm::mat4 blend(0);
    for (int b = 0; b < $; ++b)
      blend += weights[v * $ + b] * bones[b];
    out[v] = blend * in[v];
  }
}
"""
SCENE = """#include <cglm/cglm.h>
void compose_$($ *world, $ *local, const int *parent, int nodes) {
  for (int i = 1; i < nodes; ++i)
    glm_$_mul(world[parent[i]], local[i], world[i]);
}
void undo_$($ out, $ by) { glm_$_inv(by, out); }
"""
PARTICLES = """#include <cglm/cglm.h>
void advance_$($ *place, $ *speed, $ gravity, float dt, int count) {
  for (int i = 0; i < count; ++i) {
    glm_$_muladds(gravity, dt, speed[i]);
    glm_$_muladds(speed[i], dt, place[i]);
  }
}
"""
STENCIL = """void blur$(float *restrict out, const float *in, const float *taps, int rows, int columns) {
  for (int y = 0; y + $ <= rows; ++y)
    for (int x = 0; x + $ <= columns; ++x) {
      float sum = 0;
      for (int i = 0; i < $; ++i)
        for (int j = 0; j < $; ++j)
          sum += taps[i * $ + j] * in[(y + i) * columns + x + j];
      out[y * columns + x] = sum;
    }
}
"""
SOLVE = """#include <math.h>
void cholesky_$($ *a, int n) {
  for (int j = 0; j < n; ++j)
    for (int i = j; i < n; ++i) {
      $ sum = a[i * n + j];
      for (int k = 0; k < j; ++k)
        sum -= a[i * n + k] * a[j * n + k];
      a[i * n + j] = i == j ? sqrt(sum) : sum / a[j * n + j];
    }
}
"""
NET_H = """struct shape { int batch, inputs, hidden, classes; };
void dense(float *restrict y, const float *x, const float *w, int batch, int inputs, int outputs);
void relu(float *x, int count);
void softmax(float *x, int count);
void forward(float *y, float *h, const float *x, const float *w, const struct shape *s);
int parse_shape(const char *text, struct shape *s);
void fill(float *x, int count);
void say(const char *what, double value);
"""
NET: dict[str, str] = {
    "dense": """void dense(float *restrict y, const float *x, const float *w, int batch, int inputs, int outputs) {
  for (int b = 0; b < batch; ++b)
    for (int o = 0; o < outputs; ++o) {
      float sum = 0;
      for (int i = 0; i < inputs; ++i)
        sum += x[b * inputs + i] * w[i * outputs + o];
      y[b * outputs + o] = sum;
    }
}""",
    "relu": """void relu(float *x, int count) {
  for (int i = 0; i < count; ++i)
    x[i] = x[i] > 0 ? x[i] : 0;
}""",
    "softmax": """#include <math.h>
void softmax(float *x, int count) {
  float sum = 0;
  for (int i = 0; i < count; ++i)
    sum += x[i] = expf(x[i]);
  for (int i = 0; i < count; ++i)
    x[i] /= sum;
}""",
    "forward": """void forward(float *y, float *h, const float *x, const float *w, const struct shape *s) {
  dense(h, x, w, s->batch, s->inputs, s->hidden);
  relu(h, s->batch * s->hidden);
  dense(y, h, w, s->batch, s->hidden, s->classes);
  for (int b = 0; b < s->batch; ++b)
    softmax(y + b * s->classes, s->classes);
}""",
    "config": """#include <stdio.h>
int parse_shape(const char *text, struct shape *s) {
  return sscanf(text, "%d,%d,%d,%d", &s->batch, &s->inputs, &s->hidden, &s->classes) == 4;
}""",
    "fill": """void fill(float *x, int count) {
  for (int i = 0; i < count; ++i)
    x[i] = (i % 13 - 6) * 0.01f;
}""",
    "say": """#include <stdio.h>
void say(const char *what, double value) { printf("%s %g\\n", what, value); }""",
    "main": """static float x[1 << 14], w[1 << 16], h[1 << 14], y[1 << 14];
int main(void) {
  struct shape s;
  if (!parse_shape("16,200,96,10", &s))
    return 1;
  fill(x, 1 << 14);
  fill(w, 1 << 16);
  for (int step = 0; step < 20; ++step)
    forward(y, h, x, w, &s);
  say("first score", y[0]);
}""",
}
FAMILIES: list[tuple[str, str, list[str]]] = [
    ("robot/kalman$.cpp", KALMAN, ["4", "6", "9", "12"]),
    ("robot/pose_$.cpp", POSE, ["float", "double"]),
    ("robot/fit_$.cpp", FIT, ["float", "double"]),
    ("render/$camera.cpp", CAMERA, ["", "d"]),
    ("render/skin$.cpp", SKIN, ["1", "2", "3", "4", "6", "8"]),
    ("game/scene_$.c", SCENE, ["mat2", "mat3", "mat4"]),
    ("game/particles_$.c", PARTICLES, ["vec2", "vec3", "vec4"]),
    ("image/blur$.c", STENCIL, ["2", "3", "4", "5", "7", "9", "11", "15"]),
    ("solve/cholesky_$.c", SOLVE, ["float", "double", "_Float16"]),
]

root, clang, eigen = Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3]
sources: dict[str, str] = {
    name.replace("$", word): text.replace("$", word) for name, text, words in FAMILIES for word in words
}
sources |= {f"net/{name}.c": f'#include "net.h"\n{text}\n' for name, text in NET.items()}
sources = {name: text for name, text in sources.items() if name.startswith("".join(sys.argv[4:]))}
entries: list[dict[str, str | list[str]]] = [
    {
        "directory": str(root / "build"),
        "file": str(root / name),
        "arguments": [clang, "-O2", "-DNDEBUG", "-isystem", eigen, "-c", str(root / name), "-o", f"{Path(name).stem}.o"],
    }
    for name in sources
]
for name, text in (sources | {"net/net.h": NET_H, "build/compile_commands.json": json.dumps(entries)}).items():
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)
