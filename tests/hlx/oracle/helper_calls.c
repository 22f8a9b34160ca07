// why: helpers that take, return and point to vectors of both sizes, local arrays, a division and a float gain
// args: out=out x=in n=3 gain=77
// clang: -O0

typedef short h __attribute__((vector_size(2048), aligned(2048)));
typedef int w __attribute__((vector_size(4096)));

#define TO(type, x) __builtin_convertvector(x, type)

__attribute__((noinline)) w product(h x, short k) { return TO(w, x) * k; }
__attribute__((noinline)) h narrow(w x, int shift) { return TO(h, x >> shift); }
__attribute__((noinline)) static void accumulate(w *sum, h x, w more, h y) { *sum += TO(w, x ^ y) + more; }
__attribute__((noinline)) static void clear(w *sums, int n) { __builtin_memset(sums, 0, n * sizeof(w)); }

void helper_calls(h *restrict out, const h *x, int n, int gain) {
  short k = (short)((float)gain / 100.0f * 1024.0f + 0.5f);
  h rows[4];
  w sums[2], kept[2];
  clear(sums, 2);
  __builtin_memcpy(rows, x, sizeof rows);
  for (int i = 0; i < n; i++) {
    accumulate(&sums[i & 1], rows[i], product(rows[3], k), x[4 + i]);
    __builtin_memmove(rows + 1, rows, 2 * sizeof(h));
  }
  __builtin_memcpy(kept, sums, sizeof kept);
  for (int i = 0; i < n; i++)
    out[i] = narrow(kept[i & 1], gain % (i + 5)) + rows[i];
  for (int i = 0; i < n; i++)
    out[n + i] = out[i] + x[i] * (short)(gain / n);
}
