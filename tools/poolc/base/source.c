#include "base/source.h"

bool source_is_utf16(const source *file) {
    span text = {file->text, file->text + file->size};
    return starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF");
}

span source_body(const source *file) {
    span text = {file->text, file->text + file->size};
    text.at += starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
    return text;
}

span take_line(span *text) {
    span line = {text->at, text->at};
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r') {
        line.end++;
    }
    text->at = line.end;
    text->at += text->at < text->end && *text->at == '\r';
    text->at += text->at < text->end && *text->at == '\n';
    return line;
}

location source_locate(const source *file, uint16_t index, const char *at) {
    location found = {1, 1, index, 1};
    span before = {source_body(file).at, at};
    for (uint32_t previous = 0; before.at < before.end;) {
        uint32_t character = take_character(&before);
        found.line += character == '\r' || (character == '\n' && previous != '\r');
        found.column = character == '\r' || character == '\n' ? 1 : found.column + 1;
        previous = character;
    }
    return found;
}

span find_line(line_finder *finder, const source *file, uint32_t line) {
    if (finder->file != file || finder->line > line) {
        *finder = (line_finder){file, source_body(file), 1};
    }
    for (; finder->line < line; finder->line++) {
        take_line(&finder->rest);
    }
    span rest = finder->rest;
    return take_line(&rest);
}
