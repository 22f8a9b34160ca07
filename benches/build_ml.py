#!/usr/bin/env python3
"""Build a corpus of machine-learning kernels for AMDGPU, as LLVM IR, from PyPI packages.

Writes OUT/<cpu>/<suite>/<kernel>.<variant>.ll: one kernel per file, as its generator hands it to
LLVM's code generator. Needs Python 3.10 or later with venv, and opt-22; no GPU and no PyTorch.
The output is third-party code under its packages' licences: do not commit it.

A variant names the element type. With a final `g` the tensors count as larger than 2 GiB, so that
Triton addresses them with global pointers; without it, it uses buffer resources, as it does for
most real launches. Triton itself compiles this IR with the equivalent of `llc -fp-contract=fast`,
and for gfx11 with `-mattr=-real-true16`.
"""

import argparse
import ast
import functools
import hashlib
import os
import re
import subprocess
import sys
import sysconfig
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGES = [
    "triton==3.6.0", "liger-kernel==0.6.4", "fla-core==0.4.1", "bitsandbytes==0.49.0", "torchao==0.15.0",
    "conch-triton-kernels==1.3", "sageattention==1.0.6", "flag_gems==5.0.2", "tinygrad==0.12.0",
]
CPUS = {"gfx942": 64, "gfx1100": 32, "gfx950": 64, "gfx1201": 32}  # name: lanes in a wave
MAIN_CPUS = ("gfx942", "gfx1100")  # the others get only the kernels that are marked `+`
ELEMENTS = {"f16": "fp16", "bf16": "bf16", "f32": "fp32", "i8": "i8", "fp8": "fp8e4nv"}
INTEGER = re.compile(r"stride(?!.*ptr$)|(?<!ptr)_stride|^(n|num)_|_(len|size|index|dim)$|^[BDHLMNKTZ]$")
FLOAT = re.compile(r"^(eps|epsilon|offset|(sm_|k_|v_)?scale|softcap|alpha|beta|lr)$")

