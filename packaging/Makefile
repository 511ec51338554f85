# The recipe for the build tools as WebAssembly, from Debian 12's source packages.
# `invoke package` runs it. Nothing is made twice, so delete $(BUILD) to start again.
#
#   make wheel sources BUILD=/a/folder DIST=/another VERSION=1.2.3 PYTHON=python3 \
#       TRIPLETS='aarch64-linux-gnu mips-linux-gnu' WITH_LIBC=aarch64-linux-gnu \
#       LIBC_PACKAGES=libc6-dev-arm64-cross aarch64-linux-gnu_FLAGS=-march=armv8-a

HERE := $(CURDIR)
SOURCES := $(BUILD)/sources
WHEEL := $(BUILD)/wheel
TOOLS := $(WHEEL)/asmlab_tools
LICENSES := $(WHEEL)/licenses

EMULATED := SIGNAL PROCESS_CLOCKS GETPID
WASI_CC := clang-14 --target=wasm32-wasi $(EMULATED:%=-D_WASI_EMULATED_%)
WASI_LDFLAGS := -Wl,$(BUILD)/posix.o,-z,stack-size=8388608,--stack-first \
	$(addprefix -lwasi-emulated-,signal process-clocks getpid)
CONFIGURE := --build=$(shell gcc -dumpmachine) --host=wasm32-wasi \
	--disable-nls --disable-dependency-tracking \
	CC='$(WASI_CC)' CFLAGS='-Os -w' LDFLAGS='$(WASI_LDFLAGS)' \
	AR=llvm-ar-14 RANLIB=llvm-ranlib-14 NM=llvm-nm-14 STRIP=llvm-strip-14
INSTALL = mkdir -p $(TOOLS)/bin && llvm-strip-14 --strip-all -o

.PHONY: wheel sources
.SECONDARY:
.DELETE_ON_ERROR:

wheel: $(TRIPLETS:%=$(TOOLS)/bin/%-as.wasm) $(TOOLS)/bin/m4.wasm $(TOOLS)/bin/cpp.wasm \
	$(WITH_LIBC:%=$(TOOLS)/%/link) $(WITH_LIBC:%=$(TOOLS)/%/macros) $(LICENSES)
	cp pyproject.toml NOTICE $(WHEEL)
	cp ../LICENSE $(LICENSES)/MIT
	cd $(TOOLS) && printf '__version__ = "%s"\nDIGEST = "%.64s"\n' $(VERSION) \
		"$$(find bin $(WITH_LIBC) -type f | sort | xargs cat | sha256sum)" >__init__.py
	cd $(WHEEL) && $(PYTHON) -m hatchling build --target wheel --directory $(DIST)

$(SOURCES)/missing:
	./fetch-sources $(SOURCES) $(LIBC_PACKAGES)

# The archive is made only if it would be complete, and no release is made without it.
ARCHIVE := $(DIST)/asmlab_tools-$(VERSION)-sources.tar
sources: $(SOURCES)/missing
	rm -f $(ARCHIVE)
	test ! -s $< || ./fetch-sources $(SOURCES) $(LIBC_PACKAGES)
	if test -s $<; then \
		echo "asmlab: there is no archive of the sources, since apt lacks" $$(cat $<) >&2; \
		echo "asmlab: you may use the second wheel, but must not hand it out without them" >&2; \
	else \
		tar -cf $(ARCHIVE) --exclude=missing -C $(BUILD) sources -C $(HERE)/.. packaging LICENSE; \
	fi

$(BUILD)/posix.o: posix.c
	mkdir -p $(@D)
	$(WASI_CC) -Os -c $< -o $@

# binutils, with Debian's patches and those of its options that change the output.

BINUTILS_OPTIONS := --without-zstd --with-pkgversion='GNU Binutils for asmlab' \
	$(addprefix --disable-,werror shared plugins gold gprof gprofng libctf) \
	--disable-compressed-debug-sections \
	$(addprefix --enable-,64-bit-bfd deterministic-archives new-dtags initfini-array)

$(BUILD)/binutils: | $(SOURCES)/missing
	dpkg-source --no-copy --extract $(SOURCES)/binutils_*.dsc $@

$(BUILD)/binutils-%/Makefile: | $(BUILD)/binutils $(BUILD)/posix.o
	mkdir -p $(@D)
	cd $(@D) && ../binutils/configure $(CONFIGURE) --target=$* $(BINUTILS_OPTIONS)

$(TOOLS)/bin/%-as.wasm: $(BUILD)/binutils-%/Makefile $(BUILD)/posix.o
	cd $(<D) && rm -f gas/as-new ld/ld-new binutils/objcopy binutils/readelf
	$(MAKE) -C $(<D) MAKEINFO=true all-gas all-ld configure-binutils
	$(MAKE) -C $(<D)/binutils MAKEINFO=true objcopy readelf
	$(INSTALL) $(@D)/$*-ld.wasm $(<D)/ld/ld-new
	$(INSTALL) $(@D)/$*-objcopy.wasm $(<D)/binutils/objcopy
	$(INSTALL) $(@D)/$*-readelf.wasm $(<D)/binutils/readelf
	$(INSTALL) $@ $(<D)/gas/as-new

# m4. The files of its library that deal with processes do not compile, and m4.c stands in.

