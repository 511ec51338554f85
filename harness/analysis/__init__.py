"""One static analysis for both architectures, and the explanations that it makes possible.

code (aarch64, mips) --> flow (step, accesses, transfers) --> program --+--> findings
                                                                        +--> stack --> crash
"""
