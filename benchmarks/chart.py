"""Draws the README's bar chart."""

from jobs import OURS

LEFT, BAR_SPACE, ROW = 130, 400, 28


def write_chart(speeds, path):
    rows = []
    for index, (name, speed) in enumerate(sorted(speeds.items(), key=lambda pair: -pair[1])):
        top, width = 40 + ROW * index, max(BAR_SPACE * speed / max(speeds.values()), 1)
        colour = "#1a7f64" if name == OURS else "#9aa4ad"
        rows += [
            f'<text x="{LEFT - 8}" y="{top + 14}" text-anchor="end">{name}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{width:.0f}" height="20" fill="{colour}"/>',
            f'<text x="{LEFT + width + 8:.0f}" y="{top + 14}">{speed:,.0f}</text>',
        ]
    size = f'width="{LEFT + BAR_SPACE + 70}" height="{48 + ROW * len(speeds)}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        f'<rect {size} fill="white"/>',
        '<text x="12" y="24" font-weight="bold">HTML to plain text, MB per CPU second</text>',
        *rows,
        "</svg>\n",
    ]
    path.write_text("\n".join(lines))
