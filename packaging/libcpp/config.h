/* The answers that libcpp's configure script would find for WASI. */

#define STDC_HEADERS 1
#define HAVE_ALLOCA_H 1
#define HAVE_FCNTL_H 1
#define HAVE_INTTYPES_H 1
#define HAVE_LIMITS_H 1
#define HAVE_LOCALE_H 1
#define HAVE_STDDEF_H 1
#define HAVE_STDINT_H 1
#define HAVE_STDLIB_H 1
#define HAVE_STRING_H 1
#define HAVE_SYS_STAT_H 1
#define HAVE_SYS_TYPES_H 1
#define HAVE_UNISTD_H 1
#define HAVE_UINTPTR_T 1
#define TIME_WITH_SYS_TIME 1
#define HAVE_DECL_ABORT 1
#define HAVE_DECL_BASENAME 1
#define HAVE_DECL_ERRNO 1
#define CHECKING_P 0
#define ENABLE_CANONICAL_SYSTEM_HEADERS 0
#define PACKAGE "cpplib"
#define SIZEOF_DEV_T 8
#define SIZEOF_INO_T 8
#define SIZEOF_INT 4
#define SIZEOF_LONG 4