# One kernel for each line, or run of indented lines:  module:function variants[+] settings
# A setting gives arguments a type (`*T` points to the variant's element) or a constant value.
# Arguments with no setting are i32 or f32 if their names say so, and else `*T`. A switch with no
# setting is off. The first line of a suite holds the settings that its kernels share. The settings
# `warps` and `stages` are launch options, `tag` extends the file's name, and `cpu` lists processors.
SUITES = {
    "liger": """liger_kernel.ops. BLOCK_SIZE=2048 RSTD_ptr,Mean_ptr,dW_ptr,DW_ptr,DB_ptr=*fp32 casting_mode=0
        RSTD_row_stride,Mean_row_stride,stride_mean,stride_rstd,W_row_stride,B_row_stride=1 X_dtype=T rows_per_program=8
cross_entropy:liger_cross_entropy_kernel f16,bf16+ Y_ptr=*i64 loss_ptr=*fp32 Y_stride,loss_stride=1
    sum_non_ignore_weight,weight_sum=fp32 lse_square_scale=0.0 label_smoothing=0.1 reduction='mean' HAS_GRADIENTS=True
dyt:_dyt_fwd_kernel f16 HAVE_BETA=True N=4096 BLOCK_N=1024
fused_add_rms_norm:_fused_add_rms_norm_forward_kernel f16,bf16
geglu:_geglu_tanh_forward_kernel f16,bf16 n_cols=2048
geglu:_geglu_tanh_backward_kernel f32g n_cols=1024 BLOCK_SIZE=1024
group_norm:_group_norm_forward_kernel f32g channels_per_group=i32 BLOCK_SIZE=1024
grpo_loss:_selective_log_softmax_kernel bf16 INPUT_IDS=*i64 LOG_P=*fp32 MASK=*i32 TEMPERATURE=fp32 L=1024 N=32000 BLOCK_N=2048
jsd:_jsd_kernel f32g label_ptr=*i64 beta=0.5 ignore_index=-100 HAS_LABEL=True BLOCK_SIZE=1024
kl_div:_kldiv_kernel_forward f32g reduction=3 BLOCK_SIZE=1024
layer_norm:_layer_norm_forward_kernel f16,bf16,f32g+
layer_norm:_layer_norm_backward_kernel f16,bf16
poly_norm:_poly_norm_forward_kernel f16
rms_norm:_rms_norm_forward_kernel f16,bf16,f32g+
rms_norm:_rms_norm_backward_kernel f16,bf16
rope:_triton_rope f16,bf16 sl=i32 bs=4 cos_bs=1 n_qh,pad_n_qh=32 n_kh,pad_n_kh=8 hd,pad_hd=128
softmax:_softmax_single_block_forward_kernel f16,f32g
softmax:_softmax_single_block_backward_kernel f32g BLOCK_SIZE=1024
sparsemax:_sparsemax_forward_kernel f32g BLOCK_SIZE=1024 num_warps=4
swiglu:_swiglu_forward_kernel f16,bf16+ n_cols=2048
swiglu:_swiglu_backward_kernel f16,bf16 n_cols=2048
experimental.embedding:embedding_backward_kernel f16,bf16,f32g indices_ptr=*i64 embedding_dim=4096 BLOCK_SIZE_M=16 BLOCK_SIZE_N=64
""",
    "fla": """fla. cu_seqlens,chunk_indices,chunk_offsets,split_offsets=None g,lse,delta,h0,ht,mean,rstd=*fp32 T=i32!
        B=4 H,HQ,HV=16 G,NB=1 K,V=128 BT,BS,BK,BV=64
modules.activations:logsigmoid_fwd_kernel f16,bf16 temperature=fp32 B=1024 D=4096
modules.convolution:causal_conv1d_fwd_kernel f16,bf16 D=2048 W,BW=4 BT=16 BD=64 ACTIVATION='silu' HAS_WEIGHT,HAS_BIAS=True
modules.fused_cross_entropy:cross_entropy_fwd_kernel f16,bf16 loss_ptr,lse_ptr,z_loss_ptr=*fp32 labels_ptr=*i64
    label_smoothing,logit_scale,lse_square_scale=fp32 total_classes,class_start_idx=i32 BLOCK_SIZE=4096
modules.fused_norm_gate:layer_norm_gated_fwd_kernel bf16 g=*T D,BD=128 BT=16 ACTIVATION='swish' IS_RMS_NORM,HAS_WEIGHT=True
modules.l2norm:l2norm_fwd_kernel f16,bf16 D,BD=128 BT=16
modules.rotary:rotary_embedding_kernel f16 seq_offsets=i32 D,BD=128 R=64 TR=4096 BT=16
ops.utils.cumsum:chunk_local_cumsum_vector_kernel f32g S=128 BS=32
ops.utils.cumsum:chunk_global_cumsum_scalar_kernel f32g BT=256
ops.utils.logsumexp:logsumexp_fwd_kernel f16 z=*fp32 D=32000 B=2048
ops.utils.solve_tril:solve_tril_16x16_kernel f32 DOT_PRECISION='ieee' warps=1
ops.common.chunk_h:chunk_fwd_kernel_h f16,bf16 USE_G,STORE_FINAL_STATE=True
ops.common.chunk_o:chunk_fwd_kernel_o f16,bf16+ USE_G=True
ops.common.chunk_o:chunk_bwd_kernel_dv_local f16g USE_G=True
ops.common.chunk_scaled_dot_kkt:chunk_scaled_dot_kkt_fwd_kernel f16,bf16 beta=*T A=*fp32 USE_G=True
ops.common.chunk_delta_h:chunk_gated_delta_rule_fwd_kernel_h_blockdim64 f16 K=64 BV=32 USE_G,SAVE_NEW_VALUE=True
ops.gated_delta_rule.fused_recurrent:fused_recurrent_gated_delta_rule_fwd_kernel f16,bf16 beta=*T BK=128 BV=8
    USE_G,USE_QK_L2NORM_IN_KERNEL,IS_BETA_HEADWISE,STORE_FINAL_STATE=True warps=1
ops.hgrn.fused_recurrent:fused_recurrent_hgrn_fwd_kernel f32g D=2048 BD=128 STORE_FINAL_STATE=True warps=2
ops.attn.parallel:parallel_attn_fwd_kernel f16,bf16+ K,V=64 BS=32
ops.attn.parallel:parallel_attn_bwd_kernel_dq f16 K,V=64 BS=32
ops.attn.decoding:naive_attn_decoding_kernel f16 cu_seqlens=*i32 gate_scale=fp32 K,V=64 BS=32
""",
    "gems": """flag_gems.ops. stride_ak,stride_bn,stride_cn,stride_on,stride_in=1 GROUP_M=8 philox_seed,philox_offset=i64!
mm:mm_kernel_general f16,bf16+ B=*T BLOCK_M,BLOCK_N=128 BLOCK_K=32
mm:mm_kernel_general f32g+ B=*T BLOCK_M,BLOCK_N=64 BLOCK_K=16
bmm:bmm_kernel f16,bf16 B=*T TILE_M,TILE_N,TILE_K=64 DIVISIBLE_M,DIVISIBLE_N,DIVISIBLE_K=True
bmm:bmm_kernel f16 B=*T TILE_M,TILE_N=256 TILE_K=64 DIVISIBLE_M,DIVISIBLE_N,DIVISIBLE_K=True warps=8 tag=.256x256w8 cpu=gfx942
bmm:bmm_kernel f16 B=*T TILE_M,TILE_N=256 TILE_K=32 DIVISIBLE_M,DIVISIBLE_N,DIVISIBLE_K=True tag=.256x256w4 cpu=gfx942
addmm:addmm_kernel f16,f32 BLOCK_SIZE_M,BLOCK_SIZE_N=64 BLOCK_SIZE_K=32
mv:mv_kernel f16,bf16 B=*T stride_am,stride_bm=1 BLOCK_N=8 BLOCK_M=256
attention:_attn_fwd f16,bf16+ K=*T M=*fp32 q_head_num,kv_head_num,Q_CTX,KV_CTX=i32 GROUP_HEAD,STAGE=1 HEAD_DIM,BLOCK_N=64 BLOCK_M=128
    stride_q_headsize,stride_k_headsize,stride_v_headsize,stride_o_headsize=1 stages=1
attention:_attn_fwd f16 K=*T M=*fp32 q_head_num,kv_head_num,Q_CTX,KV_CTX=i32 GROUP_HEAD,STAGE=1 HEAD_DIM,BLOCK_M=128 BLOCK_N=64
    stride_q_headsize,stride_k_headsize,stride_v_headsize,stride_o_headsize=1 stages=1 tag=.d128 cpu=gfx942
conv2d:conv2d_forward_kernel f16 in_n,input_height,input_width,out_c,out_height,out_width=i32 weight_c=64 weight_height,weight_width=3
    stride_height,stride_width,padding_height,padding_width,dilation_height,dilation_width,groups=1
    input_width_stride,weight_width_stride,output_width_stride=1 BLOCK_NI_HO_WO=64 BLOCK_CI,BLOCK_CO=32
softmax:softmax_kernel_inner f16,bf16,f32g TILE_N=1024
log_softmax:log_softmax_kernel f16 K=1 BLOCK_M=4 BLOCK_N=256
layernorm:layer_norm_loop_kernel f16,bf16 TILE_N=1024
cumsum:scan_part_sum_kernel f32g part_num=i32 BLOCK_SIZE=1024
argmax:argmax_kernel_inner f16,f32g out_index=*i64 TILE_N=1024
dropout:dropout_forward_kernel f16,bf16 dropout_mask=*i1 p=fp32 BLOCK=256
randn:randn_kernel f32g BLOCK=256
""",
    "conch": """conch. cxpr_block_size=1024 cxpr_is_rocm=FNUZ scale_ptr,k_scale_ptr,v_scale_ptr=*fp32 cxpr_head_size_padded=128
        block_table_ptr,block_tables_ptr,seq_lens_ptr,query_start_len_ptr=*i32 cxpr_hidden_size_padded=4096 d=i32
kernels.activation.gelu_tanh_and_mul:_gelu_tanh_and_mul_kernel f32 cxpr_beta=0.7978845608028654 cxpr_kappa=0.044715
kernels.activation.silu_and_mul:_silu_and_mul_kernel bf16
kernels.attention.paged_attention:_paged_attention_compute_splits_kernel f16,bf16 kv_head_element_stride=1
    cxpr_cache_block_size=32 cxpr_query_group_size_padded=16
kernels.attention.paged_attention:_paged_attention_reduce_splits_kernel f16 cxpr_cache_block_size=32
kernels.embedding.rotary_embedding:_rotary_embedding_kernel f16 positions_ptr=*i64 cxpr_block_size=512
kernels.normalization.rms_norm:_rms_norm_kernel f16g,bf16g cxpr_use_residual=True
kernels.quantization.fp8:_static_scaled_fp8_quant_kernel f16,bf16+ output_ptr=*FP8
kernels.quantization.int8:_static_scaled_int8_quant_kernel f16 output_ptr=*i8 int8_min,int8_max=i32!
kernels.vllm.reshape_and_cache:_reshape_and_cache_kernel f16,bf16 slot_mapping_ptr=*i64
third_party.vllm.unified_attention:kernel_unified_attention_2d f16,bf16+ num_query_heads=32 num_queries_per_kv,BLOCK_Q=4
    BLOCK_SIZE=32 HEAD_SIZE,HEAD_SIZE_PADDED=128 SLIDING_WINDOW=0 stride_k_cache_3,stride_v_cache_3=1
""",
    "bnb": """bitsandbytes. absmax_ptr,code_ptr,quant_ptr,state_x_ptr,state_w_ptr,output_maxs,unorm_ptr,state_x=*fp32
        QUANT_BLOCK=64 SPLIT_SIZE=512 beta1=0.9 beta2=0.999 eps=1e-8 weight_decay=0.01 gnorm_scale=1.0 OPTIMIZER_ID=3
        beta3,beta1_step,beta2_step,param_norm=fp32 step=i32! N_PER_TH=1
backends.triton.kernels_4bit:quantize_nf4_blockwise_kernel f16,bf16 out_ptr=*u8 BLOCK_SIZE=64 SPLIT_NUM_BLOCKS=4
backends.triton.kernels_4bit:quantize_fp4_blockwise_kernel f32g out_ptr=*u8 BLOCK_SIZE=64 SPLIT_NUM_BLOCKS=4
backends.triton.kernels_4bit:dequant_nf4_kernel f16,bf16 a_ptr=*u8
backends.triton.kernels_4bit:dequant_fp4_kernel f16g a_ptr=*u8
backends.triton.kernels_8bit_quant:dequant_8bit_kernel f16 a_ptr=*u8 n=i32
backends.triton.kernels_8bit_quant:quantize_8bit_blockwise_kernel f32g out_ptr=*u8 BLOCK_SIZE,CODE_SIZE=256 SPLIT_NUM_BLOCKS=1
backends.triton.kernels_optim:_optimizer_update_2state_32bit_triton_kernel f32g,bf16 state1_ptr,state2_ptr=*fp32 max_unorm=0.0
    skip_zeros=False BLOCK_SIZE=1024
triton.int8_matmul_rowwise_dequantize:_int8_matmul_rowwise_dequantize i8+ B=*T C,bias=*fp16 divfactor=fp32 has_bias,EVEN_K=True
    stride_ak,stride_bk,stride_cn,SPLIT_K=1 BLOCK_M,BLOCK_N,BLOCK_K=64 GROUP_M=8 ACC_TYPE=None
""",
    "ao": """torchao. s_ptr,a_s_ptr,b_s_ptr=*fp32 BLOCK_SIZE=128 BLOCK_SIZE_M,BLOCK_SIZE_N=64 BLOCK_SIZE_K=128 EPS=1e-12
kernel.blockwise_quantization:blockwise_fp8_gemm_kernel fp8 c_ptr=*fp16 N,K=4096 M_BUCKET=8 cpu=gfx942,gfx950,gfx1201
kernel.blockwise_quantization:fp8_blockwise_act_quant_kernel f16,bf16+ y_ptr=*FP8
kernel.blockwise_quantization:fp8_blockwise_weight_dequant_kernel fp8+ y_ptr=*fp16 BLOCK_SIZE=64
prototype.blockwise_fp8_training.kernels:triton_fp8_gemm_1x128_128x1_kernel fp8 c_ptr=*bf16 N,K=4096 a_stride_dim_1,b_stride_dim_0=1
    cpu=gfx942
kernel.intmm_triton:matmul_kernel_with_block_pointers i8 c_ptr=*i32 stride_ak,stride_bn,stride_cn=1 BLOCK_M,BLOCK_N,BLOCK_K=64 GROUP_M=8
""",
    "sage": """sageattention. Q,K,Output=*i8 Q_scale,K_scale,Scale=*fp32 H=16 num_kv_groups=1 HEAD_DIM,BLOCK_N,C=64 BLOCK_M=128
attn_qk_int8_per_block:_attn_fwd f16+ STAGE=1 stages=1
quant_per_block:quant_per_block_int8_kernel f16,bf16 BLK=64
""",
}


