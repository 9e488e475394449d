# Regenerates the IR. No processor is named, so each file compiles for all that have its instructions.
CLANG ?= clang-22
OPT ?= opt-22
FLAGS = -target amdgcn-amd-amdhsa -nogpulib -cl-std=CL1.2 -O2 -fno-ident -fno-discard-value-names -S -emit-llvm

all: $(patsubst %.cl,%.ll,$(wildcard *.cl)) $(patsubst %,matrix/gemm.%.ll,cdna rdna3 rdna4)

# clang also writes each kernel as a callable function, which opt removes.
%.ll: %.cl builtins.h
	$(CLANG) $(FLAGS) $< -o - | $(OPT) -S -passes=internalize,globaldce -internalize-public-api-list=$* -o $@

feature = $(foreach name,$1,-Xclang -target-feature -Xclang +$(name))
cdna = -DCDNA $(call feature,mai-insts)
rdna3 = -DRDNA3 $(call feature,gfx11-insts wavefrontsize32)
rdna4 = -DRDNA4 $(call feature,gfx12-insts wavefrontsize32)

matrix/gemm.%.ll: matrix/gemm.cl builtins.h
	$(CLANG) $(FLAGS) $($*) $< -o - | $(OPT) -S -passes=internalize,globaldce -internalize-public-api-list=gemm -o $@
