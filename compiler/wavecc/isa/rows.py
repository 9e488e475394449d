"""The instruction table, by encoding. `wavecc.isa.table` reads it.

A row is `names | where | results = sources | traits`. A later row replaces an earlier one of the same name.

- Names are GFX9's, or those of the first processor with the instruction. `{a,b}` makes a family. In the other
  columns `$1` is the choice from the first braces; a choice such as `lt:gt` also gives `$1.1`, here `gt`.
- `where` is a condition on the processor: see `Target.matches`.
- An operand is `kind:type`, or only a type where the kind is the encoding's usual one. `*` marks the data that is
  stored, `?` allows `off`, and `/wave` halves the size in wave64.
- `<r` reads and `>r` writes a register that assembly does not name. `trait@where` holds on some processors only.
  `Opcode` lists the traits, and the fields that `name=value` sets.
"""

# ruff: noqa: E501

_ORDERS = "{lt:gt:ge,eq:eq:ne,le:ge:gt,gt:lt:le,ne:ne:eq,ge:le:lt}"  # each with its swapped and its negated test
_SCALAR_ORDERS = _ORDERS.replace("ne", "lg")
_FLOAT_TESTS = (
    "{lt:gt:nlt,eq:eq:neq,le:ge:nle,gt:lt:ngt,lg:lg:nlg,ge:le:nge,o:o:u,"
    "u:u:o,nge:nle:ge,nlg:nlg:lg,ngt:nlt:gt,nle:nge:le,neq:neq:eq,nlt:ngt:lt}"
)


def _comparisons(prefix: str, result: str, traits: str, *rows: tuple[str, str, str]) -> str:
    related = f"swapped={prefix}_$1.1_$2 negated={prefix}_$1.2_$2"
    return "".join(
        f"{prefix}_{tests}_{{{types}}} | {where} | {result} = $2 $2 | {traits} {related}\n"
        for tests, types, where in rows
    )


SCALAR = {
    "sop1": """
        s_mov_b32 | * | b32 = b32 | move with_immediate=s_movk_i32
        s_mov_b64 | * | b64 = b64 | move
        s_brev_{b32,b64} | * | $1 = $1
        s_cmov_{b32,b64} | * | $1 = $1 | <scc tied
        s_{not,wqm,quadmask}_{b32,b64} | * | $2 = $2 | >scc
        s_{bcnt0,bcnt1}_i32_{b32,b64} | * | b32 = $2 | >scc
        s_ff0_i32_{b32,b64} | 6-10 | b32 = $1
        s_{ff1,flbit}_i32_{b32,b64} | * | b32 = $2
        s_flbit_i32{:b32,_i64:b64} | * | b32 = $1.1
        s_sext_i32_{i8,i16} | * | b32 = b32
        s_abs_i32 | * | b32 = b32 | >scc
        s_{bitset0,bitset1}_{b32,b64} | * | $2 = b32 | tied
        s_bitreplicate_b64_b32 | 9+ | b64 = b32
        s_getpc_b64 | * | b64 =
        s_setpc_b64 | * | = s:b64 | branch
        s_swappc_b64 | * | b64 = s:b64 | call side_effect
        s_{and,or,xor,andn2,orn2,nand,nor,xnor}_saveexec_b64 | * | b64 = b64 | >scc >exec
        s_{andn1,orn1}_saveexec_b64 | 9+ | b64 = b64 | >scc >exec
        s_{and,or,xor,andn2,orn2,nand,nor,xnor,andn1,orn1}_saveexec_b32 | 10+ | b32 = b32 | >scc >exec
        s_movrels_{b32,b64} | * | $1 = s:$1 | <m0 indexed
        s_movreld_{b32,b64} | * | $1 = $1 | <m0 indexed
        s_sendmsg_rtn_{b32,b64} | 11+ | $1 = name | side_effect message
        s_{ceil,floor,trunc,rndne}_{f32,f16} | salu-float | $2 = $2
        s_cvt_f32_{i32,u32,f16} | salu-float | f32 = $1
        s_cvt_{i32,u32,f16}_f32 | salu-float | $1 = f32
        s_cvt_hi_f32_f16 | salu-float | f32 = b32
        s_barrier_signal | split-barriers | = b32 | side_effect barrier
        s_barrier_signal_isfirst | split-barriers | = b32 | >scc side_effect barrier
        s_sleep_var | 12 | = b32 | side_effect
    """,
    "sop2": """
        s_add_u32 | * | b32 = b32 b32 | >scc commutes
        s_add_i32 | * | b32 = b32 b32 | >scc commutes with_immediate=s_addk_i32
        s_sub_{u32,i32} | * | b32 = b32 b32 | >scc
        s_addc_u32 | * | b32 = b32 b32 | <scc >scc commutes
        s_subb_u32 | * | b32 = b32 b32 | <scc >scc
        s_{min_i,min_u,max_i,max_u,absdiff_i}32 | * | b32 = b32 b32 | >scc commutes
        s_cselect_{b32,b64} | * | $1 = $1 $1 | <scc
        s_{and,or,xor,nand,nor,xnor}_{b32,b64} | * | $2 = $2 $2 | >scc commutes
        s_{andn2,orn2}_{b32,b64} | * | $2 = $2 $2 | >scc
        s_{lshl_b,lshr_b,ashr_i,bfe_u,bfe_i}{32,64} | * | b$2 = b$2 b32 | >scc
        s_bfm_{b32,b64} | * | $1 = b32 b32
        s_mul_i32 | * | b32 = b32 b32 | commutes with_immediate=s_mulk_i32
        s_mul_hi_{u32,i32} | 9+ | b32 = b32 b32 | commutes
        s_lshl{1,2,3,4}_add_u32 | 9+ | b32 = b32 b32 | >scc
        s_pack_{ll,lh,hh}_b32_b16 | 9+ | b32 = b32 b32
        s_pack_hl_b32_b16 | 11+ | b32 = b32 b32
        s_{add,mul}_u64 | 12 | b64 = b64 b64 | commutes
        s_sub_u64 | 12 | b64 = b64 b64
        s_{add,mul,min,max}_{f32,f16} | salu-float | $2 = $2 $2 | commutes
        s_{minimum,maximum}_{f32,f16} | 12 | $2 = $2 $2 | commutes
        s_sub_{f32,f16} | salu-float | $1 = $1 $1
        s_fmac_{f32,f16} | salu-float | $1 = $1 $1 | tied commutes
        s_fmaak_f32 | salu-float | f32 = f32 f32 imm:f32
        s_fmamk_f32 | salu-float | f32 = f32 imm:f32 f32
        s_cvt_pkrtz_f16_f32 | salu-float | v2f16 = f32 f32
    """,
    "sopk": f"""
        s_movk_i32 | * | b32 = imm | signed
        s_cmovk_i32 | * | b32 = imm | <scc tied signed
        s_addk_i32 | * | b32 = imm | >scc tied signed
        s_mulk_i32 | * | b32 = imm | tied signed
        s_cmpk_{_SCALAR_ORDERS}_{{i32:signed,u32:}} | 6-11 | = s:b32 imm | >scc $2.1
        s_getreg_b32 | * | b32 = name | side_effect hwreg
        s_setreg_b32 | * | = name s:b32 | side_effect hwreg sets_mode
        s_setreg_imm32_b32 | * | = name imm | side_effect hwreg sets_mode
        s_waitcnt_{{vscnt,vmcnt,expcnt,lgkmcnt}} | 10-11 | = name imm | side_effect wait
    """,
    "sopc": _comparisons(
        "s_cmp",
        "",
        ">scc with_immediate=s_cmpk_$1_$2",
        (_SCALAR_ORDERS, "i32,u32", "*"),
        ("{eq:eq:lg,lg:lg:eq}", "u64", "8+"),
        (_FLOAT_TESTS, "f32,f16", "salu-float"),
    )
    + """
        s_{bitcmp0:bitcmp1,bitcmp1:bitcmp0}_{b32,b64} | * | = $2 b32 | >scc negated=s_$1.1_$2
        s_set_gpr_idx_on | vgpr-index-mode | = b32 name | >m0 side_effect
    """,
    "sopp": """
        s_{nop,sleep,setprio,trap,sethalt,incperflevel,decperflevel} | * | = imm | side_effect
        s_{endpgm,icache_inv} | * | = | side_effect
        s_barrier | !split-barriers | = | side_effect barrier
        s_barrier_wait | split-barriers | = imm | side_effect
        s_waitcnt | * | = name | side_effect wait
        s_wait_{load,store,sample,bvh,exp,ds,km}cnt | split-counters | = imm | side_effect wait
        s_wait_{load,store}cnt_dscnt | split-counters | = imm | side_effect wait
        s_wait_event | 11+ | = imm | side_effect
        s_{sendmsg,sendmsghalt} | * | = name | <m0 side_effect message
        s_ttracedata | * | = | <m0 side_effect
        s_ttracedata_imm | 10+ | = imm | side_effect
        s_branch | * | = label | branch
        s_cbranch_{scc0,scc1} | * | = label | branch <scc
        s_cbranch_{vccz,vccnz} | * | = label | branch <vcc
        s_cbranch_{execz,execnz} | * | = label | branch
        s_set_gpr_idx_off | vgpr-index-mode | = | side_effect
        s_clause | 10+ | = imm | side_effect
        s_{round,denorm}_mode | 10+ | = imm | side_effect sets_mode
        s_waitcnt_depctr | 10+ | = name | side_effect
        s_inst_prefetch | 10-11 | = imm | side_effect
        s_code_end | 10+ | = | side_effect
        s_delay_alu | 11+ | = name | side_effect
    """,
    "smem": """
        s_{load:b64:,buffer_load:b128:buffer}_dword{:32,x2:64,x4:128,x8:256,x16:512} | * | b$2.1 = s:$1.1 b32 | load $1.2
        s_{load:b64:,buffer_load:b128:buffer}_dwordx3 | 12 | b96 = s:$1.1 b32 | load $1.2
        s_{load:b64:,buffer_load:b128:buffer}_u{byte:8,short:16} | 12 | b32 = s:$1.1 b32 | load $1.2 bits=$2.1
        s_{load:b64:,buffer_load:b128:buffer}_s{byte:8,short:16} | 12 | b32 = s:$1.1 b32 | load $1.2 bits=$2.1 signed
        s_dcache_inv | * | = | side_effect
        s_dcache_inv_vol | 7-9 | = | side_effect
        s_dcache_wb | scalar-stores | = | side_effect
        s_dcache_wb_vol | 8-9 | = | side_effect
        s_memtime | 6-10 | b64 = | side_effect
        s_memrealtime | 8-10 | b64 = | side_effect
        s_get_waveid_in_workgroup | 10&!gfx10-3-insts | b32 = | side_effect
    """,
}

