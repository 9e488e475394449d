"""The instruction table, by encoding. `wavecc.isa.table` reads it.

A row is `names | where | results = sources | traits`.

- Names are GFX9's; `{a,b}` makes a family.
- `where` lists generations (`6-9`, `8+`, `*`) or features; any one of them will do.
- An operand is `kind:type`, or only a type where the kind is the encoding's usual one. `T` is the last type in the
  name, `D` the one before it, and `N` the data that a memory instruction's name tells. `?` allows `off`.
- `<r` reads and `>r` writes a register that assembly does not name. `commutes` lets the first two sources swap.
"""

SCALAR = {
    "sop1": """
        s_{mov,brev}_{b32,b64} | * | T = T
        s_cmov_{b32,b64} | * | T = T | <scc tied
        s_{not,wqm,quadmask}_{b32,b64} | * | T = T | >scc
        s_{bcnt0,bcnt1}_i32_{b32,b64} | * | b32 = T | >scc
        s_ff0_i32_{b32,b64} | 6-10 | b32 = T
        s_{ff1_i32_b32,ff1_i32_b64,flbit_i32_b32,flbit_i32_b64,flbit_i32,flbit_i32_i64} | * | b32 = T
        s_sext_i32_{i8,i16} | * | b32 = b32
        s_abs_i32 | * | b32 = b32 | >scc
        s_{bitset0,bitset1}_{b32,b64} | * | T = b32 | tied
        s_bitreplicate_b64_b32 | 9+ | b64 = b32
        s_getpc_b64 | * | b64 =
        s_setpc_b64 | * | = s:b64 | branch
        s_swappc_b64 | * | b64 = s:b64 | call side_effect
        s_{and,or,xor,andn2,orn2,nand,nor,xnor}_saveexec_b64 | * | T = T | >scc >exec
        s_{andn1,orn1}_saveexec_b64 | 9+ | T = T | >scc >exec
        s_{and,or,xor,andn2,orn2,nand,nor,xnor,andn1,orn1}_saveexec_b32 | 10+ | T = T | >scc >exec
        s_movrels_{b32,b64} | * | T = s:T | <m0
        s_movreld_{b32,b64} | * | T = T | <m0
    """,
    "sop2": """
        s_add_{u32,i32} | * | T = T T | >scc commutes
        s_sub_{u32,i32} | * | T = T T | >scc
        s_addc_u32 | * | T = T T | <scc >scc commutes
        s_subb_u32 | * | T = T T | <scc >scc
        s_{min,max}_{i32,u32} | * | T = T T | >scc commutes
        s_absdiff_i32 | * | T = T T | >scc commutes
        s_cselect_{b32,b64} | * | T = T T | <scc
        s_{and,or,xor,nand,nor,xnor}_{b32,b64} | * | T = T T | >scc commutes
        s_{andn2,orn2}_{b32,b64} | * | T = T T | >scc
        s_{lshl_b,lshr_b,ashr_i,bfe_u,bfe_i}{32,64} | * | T = T b32 | >scc
        s_bfm_{b32,b64} | * | T = b32 b32
        s_mul_i32 | * | T = T T | commutes
        s_mul_hi_{u32,i32} | 9+ | T = T T | commutes
        s_lshl{1,2,3,4}_add_u32 | 9+ | T = T T | >scc
        s_pack_{ll,lh,hh}_b32_b16 | 9+ | b32 = b32 b32
        s_pack_hl_b32_b16 | 11 | b32 = b32 b32
    """,
    "sopk": """
        s_movk_i32 | * | b32 = imm
        s_cmovk_i32 | * | b32 = imm | <scc tied
        s_addk_i32 | * | b32 = imm | >scc tied
        s_mulk_i32 | * | b32 = imm | tied
        s_cmpk_{eq,lg,gt,ge,lt,le}_{i32,u32} | * | = s:b32 imm | >scc
        s_getreg_b32 | * | b32 = name | side_effect
        s_setreg_b32 | * | = name s:b32 | side_effect
        s_setreg_imm32_b32 | * | = name imm | side_effect
        s_waitcnt_{vscnt,vmcnt,expcnt,lgkmcnt} | 10+ | = name imm | side_effect
    """,
    "sopc": """
        s_cmp_{eq,lg,gt,ge,lt,le}_{i32,u32} | * | = T T | >scc
        s_cmp_{eq,lg}_u64 | 8+ | = T T | >scc
        s_{bitcmp0,bitcmp1}_{b32,b64} | * | = T b32 | >scc
        s_set_gpr_idx_on | vgpr-index-mode | = b32 name | >m0 side_effect
    """,
    "sopp": """
        s_{nop,sleep,setprio,trap,sethalt,incperflevel,decperflevel} | * | = imm | side_effect
        s_{endpgm,barrier,icache_inv} | * | = | side_effect
        s_waitcnt | * | = name | side_effect
        s_sendmsg | * | = name | <m0 side_effect
        s_branch | * | = label | branch
        s_cbranch_{scc0,scc1} | * | = label | branch <scc
        s_cbranch_{vccz,vccnz} | * | = label | branch <vcc
        s_cbranch_{execz,execnz} | * | = label | branch
        s_set_gpr_idx_off | vgpr-index-mode | = | side_effect
        s_{clause,inst_prefetch,round_mode,denorm_mode,waitcnt_depctr} | 10+ | = imm | side_effect
        s_code_end | 10+ | = | side_effect
        s_delay_alu | 11 | = name | side_effect
    """,
    "smem": """
        s_load_dword{,x2,x4,x8,x16} | * | N = s:b64 b32 | load
        s_buffer_load_dword{,x2,x4,x8,x16} | * | N = s:b128 b32 | load
        s_dcache_inv | * | = | side_effect
    """,
}

