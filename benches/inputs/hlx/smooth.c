// A 1-2-1 filter down the columns of an image of bytes, rounded.
typedef unsigned char bytes __attribute__((vector_size(2048), aligned(2048)));
typedef unsigned short halves __attribute__((vector_size(4096)));

#define WIDE(row) __builtin_convertvector(row, halves)

void smooth(bytes *restrict out, const bytes *in, int rows) {
  for (int row = 0; row < rows; row++) {
    halves sum = WIDE(in[row]) + 2 * WIDE(in[row + 1]) + WIDE(in[row + 2]);
    out[row] = __builtin_convertvector((sum + 2) >> 2, bytes);
  }
}