@dataclass(frozen=True)
class Kernel:
    suite: str
    name: str  # decides the part; all variants and processors share it
    tag: str
    variants: tuple[str, ...]
    cpus: tuple[str, ...]
    origin: str
    generate: Callable[[str, str], str]  # (cpu, variant) to IR


def stable_hash(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "big")


def wanted(name: str) -> bool:
    """Two thirds of the source kernels. The rest is kept for acceptance, so that no rule is tuned to it."""
    return stable_hash(name) % 3 != 0


def install(cache: Path) -> Path:
    """Make the virtual environment, and return its folder of packages."""
    venv = cache / "venv"
    stamp = venv / "packages.txt"
    if not stamp.is_file() or stamp.read_text().split() != PACKAGES:
        subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
        flags = ["--quiet", "--no-deps", "--no-compile", "--only-binary=:all:", "--disable-pip-version-check"]
        subprocess.run([venv / "bin/python", "-m", "pip", "install", *flags, *PACKAGES], check=True)
        stamp.write_text("\n".join(PACKAGES))
    return Path(sysconfig.get_path("purelib", "posix_prefix", {"base": str(venv)}))


@functools.cache
def load(site: Path, name: str) -> ModuleType:
    """A module's Triton functions and constants, without the launchers and their need of PyTorch."""
    import triton
    from triton.language.extra import libdevice

    path = site / f"{name.replace('.', '/')}.py"
    module = ModuleType(name)
    scope = vars(module)
    scope["tl_extra_shim"] = libdevice  # FlagGems looks for a device to choose this

    def execute(node: ast.stmt) -> None:
        exec(compile(ast.Module([node], []), path, "exec"), scope)  # noqa: S102

    def exists(other: str) -> bool:
        return other != name and (site / f"{other.replace('.', '/')}.py").is_file()

    def visit(node: ast.stmt) -> None:
        match node:
            case ast.If(body=body) if "environ" not in ast.unparse(node.test):
                unavailable = re.match(r"not \w*(available|SUPPORTED)|__name__", ast.unparse(node.test))
                visit_all(node.orelse if unavailable else body)
            case ast.If(orelse=body) | ast.Try(body=body):
                visit_all(body)
            case ast.FunctionDef() if any("triton.jit" in ast.unparse(d) for d in node.decorator_list):
                node.decorator_list = []  # autotuning and heuristics: the settings stand in for them
                execute(node)
                scope[node.name] = triton.jit(scope[node.name])
            case ast.ImportFrom(module=str(other)) if other.split(".")[0] == name.split(".")[0]:
                for alias in node.names:
                    if exists(f"{other}.{alias.name}"):
                        scope[alias.asname or alias.name] = load(site, f"{other}.{alias.name}")
                    elif exists(other) and hasattr(load(site, other), alias.name):
                        scope[alias.asname or alias.name] = getattr(load(site, other), alias.name)
            case ast.Import() | ast.ImportFrom():
                if re.match(r"\w+ (triton|math|typing|enum)\b", ast.unparse(node)):
                    execute(node)
            case ast.Assign() | ast.AnnAssign():
                execute(node)

    def visit_all(nodes: list[ast.stmt]) -> None:
        for node in nodes:
            try:
                visit(node)
            except (NameError, AttributeError, ImportError):
                pass  # needs something that was left out; a kernel that uses it fails by name

    visit_all(ast.parse(path.read_text()).body)
    return module