$(BUILD)/m4: | $(SOURCES)/missing
	mkdir $@
	tar -xf $(SOURCES)/m4_*.orig.tar.xz -C $@ --strip-components=1

$(BUILD)/m4-wasi/Makefile: | $(BUILD)/m4 $(BUILD)/posix.o
	mkdir -p $(@D)
	cd $(@D) && ../m4/configure $(CONFIGURE) --disable-threads

$(BUILD)/m4-wasi/libm4.a: $(BUILD)/m4-wasi/Makefile
	$(MAKE) -C $(@D)/lib signal.h
	sed -i '/^typedef int verify_NSIG_constraint/d' $(@D)/lib/signal.h
	$(MAKE) -C $(@D)/lib sys/wait.h
	: >$(@D)/lib/sys/wait.h
	-$(MAKE) -C $(@D)/lib --keep-going
	-$(MAKE) -C $(@D)/src --keep-going
	llvm-ar-14 rcs $@ $$(find $(@D)/lib -name '*.o')

$(TOOLS)/bin/m4.wasm: m4.c $(BUILD)/m4-wasi/libm4.a $(BUILD)/posix.o
	$(WASI_CC) -Os $(WASI_LDFLAGS) -Wl,--fatal-warnings -o $(BUILD)/m4-wasi/m4 \
		$< $(BUILD)/m4-wasi/src/*.o $(BUILD)/m4-wasi/libm4.a
	$(INSTALL) $@ $(BUILD)/m4-wasi/m4

# cpp is GCC's libcpp under cpp.cc. It borrows libiberty from binutils.

LIBCPP := charset directives errors expr files identifiers init lex line-map macro mkdeps pch \
	symtab traditional
LIBCPP_FLAGS := -Os -w -fno-exceptions -fno-rtti \
	-I$(HERE)/libcpp $(addprefix -I$(BUILD)/gcc/,libcpp libcpp/include include)
FIRST := $(firstword $(TRIPLETS))

$(BUILD)/gcc: | $(SOURCES)/missing
	mkdir $@
	tar -xOf $(SOURCES)/gcc-12_*.orig.tar.gz --wildcards '*/gcc-*.tar.xz' | \
		tar -xJ -C $@ --strip-components=1 --wildcards --no-wildcards-match-slash \
		'*/libcpp' '*/include' '*/COPYING*'

$(BUILD)/gcc/%.o: | $(BUILD)/gcc
	$(WASI_CC) $(LIBCPP_FLAGS) -c $(@D)/libcpp/$*.cc -o $@

$(TOOLS)/bin/cpp.wasm: cpp.cc $(LIBCPP:%=$(BUILD)/gcc/%.o) $(TOOLS)/bin/$(FIRST)-as.wasm
	$(WASI_CC) $(LIBCPP_FLAGS) $(WASI_LDFLAGS) -o $(BUILD)/gcc/cpp \
		$(filter-out %.wasm,$^) $(BUILD)/binutils-$(FIRST)/libiberty/libiberty.a -lc++ -lc++abi
	$(INSTALL) $@ $(BUILD)/gcc/cpp

# The C library is Debian's own build. `link` has the arguments that gcc gives the linker.

LIBC := crt1.o crti.o crtbeginT.o crtend.o crtn.o libc.a libm.a libgcc.a libgcc_eh.a

$(TOOLS)/%/link:
	mkdir -p $(@D)/lib
	for name in $(LIBC); do cp "$$($*-gcc -print-file-name=$$name)" $(@D)/lib || exit; done
	$*-gcc -### -static -no-pie -fno-use-linker-plugin -lINPUTS 2>&1 | grep /collect2 | xargs -n 1 | \
		sed -e 1d -e '/^-L/d' -e '/^--sysroot/d' -e 's|^/.*/||' -e 's/^-lINPUTS/INPUTS/' >$@

$(TOOLS)/%/macros:
	mkdir -p $(@D)/include/linux
	cd /usr/$*/include && cp -RL *.h asm asm-generic bits gnu sys $(@D)/include
	cp /usr/$*/include/linux/*.h $(@D)/include/linux
	cp "$$($*-gcc -print-file-name=include)"/std*.h $(@D)/include
	$*-gcc $($*_FLAGS) -E -dM -x assembler-with-cpp /dev/null | \
		sed -e 's/^#define //' -e 's/ /=/' | sort >$@

$(LICENSES): | $(BUILD)/binutils $(BUILD)/m4 $(BUILD)/gcc
	mkdir -p $@
	cp $(addprefix /usr/share/common-licenses/,GPL-2 GPL-3 LGPL-2.1 Apache-2.0) $@
	cp $(BUILD)/gcc/COPYING.RUNTIME $@/GCC-exception-3.1
	cp $(BUILD)/binutils/debian/copyright $@/binutils.copyright
	tar -xOf $(SOURCES)/m4_*.debian.tar.xz debian/copyright >$@/m4.copyright
	for package in gcc-12-base $(LIBC_PACKAGES) $(LIBC_PACKAGES:libc6-%=linux-libc-%) wasi-libc \
		libclang-rt-14-dev-wasm32; do cp /usr/share/doc/$$package/copyright $@/$$package.copyright || exit; done
