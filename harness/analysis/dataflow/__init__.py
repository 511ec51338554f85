"""Abstract interpretation of one function: symbolic values along every path.

`solver` runs the worklist to a fixed point over the states of `values`, which `merging` joins.
`interpreter` composes the transfer functions, which read a `scope` and log `events`.
`function` holds the result, with the `summary` that callers use.
"""
