# Regenerates the IR. No processor is named, so each file compiles for all of them.
CLANG ?= clang-22
OPT ?= opt-22
FLAGS = -target amdgcn-amd-amdhsa -nogpulib -cl-std=CL1.2 -O2 -fno-ident -fno-discard-value-names -S -emit-llvm

all: $(patsubst %.cl,%.ll,$(wildcard *.cl))

# clang also writes each kernel as a callable function, which opt removes.
%.ll: %.cl builtins.h
	$(CLANG) $(FLAGS) $< -o - | $(OPT) -S -passes=internalize,globaldce -internalize-public-api-list=$* -o $@