_VECTOR_TESTS = (
    (_FLOAT_TESTS, "f32,f64", "*"),
    (_FLOAT_TESTS, "f16", "8+"),
    (_ORDERS, "i32,u32,i64,u64", "*"),
    (_ORDERS, "i16,u16", "8+"),
    ("{f:f:tru,tru:tru:f}", "f32,f64", "6-11"),
    ("{f:f:tru,tru:tru:f}", "f16", "8-11"),
    ("{f:f:t,t:t:f}", "i32,u32,i64,u64", "6-11"),
)
_SUBTRACTIONS = "{sub:subrev,subrev:sub}"

# Names, where, the bits of each factor, and the unit. A shape comes with the bits of its result and its passes.
_MATRIX = """
    v_mfma_f32_{32x32x1_2b:1024:16,16x16x1_4b:512:8,4x4x1_16b:128:2,32x32x2:512:16,16x16x4:128:8}_f32 | mai-insts | 32 |
    v_mfma_f32_{32x32x4_2b:1024:16,16x16x4_4b:512:8,4x4x4_16b:128:2,32x32x8:512:16,16x16x16:128:8}_f16 | mai-insts | 64 | xdl
    v_mfma_f32_{32x32x4_2b:1024:16,16x16x4_4b:512:8,4x4x4_16b:128:2,32x32x8:512:16,16x16x16:128:8}_bf16 | gfx90a-insts | 64 | xdl
    v_mfma_i32_{32x32x4_2b:1024:16,16x16x4_4b:512:8,4x4x4_16b:128:2}_i8 | mai-insts | 32 | xdl
    v_mfma_i32_{32x32x8:512:16,16x16x16:128:8}_i8 | mai-insts&!gfx940-insts | 32 | xdl
    v_mfma_f32_{32x32x2_2b:1024:16,16x16x2_4b:512:8,4x4x2_16b:128:2,32x32x4:512:16,16x16x8:128:8}_bf16 | mai-insts&!gfx940-insts | 32 | xdl
    v_mfma_f64_{16x16x4:256:8,4x4x4_4b:64:4}_f64 | gfx90a-insts | 64 | dgemm
    v_mfma_f64_{16x16x4:256:16}_f64 | gfx950-insts | 64 | dgemm
    v_mfma_f32_{32x32x8:512:8,16x16x16:128:4}_{f16,bf16} | gfx940-insts | 64 | xdl
    v_mfma_i32_{32x32x16:512:8,16x16x32:128:4}_i8 | gfx940-insts | 64 | xdl
    v_mfma_f32_{32x32x4:512:8,16x16x8:128:4}_xf32 | xf32-insts | 64 | xdl
    v_mfma_f32_{32x32x16:512:8,16x16x32:128:4}_{fp8,bf8}_{fp8,bf8} | fp8-insts | 64 | xdl
    v_mfma_f32_{32x32x16:512:8,16x16x32:128:4}_{f16,bf16} | gfx950-insts | 128 | xdl
    v_mfma_i32_{32x32x32:512:8,16x16x64:128:4}_i8 | gfx950-insts | 128 | xdl
"""
# The same for sparse products, whose second factor has twice the bits.
_SPARSE_MATRIX = """
    v_smfmac_f32_{32x32x16:512:8,16x16x32:128:4}_{f16,bf16} | gfx940-insts | 64
    v_smfmac_i32_{32x32x32:512:8,16x16x64:128:4}_i8 | gfx940-insts | 64
    v_smfmac_f32_{32x32x32:512:8,16x16x64:128:4}_{fp8,bf8}_{fp8,bf8} | fp8-insts | 64
    v_smfmac_f32_{32x32x32:512:8,16x16x64:128:4}_{f16,bf16} | gfx950-insts | 128
    v_smfmac_i32_{32x32x64:512:8,16x16x128:128:4}_i8 | gfx950-insts | 128
    v_smfmac_f32_{32x32x64:512:8,16x16x128:128:4}_{fp8,bf8}_{fp8,bf8} | gfx950-insts | 128
"""

