# expect: run. A doubling overflows.
main:
        li      $t0, 1
loop:
        add     $t0, $t0, $t0               # <-- here
        j       loop