def parse_settings(words: list[str]) -> dict[str, str]:
    pairs = (word.split("=") for word in words)
    return {name: value for names, value in pairs for name in names.split(",")}


def cpus_for(variants: str) -> tuple[str, ...]:
    return tuple(CPUS) if variants.endswith("+") else MAIN_CPUS


def triton_source(function: Any, settings: dict[str, str], cpu: str, variant: str) -> Any:
    """Specialize as Triton's launcher does for contiguous tensors whose sizes divide by 16."""
    import triton.language as tl
    from triton.compiler import ASTSource

    fp8 = "fp8e4b8" if cpu == "gfx942" else "fp8e4nv"
    element = {**ELEMENTS, "fp8": fp8}[variant.removesuffix("g")]
    named = {"T": tl.dtype(element if element != "i8" else "int8"), "FNUZ": cpu == "gfx942"}
    signature, constants, attributes = {}, {}, {}
    for index, parameter in enumerate(function.params):
        name = parameter.name
        if parameter.is_constexpr:
            default = repr(parameter.default) if parameter.has_default else "False"
        else:
            default = "fp32" if FLOAT.search(name) else "i32" if INTEGER.search(name) else "*T"
        value = settings.get(name, default)
        if re.fullmatch(r"\*\w+|(i32|i64|fp32)!?", value):  # `!`: nothing is known of its value
            signature[name] = {"*T": f"*{element}", "*FP8": f"*{fp8}"}.get(value, value.rstrip("!"))
            if value != "fp32" and not value.endswith("!"):
                attributes[index,] = [["tt.divisibility", 16]]
            if value.startswith("*") and not variant.endswith("g"):
                attributes[index,].append(["tt.pointer_range", 32])
        else:
            signature[name] = "constexpr"
            constants[name] = named[value] if value in named else ast.literal_eval(value)
    return ASTSource(function, signature, constants, attributes)


