#include "netstub/words.h"

#include <string.h>

#define SPACE " \t\r\n"

size_t fx_piece_size(const char *text) {
    size_t gap = strspn(text, SPACE);
    return gap + strcspn(text + gap, SPACE);
}

json_t *fx_words(const char *text, double start, double end, json_t *(*describe)(const fx_word *)) {
    size_t count = 0;
    for (const char *rest = text; rest[strspn(rest, SPACE)]; rest += fx_piece_size(rest))
        count++;
    json_t *words = json_array();
    fx_word word = {.text = text, .end = start};
    for (size_t i = 1; i <= count; i++) {
        word.text += word.size + strspn(word.text + word.size, SPACE);
        word.size = strcspn(word.text, SPACE);
        word.start = word.end;
        word.end = start + (end - start) * (double)i / (double)count;
        json_array_append_new(words, describe(&word));
    }
    return words;
}