VECTOR = {
    "vop1": """
        v_nop | * | = | side_effect
        v_mov_b32 | * | b32 = b32 | move vopd
        v_mov_b64 | gfx940-insts | b64 = b64 | move
        v_readfirstlane_b32 | * | s:b32 = v:b32 | short_only one_lane
        v_swap_b32 | 9+ | b32 = v:b32 | short_only tied
        v_swap_b16 | real-true16 | b16 = v:b16 | short_only tied
        v_permlane64_b32 | 11+ | b32 = v:b32 | short_only permutes
        v_permlane{16,32}_swap_b32 | gfx950-insts | b32 = v:b32 | short_only tied permutes
        v_accvgpr_mov_b32 | gfx90a-insts | a:b32 = a:b32 | short_only
        v_{not_b32,bfrev_b32,ffbh_u32,ffbl_b32,ffbh_i32} | * | b32 = b32
        v_cvt_{i32,u32}_{f32,f64} | * | $1 = $2 | converts
        v_cvt_{f32,f64}_{i32,u32} | * | $1 = $2 | converts
        v_cvt_f32_{f64,f16} | * | f32 = $1 | converts
        v_cvt_{f64,f16}_f32 | * | $1 = f32 | converts
        v_cvt_{rpi,flr}_i32_f32 | * | i32 = f32
        v_cvt_f16_{i16,u16} | 8+ | f16 = $1
        v_cvt_{i16,u16}_f16 | 8+ | $1 = f16
        v_cvt_norm_{i16,u16}_f16 | 9+ | $1 = f16
        v_cvt_{f32_ubyte0,f32_ubyte1,f32_ubyte2,f32_ubyte3,off_f32_i4} | * | f32 = b32
        v_cvt_{i32_i16,u32_u16} | 11+ | b32 = b16
        v_cvt_f32_{fp8,bf8} | fp8-conversion-insts | f32 = b32 | no_output_modifiers@12 no_sdwa selects_source@cvt-fp8-vop1-bug
        v_cvt_pk_f32_{fp8,bf8} | fp8-conversion-insts | v2f32 = b32 | no_output_modifiers no_dpp selects_source@cvt-fp8-vop1-bug
        v_cvt_f32_bf16 | gfx950-insts | f32 = b16
        v_prng_b32 | gfx950-insts | b32 = b32
        v_mov_b16 | real-true16 | b16 = b16
        v_not_b16 | 11+ | b16 = b16
        v_{trunc,ceil,rndne,floor,fract,frexp_mant}_f32 | * | f32 = f32
        v_{trunc,ceil,rndne,floor,fract,frexp_mant}_f16 | 8+ | f16 = f16
        v_{trunc,ceil,rndne,floor}_f64 | 7+ | f64 = f64
        v_{fract,frexp_mant}_f64 | * | f64 = f64
        v_frexp_exp_i32_{f32,f64} | * | i32 = $1
        v_frexp_exp_i16_f16 | 8+ | i16 = f16
        v_{exp,log,rcp,rcp_iflag,rsq,sqrt,sin,cos}_f32 | * | f32 = f32 | transcendental
        v_{exp,log,rcp,rsq,sqrt,sin,cos}_f16 | 8+ | f16 = f16 | transcendental
        v_{rcp,rsq,sqrt}_f64 | * | f64 = f64 | transcendental
        v_{rcp,rsq}_clamp_{f32,f64} | 6-7 | $2 = $2 | transcendental
        v_{log_clamp,rcp_legacy,rsq_legacy}_f32 | 6-7 | f32 = f32 | transcendental
        v_sat_pk_u8_i16 | 9+ | b16 = b32
        v_movreld_b32 | movrel | b32 = b32 | <m0 indexed
        v_{movrels,movrelsd}_b32 | movrel | b32 = v:b32 | <m0 indexed
    """,
    "vop2": f"""
        v_{_SUBTRACTIONS}_f32 | * | f32 = f32 f32 | vopd swapped=v_$1.1_f32
        v_{_SUBTRACTIONS}_f16 | 8+ | f16 = f16 f16 | swapped=v_$1.1_f16
        v_{_SUBTRACTIONS}_co_u32 | 6-9 | b32 mask = b32 b32 | clamp swapped=v_$1.1_co_u32
        v_{_SUBTRACTIONS}_u32 | 9+ | b32 = b32 b32 | clamp swapped=v_$1.1_u32
        v_{_SUBTRACTIONS}_u16 | 8-9 | b16 = b16 b16 | clamp swapped=v_$1.1_u16
    """
    """
        v_cndmask_b32 | * | b32 = b32 b32 mask | modifiers vopd
        v_{add,mul,mul_legacy,min,max}_f32 | * | f32 = f32 f32 | commutes vopd
        v_{add,mul,min,max}_f16 | 8+ | f16 = f16 f16 | commutes
        v_{add,mul,min,max}_f64 | 12 | f64 = f64 f64 | commutes
        v_ldexp_f16 | 8+ | f16 = f16 b16
        v_{min,max}_legacy_f32 | 6-7 | f32 = f32 f32
        v_mul_{i32_i24,u32_u24} | * | b32 = b32 b32 | commutes clamp
        v_mul_hi_{i32_i24,u32_u24} | * | b32 = b32 b32 | commutes
        v_{min,max}_{i32,u32} | * | b32 = b32 b32 | commutes
        v_and_b32 | * | b32 = b32 b32 | commutes vopd second_half
        v_{or,xor}_b32 | * | b32 = b32 b32 | commutes
        v_xnor_b32 | dl-insts | b32 = b32 b32 | commutes
        v_lshlrev_b32 | * | b32 = b32 b32 | vopd second_half swapped=v_lshl_b32
        v_lshrrev_b32 | * | b32 = b32 b32 | swapped=v_lshr_b32
        v_ashrrev_i32 | * | b32 = b32 b32 | swapped=v_ashr_i32
        v_{lshl_b32:lshlrev_b32,lshr_b32:lshrrev_b32,ashr_i32:ashrrev_i32} | 6-7 | b32 = b32 b32 | swapped=v_$1.1
        v_lshlrev_b64 | 12 | b64 = b32 b64 | one_scalar
        v_mac_f32 | mad-mac-f32-insts | f32 = f32 f32 | tied commutes
        v_mac_f16 | 8-9 | f16 = f16 f16 | tied commutes keeps_high@9
        v_fmac_f32 | dl-insts | f32 = f32 f32 | tied commutes vopd
        v_fmac_f16 | 10+ | f16 = f16 f16 | tied commutes
        v_fmac_f64 | fmacf64-inst | f64 = f64 f64 | tied commutes
        v_pk_fmac_f16 | 10+ | v2f16 = v2f16 v2f16 | tied commutes short_only
        v_fmac_legacy_f32 | 11 | f32 = f32 f32 | tied commutes no_dpp
        v_madmk_f32 | mad-mac-f32-insts | f32 = f32 imm:f32 v:f32 | short_only
        v_madak_f32 | mad-mac-f32-insts | f32 = f32 v:f32 imm:f32 | short_only
        v_madmk_f16 | 8-9 | f16 = f16 imm:f16 v:f16 | short_only keeps_high@9
        v_madak_f16 | 8-9 | f16 = f16 v:f16 imm:f16 | short_only keeps_high@9
        v_fmamk_f32 | 10+,gfx940-insts | f32 = f32 imm:f32 v:f32 | short_only vopd
        v_fmaak_f32 | 10+,gfx940-insts | f32 = f32 v:f32 imm:f32 | short_only vopd
        v_fmamk_f16 | 10+ | f16 = f16 imm:f16 v:f16 | short_only
        v_fmaak_f16 | 10+ | f16 = f16 v:f16 imm:f16 | short_only
        v_add_co_u32 | 6-9 | b32 mask = b32 b32 | commutes clamp
        v_addc_co_u32 | * | b32 mask = b32 b32 mask | commutes clamp
        v_{subb:subbrev,subbrev:subb}_co_u32 | * | b32 mask = b32 b32 mask | clamp swapped=v_$1.1_co_u32
        v_add_u32 | 9+ | b32 = b32 b32 | commutes clamp vopd second_half
        v_add_u16 | 8-9 | b16 = b16 b16 | commutes clamp
        v_{mul_lo_u16,min_i16,min_u16,max_i16,max_u16} | 8-9 | b16 = b16 b16 | commutes
        v_{lshlrev_b16,lshrrev_b16,ashrrev_i16} | 8-9 | b16 = b16 b16
        v_{bfm_b32,bcnt_u32_b32,mbcnt_lo_u32_b32,mbcnt_hi_u32_b32,cvt_pk_u16_u32,cvt_pk_i16_i32} | 6-7 | b32 = b32 b32
        v_ldexp_f32 | 6-7 | f32 = f32 b32
        v_cvt_pknorm_{i16,u16}_f32 | 6-7 | b32 = f32 f32
        v_cvt_pkrtz_f16_f32 | 6-7,10+ | v2f16 = f32 f32 | no_sdwa
        v_readlane_b32 | 6-7 | s:b32 = v:b32 ssrc:b32 | short_only one_lane
        v_writelane_b32 | 6-7 | b32 = ssrc:b32 ssrc:b32 | short_only tied one_lane
        v_dot2c_f32_f16 | dot5-insts,12 | f32 = v2f16 v2f16 | tied commutes short_only dot dual_only@12
        v_dot2c_f32_bf16 | dot13-insts | f32 = v2b16 v2b16 | tied commutes short_only dot
        v_dot2c_i32_i16 | dot4-insts | b32 = v2b16 v2b16 | tied commutes short_only dot
        v_dot4c_i32_i8 | dot6-insts | b32 = b32 b32 | tied commutes short_only dot
        v_dot8c_i32_i4 | dot3-insts | b32 = b32 b32 | tied commutes short_only dot
    """,
    "vopc": _comparisons("v_cmp", "mask", "", *_VECTOR_TESTS)
    + _comparisons("v_cmpx", "mask", ">exec", *((*row[:2], f"{row[2]}&6-9") for row in _VECTOR_TESTS))
    + _comparisons("v_cmpx", "", ">exec", *((*row[:2], f"{row[2]}&10+") for row in _VECTOR_TESTS))
    + """
        v_cmp_class_{f32,f64} | * | mask = $1 b32
        v_cmp_class_f16 | 8+ | mask = f16 b16
        v_cmpx_class_{f16:b16,f32:b32,f64:b32} | 10+ | = $1 $1.1 | >exec
    """,
    "vop3": """
        v_add_co_u32 | 10+ | b32 mask = b32 b32 | commutes clamp
        v_{sub:subrev,subrev:sub}_co_u32 | 10+ | b32 mask = b32 b32 | clamp swapped=v_$1.1_co_u32
        v_add_i32 | 9+ | b32 = b32 b32 | commutes clamp
        v_sub_i32 | 9+ | b32 = b32 b32 | clamp
        v_add_i16 | 9+ | b16 = b16 b16 | commutes clamp op_sel
        v_sub_i16 | 9+ | b16 = b16 b16 | clamp op_sel
        v_add_u16 | 10+ | b16 = b16 b16 | commutes clamp op_sel
        v_sub_u16 | 10+ | b16 = b16 b16 | clamp op_sel
        v_{mul_lo_u16,min_i16,min_u16,max_i16,max_u16} | 10+ | b16 = b16 b16 | commutes
        v_{lshlrev_b16,lshrrev_b16,ashrrev_i16} | 10+ | b16 = b16 b16
        v_{and,or,xor}_b16 | 11+ | b16 = b16 b16 | commutes
        v_cndmask_b16 | 11+ | b16 = b16 b16 mask | modifiers
        v_{bfm_b32,bcnt_u32_b32,mbcnt_lo_u32_b32,mbcnt_hi_u32_b32,cvt_pk_u16_u32,cvt_pk_i16_i32} | 8+ | b32 = b32 b32
        v_ldexp_f32 | 8+ | f32 = f32 b32
        v_mul_legacy_f32 | gfx90a-insts | f32 = f32 f32 | commutes
        v_cvt_pknorm_{i16,u16}_f32 | 8+ | b32 = f32 f32
        v_cvt_pknorm_{i16,u16}_f16 | 9+ | b32 = f16 f16 | op_sel
        v_cvt_pkrtz_f16_f32 | 8-9 | v2f16 = f32 f32
        v_cvt_pk_{f16:v2f16,bf16:v2b16}_f32 | gfx950-insts | $1.1 = f32 f32
        v_cvt_pk_{fp8,bf8}_f32 | fp8-conversion-insts | b32 = f32 f32 | tied partial
        v_cvt_sr_{fp8,bf8}_f32 | fp8-conversion-insts | b32 = f32 b32 | tied partial
        v_cvt_sr_{f16,bf16}_f32 | gfx950-insts | b32 = f32 b32 | tied partial
        v_cvt_scalef32_f16_{fp8,bf8} | gfx950-insts | b32 = b32 f32 | tied partial
        v_cvt_scalef32_f32_{fp8,bf8} | gfx950-insts | f32 = b32 f32 | no_output_modifiers
        v_cvt_scalef32_pk_{f32:64,f16:32,bf16:32}_{fp8,bf8,fp4} | gfx950-insts | b$1.1 = b32 f32
        v_cvt_scalef32_pk_{fp8,bf8,fp4}_f32 | gfx950-insts | b32 = f32 f32 f32 | tied partial
        v_cvt_scalef32_pk_{fp8,bf8,fp4}_{f16,bf16} | gfx950-insts | b32 = v:b32 f32 | tied partial
        v_cvt_scalef32_sr_{fp8,bf8}_{f32,f16,bf16} | gfx950-insts | b32 = v:b32 b32 f32 | tied partial
        v_cvt_scalef32_sr_pk_fp4_{f32:64,f16:32,bf16:32} | gfx950-insts | b32 = v:b$1.1 b32 f32 | tied partial
        v_cvt_scalef32_pk32_{f32:1024,f16:512,bf16:512}_{fp6,bf6} | gfx950-insts | b$1.1 = v:b192 f32 | early_clobber
        v_cvt_scalef32_pk32_{fp6,bf6}_{f16,bf16} | gfx950-insts | b192 = v:b512 f32 | early_clobber
        v_cvt_scalef32_2xpk16_{fp6,bf6}_f32 | gfx950-insts | b192 = v:b512 v:b512 f32 | early_clobber
        v_cvt_scalef32_sr_pk32_{fp6,bf6}_{f32:1024,f16:512,bf16:512} | gfx950-insts | b192 = v:b$2.1 b32 f32 | early_clobber
        v_cvt_pk_u8_f32 | * | b32 = f32 b32 b32
        v_pack_b32_f16 | 9+ | b32 = f16 f16 | op_sel
        v_readlane_b32 | 8+ | s:b32 = v:b32 ssrc:b32 | one_lane
        v_writelane_b32 | 8+ | b32 = ssrc:b32 ssrc:b32 | tied one_lane
        v_{permlane16,permlanex16}_b32 | 10+ | b32 = v:b32 ssrc:b32 ssrc:b32 | tied permutes
        v_{permlane16,permlanex16}_var_b32 | 12 | b32 = v:b32 v:b32 | tied permutes
        v_mad_f32 | mad-mac-f32-insts | f32 = f32 f32 f32 | commutes shorter=v_mac_f32,v_madak_f32,v_madmk_f32
        v_mad_legacy_f32 | mad-mac-f32-insts | f32 = f32 f32 f32 | commutes
        v_fma_legacy_f32 | gfx10-3-insts | f32 = f32 f32 f32 | commutes
        v_fma_{f32,f64} | * | $1 = $1 $1 $1 | commutes shorter=v_fmac_$1,v_fmaak_$1,v_fmamk_$1
        v_mad_f16 | 8-9 | f16 = f16 f16 f16 | commutes op_sel shorter=v_mac_f16,v_madak_f16,v_madmk_f16
        v_fma_f16 | 8+ | f16 = f16 f16 f16 | commutes op_sel shorter=v_fmac_f16,v_fmaak_f16,v_fmamk_f16
        v_mad_{i16,u16} | 8+ | b16 = b16 b16 b16 | commutes clamp op_sel
        v_div_fixup_f16 | 8+ | f16 = f16 f16 f16 | op_sel
        v_mad_legacy_{f16,i16,u16} | 9 | $1 = $1 $1 $1 | commutes clamp zeroes_high
        v_fma_legacy_f16 | 9 | f16 = f16 f16 f16 | commutes zeroes_high
        v_div_fixup_legacy_f16 | 9 | f16 = f16 f16 f16 | zeroes_high
        v_mad_{i32_i24,u32_u24} | * | b32 = b32 b32 b32 | commutes clamp
        v_mad_{i32_i16,u32_u16} | 9+ | b32 = b16 b16 b32 | commutes clamp op_sel
        v_mad_{i64_i32,u64_u32} | 7+ | b64 mask = b32 b32 b64 | commutes clamp multiplies early_clobber@mad-intra-fwd-bug
        v_cube{id,sc,tc,ma}_f32 | * | f32 = f32 f32 f32
        v_{bfe_u32,bfe_i32,bfi_b32,alignbit_b32,alignbyte_b32,lerp_u8} | * | b32 = b32 b32 b32
        v_{sad_u8,sad_hi_u8,sad_u16,sad_u32,msad_u8} | * | b32 = b32 b32 b32 | commutes clamp
        v_{qsad,mqsad}_pk_u16_u8 | 7+ | b64 = b64 b32 b64 | clamp early_clobber
        v_mqsad_u32_u8 | 7+ | b128 = b64 b32 v:b128 | clamp early_clobber
        v_perm_b32 | 8+ | b32 = b32 b32 b32
        v_{min3,max3,med3}_{f32,i32,u32} | * | $2 = $2 $2 $2 | commutes
        v_{min3,max3,med3}_{f16,i16,u16} | 9+ | $2 = $2 $2 $2 | commutes op_sel
        v_{minmax,maxmin}_{f32,f16,i32,u32} | 11+ | $2 = $2 $2 $2 | commutes
        v_{minimum,maximum}_{f16,f32,f64} | 12 | $2 = $2 $2 | commutes
        v_{minimum3,maximum3}_f32 | 12,gfx950-insts | f32 = f32 f32 f32 | commutes
        v_{minimum3,maximum3,minimummaximum,maximumminimum}_f16 | 12 | f16 = f16 f16 f16 | commutes op_sel
        v_{minimummaximum,maximumminimum}_f32 | 12 | f32 = f32 f32 f32 | commutes
        v_{add3_u32,add_lshl_u32,xad_u32,and_or_b32,or3_b32} | 9+ | b32 = b32 b32 b32 | commutes
        v_{lshl_add_u32,lshl_or_b32} | 9+ | b32 = b32 b32 b32
        v_lshl_add_u64 | gfx940-insts | b64 = b64 b32 b64
        v_bitop3_{b32,b16} | gfx950-insts | $1 = $1 $1 $1
        v_ashr_pk_{i8,u8}_i32 | gfx950-insts | b16 = b32 b32 b32
        v_xor3_b32 | 10+ | b32 = b32 b32 b32 | commutes
        v_div_fixup_{f32,f64} | * | $1 = $1 $1 $1
        v_div_scale_{f32,f64} | * | $1 mask = $1 $1 $1 | no_output_modifiers
        v_div_fmas_{f32,f64} | * | $1 = $1 $1 $1 | <vcc
        v_{add,mul,min,max}_f64 | 6-11 | f64 = f64 f64 | commutes
        v_{ldexp,trig_preop}_f64 | * | f64 = f64 b32
        v_mul_{lo_u32,hi_u32,hi_i32} | * | b32 = b32 b32 | commutes multiplies
        v_{lshl_b64,lshr_b64,ashr_i64} | 6-7 | b64 = b64 b32
        v_lshlrev_b64 | 8-11 | b64 = b32 b64 | one_scalar shifts_wide early_clobber@shift64-high-register-bug
        v_{lshrrev_b64,ashrrev_i64} | 8+ | b64 = b32 b64 | one_scalar shifts_wide early_clobber@shift64-high-register-bug
        v_dot2_{f16_f16:f16,bf16_bf16:b16} | dot9-insts | $1.1 = v2$1.1 v2$1.1 $1.1 | commutes dot no_output_modifiers
        v_s_{exp,log,rcp,rsq,sqrt}_{f32,f16} | 12 | s:$2 = ssrc:$2 | transcendental
    """,
    "vop3p": """
        v_pk_{add,mul,min,max}_f16 | 9+ | v2f16 = v2f16 v2f16 | commutes
        v_pk_{minimum,maximum}_f16 | 12 | v2f16 = v2f16 v2f16 | commutes
        v_pk_{minimum3,maximum3}_f16 | gfx950-insts | v2f16 = v2f16 v2f16 v2f16 | commutes
        v_pk_fma_f16 | 9+ | v2f16 = v2f16 v2f16 v2f16 | commutes
        v_pk_{add,mul}_f32 | packed-fp32-ops | v2f32 = v2f32 v2f32 | commutes
        v_pk_fma_f32 | packed-fp32-ops | v2f32 = v2f32 v2f32 v2f32 | commutes
        v_pk_mov_b32 | gfx90a-insts | v2b32 = v2b32 v2b32
        v_pk_add_{i16,u16} | 9+ | v2b16 = v2b16 v2b16 | commutes clamp
        v_pk_sub_{i16,u16} | 9+ | v2b16 = v2b16 v2b16 | clamp
        v_pk_{mul_lo_u16,min_i16,min_u16,max_i16,max_u16} | 9+ | v2b16 = v2b16 v2b16 | commutes
        v_pk_{lshlrev_b16,lshrrev_b16,ashrrev_i16} | 9+ | v2b16 = v2b16 v2b16
        v_pk_mad_{i16,u16} | 9+ | v2b16 = v2b16 v2b16 v2b16 | commutes clamp
        v_mad_{mix_f32:f32:,mixlo_f16:f16:mixhi_f16,mixhi_f16:f16:} | mad-mix-insts | $1.1 = f32 f32 f32 | mix high=v_mad_$1.2
        v_fma_{mix_f32:f32:,mixlo_f16:f16:mixhi_f16,mixhi_f16:f16:} | fma-mix-insts | $1.1 = f32 f32 f32 | mix high=v_fma_$1.2
        v_dot2_f32_f16 | dot10-insts | f32 = v2f16 v2f16 f32 | commutes dot no_op_sel@dot-op-sel-hazard
        v_dot2_f32_bf16 | dot12-insts | f32 = v2b16 v2b16 f32 | commutes dot no_op_sel@dot-op-sel-hazard
        v_dot2_{i32_i16,u32_u16} | dot2-insts | b32 = v2b16 v2b16 b32 | commutes clamp dot op_sel@!dot-op-sel-hazard
        v_{dot4_i32_i8,dot8_i32_i4} | dot1-insts | b32 = b32 b32 b32 | commutes clamp dot
        v_{dot4_u32_u8,dot8_u32_u4} | dot7-insts | b32 = b32 b32 b32 | commutes clamp dot
        v_{dot4_i32_iu8,dot8_i32_iu4} | dot8-insts | b32 = b32 b32 b32 | clamp dot
        v_dot4_f32_{fp8,bf8}_{fp8,bf8} | dot11-insts | b32 = b32 b32 f32 | dot neg_hi_is_abs
        v_accvgpr_read_b32 | mai-insts | b32 = a:b32
        v_accvgpr_write_b32 | mai-insts | a:b32 = b32
        v_wmma_{f32_16x16x16_f16,f32_16x16x16_bf16,f16_16x16x16_f16,bf16_16x16x16_bf16} | 11 | b256/wave = v:b256 v:b256 b256/wave | wmma early_clobber
        v_wmma_i32_16x16x16_{iu8:128,iu4:64} | 11 | b256/wave = v:b$1.1 v:b$1.1 b256/wave | clamp wmma early_clobber
        v_wmma_f32_16x16x16_{f16,bf16} | 12 | b256/wave = v:b128/wave v:b128/wave b256/wave | wmma early_clobber
        v_wmma_{f16_16x16x16_f16,bf16_16x16x16_bf16} | 12 | b128/wave = v:b128/wave v:b128/wave b128/wave | wmma early_clobber
        v_wmma_f32_16x16x16_{fp8,bf8}_{fp8,bf8} | 12 | b256/wave = v:b64/wave v:b64/wave b256/wave | wmma early_clobber
        v_wmma_i32_16x16x{16_iu8:b64/wave,16_iu4:b32,32_iu4:b64/wave} | 12 | b256/wave = v:$1.1 v:$1.1 b256/wave | clamp wmma early_clobber
        v_swmmac_{f32_16x16x32_f16:256,f32_16x16x32_bf16:256,f16_16x16x32_f16:128,bf16_16x16x32_bf16:128} | 12 | b$1.1/wave = v:b128/wave v:b256/wave v:b32 | wmma tied early_clobber
        v_swmmac_f32_16x16x32_{fp8,bf8}_{fp8,bf8} | 12 | b256/wave = v:b64/wave v:b128/wave v:b32 | wmma tied early_clobber
        v_swmmac_i32_16x16x{32_iu8:b64/wave:b128,32_iu4:b32:b64,64_iu4:b64/wave:b128} | 12 | b256/wave = v:$1.1 v:$1.2/wave v:b32 | clamp wmma tied early_clobber
    """
    + "".join(
        f"{names} | {where} | av:b$1.1 = av:b{int(bits)} av:b{2 * int(bits)} v:b32 | mfma xdl tied early_clobber passes=$1.2\n"
        for names, where, bits in (row.split("|") for row in _SPARSE_MATRIX.strip().splitlines())
    )
    + "".join(
        f"{names} | {where} | av:b$1.1 = av:b{bits.strip()} av:b{bits.strip()} av:b$1.1 | mfma early_clobber passes=$1.2 {unit}\n"
        for names, where, bits, unit in (row.split("|") for row in _MATRIX.strip().splitlines())
    ),
    "vintrp": """
        v_interp_p1_f32 | vintrp-insts | f32 = v:f32 name | <m0 early_clobber@ldsbankcount16
        v_interp_p2_f32 | vintrp-insts | f32 = v:f32 name | <m0 tied
        v_interp_mov_f32 | vintrp-insts | f32 = name name | <m0
        v_interp_p1ll_f16 | vintrp-insts&8+ | f32 = v:f32 name | <m0 long_only
        v_interp_p1lv_f16 | vintrp-insts&8+ | f32 = v:f32 name v:b32 | <m0 long_only
        v_interp_p2_legacy_f16 | 9&vintrp-insts | f16 = v:f32 name v:f32 | <m0 long_only zeroes_high
        v_interp_p2_f16 | vintrp-insts&8+ | f16 = v:f32 name v:f32 | <m0 long_only
    """,
    "vinterp": """
        v_interp_{p10,p2}_f32 | 11+ | f32 = v:f32 v:f32 v:f32
        v_interp_{p10:f32:f16,p2:f16:f32}{,_rtz}_f16_f32 | 11+ | $1.1 = v:f16 v:f32 v:$1.2
    """,
}

