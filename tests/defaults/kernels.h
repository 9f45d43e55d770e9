typedef float m __attribute__((matrix_type(4, 4)));
void fa(m *__restrict c, m *a, m *b) { *c = *a * *b; }
void fb(m *__restrict c, m *a, m *b) { *c = *a * *b + *a; }
