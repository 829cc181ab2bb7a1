"""Draws docs/images/scaling.svg from the table of capacities in docs/performance.md."""
import math
import pathlib

DOCS = pathlib.Path(__file__).resolve().parents[2] / "docs"
WIDTH, LEFT, RIGHT, TOP, BOTTOM = 420, 56, 396, 44, 250
SERIES = [("poolc", "#1f5fbf"), ("boost::pool, unchecked", "#c7761b")]


def read_table() -> list[list[float]]:
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    lines = page[page.index("| Capacity | Churn: poolc"):].split("\n\n")[0].splitlines()[2:]
    return [[float(cell.replace(",", "")) for cell in line.strip("| ").split("|")]
            for line in lines]


def text(x: float, y: float, label: object, extra: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {extra}>{label}</text>'


def panel(title: str, rows: list[list[float]], first_column: int) -> str:
    def x_at(index: int) -> float:
        return LEFT + (RIGHT - LEFT) * index / (len(rows) - 1)

    def y_at(nanoseconds: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * math.log(nanoseconds) / math.log(300)

    parts = [text(LEFT, 24, title, 'font-weight="bold"'),
             text((LEFT + RIGHT) / 2, BOTTOM + 38, "capacity"),
             text(-(TOP + BOTTOM) / 2, 16, "nanoseconds",
                  'text-anchor="middle" transform="rotate(-90)"')]
    for tick in 1, 3, 10, 30, 100, 300:
        parts += [f'<path d="M{LEFT} {y_at(tick):.1f}H{RIGHT}" stroke="#e3e7ed"/>',
                  text(LEFT - 8, y_at(tick) + 4, tick, 'text-anchor="end"')]
    parts += [text(x_at(i), BOTTOM + 18, f"{row[0]:,.0f}") for i, row in enumerate(rows)]
    for offset, (name, colour) in enumerate(SERIES):
        points = " ".join(f"{x_at(i):.1f},{y_at(row[first_column + offset]):.1f}"
                          for i, row in enumerate(rows))
        parts += [f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  text(LEFT + 8, TOP + 16 + 15 * offset, name, f'fill="{colour}"')]
    return "\n".join(parts)


def main() -> None:
    rows = read_table()
    (DOCS / "images" / "scaling.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * WIDTH + 20}" height="300" '
        'font-family="sans-serif" font-size="12" fill="#1c2430">\n'
        '<rect width="100%" height="100%" fill="#fff"/>\n'
        f'{panel("Churn", rows, 1)}\n<g transform="translate({WIDTH})">\n'
        f'{panel("Evict, shuffled ages", rows, 3)}\n</g>\n</svg>\n', encoding="utf-8")


if __name__ == "__main__":
    main()
