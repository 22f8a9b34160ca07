// Mixes two channels of Q15 samples, with rounding and saturation.
typedef short halves __attribute__((vector_size(2048), aligned(2048)));
typedef int words __attribute__((vector_size(4096)));

#define WIDE(samples) __builtin_convertvector(samples, words)

void mix(halves *restrict out, const halves *left, const halves *right, const halves *gain, int count) {
  for (int at = 0; at < count; at++) {
    words sum = (WIDE(left[at]) * WIDE(gain[0]) + WIDE(right[at]) * WIDE(gain[1]) + 0x4000) >> 15;
    sum = __builtin_elementwise_min(__builtin_elementwise_max(sum, (words){} - 32768), (words){} + 32767);
    out[at] = __builtin_convertvector(sum, halves);
  }
}