def triton_ir(site: Path, place: str, settings: dict[str, str], cpu: str, variant: str) -> str:
    """Run Triton's stages up to, but not including, LLVM's code generator."""
    import triton
    from triton import knobs
    from triton._C.libtriton import ir
    from triton.backends.compiler import GPUTarget
    from triton.compiler import make_backend

    module_name, function_name = place.split(":")
    source = triton_source(getattr(load(site, module_name), function_name), settings, cpu, variant)
    target = GPUTarget("hip", cpu, CPUS[cpu])
    backend = make_backend(target)
    launch = {"num_warps": int(settings.get("warps", 4)), "num_stages": int(settings.get("stages", 2))}
    if knobs.runtime.add_stages_inspection_hook:  # --link
        return str(triton.compile(source, target=target, options=launch).asm["llir"])
    options = backend.parse_options(launch)
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    functions = backend.get_codegen_implementation(options)
    code = source.make_ir(target, options, functions, backend.get_module_map(), context)
    metadata: dict[str, Any] = {}
    for stage in (backend.make_ttir, backend.make_ttgir, backend.make_llir):
        code = stage(code, metadata, options)
    return str(code)


def triton_kernels(site: Path) -> Iterator[Kernel]:
    for suite, table in SUITES.items():
        (prefix, *shared), *rows = (line.split() for line in re.split(r"\n(?=\S)", table.strip()))
        for place, variants, *own in rows:
            settings = parse_settings(shared + own)
            yield Kernel(
                suite,
                name=place.split(":")[1].lstrip("_"),
                tag=settings.get("tag", ""),
                variants=tuple(variants.rstrip("+").split(",")),
                cpus=tuple(settings["cpu"].split(",")) if "cpu" in settings else cpus_for(variants),
                origin=prefix + place,
                generate=functools.partial(triton_ir, site, prefix + place, settings),
            )