_DS_ATOMICS = "{add_X_u,sub_X_u,rsub_X_u,inc_X_u,dec_X_u,min_X_i,max_X_i,min_X_u,max_X_u,and_X_b,or_X_b,xor_X_b}"
_INTEGER_ATOMICS = "{swap,add,sub,smin,umin,smax,umax,and,or,xor,inc,dec}"
_BUFFER = "v:any? s:b128 ssrc:b32"
_CHANNELS = "{x:32:32,xy:64:32,xyz:96:64,xyzw:128:64}"  # with the bits of dwords, and of packed halves


def _accesses(prefix: str, where: str, before: str, after: str) -> str:
    """The loads and stores of one way to address memory. A store's data goes between `before` and `after`."""
    address, narrow = (
        f"{before} {after}",
        "{ubyte:8::ubyte,sbyte:8:signed:sbyte,ushort:16::short,sshort:16:signed:short}",
    )
    return f"""
        {prefix}_load_{narrow} | {where} | b32 = {address} | load bits=$1.1 $1.2 low={prefix}_load_$1.3_d16 high={prefix}_load_$1.3_d16_hi
        {prefix}_load_dword{{:32,x2:64,x4:128}} | {where} | b$1.1 = {address} | load
        {prefix}_load_dwordx3 | {where}&7+ | b96 = {address} | load
        {prefix}_load_{{ubyte,sbyte,short}}_d16{{:low,_hi:high}} | 9+ | b32 = {address} | load tied $2.1_half
        {prefix}_store_{{byte:8,short:16}} | {where} | = {before} *b32 {after} | store bits=$1.1 high={prefix}_store_$1_d16_hi
        {prefix}_store_dword{{:32,x2:64,x4:128}} | {where} | = {before} *b$1.1 {after} | store
        {prefix}_store_dwordx3 | {where}&7+ | = {before} *b96 {after} | store
        {prefix}_store_{{byte,short}}_d16_hi | 9+ | = {before} *b32 {after} | store high_half
    """


