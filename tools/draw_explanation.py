"""Write docs/images/explanation.png: an explanation as a notebook shows it.

It needs Chromium, its driver and a Chinese font.
"""

import sys
import tempfile
from pathlib import Path

from browser import open_browser

from tagloom import Segmenter

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "explanation.png"
SHARP = {"width": 900, "height": 1200, "deviceScaleFactor": 2, "mobile": False}


def main() -> None:
    shown = Segmenter.pretrained().explain("商品和服务").to_html(top=2)
    browser = open_browser() or sys.exit("chromium and chromedriver must be on the PATH")
    with browser, tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        frame = f'<main lang="zh-Hans" style="width:fit-content;padding:12px">{shown}</main>'
        page.write_text(f'<!DOCTYPE html><meta charset="utf-8">{frame}', encoding="utf-8")
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", SHARP)
        browser.get(page.as_uri())
        browser.find_element("tag name", "main").screenshot(str(PICTURE))


if __name__ == "__main__":
    main()
