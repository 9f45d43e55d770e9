"""usage: generate.py FIRST_SEED COUNT

Writes C functions `f_SEED` of nested loops. Their control flow depends on the
sizes m, n and k and on the counters, and never on the data.
"""

import random
import sys


class Writer:
    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.seed = seed
        self.type = self.dice.choice(["float", "float", "double", "int", "short"])
        self.in_struct = self.dice.random() < 0.25
        self.helpers = ""
        self.names = 0

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def size(self) -> str:
        name = self.dice.choice("mnk")
        return self.dice.choice([f"d->{name}" if self.in_struct else name] * 4 + ["3", "8", "13"])

    def index(self, counters: list[str]) -> str:
        terms = self.dice.sample(counters, min(len(counters), self.dice.choice([1, 2, 2])))
        return " * ".join([terms[0], self.size()]) + f" + {terms[1]}" if len(terms) > 1 else terms[0]

    def value(self, counters: list[str]) -> str:
        a, b = f"a[{self.index(counters)}]", f"b[{self.index(counters)}]"
        return self.dice.choice([f"{a} * {b}", f"{a} * {b}", f"{a} + {b}", f"{a} - {b} * {a}", a])

    def header(self, i: str, counters: list[str]) -> str:
        size = self.size()
        forms = [f"int {i} = 0; {i} < {size}; ++{i}"] * 5 + [
            f"long {i} = {size} - 1; {i} >= 0; --{i}",
            f"unsigned {i} = 0; {i} != {size}; ++{i}",
            f"int {i} = 1; {i} < {size}; {i} += 3",
            f"int {i} = 1; {i} < {size}; {i} *= 2",
            f"unsigned short {i} = {size}; {i}; --{i}",
        ]
        if counters:
            outer = self.dice.choice(counters)
            forms += [
                f"int {i} = 0; {i} <= {outer}; ++{i}",
                f"int {i} = {outer} + 1; {i} < {size}; ++{i}",
                f"int {i} = {outer}; {i} < {outer} + 5 && {i} < {size}; ++{i}",
            ]
        return f"for ({self.dice.choice(forms)})"

    def call(self, counters: list[str]) -> str:
        """A function that is not inlined, and walks its arrays with pointers."""
        name, t = self.fresh(f"helper{self.seed}_"), self.type
        self.helpers += (
            f"__attribute__((noinline)) void {name}({t} *y, const {t} *x, int count) {{\n"
            f"  for (const {t} *end = x + count; x != end;) *y++ += *x++ * 3;\n}}\n"
        )
        return f"{name}(c + {self.index(counters)}, a, {self.dice.choice([self.size(), *counters])});"

    def product(self) -> str:
        i, j, p = self.fresh("i"), self.fresh("i"), self.fresh("i")
        m, n, k, row = self.size(), self.size(), self.size(), self.size()
        loops = [f"for (int {c} = 0; {c} < {size}; ++{c})" for c, size in ((i, m), (j, n), (p, k))]
        self.dice.shuffle(loops)
        right = self.dice.choice([f"{p} * {n} + {j}", f"{j} * {k} + {p}"])
        return f"{' '.join(loops)} c[{i} * {n} + {j}] += a[{i} * {row} + {p}] * b[{right}];"

    def statement(self, counters: list[str]) -> str:
        kinds = ["loop"] * 2 * (4 - len(counters)) + ["store"] * 2
        kind = self.dice.choice(kinds + ["sum", "sum", "test", "call", "copy", "two"]) if counters else "loop"
        i = self.fresh("i")
        if kind == "loop":
            return f"{self.header(i, counters)} {{ {self.statement([*counters, i])} }}"
        if kind == "sum":
            return (
                f"{{ {self.type} s = 0; {self.header(i, counters)} s += {self.value([*counters, i])}; "
                f"c[{self.index(counters)}] = s; }}"
            )
        if kind == "test":
            x, y = self.dice.choice(counters), self.dice.choice(counters)
            test = self.dice.choice([f"{x} % 3 == 0", f"{x} + {y} < {self.size()}", f"(unsigned)({x} - 2) < 5"])
            return f"if ({test}) {{ {self.statement(counters)} }}"
        if kind == "call":
            return self.call(counters)
        if kind == "copy":
            return f"__builtin_memcpy(c + {self.index(counters)}, b, {self.size()} * sizeof *c);"
        if kind == "two":
            return f"{self.statement(counters)} {self.statement(counters)}"
        return f"c[{self.index(counters)}] {self.dice.choice(['=', '+='])} {self.value(counters)};"

    def function(self) -> str:
        t, apart = self.type, self.dice.choice(["restrict ", ""])
        sizes = "const struct sizes *restrict d" if self.in_struct else "int m, int n, int k"
        i = self.fresh("i")
        body = f"for (int {i} = 0; {i} < {self.size()}; ++{i}) c[{i}] += a[{i}] * b[{i}];"
        body += "\n  " + (self.product() if self.dice.random() < 0.25 else self.statement([]))
        return f"{self.helpers}void f_{self.seed}({t} *{apart}c, const {t} *a, const {t} *b, {sizes}) {{\n  {body}\n}}"


print("struct sizes { int m, n, k; };")
for number in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
    print(Writer(number).function())
