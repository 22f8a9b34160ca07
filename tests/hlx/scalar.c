// Scalar functions as DSP programs have them. Each takes two buffers of 64 words and two numbers, so that one
// driver can call them all.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

#define F(name) int name(int *restrict out, const int *in, int n, int k)
#define AS(type, pointer) ((type *)(pointer))

F(sum) { u32 s = 0; for (int i = 0; i < n; i++) s += in[i]; return s; }
F(dot) { u32 s = 0; for (int i = 0; i < n; i++) s += AS(short, in)[i] * AS(short, out)[i]; return s; }
F(scale) { for (int i = 0; i < n; i++) out[i] = (u32)in[i] * k; return 0; }
F(axpy) { for (int i = 0; i < n; i++) out[i] = out[i] + (u32)in[i] * k; return n; }
F(largest) { int m = in[0]; for (int i = 1; i < n; i++) m = in[i] > m ? in[i] : m; return m; }
F(position_of_least) {
  int at = 0;
  for (int i = 1; i < n; i++) if (in[i] < in[at]) at = i;
  return at;
}
F(find) { for (int i = 0; i < n; i++) if ((in[i] & 7) == (k & 7)) return i; return -1; }
F(length) { const u8 *p = AS(u8, in); while (*p & 7) p++; return p - AS(u8, in); }
F(clamp) { return k < -n ? -n : k > n ? n : k; }
F(q15_product) { int p = ((short)k * (short)in[0] + 0x4000) >> 15; return p > 32767 ? 32767 : p < -32768 ? -32768 : p; }
F(polynomial) { u32 x = k; return ((x * 3 + 5) * x + 7) * x + in[1]; }
F(fields) { return (k >> 4 & 0x3f) | (u32)n << 8 | (in[2] & 0xff) << 16; }
F(lookup) { return in[k & 63] ^ AS(short, in)[n] ^ AS(signed char, in)[n + 3]; }
F(histogram) { for (int i = 0; i < n; i++) out[AS(u8, in)[i] & 63] ^= i; return 0; }
F(fir) {
  for (int i = 0; i < n; i++) {
    u32 s = 0;
    for (int j = 0; j < (k & 7); j++) s += AS(short, in)[i + j] * AS(short, in)[100 + j];
    AS(short, out)[i] = (int)s >> 15;
  }
  return 0;
}
F(smooth) {
  int y = 0;
  for (int i = 0; i < n; i++) AS(short, out)[i] = y += (AS(short, in)[i] - y) >> 3;
  return y;
}
F(checksum) {
  u32 crc = k;
  for (int i = 0; i < n; i++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0) ^ AS(u8, in)[i];
  return crc;
}
F(hash) { u32 h = 5381; for (int i = 0; i < n; i++) h = h * 33 + AS(u8, in)[i]; return h; }
F(reverse) { for (int i = 0; i < n; i++) out[n - 1 - i] = in[i]; return 0; }
F(count_above) { int c = 0; for (int i = 0; i < n; i++) c += in[i] > k; return c; }
F(keep_positive) { int c = 0; for (int i = 0; i < n; i++) if (in[i] > 0) out[c++] = in[i]; return c; }
F(absolute_differences) {
  int s = 0;
  for (int i = 0; i < n; i++) s += __builtin_abs(AS(u8, in)[i] - AS(u8, out)[i]);
  return s;
}
F(energy) { u64 s = 0; for (int i = 0; i < n; i++) s += (i64)in[i] * in[i]; return s >> 31; }
F(divisor) { u32 a = k, b = n; while (b) { u32 r = a % b; a = b; b = r; } return a; }
F(mean) { int s = 0; for (int i = 0; i < n; i++) s += in[i] >> 8; return s / (n + 1); }
F(tenth) { return k / 10 + (u32)in[0] % 7; }
F(bits) { return __builtin_popcount(k) + __builtin_clz(n | 1) + __builtin_bswap32(in[0]); }
F(mode) {
  switch (n % 8) {
  case 0: return in[0];
  case 1: out[1] = k; return 4;
  case 2: return (u32)k * 9;
  case 3: out[0] = in[3]; return k;
  case 5: return ~k;
  default: return -1;
  }
}
F(transpose) { for (int i = 0; i < (n & 7); i++) for (int j = 0; j < (k & 7); j++) out[j * 8 + i] = in[i * 8 + j]; return 0; }
F(gain) { float g = (float)(short)k / 4096.0f; return (int)(g * (float)n * 0.75f + 0.5f); }
F(swap) { int a = out[0], b = out[1]; out[0] = b; out[1] = a; out[2] = 0; return a < b; }

__attribute__((noinline)) static u32 mix(u32 a, u32 b) { return (a ^ b >> 3) * 0x9e37; }
F(calls) { u32 s = k; for (int i = 0; i < n; i++) s = mix(s, in[i]) + i; return s; }
