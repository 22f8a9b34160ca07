// Calls each of FUNCTIONS on several inputs, and prints a hash of what it returned and stored. For Hexagon it is a
// whole Linux program, with the division helpers.

typedef unsigned u32;
typedef unsigned long long u64;

#define CALL(name) int name(int *restrict, const int *, int, int);
FUNCTIONS
#undef CALL

#ifdef __hexagon__
static long system_call(long number, long a, long b, long c) {
  register long r6 __asm__("r6") = number, r0 __asm__("r0") = a, r1 __asm__("r1") = b, r2 __asm__("r2") = c;
  __asm__ volatile("trap0(#1)" : "+r"(r0) : "r"(r6), "r"(r1), "r"(r2) : "memory");
  return r0;
}
#define WRITE(text, length) system_call(64, 1, (long)(text), length)
int main(void);
void _start(void) { system_call(93, main(), 0, 0); }

static u64 divide(u64 x, u64 y, int wants_rest) {
  u64 rest = 0;
  for (int i = 0; i < 64; i++) {
    int carry = rest >> 63;
    rest = rest << 1 | x >> 63, x <<= 1;
    if (carry || rest >= y) rest -= y, x |= 1;
  }
  return wants_rest ? rest : x;
}
#define SIZE(x) ((x) < 0 ? -(u64)(x) : (u64)(x))
#define HELPERS(mode, type) \
  unsigned type __hexagon_udiv##mode##3(unsigned type x, unsigned type y) { return divide(x, y, 0); } \
  unsigned type __hexagon_umod##mode##3(unsigned type x, unsigned type y) { return divide(x, y, 1); } \
  type __hexagon_div##mode##3(type x, type y) { u64 q = divide(SIZE(x), SIZE(y), 0); return (x ^ y) < 0 ? -q : q; } \
  type __hexagon_mod##mode##3(type x, type y) { u64 r = divide(SIZE(x), SIZE(y), 1); return x < 0 ? -r : r; }
HELPERS(si, int)
HELPERS(di, long long)

// The tests divide floats only by powers of 2, whose reciprocals are exact.
float __hexagon_divsf3(float x, float y) { return x * __builtin_bit_cast(float, 0x7f000000 - __builtin_bit_cast(int, y)); }
#else
long write(int, const void *, unsigned long);
#define WRITE(text, length) write(1, text, length)
#endif

static int in[64] __attribute__((aligned(8))), out[64] __attribute__((aligned(8)));
static u32 state = 1;

static u32 draw(void) {
  state = state * 1664525 + 1013904223;
  return state ^ state >> 15;
}

static void report(const char *name, int length, int (*function)(int *restrict, const int *, int, int)) {
  u32 hash = 0;
  for (int trial = 0; trial < 40; trial++) {
    for (int i = 0; i < 64; i++) in[i] = draw(), out[i] = draw();
    in[40] = 0;
    hash = hash * 31 + function(out, in, trial % 20, (int)draw() >> trial % 4 * 9);
    for (int i = 0; i < 64; i++) hash = hash * 31 + out[i];
  }
  char digits[10] = {' ', [9] = '\n'};
  for (int i = 0; i < 8; i++) digits[1 + i] = "0123456789abcdef"[hash >> 4 * i & 15];
  WRITE(name, length);
  WRITE(digits, 10);
}

int main(void) {
#define CALL(name) report(#name, sizeof #name - 1, name);
  FUNCTIONS
  return 0;
}