def _atomics(prefix: str, where: str, before: str, after: str) -> str:
    """Each without a result, and as `_rtn` with one. A buffer atomic returns it in the registers of its data."""
    is_flat, rows = prefix == "flat", ""
    for names, condition, result, data in (
        (f"{_INTEGER_ATOMICS}{{:32,_x2:64}}", where, "b$2.1", "b$2.1"),
        ("cmpswap{:32:64,_x2:64:128}", where, "b$1.1", "b$1.2"),
        ("{fmin,fmax}", f"{where}&6-7,10+", "b32", "b32"),
        ("{fmin,fmax}_x2", f"{where}&6-7,10", "b64", "b64"),
        ("{add,min,max}_f64", "gfx90a-insts", "b64", "b64"),
        ("csub", "12" if is_flat else "gfx10-3-insts", "b32", "b32"),
        ("cond_sub_u32", "12", "b32", "b32"),
        ("add_f32", "11+,gfx940-insts" if is_flat else "11+,gfx90a-insts", "b32", "b32"),
        ("pk_add_f16", "12,gfx940-insts" if is_flat else "12,gfx90a-insts", "b32", "b32"),
        ("pk_add_bf16", "12,gfx950-insts" if prefix == "buffer" else "12,gfx940-insts", "b32", "b32"),
    ):
        sources = f"{before} *{data} {after}"
        returning = f"{data} = {after} | tied" if prefix == "buffer" else f"{result} = {sources} |"
        unreturned = {"csub": "12", "add_f32": f"{condition},mai-insts", "pk_add_f16": f"{condition},mai-insts"}
        also = condition if is_flat else unreturned.get(names, condition)
        rows += f"{prefix}_atomic_{names} | {also} | = {sources} | load store atomic\n"
        rows += f"{prefix}_atomic_{names}_rtn | {condition} | {returning} load store atomic returns\n"
    return rows


