"""The syntax of MARS, SPIM and mipsy: tokens, operands, statements and instruction forms."""
