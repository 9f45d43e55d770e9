// 64 x 64 x 64 bytes are 16 tile multiplies. At 16 cycles each, with 204 for the
// configuration, no estimate is below 460.
// RUN: matlens report %s %avx2 --target amx --estimate -o %t.json
// RUN: %python -c "import json, sys; \
// RUN:   it = json.load(open(sys.argv[1]))['functions'][0]['lowerings'][0]; \
// RUN:   assert it['matrix_ops'] == 16 and 460 <= it['estimate']['cycles'] < 4000, it['estimate']; \
// RUN:   assert it['estimate']['peak_macs_per_cycle'] == 16 * 16 * 64 / 16" %t.json
typedef signed char bytes __attribute__((matrix_type(64, 64)));
typedef int words __attribute__((matrix_type(64, 64)));

void product(words *restrict c, const bytes *a, const bytes *b) {
  *c = (words)*a * (words)*b;
}
