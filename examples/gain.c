// Multiplies two signals of Q15 numbers, 1024 samples to a block. docs/hlx.md follows it to its packets.

typedef short h __attribute__((vector_size(2048), aligned(2048)));
typedef int w __attribute__((vector_size(4096)));

void gain(h *restrict out, const h *x, const h *g, int n) {
  for (int i = 0; i < n; i++) {
    w product = __builtin_convertvector(x[i], w) * __builtin_convertvector(g[i], w);
    w rounded = (product + 0x4000) >> 15;
    out[i] = __builtin_convertvector(__builtin_elementwise_min(rounded, (w){0} + 32767), h);
  }
}
