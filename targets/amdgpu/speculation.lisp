;;; What may run in lanes that do not need it, so that a short arm of a branch can go.
;;; The table `speculation.N` has the generic opcodes that take about N issue slots for each word.

(version 1)

(table speculation.0 COPY BITCAST TRUNC ANYEXT FREEZE IMPLICIT_DEF CONSTANT FCONSTANT FNEG FABS PTRTOINT INTTOPTR
       BUILD_VECTOR SHUFFLE_VECTOR EXTRACT_VECTOR_ELT INSERT_VECTOR_ELT)
(table speculation.1 ADD SUB PTR_ADD AND OR XOR SHL LSHR ASHR ZEXT SEXT SELECT ICMP SMIN SMAX UMIN UMAX
       FADD FSUB FMUL FMA FCMP FCOPYSIGN FMINNUM FMAXNUM FPEXT IS_FPCLASS)
(table speculation.2 ABS CTLZ CTTZ CTLZ_ZERO_UNDEF CTTZ_ZERO_UNDEF)
(table speculation.4 MUL)