_FLOAT_TESTS = "{f,lt,eq,le,gt,lg,ge,o,u,nge,nlg,ngt,nle,neq,nlt,tru}"
_ORDERS = "{lt,eq,le,gt,ne,ge}"

VECTOR = {
    "vop1": """
        v_nop | * | = | side_effect
        v_mov_b32 | * | T = T | vopd
        v_readfirstlane_b32 | * | s:b32 = v:b32 | short_only
        v_swap_b32 | 9+ | b32 = v:b32 | short_only tied
        v_{not_b32,bfrev_b32,ffbh_u32,ffbl_b32,ffbh_i32} | * | b32 = b32
        v_cvt_{i32,u32}_{f32,f64} | * | D = T
        v_cvt_{f32,f64}_{i32,u32} | * | D = T
        v_cvt_{f32_f64,f64_f32,f16_f32,f32_f16,rpi_i32_f32,flr_i32_f32} | * | D = T
        v_cvt_{f16_i16,f16_u16,i16_f16,u16_f16} | 8+ | D = T
        v_cvt_norm_{i16,u16}_f16 | 9+ | D = T
        v_cvt_{f32_ubyte0,f32_ubyte1,f32_ubyte2,f32_ubyte3,off_f32_i4} | * | f32 = b32
        v_cvt_{i32_i16,u32_u16} | 11 | D = T
        v_mov_b16 | real-true16 | T = T
        v_not_b16 | 11 | T = T
        v_{trunc,ceil,rndne,floor,fract,frexp_mant}_f32 | * | T = T
        v_{trunc,ceil,rndne,floor,fract,frexp_mant}_f16 | 8+ | T = T
        v_{trunc,ceil,rndne,floor}_f64 | 7+ | T = T
        v_{fract,frexp_mant}_f64 | * | T = T
        v_frexp_exp_i32_{f32,f64} | * | D = T
        v_frexp_exp_i16_f16 | 8+ | D = T
        v_{exp,log,rcp,rcp_iflag,rsq,sqrt,sin,cos}_f32 | * | T = T | transcendental
        v_{exp,log,rcp,rsq,sqrt,sin,cos}_f16 | 8+ | T = T | transcendental
        v_{rcp,rsq,sqrt}_f64 | * | T = T | transcendental
        v_{log_clamp_f32,rcp_clamp_f32,rcp_clamp_f64,rsq_clamp_f32,rsq_clamp_f64} | 6-7 | T = T | transcendental
        v_{rcp,rsq}_legacy_f32 | 6-7 | T = T | transcendental
        v_sat_pk_u8_i16 | 9+ | b16 = b32
        v_movreld_b32 | movrel | T = T | <m0
        v_{movrels,movrelsd}_b32 | movrel | T = v:T | <m0
    """,
    "vop2": """
        v_cndmask_b32 | * | T = T T mask | modifiers vopd
        v_{add,mul,mul_legacy,min,max}_f32 | * | T = T T | commutes vopd
        v_{sub,subrev}_f32 | * | T = T T | vopd
        v_{add,mul,min,max}_f16 | 8+ | T = T T | commutes
        v_{sub,subrev}_f16 | 8+ | T = T T
        v_ldexp_f16 | 8+ | T = T b16
        v_{min,max}_legacy_f32 | 6-7 | T = T T
        v_mul_{i32_i24,u32_u24} | * | b32 = b32 b32 | commutes clamp
        v_mul_hi_{i32_i24,u32_u24} | * | b32 = b32 b32 | commutes
        v_{min,max}_{i32,u32} | * | T = T T | commutes
        v_and_b32 | * | T = T T | commutes vopd
        v_{or,xor}_b32 | * | T = T T | commutes
        v_xnor_b32 | dl-insts | T = T T | commutes
        v_lshlrev_b32 | * | T = T T | vopd
        v_{lshrrev_b32,ashrrev_i32} | * | T = T T
        v_{lshl_b32,lshr_b32,ashr_i32} | 6-7 | T = T T
        v_mac_f32 | mad-mac-f32-insts | T = T T | tied commutes
        v_mac_f16 | 8-9 | T = T T | tied commutes
        v_fmac_f32 | dl-insts | T = T T | tied commutes vopd
        v_fmac_f16 | 10+ | T = T T | tied commutes
        v_pk_fmac_f16 | 10+ | v2f16 = v2f16 v2f16 | tied commutes short_only
        v_fmac_legacy_f32 | 11 | T = T T | tied commutes
        v_madmk_f32 | mad-mac-f32-insts | T = T imm:T v:T | short_only
        v_madak_f32 | mad-mac-f32-insts | T = T v:T imm:T | short_only
        v_madmk_f16 | 8-9 | T = T imm:T v:T | short_only
        v_madak_f16 | 8-9 | T = T v:T imm:T | short_only
        v_fmamk_{f32,f16} | 10+ | T = T imm:T v:T | short_only
        v_fmaak_{f32,f16} | 10+ | T = T v:T imm:T | short_only
        v_add_co_u32 | 6-9 | T mask = T T | commutes clamp
        v_{sub,subrev}_co_u32 | 6-9 | T mask = T T | clamp
        v_addc_co_u32 | * | T mask = T T mask | commutes clamp
        v_{subb,subbrev}_co_u32 | * | T mask = T T mask | clamp
        v_add_u32 | 9+ | T = T T | commutes clamp vopd
        v_{sub,subrev}_u32 | 9+ | T = T T | clamp
        v_add_u16 | 8-9 | T = T T | commutes clamp
        v_{sub,subrev}_u16 | 8-9 | T = T T | clamp
        v_{mul_lo_u16,min_i16,min_u16,max_i16,max_u16} | 8-9 | T = T T | commutes
        v_{lshlrev_b16,lshrrev_b16,ashrrev_i16} | 8-9 | T = T T
        v_{bfm_b32,bcnt_u32_b32,mbcnt_lo_u32_b32,mbcnt_hi_u32_b32,cvt_pk_u16_u32,cvt_pk_i16_i32} | 6-7 | b32 = T T
        v_ldexp_f32 | 6-7 | T = T b32
        v_cvt_pknorm_{i16,u16}_f32 | 6-7 | b32 = T T
        v_cvt_pkrtz_f16_f32 | 6-7,10+ | v2f16 = T T
        v_readlane_b32 | 6-7 | s:b32 = v:b32 ssrc:b32 | short_only
        v_writelane_b32 | 6-7 | b32 = ssrc:b32 ssrc:b32 | short_only tied
        v_dot2c_f32_f16 | dot5-insts | f32 = v2f16 v2f16 | tied commutes short_only
        v_dot4c_i32_i8 | dot6-insts | b32 = b32 b32 | tied commutes short_only
    """,
    "vopc": f"""
        v_cmp_{_FLOAT_TESTS}_{{f32,f64}} | * | mask = T T
        v_cmp_{_FLOAT_TESTS}_f16 | 8+ | mask = T T
        v_cmp_{_ORDERS}_{{i32,u32,i64,u64}} | * | mask = T T
        v_cmp_{{f,t}}_{{i32,u32,i64,u64}} | * | mask = T T
        v_cmp_{_ORDERS}_{{i16,u16}} | 8+ | mask = T T
        v_cmp_class_{{f32,f64}} | * | mask = T b32
        v_cmp_class_f16 | 8+ | mask = T b16
        v_cmpx_{_FLOAT_TESTS}_{{f32,f64}} | 6-9 | mask = T T | >exec
        v_cmpx_{_FLOAT_TESTS}_f16 | 8-9 | mask = T T | >exec
        v_cmpx_{_ORDERS}_{{i32,u32,i64,u64}} | 6-9 | mask = T T | >exec
        v_cmpx_{_ORDERS}_{{i16,u16}} | 8-9 | mask = T T | >exec
        v_cmpx_{_FLOAT_TESTS}_{{f16,f32,f64}} | 10+ | = T T | >exec
        v_cmpx_{_ORDERS}_{{i16,u16,i32,u32,i64,u64}} | 10+ | = T T | >exec
        v_cmpx_class_{{f32,f64}} | 10+ | = T b32 | >exec
        v_cmpx_class_f16 | 10+ | = T b16 | >exec
    """,
    "vop3": """
        v_add_co_u32 | 10+ | T mask = T T | commutes clamp
        v_{sub,subrev}_co_u32 | 10+ | T mask = T T | clamp
        v_add_i32 | 9+ | T = T T | commutes clamp
        v_sub_i32 | 9+ | T = T T | clamp
        v_add_i16 | 9+ | T = T T | commutes clamp op_sel
        v_sub_i16 | 9+ | T = T T | clamp op_sel
        v_add_u16 | 10+ | T = T T | commutes clamp op_sel
        v_sub_u16 | 10+ | T = T T | clamp op_sel
        v_{mul_lo_u16,min_i16,min_u16,max_i16,max_u16} | 10+ | T = T T | commutes
        v_{lshlrev_b16,lshrrev_b16,ashrrev_i16} | 10+ | T = T T
        v_{and,or,xor}_b16 | 11 | T = T T | commutes
        v_cndmask_b16 | 11 | T = T T mask | modifiers
        v_{bfm_b32,bcnt_u32_b32,mbcnt_lo_u32_b32,mbcnt_hi_u32_b32,cvt_pk_u16_u32,cvt_pk_i16_i32} | 8+ | b32 = T T
        v_ldexp_f32 | 8+ | T = T b32
        v_cvt_pknorm_{i16,u16}_f32 | 8+ | b32 = T T
        v_cvt_pknorm_{i16,u16}_f16 | 9+ | b32 = T T | op_sel
        v_cvt_pkrtz_f16_f32 | 8-9 | v2f16 = T T
        v_cvt_pk_u8_f32 | * | b32 = f32 b32 b32
        v_pack_b32_f16 | 9+ | b32 = T T | op_sel
        v_readlane_b32 | 8+ | s:b32 = v:b32 ssrc:b32
        v_writelane_b32 | 8+ | b32 = ssrc:b32 ssrc:b32 | tied
        v_{permlane16,permlanex16}_b32 | 10+ | b32 = v:b32 ssrc:b32 ssrc:b32 | tied
        v_{mad,mad_legacy}_f32 | mad-mac-f32-insts | T = T T T | commutes
        v_fma_legacy_f32 | gfx10-3-insts | T = T T T | commutes
        v_fma_{f32,f64} | * | T = T T T | commutes
        v_mad_f16 | 8-9 | T = T T T | commutes op_sel
        v_fma_f16 | 8+ | T = T T T | commutes op_sel
        v_mad_{i16,u16} | 8+ | T = T T T | commutes clamp op_sel
        v_div_fixup_f16 | 8+ | T = T T T | op_sel
        v_{mad_legacy_f16,fma_legacy_f16,mad_legacy_i16,mad_legacy_u16} | 9 | T = T T T | commutes clamp zeroes_high
        v_div_fixup_legacy_f16 | 9 | T = T T T | zeroes_high
        v_mad_{i32_i24,u32_u24} | * | b32 = b32 b32 b32 | commutes clamp
        v_mad_{i32_i16,u32_u16} | 9+ | b32 = T T b32 | commutes clamp op_sel
        v_mad_{i64_i32,u64_u32} | 7+ | b64 mask = T T b64 | commutes clamp
        v_cube{id,sc,tc,ma}_f32 | * | T = T T T
        v_{bfe_u32,bfe_i32,bfi_b32,alignbit_b32,alignbyte_b32,lerp_u8} | * | b32 = b32 b32 b32
        v_{sad_u8,sad_hi_u8,sad_u16,sad_u32,msad_u8} | * | b32 = b32 b32 b32 | commutes clamp
        v_perm_b32 | 8+ | T = T T T
        v_{min3,max3,med3}_{f32,i32,u32} | * | T = T T T | commutes
        v_{min3,max3,med3}_{f16,i16,u16} | 9+ | T = T T T | commutes op_sel
        v_{minmax,maxmin}_{f32,f16,i32,u32} | 11 | T = T T T | commutes
        v_{add3_u32,add_lshl_u32,xad_u32,and_or_b32,or3_b32} | 9+ | T = T T T | commutes
        v_{lshl_add_u32,lshl_or_b32} | 9+ | T = T T T
        v_xor3_b32 | 10+ | T = T T T | commutes
        v_div_fixup_{f32,f64} | * | T = T T T
        v_div_scale_{f32,f64} | * | T mask = T T T
        v_div_fmas_{f32,f64} | * | T = T T T | <vcc
        v_{add,mul,min,max}_f64 | * | T = T T | commutes
        v_{ldexp,trig_preop}_f64 | * | T = T b32
        v_mul_{lo_u32,hi_u32,hi_i32} | * | T = T T | commutes
        v_{lshl_b64,lshr_b64,ashr_i64} | 6-7 | T = T b32
        v_{lshlrev_b64,lshrrev_b64,ashrrev_i64} | 8+ | T = b32 T
    """,
    "vop3p": """
        v_pk_{add,mul,min,max}_f16 | 9+ | v2f16 = v2f16 v2f16 | commutes
        v_pk_fma_f16 | 9+ | v2f16 = v2f16 v2f16 v2f16 | commutes
        v_pk_add_{i16,u16} | 9+ | v2b16 = v2b16 v2b16 | commutes clamp
        v_pk_sub_{i16,u16} | 9+ | v2b16 = v2b16 v2b16 | clamp
        v_pk_{mul_lo_u16,min_i16,min_u16,max_i16,max_u16} | 9+ | v2b16 = v2b16 v2b16 | commutes
        v_pk_{lshlrev_b16,lshrrev_b16,ashrrev_i16} | 9+ | v2b16 = v2b16 v2b16
        v_pk_mad_{i16,u16} | 9+ | v2b16 = v2b16 v2b16 v2b16 | commutes clamp
        v_mad_mix_f32 | mad-mix-insts | f32 = f32 f32 f32
        v_mad_{mixlo,mixhi}_f16 | mad-mix-insts | f16 = f32 f32 f32
        v_fma_mix_f32 | fma-mix-insts | f32 = f32 f32 f32
        v_fma_{mixlo,mixhi}_f16 | fma-mix-insts | f16 = f32 f32 f32
        v_dot2_f32_f16 | dot10-insts | f32 = v2f16 v2f16 f32 | commutes
        v_dot2_{i32_i16,u32_u16} | dot2-insts | b32 = v2b16 v2b16 b32 | commutes clamp
        v_{dot4_i32_i8,dot8_i32_i4} | dot1-insts | b32 = b32 b32 b32 | commutes clamp
        v_{dot4_u32_u8,dot8_u32_u4} | dot7-insts | b32 = b32 b32 b32 | commutes clamp
        v_{dot4_i32_iu8,dot8_i32_iu4} | dot8-insts | b32 = b32 b32 b32 | clamp
    """,
    "vintrp": """
        v_interp_p1_f32 | 6-10 | f32 = v:f32 name | <m0
        v_interp_p2_f32 | 6-10 | f32 = v:f32 name | <m0 tied
        v_interp_mov_f32 | 6-10 | f32 = name name | <m0
    """,
}

