; llc prints the names of blocks and stack objects without quotes, and cannot read these back.
target triple = "amdgcn-amd-amdhsa" ; a remark

@"tä b;le" = internal addrspace(4) constant [2 x i32] [i32 1, i32 2]

define i32 @"größe \22x\22: #1 'a'"(i32 %"a b",
                                    i32 %"ü", ptr addrspace(1) %"p)'q") #0 {
"erste; (block":
  %"it's, ö" = alloca [4 x i32], addrspace(5)
  %second = getelementptr i32, ptr addrspace(5) %"it's, ö", i32 1
  store volatile i32 %"ü", ptr addrspace(5) %second
  %less = icmp ult i32 %"a b", %"ü"
  br i1 %less, label %"zwei, ö's", label %"drei: x"

"zwei, ö's":
  %"l d" = load volatile i32, ptr addrspace(1) %"p)'q"
  %one = load volatile i32, ptr addrspace(4) @"tä b;le"
  br label %"drei: x"

"drei: x":
  %result = phi i32 [ %"l d", %"zwei, ö's" ], [ 1, %"erste; (block" ]
  ret i32 %result
}

attributes #0 = { "target-cpu"="gfx1100" } ; another
