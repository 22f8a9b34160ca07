target triple = "hexagon"

$shared = comdat any
$inline = comdat any
$unnamed_group = comdat any

@private = private constant [2 x i32] [i32 1, i32 2]
@also_private = private constant i32 3
@internal = internal global i32 1
@zeros = global [100 x i32] zeroinitializer, align 16
@weak = weak global i32 1
@weak_odr = weak_odr hidden constant i32 1
@linkonce = linkonce protected global i32 1
@shared = linkonce_odr global i32 1, comdat
@shared_zero = linkonce_odr global i32 0, comdat($shared)
@shared_named = linkonce_odr constant i32 1, section "tables", comdat($unnamed_group)
@common = common hidden global [30 x i32] zeroinitializer, align 16
@maybe = extern_weak global i32
@near = external hidden global i32
@far = external global i32
@copy = available_externally global i32 3
@block = global [1024 x i16] zeroinitializer, section ".vtcm", align 2048
@table = constant i32 7, section ".vtcm"
@cleared = global i32 0, section ".bss.mine"
@spaced = global i32 1, section "a b,c"
@noted = constant i32 1, section ".note.mine"
@pragma_zero = global i32 0, align 64 #0
@pragma_data = global i32 1 #0
@pragma_constant = constant i32 1 #0
@kept = internal global i32 1
@"\01verbatim" = global i32 1
@other_name = weak hidden alias i32, ptr @internal
@third_name = alias void (), ptr @fast
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"

declare extern_weak void @optional()
declare protected void @neighbour()

define void @fast() section ".fast" align 64 {
  ret void
}

define linkonce_odr hidden ptr @inline() comdat {
  ret ptr @shared
}

define weak protected align 4096 ptr @hook() {
  ret ptr @also_private
}

define internal void @local() {
  ret void
}

define private void @unseen() {
  ret void
}

define available_externally void @elsewhere() {
  ret void
}

define void @addresses(ptr %p) {
  store volatile ptr @private, ptr %p
  store volatile ptr @maybe, ptr %p
  store volatile ptr @near, ptr %p
  store volatile ptr @far, ptr %p
  store volatile ptr @copy, ptr %p
  store volatile ptr @optional, ptr %p
  store volatile ptr @neighbour, ptr %p
  store volatile ptr @unseen, ptr %p
  store volatile ptr @elsewhere, ptr %p
  store volatile ptr @other_name, ptr %p
  ret void
}

attributes #0 = { "bss-section"="my_zeros" "data-section"="my_data" "rodata-section"="my_constants" }
