"""The manual of a GNU-syntax program: its architecture's, with Linux's system calls."""

from harness.arch.manual import Manual, by_name
from harness.arch.target import Linux, Target

_FOLDER = "a folder's descriptor (-100 for the working folder)"
_PATH = "the address of the path"
_BUFFER = "the buffer's address"

# What each does, and after a colon its arguments, which semicolons separate.
CALLS = by_name(
    {
        "read": "reads bytes, and gives their count, or 0 at the end: "
        f"the descriptor (0 is standard input); {_BUFFER}; the most bytes to read",
        "write": "writes bytes, and gives their count: "
        f"the descriptor (1 is standard output); {_BUFFER}; the number of bytes",
        "pread64": "reads bytes at an offset, and gives their count: "
        f"the descriptor; {_BUFFER}; the most bytes to read; the offset",
        "writev": "writes several buffers: "
        "the descriptor; the address of their (address, size) pairs; the number of pairs",
        "open": f"opens a file, and gives a descriptor: {_PATH}; the flags; a new file's mode",
        "openat": "opens a file, and gives a descriptor: "
        f"{_FOLDER}; {_PATH}; the flags; a new file's mode",
        "close": "closes a file: the descriptor",
        "lseek": "moves within a file, and gives the new position: "
        "the descriptor; the offset; from where (0 the start, 1 here, 2 the end)",
        "exit": "ends this thread, and so a program that has only one: the status",
        "exit_group": "ends the program: the status",
        "fstat": f"describes an open file: the descriptor; {_BUFFER}",
        "newfstatat": f"describes a file: {_FOLDER}; {_PATH}; {_BUFFER}; the flags",
        "faccessat": f"tests access to a file: {_FOLDER}; {_PATH}; the kinds of access",
        "mkdirat": f"makes a folder: {_FOLDER}; {_PATH}; the mode",
        "unlinkat": f"removes a file: {_FOLDER}; {_PATH}; the flags",
        "renameat": "renames a file: "
        f"{_FOLDER}; the old path's address; the same for the new folder; the new path's address",
        "readlinkat": f"reads a symbolic link: {_FOLDER}; {_PATH}; {_BUFFER}; its size",
        "getdents64": f"reads a folder's entries: the descriptor; {_BUFFER}; its size",
        "getcwd": f"stores the working folder's path: {_BUFFER}; its size",
        "ftruncate": "sets a file's length: the descriptor; the length",
        "fchmod": "sets a file's permissions: the descriptor; the mode",
        "fsync": "waits until a file is on the disk: the descriptor",
        "fcntl": "reads or changes a descriptor's settings: the descriptor; the command; its value",
        "ioctl": "controls a device, such as a terminal: the descriptor; the request; its value",
        "getrandom": f"stores random bytes, and gives their count: {_BUFFER}; its size; the flags",
        "nanosleep": "sleeps: the address of the seconds and nanoseconds; "
        "an address for the time left, or 0",
        "clock_nanosleep": "sleeps by a clock: the clock; the flags; "
        "the address of the seconds and nanoseconds; an address for the time left, or 0",
        "clock_gettime": "stores seconds and nanoseconds: "
        f"the clock (0 counts from 1970, and 1 never goes back); {_BUFFER}",
        "gettimeofday": f"stores the seconds and microseconds since 1970: {_BUFFER}; usually 0",
        "time": "gives the seconds since 1970: an address to store them at too, or 0",
        "times": f"stores the processor time used: {_BUFFER}",
        "alarm": "asks for SIGALRM after a delay: the seconds",
        "setitimer": "sets a timer: which timer; the setting's address; one for the old, or 0",
        "brk": "moves the end of the heap, and gives where it now is: the new end, or 0 to ask",
        "mmap": "maps memory, and gives its address: an address, or 0 for any; the size; "
        "the protection; the flags; a descriptor, or -1; the offset in the file",
        "munmap": "unmaps memory: the address; the size",
        "mremap": "resizes a mapping: the address; the old size; the new size; the flags",
        "mprotect": "sets what memory allows: the address; the size; the protection",
        "madvise": "advises on the use of memory: the address; the size; the advice",
        "getpid": "gives this process's id",
        "getppid": "gives the parent process's id",
        "gettid": "gives this thread's id",
        "getuid": "gives the user's id",
        "geteuid": "gives the effective user id",
        "getgid": "gives the group's id",
        "getegid": "gives the effective group id",
        "uname": f"stores the names of the system and the machine: {_BUFFER}",
        "sysinfo": f"stores figures on memory and load: {_BUFFER}",
        "prlimit64": "sets or reads a limit: the process, or 0 for this one; the resource; "
        "the new limit's address, or 0; one for the old, or 0",
        "sched_yield": "lets another thread run",
        "fork": "copies the process, and gives the child's id, or 0 in the child",
        "clone": "starts a process or a thread: the flags; the new stack, or 0",
        "clone3": "starts a process or a thread: the address of its settings; their size",
        "execve": f"replaces the program with another: {_PATH}; "
        "the address of its arguments; the address of its environment",
        "kill": "sends a signal: the process's id; the signal",
        "tgkill": "sends a signal to a thread: the process's id; the thread's id; the signal",
        "sigaction": "sets what a signal does: "
        "the signal; the action's address; one for the old action, or 0",
        "rt_sigaction": "sets what a signal does: "
        "the signal; the action's address; one for the old action, or 0; the size of a signal set",
        "rt_sigprocmask": "blocks or unblocks signals: "
        "which of those; the set's address; one for the old set, or 0; the size of a set",
        "rt_sigreturn": "returns from a signal handler",
        "futex": "waits on a word, or wakes those that do: its address; the operation; a value",
        "set_tid_address": "names a word to clear when this thread ends: its address",
        "set_robust_list": "names this thread's list of held locks: its address; its head's size",
        "rseq": "registers restartable sequences: the address; the size; the flags; a signature",
        "socket": "makes a socket, and gives a descriptor: the domain; the type; the protocol",
        "socketpair": "makes two joined sockets: "
        "the domain; the type; the protocol; an address for the two descriptors",
    }
)
# With 32-bit registers, these take a file's offset in another way.
_NARROW_CALLS = {
    "pread64": CALLS["pread64"].replace("the offset", "unused; the offset, in this and the next"),
    "mmap": f"{CALLS['mmap']}, in units of 4096 bytes",
}
_NO_RESULT = ("exit", "exit_group", "rt_sigreturn")
_NO_ERROR = "brk alarm getpid getppid gettid getuid geteuid getgid getegid".split()


def manual(target: Target) -> Manual:
    linux = target.linux
    calls = CALLS | _NARROW_CALLS if target.word < 8 else CALLS
    services = {
        number: _entry(name, calls.get(name), linux) for name, number in linux.numbers.items()
    }
    return target.manual._replace(services=services)


def _entry(name: str, description: str | None, linux: Linux) -> str:
    if description is None:
        return f"**{name}**"
    action, _, arguments = description.partition(": ")
    homes = (f"`{register}`" for register in linux.arguments)
    items = [f"- {next(homes, 'on the stack')}: {each}" for each in arguments.split("; ") if each]
    paragraphs = (f"**{name}**: {action}.", "\n".join(items), _result(name, linux))
    return "\n\n".join(filter(None, paragraphs))


def _result(name: str, linux: Linux) -> str:
    if name in _NO_RESULT:
        return ""
    result = f"The result is in `{linux.result}`"
    if name in _NO_ERROR:
        return f"{result}."
    if linux.failure_register:
        return f"{result}; it is an error's number if `{linux.failure_register}` is not 0."
    return f"{result}; a failure gives minus the error's number."
