(version 1)

;;; What a refusal calls a generic opcode, in the words of C, and the way out that it offers.

(for (opcode what) ((G_SDIV division) (G_UDIV division) (G_SREM remainder) (G_UREM remainder))
  (table refusal.{opcode} "a {what} of vectors by a variable"
    "divide by a constant, or work out a scalar reciprocal and multiply by that"))
(table refusal.G_SHUFFLE_VECTOR "a shuffle" "arrange the data in memory, and load it")
(table refusal.G_BUILD_VECTOR "a vector whose elements differ" "keep it in a `const` variable, and load it")
(table refusal.G_EXTRACT_VECTOR_ELT "a read of one element" "store the vector, and read the element from memory")
(table refusal.G_INSERT_VECTOR_ELT "a write of one element" "store the vector, and write the element in memory")
(table refusal.G_BITCAST "this cast" "use `__builtin_convertvector`")
(for op (ADD MUL AND OR XOR SMIN SMAX UMIN UMAX)
  (table refusal.G_VECREDUCE_{op} "a reduction" "store the vector, and loop over its elements"))
(for opcode (G_LOAD G_STORE)
  (table refusal.{opcode} "an access of this size" "use integers of 1, 2, 4 or 8 bytes, or whole vectors"))