def _transfers(prefix: str, address: str, traits: str = "") -> str:
    """Loads whose data goes to LDS: each lane's to m0, plus the offset, plus its own place."""
    return f"""
        {prefix}_load_lds_{{ubyte:8,ushort:16,dword:32}} | 9-10 | = {address} | load store to_lds <m0 bits=$1.1 {traits}
        {prefix}_load_lds_dwordx{{3:96,4:128}} | gfx950-insts | = {address} | load store to_lds <m0 bits=$1.1 {traits}
    """


_GRADIENTS = "{,_c}{_d,_d_cl}{,_o}"
_COARSE_GRADIENTS = "{,_c}{_cd,_cd_cl}{,_o}"

MEMORY = {
    "ds": f"""
        ds_{_DS_ATOMICS.replace("_X", "")}{{32,64}} | * | = b32 *b$2 | load store atomic
        ds_{_DS_ATOMICS.replace("X", "rtn")}{{32,64}} | * | b$2 = b32 *b$2 | load store atomic
    """
    """
        ds_read_{u8:8::u8,i8:8:signed:i8,u16:16::u16,i16:16:signed:u16} | * | b32 = b32 | load bits=$1.1 $1.2 low=ds_read_$1.3_d16 high=ds_read_$1.3_d16_hi
        ds_read_{b32,b64} | * | $1 = b32 | load
        ds_read_{b96,b128} | 7+ | $1 = b32 | load
        ds_read_{u8,i8,u16}_d16{:low,_hi:high} | 9+ | b32 = b32 | load tied $2.1_half
        ds_read2{,st64}_{b32:b64,b64:b128} | * | $2.1 = b32 | load
        ds_write_b{8,16} | * | = b32 *b32 | store bits=$1 high=ds_write_b$1_d16_hi
        ds_write_{b32,b64} | * | = b32 *$1 | store
        ds_write_{b96,b128} | 7+ | = b32 *$1 | store
        ds_write_{b8,b16}_d16_hi | 9+ | = b32 *b32 | store high_half
        ds_write2{,st64}_{b32,b64} | * | = b32 *$2 $2 | store
        ds_{min,max}_f{32,64} | * | = b32 *b$2 | load store atomic
        ds_{min,max}_rtn_f{32,64} | * | b$2 = b32 *b$2 | load store atomic
        ds_add_f32 | 8+ | = b32 *b32 | load store atomic
        ds_add_rtn_f32 | 8+ | b32 = b32 *b32 | load store atomic
        ds_add_f64 | gfx90a-insts | = b32 *b64 | load store atomic
        ds_add_rtn_f64 | gfx90a-insts | b64 = b32 *b64 | load store atomic
        ds_pk_add_{f16,bf16} | 12,gfx940-insts | = b32 *b32 | load store atomic
        ds_pk_add_rtn_{f16,bf16} | 12,gfx940-insts | b32 = b32 *b32 | load store atomic
        ds_wrxchg_rtn_{b32,b64} | * | $1 = b32 *$1 | load store atomic
        ds_cmpst_{b32,b64} | * | = b32 *$1 $1 | load store atomic new_value_first@11+
        ds_cmpst_rtn_{b32,b64} | * | $1 = b32 *$1 $1 | load store atomic new_value_first@11+
        ds_{append,consume} | * | b32 = | load store atomic <m0
        ds_{cond_sub,sub_clamp}_u32 | 12 | = b32 *b32 | load store atomic
        ds_{cond_sub,sub_clamp}_rtn_u32 | 12 | b32 = b32 *b32 | load store atomic
        ds_read_{b64_tr_b4:64,b64_tr_b8:64,b64_tr_b16:64,b96_tr_b6:96} | gfx950-insts | b$1.1 = b32 | load permutes
        ds_gws_{init,barrier,sema_br} | 6-11 | = b32 | load store side_effect gds <m0 pair_aligned@vgpr-align2
        ds_gws_sema_{v,p} | 6-11 | = | load store side_effect gds <m0
        ds_gws_sema_release_all | 7-11 | = | load store side_effect gds <m0
        ds_ordered_count | global-data-share&!gfx90a-insts | b32 = b32 | load store side_effect gds <m0
        ds_{add,sub}_gs_reg_rtn | 11 | b64 = *b32 | load store side_effect gds
        ds_bpermute_fi_b32 | 12 | b32 = b32 b32 | load permutes
        ds_swizzle_b32 | * | b32 = b32 | load permutes
        ds_{permute,bpermute}_b32 | 8+ | b32 = b32 b32 | load permutes
    """,
    "ldsdir": """
        lds_param_load | 11+ | b32 = name | load <m0
        lds_direct_load | 11+ | b32 = | load <m0
    """,
    "mubuf": _accesses("buffer", "*", "", _BUFFER)
    + _atomics("buffer", "*", "", _BUFFER)
    + _transfers("buffer", _BUFFER)
    + f"""
        {{buffer:,tbuffer:typed}}_load_format_{_CHANNELS} | * | b$2.1 = {_BUFFER} | load $1.1
        {{buffer:,tbuffer:typed}}_store_format_{_CHANNELS} | * | = *b$2.1 {_BUFFER} | store $1.1
        {{buffer:,tbuffer:typed}}_load_format_d16_{_CHANNELS} | 8+ | b$2.2 = {_BUFFER} | load $1.1
        {{buffer:,tbuffer:typed}}_store_format_d16_{_CHANNELS} | 8+ | = *b$2.2 {_BUFFER} | store $1.1
        {{buffer:,tbuffer:typed}}_load_format_d16_{_CHANNELS} | unpacked-d16-vmem | b$2.1 = {_BUFFER} | load $1.1
        {{buffer:,tbuffer:typed}}_store_format_d16_{_CHANNELS} | unpacked-d16-vmem | = *b$2.1 {_BUFFER} | store $1.1
        buffer_wbinvl1 | 6-9&!gfx940-insts | = | side_effect
        buffer_wbinvl1_vol | 7-9&!gfx940-insts | = | side_effect
        buffer_{{gl0,gl1}}_inv | 10-11 | = | side_effect
        buffer_wbl2 | gfx90a-insts | = | side_effect writes_back
        buffer_invl2 | gfx90a-insts&!gfx940-insts | = | side_effect
        buffer_inv | gfx940-insts | = | side_effect
    """,
    "flat": _accesses("flat", "7+", "b64", "") + _atomics("flat", "7+", "b64", ""),
    "global": _accesses("global", "9+", "any", "s:b64?")
    + _atomics("global", "9+", "any", "s:b64?")
    + _transfers("global", "any s:b64?", "lds_in_name@gfx940-insts")
    + """
        global_load_tr_b{64,128} | 12 | b$1/wave = any s:b64? | load permutes
        global_atomic_ordered_add_b64_rtn | 12 | b64 = any *b64 s:b64? | load store atomic returns
        global_inv | 12 | = | side_effect counts_as_load
        global_{wb,wbinv} | 12 | = | side_effect writes_back
    """,
    "scratch": _accesses("scratch", "9+", "b32?", "s:b32?"),
    "mimg": f"""
        image_atomic_{_INTEGER_ATOMICS} | image-insts | = *any any s:b256 | load store atomic
        image_atomic_{_INTEGER_ATOMICS}_rtn | image-insts | any = any s:b256 | load store atomic tied returns
        image_atomic_{{fmin,fmax}} | 6-7,10,12 | = *any any s:b256 | load store atomic
        image_atomic_{{add_flt,pk_add_f16,pk_add_bf16}} | 12 | = *any any s:b256 | load store atomic
        image_atomic_{{fmin,fmax}}_rtn | 6-7,10,12 | any = any s:b256 | load store atomic tied returns
        image_atomic_{{add_flt,pk_add_f16,pk_add_bf16}}_rtn | 12 | any = any s:b256 | load store atomic tied returns
        image_sample{_COARSE_GRADIENTS} | extended-image-insts&6-10 | any = any s:b256 s:b128 | load sampler
        image_sample{_COARSE_GRADIENTS}_g16 | 10 | any = any s:b256 s:b128 | load sampler
        image_sample{_GRADIENTS}_g16 | 10+ | any = any s:b256 s:b128 | load sampler
    """
    """
        image_gather4{,_cl,_l,_b,_b_cl,_c,_c_cl,_c_l,_c_b,_c_b_cl}_o | extended-image-insts&6-10 | any = any s:b256 s:b128 | load sampler
        image_gather4{,_lz,_c_lz}_o | extended-image-insts | any = any s:b256 s:b128 | load sampler
        image_msaa_load | gfx10-3-insts | any = any s:b256 | load sampler@12
        image_atomic_cmpswap | image-insts | = *any any s:b256 | load store atomic
        image_atomic_cmpswap_rtn | image-insts | any = any s:b256 | load store atomic tied returns
        image_sample | image-insts | any = any s:b256 s:b128 | load sampler
        image_sample{,_c}{,_cl,_d,_d_cl,_l,_b,_b_cl,_lz}{,_o} | extended-image-insts | any = any s:b256 s:b128 | load sampler
        image_gather4{,_c}{,_cl,_l,_b,_b_cl,_lz} | extended-image-insts | any = any s:b256 s:b128 | load sampler
        image_get_lod | extended-image-insts | any = any s:b256 s:b128 | load sampler
        image_{load,load_mip,get_resinfo} | image-insts | any = any s:b256 | load
        image_store{,_mip} | image-insts | = *any any s:b256 | store
    """,
    "exp": """
        exp | export-insts | = name b32? b32? b32? b32? | store side_effect
        exp_row | 11+ | = name b32? b32? b32? b32? | store side_effect <m0
    """,
}
