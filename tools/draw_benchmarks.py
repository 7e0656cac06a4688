"""Write docs/images/speed.svg from the README's table of `| job | peer | 2.5x | ... |` rows."""

import re
from html import escape
from pathlib import Path

ROOT = Path(__file__).parents[1]
CHART = ROOT / "docs" / "images" / "speed.svg"

_ROW = re.compile(r"^\| (.+?) \| (.+?) \| ([0-9.]+)x \|", re.MULTILINE)
_WIDTH, _TOP, _STEP, _BARS_FROM, _LONGEST_BAR = 760, 44, 44, 330, 370


def chart(readme: str) -> str:
    rows = _ROW.findall(readme.replace("`", ""))
    unit = _LONGEST_BAR / max(float(ratio) for _, _, ratio in rows)
    height = _TOP + _STEP * len(rows) + 6
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" role="img" '
        'font-family="system-ui,sans-serif" font-size="13" fill="#222">',
        f'<rect width="{_WIDTH}" height="{height}" rx="8" fill="#fff"/>',
        '<text x="16" y="26" font-size="15" font-weight="600">'
        "How many times as fast as the peer (grey)</text>",
    ]
    for number, (job, peer, ratio) in enumerate(rows):
        y, end, length = _TOP + _STEP * number, _BARS_FROM - 10, unit * float(ratio)
        shapes += [
            f'<text x="{end}" y="{y + 13}" text-anchor="end">{escape(job)}</text>',
            f'<text x="{end}" y="{y + 29}" text-anchor="end" fill="#777">{escape(peer)}</text>',
            f'<path d="M{_BARS_FROM} {y}h{length:.1f}v18h-{length:.1f}z" fill="#3b82c4"/>',
            f'<path d="M{_BARS_FROM} {y + 20}h{unit:.1f}v10h-{unit:.1f}z" fill="#bbb"/>',
            f'<text x="{end + length + 16:.1f}" y="{y + 14}" font-weight="600">{ratio}×</text>',
        ]
    return "\n".join([*shapes, "</svg>\n"])


if __name__ == "__main__":
    CHART.write_text(chart((ROOT / "README.md").read_text(encoding="utf-8")), encoding="utf-8")
