// Kernels for HLX, one idiom each. The tests compile them with and without unrolling and debug information.

typedef short h __attribute__((vector_size(2048), aligned(2048)));
typedef unsigned short uh __attribute__((vector_size(2048), aligned(2048)));
typedef unsigned char ub __attribute__((vector_size(2048), aligned(2048)));
typedef signed char sb __attribute__((vector_size(2048), aligned(2048)));
typedef int w __attribute__((vector_size(4096)));
typedef unsigned uw __attribute__((vector_size(4096)));
typedef short hh __attribute__((vector_size(4096)));
typedef unsigned short uhh __attribute__((vector_size(4096)));
typedef long long d __attribute__((vector_size(8192)));
typedef int ww __attribute__((vector_size(8192)));
#define CV __builtin_convertvector
#define WIDE(x) CV(x, w)
#define UWIDE(x) CV(x, uw)
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define ABS __builtin_elementwise_abs
#define ADDS __builtin_elementwise_add_sat
#define SUBS __builtin_elementwise_sub_sat
static inline h sat16(w x) { return CV(MIN(MAX(x, (w){0} - 32768), (w){0} + 32767), h); }
static inline uh satu16(w x) { return CV(MIN(MAX(x, (w){0}), (w){0} + 65535), uh); }
static inline ub satu8(hh x) { return CV(MIN(MAX(x, (hh){0}), (hh){0} + 255), ub); }
#define FOR for (int i = 0; i < n; i++)

void absdiff8(ub *o, const ub *a, const ub *b, int n) { FOR o[i] = MAX(a[i], b[i]) - MIN(a[i], b[i]); }

void accsh(h *o, const h *a, const h *b, int n) {
  w s = {0};
  FOR s += (WIDE(a[i]) * WIDE(b[i])) >> 8;
  o[0] = sat16(s >> 8);
}

void arr(h *o, const h *a, int n) {
  uw acc[4] = {0};
  FOR for (int k = 0; k < 4; k++) acc[k] += (uw)(WIDE(a[i]) * WIDE(a[i + k]));
  for (int k = 0; k < 4; k++)
    o[k] = sat16((w)acc[k] >> 15);
}

void avgs(h *restrict o, const h *a, const h *b, int n) {
  FOR o[i] = CV((WIDE(a[i]) + WIDE(b[i]) + 1) >> 1, h);
}

void axpy(h *restrict o, const h *a, const h *b, int n, int g) {
  FOR o[i] = ADDS(sat16((WIDE(a[i]) * (short)g + 0x4000) >> 15), b[i]);
}

void bfly(h *restrict o, h *restrict p, const h *a, const h *b, int n) {
  FOR {
    w x = WIDE(a[i]), y = WIDE(b[i]);
    o[i] = CV((x + y) >> 1, h);
    p[i] = CV((x - y) >> 1, h);
  }
}

void bias(h *restrict o, const h *a, int n, int g, int b) {
  FOR o[i] = sat16((WIDE(a[i]) * (short)g + (short)b) >> 7);
}

void binom(uh *restrict o, const uh *a, const uh *b, const uh *c, int n) {
  FOR o[i] = CV((UWIDE(a[i]) + 2 * UWIDE(b[i]) + UWIDE(c[i]) + 2) >> 2, uh);
}

void blend(h *restrict o, const h *a, const h *b, const h *c, int n) {
  FOR {
    h m = a[i] >= b[i];
    o[i] = (c[i] & m) | (a[i] & ~m);
  }
}

void box3(uh *o, const uh *a, const uh *b, const uh *c, int n) {
  FOR o[i] = CV((UWIDE(a[i]) + UWIDE(b[i]) + UWIDE(c[i])) / 3, uh);
}

void copy(h *restrict o, const h *a, int n) { FOR o[i] = a[i]; }

void delay(h *o, const h *a, int n) {
  h x1 = {0}, x2 = {0};
  FOR {
    h x = a[i];
    o[i] = sat16((WIDE(x) * 100 + WIDE(x1) * -20000 + WIDE(x2) * 3000 + 128) >> 8);
    x2 = x1;
    x1 = x;
  }
}

void dot(h *o, const h *a, const h *b, int n) {
  uw s = {0};
  FOR s += (uw)(WIDE(a[i]) * WIDE(b[i]));
  o[0] = CV(s, h);
  o[1] = CV(s >> 16, h);
}

void eqcount(h *o, const h *a, const h *b, int n) {
  h s = {0};
  FOR s -= a[i] == b[i];
  *o = s;
}

void gain8(ub *o, const ub *a, int n, int g) { FOR o[i] = satu8((CV(a[i], hh) * (short)(g & 127)) >> 5); }

void iir1(h *o, const h *a, int n) {
  h y = {0};
  FOR {
    y += SUBS(a[i], y) >> 3;
    o[i] = y;
  }
}

void invert8(ub *restrict o, const ub *a, int n) { FOR o[i] = 255 - a[i]; }

