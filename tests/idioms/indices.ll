; Vectors with a variable index.

target triple = "amdgcn-amd-amdhsa"

; at most 5
define i16 @one_of_eight_halves(<8 x i16> %v, i32 %i) {
  %r = extractelement <8 x i16> %v, i32 %i
  ret i16 %r
}

; at most 2
define i16 @one_of_three_halves(<3 x i16> %v, i32 %i) {
  %r = extractelement <3 x i16> %v, i32 %i
  ret i16 %r
}

; at most 5
define i8 @one_of_twelve_bytes(<3 x i32> %w, i32 %i) {
  %v = bitcast <3 x i32> %w to <12 x i8>
  %r = extractelement <12 x i8> %v, i32 %i
  ret i8 %r
}

; at most 9
define i32 @one_of_seven_words(<7 x i32> %v, i32 %i) {
  %r = extractelement <7 x i32> %v, i32 %i
  ret i32 %r
}

; at most 5
define i32 @one_of_four_words(<4 x i32> %v, i32 %i) {
  %m = and i32 %i, 3
  %r = extractelement <4 x i32> %v, i32 %m
  ret i32 %r
}
