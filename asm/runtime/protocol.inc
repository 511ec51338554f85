/* What the probes agree on with harness/run/native/probe.py. */

        .equ    CHANNEL,                200     /* a socket that keeps messages whole */
        .equ    FRAME_ADDRESS,          120     /* spare room in siginfo for the frame's own address */
        .equ    ORDER_WORDS,            8       /* a tag, a system call's number, six arguments */

/* The host's first message: a route for each system call, a seed and flags. */
        .equ    ROUTES,                 512
        .equ    SETTINGS_SIZE,          2 * ROUTES + 16
        .equ    PAUSE,                  1       /* stop before the first instruction */
        .equ    SEEDED,                 2
        .equ    SCRIPTED,               4       /* the host answers MARS's random services */
        .equ    RECORDING,              8       /* keep a journal */

.macro settings
        .global __asmlab_routes
__asmlab_routes:        .skip   2 * ROUTES
__asmlab_seed:          .skip   8
__asmlab_flags:         .skip   8
__asmlab_buffers:       .skip   4 << 20         /* for the arguments of a call from a test */
.endm

        .equ    HANDLER_STACK_SIZE,     65536
        .equ    PR_SET_PDEATHSIG,       1
        .equ    SIGKILL,                9
        .equ    NEVER_STARTED,          125

        .equ    EINVAL,                 22
        .equ    GRND_CONFLICT,          6       /* RANDOM with INSECURE; all above are invalid too */

        .equ    SPLITMIX_STEP,          0x9e3779b97f4a7c15
        .equ    SPLITMIX_FIRST,         0xbf58476d1ce4e5b9
        .equ    SPLITMIX_SECOND,        0x94d049bb133111eb

/* Marks on a route that concern the journal. They are taken off when recording stops. */
        .equ    RECORDED,               0x2000
        .equ    SUPPLIED,               0x1000  /* the host may answer, even in the C library */

/* The journal is a file that we share with harness/run/native/recorder.py: a header, a
   shape for each system call, the initial stack, and then the records. */
        .equ    JOURNAL,                201     /* its descriptor */
        .equ    JOURNAL_SIZE,           16 << 20
        .equ    JOURNAL_LIMIT,          JOURNAL_SIZE - 8192     /* leaves room for a path */
        .equ    JOURNAL_END,            0       /* the offset past the last whole record */
        .equ    JOURNAL_STOPPED,        4
        .equ    JOURNAL_STACK_SIZE,     8
        .equ    JOURNAL_STACK_POINTER,  16
        .equ    JOURNAL_SHAPES,         64
        .equ    JOURNAL_STACK,          4096

/* A shape says which data to keep: a kind, the argument that points to it, and a size. */
        .equ    SHAPE_KIND,             0
        .equ    SHAPE_BUFFER,           1
        .equ    SHAPE_SIZE,             2
        .equ    FIXED,                  0       /* as many bytes as the shape says, often none */
        .equ    COUNTED,                1       /* as many as the result says */
        .equ    PATH,                   2
        .equ    CONTROL,                3       /* an ioctl: it depends on the request */
        .equ    OUTPUT,                 4       /* no record if it goes to descriptor 1 or 2 */
        .equ    LAST,                   5       /* no replay can follow it, so recording stops */

        .equ    PATH_MAX,               4096
        .equ    EFAULT,                 14
        .equ    READ_AND_WRITE,         3
        .equ    MAP_SHARED,             1
        .equ    AT_IGNORE,              1
        .equ    AT_EXECFN,              31
        .equ    AT_SYSINFO_EHDR,        33
        .equ    WINDOW_SIZE_SIZE,       8
