/* `gcc -E -dD -x assembler-with-cpp`, from GCC's own preprocessor library and none of its compiler.

   It takes -D, -U, -I, -idirafter, -undef and -nostdinc. --sysroot=FOLDER has the target's headers
   in include/, and in `macros` what its compiler predefines. */

#include "config.h"
#include "system.h"
#include "cpplib.h"

static line_maps places;
static bool has_failed;

/* The output's place in the source. Line markers keep the two in step. */
static struct {
    const char *file = "";
    int line;
    bool has_text;
    const cpp_token *last;    /* on this line */
    const cpp_token *spacing; /* the token whose leading space the next one gets */
} output;

expanded_location linemap_client_expand_location_to_spelling_point(location_t at, location_aspect)
{
    const line_map_ordinary *map;
    at = linemap_resolve_location(&places, at, LRK_MACRO_EXPANSION_POINT, &map);
    return linemap_expand_location(&places, map, at);
}

static expanded_location place_of(location_t at)
{
    expanded_location place =
        linemap_client_expand_location_to_spelling_point(at, LOCATION_ASPECT_CARET);
    place.file = place.file ? place.file : "<command-line>";
    return place;
}

void fancy_abort(const char *file, int line, const char *)
{
    fprintf(stderr, "cpp: internal error at %s:%d\n", file, line);
    exit(EXIT_FAILURE);
}

static bool report(cpp_reader *, cpp_diagnostic_level level, cpp_warning_reason,
                   rich_location *at, const char *format, va_list *values)
{
    if (level != CPP_DL_ERROR && level != CPP_DL_FATAL && level != CPP_DL_ICE)
        return false;
    expanded_location place = place_of(at->get_loc());
    fprintf(stderr, "%s:%d: error: ", place.file, place.line);
    vfprintf(stderr, format, *values);
    fputc('\n', stderr);
    if (level == CPP_DL_FATAL)
        exit(EXIT_FAILURE);
    return has_failed = true;
}

static void end_line()
{
    if (output.has_text) {
        putchar('\n');
        output.line++;
    }
    output.has_text = false;
    output.last = output.spacing = nullptr;
}

static void write_marker(expanded_location place)
{
    end_line();
    printf("# %d \"", place.line);
    for (const char *each = place.file; *each; each++)
        printf(strchr("\\\"", *each) ? "\\%c" : "%c", *each);
    puts("\"");
    output.file = place.file;
    output.line = place.line;
}

static void start_line(location_t at)
{
    expanded_location place = place_of(at);
    end_line();
    if (place.line < output.line || strcmp(place.file, output.file) != 0)
        write_marker(place);
    for (; output.line < place.line; output.line++)
        putchar('\n');
}

static void on_file(cpp_reader *, const line_map_ordinary *map)
{
    if (map)
        write_marker(place_of(MAP_START_LOCATION(map)));
}

static void on_line(cpp_reader *, const cpp_token *first, int is_in_arguments)
{
    if (first->type == CPP_EOF || is_in_arguments)
        return;
    start_line(first->src_loc);
    output.has_text = true;
}

static void on_define(cpp_reader *reader, location_t at, cpp_hashnode *macro)
{
    start_line(at);
    printf("#define %s", cpp_macro_definition(reader, macro));
    output.has_text = true;
}

static void on_undef(cpp_reader *, location_t at, cpp_hashnode *macro)
{
    start_line(at);
    printf("#undef %s", NODE_NAME(macro));
    output.has_text = true;
}

/* Padding stands at each end of an expansion. Tokens that meet there must not run together. */
static void write_tokens(cpp_reader *reader)
{
    bool is_at_seam = false;
    for (const cpp_token *token; (token = cpp_get_token(reader))->type != CPP_EOF;) {
        if (token->type == CPP_PADDING) {
            bool has_space = output.spacing && output.spacing->flags & PREV_WHITE;
            if (!output.spacing || (!has_space && !token->val.source))
                output.spacing = token->val.source;
            is_at_seam = true;
            continue;
        }
        bool would_change = output.last ? cpp_avoid_paste(reader, output.last, token)
                                        : token->type == CPP_HASH;
        if ((output.spacing ? output.spacing : token)->flags & PREV_WHITE
            || (is_at_seam && would_change))
            putchar(' ');
        cpp_output_token(token, stdout);
        output.has_text = true;
        output.last = token;
        output.spacing = nullptr;
        is_at_seam = false;
    }
    end_line();
}

static const char *value_of(const char *word, const char *option)
{
    return strncmp(word, option, strlen(option)) == 0 ? word + strlen(option) : nullptr;
}

static const char *find_option(char **words, const char *option)
{
    for (; *words; words++)
        if (const char *value = value_of(*words, option))
            return value;
    return nullptr;
}

static cpp_dir **add_folder(cpp_dir **end, const char *name)
{
    *end = XCNEW(cpp_dir);
    (*end)->name = xstrdup(name);
    return &(*end)->next;
}

static cpp_dir *search_path(char **words, const char *sysroot)
{
    cpp_dir *first = nullptr, **end = &first;
    for (char **word = words; *word; word++)
        if (const char *name = value_of(*word, "-I"))
            end = add_folder(end, name);
    if (!find_option(words, "-nostdinc"))
        end = add_folder(end, concat(sysroot, "/include", nullptr));
    for (char **word = words; *word; word++)
        if (const char *name = value_of(*word, "-idirafter"))
            end = add_folder(end, name);
    return first;
}

static void define_macros(cpp_reader *reader, char **words, const char *sysroot)
{
    cpp_init_builtins(reader, /* hosted */ true);
    if (!find_option(words, "-undef")) {
        FILE *macros = fopen(concat(sysroot, "/macros", nullptr), "r");
        gcc_assert(macros);
        for (char definition[1024]; fscanf(macros, "%1023[^\n]\n", definition) == 1;)
            cpp_define(reader, definition);
    }
    for (; *words; words++) {
        if (const char *definition = value_of(*words, "-D"))
            cpp_define(reader, definition);
        if (const char *name = value_of(*words, "-U"))
            cpp_undef(reader, name);
    }
}

int main(int count, char **words)
{
    const char *source = words[count - 1], *sysroot = find_option(words, "--sysroot=");
    linemap_init(&places, /* the place of what is built in */ 1);
    places.reallocator = xrealloc;
    places.round_alloc_size = [](size_t size) { return size; };

    cpp_reader *reader = cpp_create_reader(CLK_ASM, nullptr, &places);
    cpp_options *options = cpp_get_options(reader);
    options->precision = 64;           /* of the arithmetic in #if */
    options->unsigned_char = true;     /* as on AArch64 */
    options->dollars_in_ident = false; /* as gcc has it for assembly */
    options->track_macro_expansion = 0;
    cpp_callbacks *callbacks = cpp_get_callbacks(reader);
    callbacks->diagnostic = report;
    cpp_post_options(reader);
    cpp_init_iconv(reader);
    cpp_dir *folders = search_path(words, sysroot);
    cpp_set_include_chains(reader, folders, folders, false);
    if (!cpp_read_main_file(reader, source))
        return EXIT_FAILURE;

    cpp_change_file(reader, LC_RENAME, "<command-line>");
    define_macros(reader, words, sysroot);
    callbacks->file_change = on_file;
    callbacks->line_change = on_line;
    callbacks->define = on_define;
    callbacks->undef = on_undef;
    cpp_change_file(reader, LC_RENAME, source);
    write_tokens(reader);
    cpp_finish(reader, nullptr);
    return has_failed || fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