void lerp(h *restrict o, const h *a, const h *b, int n, int t) {
  FOR o[i] = CV(WIDE(a[i]) + (((WIDE(b[i]) - WIDE(a[i])) * (t & 255)) >> 8), h);
}

void lshift(h *restrict o, const h *a, int n, int s) { FOR o[i] = sat16(WIDE(a[i]) << (s & 7)); }

void mac16(h *restrict o, const h *a, const h *b, int n, int g) { FOR o[i] = a[i] * (short)g + b[i]; }

void magn(uh *restrict o, const h *a, const h *b, int n) {
  FOR {
    w x = WIDE(a[i]), y = WIDE(b[i]);
    o[i] = CV(((uw)(x * x) + (uw)(y * y)) >> 16, uh);
  }
}

void minmax(h *o, const h *a, int n) {
  h l = a[0], u = a[0];
  FOR {
    l = MIN(l, a[i]);
    u = MAX(u, a[i]);
  }
  o[0] = l;
  o[1] = u;
}

void mix(h *restrict o, const h *a, const h *b, int n, int t, int u) {
  FOR o[i] = sat16((WIDE(a[i]) * (short)(t & 16383) + WIDE(b[i]) * (short)(u & 16383) + 0x2000) >> 14);
}

void mod10(uh *o, const uh *a, int n) { FOR o[i] = a[i] % 10; }

void mode(h *o, const h *a, int n, int m) {
  FOR {
    h x = a[i];
    switch ((m + i) & 3) {
    case 0:
      x = ABS(x);
      break;
    case 1:
      x = -x;
      break;
    case 2:
      continue;
    default:
      x = x * x;
    }
    o[i] = x;
  }
}

void pairmem(h *restrict o, const h *a, const h *b, int n) {
  FOR((hh *)o)[i] = ((const hh *)a)[i] + ((const hh *)b)[i];
}

void q31(h *o, const h *a, const h *b, int n) {
  FOR {
    w x = WIDE(a[i]) * 65536 + WIDE((uh)b[i]);
    w r = CV((CV(x, d) * 1518500250LL + (1LL << 30)) >> 31, w);
    o[i] = CV(r >> 16, h);
  }
}

void reqv(h *o, const h *a, int n, int g, int s) {
  FOR o[i] = sat16((WIDE(a[i]) * (short)g + (1 << (s - 1))) >> s);
}

void rot(uh *restrict o, const uh *a, int n) {
  FOR {
    uh x = a[i];
    x ^= x << 7;
    x ^= x >> 9;
    x = (x << 5) | (x >> 11);
    o[i] = __builtin_elementwise_popcount(x) + (x << 8 | x >> 8);
  }
}

void sad8(uh *o, const ub *a, const ub *b, int n) {
  uhh s = {0};
  FOR s += (uhh)ABS(CV(a[i], hh) - CV(b[i], hh));
  ((ub *)o)[0] = CV(s >> 4, ub);
}

void sbyte(sb *o, const sb *a, const sb *b, int n) {
  FOR o[i] = MAX(SUBS(a[i], b[i]), (sb){0}) + (a[i] >> 2) * b[i];
}

void sdiv3(h *o, const h *a, int n) { FOR o[i] = a[i] / 3; }

void sdiv7(h *o, const h *a, int n) { FOR o[i] = a[i] / 7; }

void sel8(ub *restrict o, const ub *a, const ub *b, int n) {
  FOR {
    ub m = (ub)(a[i] == 0);
    o[i] = (b[i] & m) | (a[i] & ~m);
  }
}

void soft(h *restrict o, const h *a, int n, int t) {
  FOR {
    h x = a[i];
    h m = MAX(SUBS(ABS(x), (h){0} + (short)t), (h){0});
    h s = x < 0;
    o[i] = (m ^ s) - s;
  }
}

void taps(h *o, const h *a, int n) {
  static const short c[5] = {1, -200, 3000, -50, 7};
  FOR {
    w s = {0};
    for (int k = 0; k < 5; k++)
      s += WIDE(a[i + k]) * c[k];
    o[i] = sat16((s + 0x800) >> 12);
  }
}

void thresh8(ub *o, const ub *a, int n, int t) { FOR o[i] = (ub)(a[i] > (unsigned char)t); }

void udiv7(uh *o, const uh *a, int n) { FOR o[i] = a[i] / 7; }

void usatmul(uh *restrict o, const uh *a, const uh *b, int n) {
  FOR o[i] = CV(MIN((UWIDE(a[i]) * UWIDE(b[i]) + 128) >> 8, (uw){0} + 65535), uh);
}

void vshift(uh *restrict o, const uh *a, const uh *b, int n, int s) {
  FOR o[i] = a[i] + (b[i] >> (unsigned short)(s & 7));
}

void wide8(ub *o, const ub *a, const ub *b, int n) {
  FOR o[i] = CV((CV(a[i], ww) * 19595 + CV(b[i], ww) * 38470 + 32768) >> 16, ub);
}