_DS_ATOMICS = "{add_X_u,sub_X_u,rsub_X_u,inc_X_u,dec_X_u,min_X_i,max_X_i,min_X_u,max_X_u,and_X_b,or_X_b,xor_X_b}"
_ATOMICS = "atomic_{swap,add,sub,smin,umin,smax,umax,and,or,xor,inc,dec}"
_LOADS = "load_{ubyte,sbyte,ushort,sshort,dword,dwordx2,dwordx4}"
_STORES = "store_{byte,short,dword,dwordx2,dwordx4}"


def _family(prefix: str, where: str, address: str, store: str, atomics: bool = True) -> str:
    """The loads, stores and atomics of one way to address memory. `store` places the data, X, among the address."""
    wide = where if where != "*" else "7+"
    data, pair = store.replace("X", "N"), store.replace("X", "NN")
    rows = f"""
        {prefix}_{_LOADS} | {where} | N = {address} | load
        {prefix}_load_dwordx3 | {wide} | N = {address} | load
        {prefix}_load_{{ubyte,sbyte,short}}_d16{{,_hi}} | 9+ | N = {address} | load tied
        {prefix}_{_STORES} | {where} | = {data} | store
        {prefix}_store_dwordx3 | {wide} | = {data} | store
        {prefix}_store_{{byte,short}}_d16_hi | 9+ | = {data} | store
    """
    if not atomics:
        return rows
    for names, condition, sources in (
        (f"{_ATOMICS}{{,_x2}}", where, data),
        ("atomic_cmpswap{,_x2}", where, pair),
        ("atomic_{fmin,fmax}", {"buffer": "6-7,10+", "flat": "7,10+"}.get(prefix, "10+"), data),
        ("atomic_add_f32", "11", data),
    ):
        # A buffer atomic returns its result in the registers of its data.
        returning = f"{sources.split()[0]} = {address} | tied" if prefix == "buffer" else f"N = {sources} |"
        rows += f"{prefix}_{names} | {condition} | = {sources} | load store atomic\n"
        rows += f"{prefix}_{names}_rtn | {condition} | {returning} load store atomic glc\n"
    return rows


