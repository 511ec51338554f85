"""The words of MIPS that students mistake for one another."""

from harness.arch.mutations import MutationTable

MUTATIONS = MutationTable(
    boundaries="blt/ble bgt/bge bltu/bleu bgtu/bgeu bltz/blez bgtz/bgez slt/sle sgt/sge sltu/sleu"
    " sgtu/sgeu c.lt.s/c.le.s c.lt.d/c.le.d",
    signs="lb/lbu lh/lhu blt/bltu ble/bleu bgt/bgtu bge/bgeu slt/sltu slti/sltiu sle/sleu sgt/sgtu"
    " sge/sgeu sra/srl srav/srlv div/divu rem/remu mult/multu",
    opposites="beq/bne beqz/bnez blt/bge bgt/ble bltu/bgeu bgtu/bleu bltz/bgez bgtz/blez seq/sne"
    " movz/movn bc1t/bc1f",
    widths="lw/lb sw/sb lh/lb sh/sb",
    crash="sw $0, 0($0)",
)