void yuv(h *restrict o, const h *a, const h *b, int n) {
  FOR o[i] = CV(MIN(MAX((WIDE(a[i]) * 298 - WIDE(b[i]) * 100 + 128) >> 8, (w){0}), (w){0} + 255), h);
}

void zero(h *o, int n) { FOR o[i] = (h){0}; }

static const short tab[4] = {3, -5, 700, 9};
short gain[8];
h state;
void globals(h *o, const h *a, int n) {
  FOR {
    state += a[i] * tab[i & 3];
    o[i] = state * gain[i & 7];
  }
}
void local(h *o, const h *a, int n) {
  h t[4];
  for (int k = 0; k < 4; k++)
    t[k] = a[k];
  FOR {
    t[i & 3] += a[i];
    o[i] = t[(i + 1) & 3];
  }
}
void stride(h *o, const h *a, int rows, int cols, int st) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      o[r * st + c] = MAX(a[r * st + c], a[(r + 1) * st + c]);
}
void ptrloop(h *o, const h *a, const h *e) {
  while (a != e)
    *o++ = ABS(*a++);
}
void down(h *o, const h *a, unsigned n) {
  while (n--)
    o[n] = a[n] << 3;
}
void longn(h *o, const h *a, long long n) {
  for (long long i = 0; i < n; i++)
    o[i] = a[i] + 1;
}
void half(h *o, const h *a, int n) {
  for (int i = 0; i < n / 2; i++)
    o[i] = ADDS(a[2 * i], a[2 * i + 1]);
}
void third(h *o, const h *a, int n) {
  for (int i = 0; i < n; i++)
    o[i] = a[i % 3];
}
void many(h *o, const h *a, const h *b, const h *c, const h *d, const h *e, const h *f, int n, int g) {
  FOR o[i] = a[i] + b[i] - c[i] + d[i] * (short)g + (e[i] ^ f[i]);
}
void unal(short *o, const short *a, int n) {
  h *p = __builtin_assume_aligned(o, 2048);
  const h *q = __builtin_assume_aligned(a, 2048);
  FOR p[i] = -q[i];
}
void sat32(h *o, const h *a, const h *b, int n) {
  w s = {0};
  FOR s = ADDS(s, WIDE(a[i]) * WIDE(b[i]));
  *o = CV(s >> 16, h);
}
void sq(uh *o, const uh *a, int n) {
  FOR {
    uh x = a[i], r = {0};
    for (int b = 7; b >= 0; b--) {
      uh t = r | (unsigned short)(1 << b);
      uh m = (uh)(t * t <= x);
      r = (t & m) | (r & ~m);
    }
    o[i] = r;
  }
}
void brev(uh *o, const uh *a, int n) {
  FOR o[i] = __builtin_elementwise_bitreverse(a[i]) + __builtin_elementwise_ctzg(a[i], (uh){0} + 16);
}
void tern(h *restrict o, const h *a, const h *b, int n, int f) { FOR o[i] = f > 2 ? a[i] : f ? b[i] : a[i] - b[i]; }
void mset(h *o, int n) { FOR o[i] = (h){0} - 1; }
void mcpy(h *restrict o, const h *restrict a, int n) { __builtin_memcpy(o, a, n * 2048); }
void sbmul(sb *o, const sb *a, const sb *b, int n) {
  FOR o[i] = CV(MIN(MAX((CV(a[i], hh) * CV(b[i], hh) + 64) >> 7, (hh){0} - 128), (hh){0} + 127), sb);
}
void blend8(ub *o, const ub *a, const ub *b, const ub *m, int n) {
  FOR {
    uhh x = CV(a[i], uhh) * CV(m[i], uhh) + CV(b[i], uhh) * (255 - CV(m[i], uhh)) + 128;
    o[i] = CV((x + (x >> 8)) >> 8, ub);
  }
}
void clampn(h *o, const h *a, int n, int lo, int hi) {
  FOR o[i] = MIN(MAX(a[i], (h){0} + (short)lo), (h){0} + (short)hi);
}
void wide64(h *o, const h *a, int n) {
  d s = {0};
  FOR s += CV(WIDE(a[i]) * WIDE(a[i]), d);
  *o = CV(s >> 20, h);
}
void ushr(h *o, const h *a, int n) { FOR o[i] = CV((WIDE(a[i]) * 23170 + (1 << 14)) >> 15, h); }
void mulhs(h *o, const h *a, const h *b, int n) {
  FOR o[i] = CV((WIDE(a[i]) * WIDE(b[i]) + 0x8000) >> 16, h);
}
void sgn(h *o, const h *a, int n) { FOR o[i] = (a[i] < 0) - (a[i] > 0); }
void sub8(ub *o, const ub *a, const ub *b, int n) { FOR o[i] = satu8(CV(a[i], hh) - CV(b[i], hh)); }