MEMORY = {
    "ds": f"""
        ds_read_{{u8,i8,u16,i16,b32,b64}} | * | T = b32 | load
        ds_read_{{b96,b128}} | 7+ | T = b32 | load
        ds_read_{{u8,i8,u16}}_d16{{,_hi}} | 9+ | b32 = b32 | load tied
        ds_read2{{,st64}}_b32 | * | b64 = b32 | load
        ds_read2{{,st64}}_b64 | * | b128 = b32 | load
        ds_write_{{b8,b16,b32,b64}} | * | = b32 T | store
        ds_write_{{b96,b128}} | 7+ | = b32 T | store
        ds_write_{{b8,b16}}_d16_hi | 9+ | = b32 b32 | store
        ds_write2{{,st64}}_{{b32,b64}} | * | = b32 T T | store
        ds_{_DS_ATOMICS.replace("_X", "")}{{32,64}} | * | = b32 T | load store atomic
        ds_{_DS_ATOMICS.replace("X", "rtn")}{{32,64}} | * | T = b32 T | load store atomic
        ds_{{min,max}}_{{f32,f64}} | * | = b32 T | load store atomic
        ds_{{min,max}}_rtn_{{f32,f64}} | * | T = b32 T | load store atomic
        ds_add_f32 | 8+ | = b32 T | load store atomic
        ds_add_rtn_f32 | 8+ | T = b32 T | load store atomic
        ds_wrxchg_rtn_{{b32,b64}} | * | T = b32 T | load store atomic
        ds_cmpst_{{b32,b64}} | * | = b32 T T | load store atomic
        ds_cmpst_rtn_{{b32,b64}} | * | T = b32 T T | load store atomic
        ds_swizzle_b32 | * | T = T | load
        ds_{{permute,bpermute}}_b32 | 8+ | T = T T | load
    """,
    "mubuf": _family("buffer", "*", "v:any? s:b128 ssrc:b32", "X v:any? s:b128 ssrc:b32")
    + """
        buffer_load_format_{x,xy,xyz,xyzw} | * | N = v:any? s:b128 ssrc:b32 | load
        buffer_store_format_{x,xy,xyz,xyzw} | * | = N v:any? s:b128 ssrc:b32 | store
        buffer_wbinvl1 | 6-9 | = | side_effect
        buffer_wbinvl1_vol | 7-9 | = | side_effect
        buffer_{gl0,gl1}_inv | 10+ | = | side_effect
    """,
    "flat": _family("flat", "7+", "b64", "b64 X"),
    "global": _family("global", "9+", "any s:b64?", "any X s:b64?"),
    "scratch": _family("scratch", "9+", "b32? s:b32?", "b32? X s:b32?", atomics=False),
    "mimg": """
        image_sample{,_c}{,_cl,_d,_d_cl,_l,_b,_b_cl,_lz}{,_o} | * | any = any s:b256 s:b128 | load
        image_gather4{,_c}{,_cl,_l,_b,_b_cl,_lz} | * | any = any s:b256 s:b128 | load
        image_get_lod | * | any = any s:b256 s:b128 | load
        image_{load,load_mip,get_resinfo} | * | any = any s:b256 | load
        image_store{,_mip} | * | = any any s:b256 | store
    """,
    "exp": "exp | * | = name b32? b32? b32? b32? | store side_effect",
}

