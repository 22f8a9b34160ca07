// The constructs of ordinary C, in functions of the same shape as those of scalar.c.

typedef unsigned char u8;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;

#define F(name) int name(int *restrict out, const int *in, int n, int k)
#define ALONE __attribute__((noinline))

ALONE i64 many(signed char a, i64 b, short c, int d, u8 e, i64 f, int g, short h) { return a + (b ^ f) + c * 3 + (d ^ g) - e + h; }
F(stack_arguments) { i64 r = many(k, in[0] * 77LL, k >> 3, in[1], n, in[2] * 5LL, in[3], in[4]); out[0] = r >> 32; return r; }

struct triple { short a, b, c; };
struct large { int words[7]; u8 tail[3]; };
ALONE struct triple rotate(struct triple t) { return (struct triple){t.b, t.c, t.a}; }
ALONE struct large step(struct large l, int k) { l.words[k & 3] ^= k; l.tail[1]++; return l; }
F(structures) {
  struct triple t = rotate((struct triple){k, n, in[0]});
  struct large l = {{in[1], in[2], k}, {n, 2}}, m = step(l, k);
  for (int i = 0; i < 7; i++) out[i] = m.words[i] ^ l.words[i];
  return t.a + 2 * t.b + 3 * t.c + m.tail[1];
}

ALONE static u32 fibonacci(int n, u32 k) { return n < 2 ? k : fibonacci(n - 1, k + 1) ^ 3 * fibonacci(n - 2, k); }
F(recursion) { return fibonacci(n & 7, k); }
ALONE static int twice(int x) { return 2u * x; }
ALONE static int inverse(int x) { return ~x; }
ALONE static int apply(int (*function)(int), int x) { return function(x) ^ 1; }
F(pointers_to_functions) { return apply(n & 1 ? twice : inverse, k); }

F(division) {
  int d = (in[0] >> 20) * 2 + 3;
  out[0] = (k >> 1) / d, out[1] = (k >> 1) % d, out[2] = (u32)k / d, out[3] = (u32)k % d;
  out[4] = (short)k / (short)d, out[5] = (u8)k % (u8)d, out[6] = (u32)k / 0xfffffff0u, out[7] = k / -7;
  return 0;
}
F(long_division) {
  i64 x = (i64)k * in[1], d = in[0] | 1;
  return (x / d) ^ (x % d) ^ ((u64)x / 1000) ^ ((u64)x % (u64)d) ^ (x / 10 >> 20) ^ (x / 64);
}
F(long_arithmetic) {
  u64 x = (u64)in[0] << 29 ^ in[1], y = ((const u64 *)in)[2];
  ((u64 *)out)[0] = x << (k & 63), ((u64 *)out)[1] = (i64)y >> (n + 20), ((u64 *)out)[2] = x * y - x;
  out[6] = __builtin_popcountll(x) + __builtin_clzll(y | 1) + __builtin_ctzll(x | 1ull << 50);
  out[7] = __builtin_bswap64(x) >> 9;
  return (x < y) + 2 * ((i64)x < (i64)y) + 4 * (x == y);
}
F(shifts) {
  u32 x = in[0], s = k & 31;
  out[0] = x << n, out[1] = x >> n, out[2] = in[1] >> n, out[3] = x << s | x >> (-s & 31);
  out[4] = __builtin_ctz(x | 256) + __builtin_bitreverse32(x), out[5] = (in[2] > k) - (in[2] < k);
  return __builtin_elementwise_add_sat(in[3], k) ^ __builtin_elementwise_sub_sat(in[4], k);
}

F(long_switch) {
  switch (n * 7 - 30) {
  case -30: out[0] = 1;
  case -23: out[1] = k; break;
  case -9: return in[3];
  case 5: return (u32)k * k;
  case 12: out[2] ^= k; break;
  case 19: return in[k & 7];
  case 40: case 47: out[3] = n; break;
  case 61: return ~k;
  case 96: out[4] = 9; break;
  default: return 5;
  }
  return 0;
}
F(table_switch) {
  switch (n) { case 0: return 7; case 1: return 100; case 2: return -4; case 3: return 12; case 4: return 99; case 6: return 3; }
  return k;
}

F(copies) {
  __builtin_memcpy(out, in, n * 4);
  __builtin_memcpy((u8 *)out + 81, (const u8 *)in + 2, n);
  __builtin_memcpy((u8 *)out + 103, (const u8 *)in + 1, 7);
  __builtin_memcpy((u8 *)out + 111, (const u8 *)in + 3, 8);
  __builtin_memcpy(out + 32, in + 1, 100);
  return 0;
}
F(moves) {
  __builtin_memmove(out + (k & 7), out + 4, n * 4);
  __builtin_memmove((u8 *)out + 130, (u8 *)out + 120 + n, 33);
  __builtin_memmove(out + 51, out + 50, 20);
  return 0;
}
F(fills) {
  __builtin_memset((u8 *)out + 1, k, n);
  __builtin_memset(out + 8, k >> 8, 22);
  __builtin_memset(out + 16, 0x5a, 120);
  return 0;
}
F(local_array) {
  short window[24] = {1, 2, 3};
  for (int i = 0; i < n; i++) window[in[i] & 15] += i;
  return window[k & 15];
}
static _Bool is_ready;
static const short steps[5] = {3, -1, 4, -1, 5};
F(globals) { int was = is_ready; is_ready = n > 5; return was + steps[n % 5]; }

F(floats) {
  float x = (short)k * 0.125f, y = (u32)in[0] % 1000 - 0.5f * n;
  double z = x + (double)in[1] - 0.25;
  out[0] = x * y / 4, out[1] = __builtin_fminf(x, y), out[2] = -__builtin_fabsf(x), out[3] = (u32)(y + 100);
  out[4] = (i64)z >> 3, out[5] = (float)z < x, out[6] = __builtin_copysignf(3, x), out[7] = (short)x;
  return (x < y) + 2 * (x >= y) + 4 * (x != y) + 8 * (z > y) + 16 * !(x <= 0);
}

F(loop_shapes) {
  u32 s = 0;
  for (int i = n - 1; i >= 0; i--) s = s * 3 + in[i];
  for (int i = 1; i < n; i += 3) s = s * 5 + in[i];
  for (u32 i = 0; i < (u32)n; i += 2) s ^= in[i] + i;
  for (const int *p = in; p != in + n; p++) s = s * 7 + *p;
  for (const short *p = (const short *)in; p < (const short *)in + n; p += 2) s = s * 9 + *p;
  for (u32 left = n; left--;) out[left] = s += left;
  for (int i = 0; i <= n; i++) if ((s += in[i]) % 8 == 0) break;
  return s;
}
F(deep_loops) {
  u32 s = k;
  for (int a = 0; a < (n & 3); a++)
    for (int b = 0; b <= a; b++)
      for (int c = 0; c < n >> 2; c++) s = s * 3 + in[a * (k & 3) + b * 5 + c];
  return s;
}
F(many_values) {
  u32 v[32];
#pragma unroll
  for (int i = 0; i < 32; i++) v[i] = ((volatile const int *)in)[i];
  u32 s = twice(k);
#pragma unroll
  for (int i = 0; i < 32; i++) s = (s ^ v[31 - i]) * v[i];
  return s;
}
