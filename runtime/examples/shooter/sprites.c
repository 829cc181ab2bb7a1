#include "sprites.h"

#include <string.h>

// The left half of each, up to the middle column. `+`, `#` and `-` are its colour in light, plain
// and shade, `=` is metal, `o` a lamp and `w` white.
static const struct {
    Colour colour;
    int half_width;
    const char *dots;
} sprites[] = {
    [ENEMY_L] = {0xB45CFF, 14,
                 "..ww......ww.."
                 "..==......==.."
                 ".-++-....-++-="
                 ".+##+...==++=="
                 "-+##+..=++++++"
                 "++##+===+#####"
                 "+###+=-=+##---"
                 "+#o#++++###-=="
                 "+#o########-=o"
                 "+###----###-oo"
                 "+###-===-##-oo"
                 "+##--=.=-##-=o"
                 "-##-==.=-###--"
                 "-##-=...--####"
                 ".#-=....=--###"
                 ".#-......=--#-"
                 ".==......==.--"
                 ".oo......==..="
                 ".........oo..."},
    [ENEMY_M] = {0xFF9A3C, 9,
                 "....ww..."
                 ".+..==..+"
                 ".+.-++-++"
                 "++-+###+#"
                 "+#+####--"
                 "+######-o"
                 "+#--###-o"
                 "+#-=-###-"
                 "-#-..--##"
                 ".#-...=-#"
                 ".==....--"
                 ".oo.....="},
    [ENEMY_S] = {0xFF4D6D, 6,
                 "+....w"
                 "++...="
                 "+#+.++"
                 "-##+#-"
                 ".-###o"
                 ".=-##o"
                 ".=.-##"
                 "....-#"
                 ".....-"},
    [ITEM_COIN] = {0xFFD23F, 4,
                   "..++"
                   ".+##"
                   "+##w"
                   "+##w"
                   "+##w"
                   "###w"
                   ".-##"
                   "..--"},
    [ITEM_POWER] = {0x4DFF9A, 5,
                    ".++++"
                    "+----"
                    "+---w"
                    "+--ww"
                    "+-www"
                    "+---w"
                    "#---w"
                    "#----"
                    ".####"},
    [ITEM_BOOM] = {0x5C9DFF, 5,
                   "....w"
                   "....="
                   "..+++"
                   ".+###"
                   "+###w"
                   "+##ww"
                   "####w"
                   ".-###"
                   "..---"},
    [BULLET_PLAYER_A] = {0x4DE1FF, 2,
                         ".w"
                         "+w"
                         "+w"
                         "#w"
                         "#+"
                         ".+"
                         ".#"
                         ".-"},
    [BULLET_PLAYER_B] = {0xB8FF5C, 3,
                         "..w"
                         ".+w"
                         "+ww"
                         "+ww"
                         "#+w"
                         "#++"
                         ".#+"
                         ".-#"
                         "..#"
                         "..-"},
    [BULLET_ENEMY_A] = {0xFF7A2F, 3,
                        "..#"
                        ".#+"
                        "#+w"
                        ".#+"
                        "..#"},
    [BULLET_ENEMY_B] = {0xFF5CE1, 4,
                        "..##"
                        ".#++"
                        "#+ww"
                        "#+ww"
                        "#+ww"
                        ".#++"
                        "..##"},
    [SPARK] = {0xFFC46B, 4,
               "...#"
               ".-.+"
               "..+w"
               "#+ww"
               "..+w"
               ".-.+"
               "...#"},
    [SCORCH] = {0xC98B6B, 4,
                ".-.-"
                "..-#"
                "--#="
                ".#=="
                "--#="
                "..-#"
                ".-.-"},
    [PLAYER] = {0x3FB8FF, 8,
                ".......w"
                ".......w"
                "......+w"
                "......+w"
                ".....+w="
                "..o..+=o"
                "..=..+=o"
                "..=.+#w="
                ".+#+##ww"
                ".+####+w"
                "+###-#+w"
                "+#--.-#+"
                "w-..==-#"
                "w...oo.="},
};

Colour colour_of(Kind kind) {
    return sprites[kind].colour;
}

static Colour paint(char dot, Colour colour) {
    switch (dot) {
    case '+':
        return blend(colour, WHITE, 0.45f);
    case '#':
        return colour;
    case '-':
        return blend(colour, 0x140828, 0.55f);
    case '=':
        return 0x4A5478;
    case 'o':
        return 0xFFF3A8;
    default:
        return WHITE;
    }
}

static int rows_of(Kind kind) {
    return (int)strlen(sprites[kind].dots) / sprites[kind].half_width;
}

void draw_sprite(Canvas *canvas, Kind kind, Vector at, int scale, float flash) {
    int half = sprites[kind].half_width, columns = 2 * half - 1, rows = rows_of(kind);
    int left = (int)at.x - columns * scale / 2, top = (int)at.y - rows * scale / 2;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            char dot =
                sprites[kind].dots[row * half + (column < half ? column : columns - 1 - column)];
            if (dot != '.') {
                Colour colour = blend(paint(dot, colour_of(kind)), WHITE, flash);
                canvas_fill(canvas, left + column * scale, top + row * scale, scale, scale, colour,
                            1);
            }
        }
    }
}

void draw_icon(Canvas *canvas, Kind kind, int x, int y) {
    draw_sprite(canvas, kind, (Vector){(float)x, (float)y}, rows_of(kind) > 14 ? 1 : 2, 0);
}