_DWORDS = {"dword": "b32", "dwordx2": "b64", "dwordx3": "b96", "dwordx4": "b128", "dwordx8": "b256"}
_GFX11_WORDS = {
    **_DWORDS,
    "dwordx16": "b512",
    "ubyte": "u8",
    "sbyte": "i8",
    "ushort": "u16",
    "sshort": "i16",
    "byte": "b8",
    "short": "b16",
}
_GFX11_ATOMICS = {
    **{name: f"{name}_b" for name in ("swap", "cmpswap", "and", "or", "xor")},
    **{name: f"{name}_u" for name in ("add", "sub", "inc", "dec")},
    "smin": "min_i",
    "smax": "max_i",
    "umin": "min_u",
    "umax": "max_u",
    "fmin": "min_f",
    "fmax": "max_f",
}

# How other generations spell GFX9's names: where, a pattern, and its replacement. They apply in order.
RESPELLINGS = (
    ("*", r"(_atomic_\w+)_rtn$", r"\1"),
    ("6-7", r"^v_(add|sub|subrev)_co_u32", r"v_\1_i32"),
    ("6-8", r"_co_u32", "_u32"),
    ("10+", r"^v_(add|sub|subrev)_([iu](16|32))$", r"v_\1_nc_\2"),
    ("10+", r"^v_(add|sub)[cb](rev)?_co_u32", r"v_\1\2_co_ci_u32"),
    ("11", r"^s_(and|or)n1", r"s_\1_not0"),
    ("11", r"^s_(and|or)n2", r"s_\1_not1"),
    ("11", r"^s_ff1", "s_ctz"),
    ("11", r"^s_flbit_i32_b", "s_clz_i32_u"),
    ("11", r"^s_flbit", "s_cls"),
    ("11", r"^s_inst_prefetch", "s_set_inst_prefetch_distance"),
    ("11", r"^v_ffbh_u32", "v_clz_i32_u32"),
    ("11", r"^v_ffbl_b32", "v_ctz_i32_b32"),
    ("11", r"^v_ffbh_i32", "v_cls_i32"),
    ("11", r"_rpi_", "_nearest_"),
    ("11", r"_flr_", "_floor_"),
    ("11", r"_legacy_", "_dx9_zero_"),
    ("11", r"_pk(rtz|norm)_", r"_pk_\1_"),
    ("11", r"_tru_", "_t_"),
    ("11", r"_dot2c_", "_dot2acc_"),
    ("11", r"^ds_(read|write)2st64", r"ds_\g<1>2_stride64"),
    ("11", r"^ds_(read|write)2", r"ds_\1_2addr"),
    ("11", r"^ds_read", "ds_load"),
    ("11", r"^ds_write", "ds_store"),
    ("11", r"^ds_wrxchg", "ds_storexchg"),
    ("11", r"^ds_cmpst", "ds_cmpstore"),  # which also takes the new value before the expected one
    ("11", r"_(\w?byte|short)(_d16.*)", r"\2_\1"),
    *(("11", rf"_{old}$", f"_{new}") for old, new in _GFX11_WORDS.items()),
    *(("11", rf"_atomic_{old}$", f"_atomic_{new}32") for old, new in _GFX11_ATOMICS.items()),
    *(("11", rf"_atomic_{old}_x2$", f"_atomic_{new}64") for old, new in _GFX11_ATOMICS.items()),
)
