"""The chart of docs/speed.md: bars on a logarithmic axis, left of 1 where Lockstep is faster."""
from html import escape
from math import log2

COLOURS = ["#2a7ab0", "#d9a45b"]
BAR, GAP, TOP, PER_DOUBLING = 7, 5, 62, 56


def draw(title: str, series: dict[str, dict[str, float]]) -> str:
    """Each series has a ratio for each name. The names go in the order of the first."""
    first = next(iter(series.values()))
    ratios = [ratio for each in series.values() for ratio in each.values()]
    low, high = min(-1, int(log2(min(ratios))) - 1), max(1, int(log2(max(ratios))) + 1)
    axis, pitch = 130 - low * PER_DOUBLING, BAR * len(series) + GAP
    width, height = max(480, axis + high * PER_DOUBLING + 30), TOP + pitch * len(first) + 10
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             'font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="white"/>',
             f'<text x="10" y="16">{escape(title)}</text>']
    for index, label in enumerate(series):
        parts.append(f'<rect x="{10 + index * 150}" y="25" width="10" height="10" '
                     f'fill="{COLOURS[index]}"/>'
                     f'<text x="{25 + index * 150}" y="34">{escape(label)}</text>')
    for power in range(low, high + 1):
        x, mark = axis + power * PER_DOUBLING, f"1/{2 ** -power}" if power < 0 else 2 ** power
        parts.append(f'<path d="M{x} {TOP - 4}V{height - 6}" stroke="#ddd"/>'
                     f'<text x="{x}" y="{TOP - 8}" text-anchor="middle">{mark}</text>')
    for row, name in enumerate(sorted(first, key=first.__getitem__)):
        y = TOP + row * pitch
        parts.append(f'<text x="120" y="{y + 11}" text-anchor="end">{escape(name)}</text>')
        for index, each in enumerate(series.values()):
            length = log2(each[name]) * PER_DOUBLING
            parts.append(f'<rect x="{axis + min(0, length):.1f}" y="{y + index * BAR}" '
                         f'width="{abs(length):.1f}" height="{BAR}" fill="{COLOURS[index]}"/>')
    return "\n".join([*parts, "</svg>\n"])