def tinygrad_ir(program: Callable[[Any], Any], step: int, cpu: str, variant: str) -> str:
    """One of the kernels that tinygrad schedules for a program, after the passes that it runs."""
    # The renderer would load a libLLVM, which only its compiler needs.
    sys.modules["tinygrad.runtime.support.compiler_amd"] = stub = ModuleType("stub")
    vars(stub)["AMDLLVMCompiler"] = lambda cpu: None
    from tinygrad import Tensor, dtypes
    from tinygrad.codegen import get_program
    from tinygrad.renderer.llvmir import AMDLLVMRenderer
    from tinygrad.uop.ops import Ops

    element = {"f16": dtypes.half, "bf16": dtypes.bfloat16, "f32": dtypes.float}[variant]
    result = program(lambda *shape, dtype=element: Tensor.empty(*shape, dtype=dtype, device="NULL"))
    steps = [item.ast for item in result.schedule() if item.ast.op is Ops.SINK]
    source = get_program(steps[step], AMDLLVMRenderer(cpu)).src
    source = re.sub(r"(?<=amdgpu_kernel void @)\w+", "kernel", source)  # its name counts earlier kernels
    command = ["opt-22", "-S", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-passes=default<O2>"]
    command.append("-disable-verify")  # its allocas are in the wrong address space, until the passes remove them
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def tinygrad_kernels() -> Iterator[Kernel]:
    def attention(t: Any) -> Any:
        return t(4, 16, 512, 64).scaled_dot_product_attention(t(4, 16, 512, 64), t(4, 16, 512, 64))

    def dequantized_matvec(t: Any) -> Any:
        scale = t(4096, 1)
        return t(1, 4096) @ (t(4096, 4096, dtype="int8").cast(scale.dtype) * scale).T

    programs: list[tuple[str, str, int, Callable[[Any], Any]]] = [  # name, variants, which kernel
        ("matmul", "f16,bf16,f32+", 0, lambda t: t(1024, 1024) @ t(1024, 1024)),
        ("linear_gelu", "f16", 0, lambda t: t(512, 768).linear(t(768, 3072), t(3072)).gelu()),
        ("matvec", "f16,bf16", 0, lambda t: t(1, 4096) @ t(4096, 4096)),
        ("dequantized_matvec", "f16", -1, dequantized_matvec),
        ("conv3x3", "f16,f32", 0, lambda t: t(16, 64, 56, 56).conv2d(t(64, 64, 3, 3), padding=1).relu()),
        ("depthwise_conv", "f32", 0, lambda t: t(16, 96, 56, 56).conv2d(t(96, 1, 3, 3), groups=96, padding=1)),
        ("max_pool", "f16", 0, lambda t: t(16, 64, 112, 112).max_pool2d(3, 2, padding=1)),
        ("attention_scores", "f16", 0, attention),
        ("attention_values", "f16", -1, attention),
        ("softmax_sum", "f16,f32", 1, lambda t: t(4096, 1024).softmax()),
        ("layernorm_variance", "f16,bf16", 1, lambda t: t(4096, 1024).layernorm()),
        ("swiglu", "f16,bf16", 0, lambda t: t(512, 4096).silu() * t(512, 4096)),
        ("argmax", "f32", -1, lambda t: t(512, 32000).argmax(1)),
        ("cumsum", "f32", 0, lambda t: t(512, 256).cumsum(1)),
    ]
    for name, variants, step, program in programs:
        generate = functools.partial(tinygrad_ir, program, step)
        elements = tuple(variants.rstrip("+").split(","))
        yield Kernel("tinygrad", name, "", elements, cpus_for(variants), "tinygrad", generate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path, help="folder for the packages")
    parser.add_argument("out", type=Path, help="folder for the corpus")
    parser.add_argument("--cpu", nargs="+", choices=CPUS, default=list(CPUS))
    parser.add_argument("--suite", nargs="+", choices=[*SUITES, "tinygrad"], help="build only these")
    parser.add_argument("--link", action="store_true", help="also make Triton's code objects, with eggsel's wheel")
    args = parser.parse_args()
    cache = args.cache.resolve()
    site = install(cache)
    sys.path.insert(0, str(site))
    # Line tables would hold the cache's path.
    os.environ.update(TRITON_DISABLE_LINE_INFO="1", TRITON_HOME=str(cache), CACHELEVEL="0")
    warnings.simplefilter("ignore")  # about the kernels' style
    if args.link:
        import eggsel.triton

        eggsel.triton.install()
    kernels = [kernel for kernel in (*triton_kernels(site), *tinygrad_kernels()) if wanted(kernel.name)]
    kernels = [kernel for kernel in kernels if args.suite is None or kernel.suite in args.suite]
    for cpu in args.cpu:
        counts: Counter[str] = Counter()
        for kernel in kernels:
            for variant in kernel.variants if cpu in kernel.cpus else ():
                header = f"; cpu: {cpu}\n; triple: amdgcn-amd-amdhsa\n; from {kernel.origin}\n"
                path = args.out / cpu / kernel.suite / f"{kernel.name}{kernel.tag}.{variant}.ll"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(header + kernel.generate(cpu, variant))
                counts[kernel.suite] += 1
        print(f"{cpu}:", ", ".join(f"{suite} {count}" for suite, count in counts.items()), flush=True)


if __name__ == "__main__":
    main()
