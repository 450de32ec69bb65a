"""Make this folder's pictures of the app, from the samples: python -m docs.images.make"""

import io
import tempfile
from pathlib import Path

from PIL import Image

from analytics.api import Workspace
from tests.ui import harness

WINDOW_WIDTH_PX = 1366
WIDTH_PX = 1100


def keep(page, name, height_px):
    page.set_viewport_size({"width": WINDOW_WIDTH_PX, "height": height_px})
    harness.settle(page)
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled")))
    picture.thumbnail((WIDTH_PX, WIDTH_PX), Image.Resampling.LANCZOS)
    picture.save(Path(__file__).with_name(f"{name}.webp"), quality=82)


def photograph(page, url, road, shop):
    harness.visit(page, f"{url}/setup?run={road.id}")
    harness.choose_tool(page, "Distances")
    page.locator("img.above[src]").wait_for()
    keep(page, "setup", 770)

    harness.visit(page, f"{url}/results?run={road.id}")
    keep(page, "results", 935)

    fastest = max(road.report("violations").records(), key=lambda row: row["speed_kmh"] or 0)
    harness.visit(page, f"{url}/evidence?run={road.id}&track={fastest['track_id']}")
    harness.wait_for_playing(page)
    harness.press(page, "Pause")
    page.locator("video").evaluate("""video => new Promise(done => {
        video.onseeked = done;
        video.currentTime = video.duration / 3;
    })""")
    keep(page, "evidence", 900)

    harness.visit(page, f"{url}/results?run={shop.id}&topic=Heatmap")
    keep(page, "heatmap", 1080)


def main():
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "app.db")) as workspace:
        road, shop = (
            workspace.analyze(sample.video, scene=sample.scene_file, name=sample.title)
            for sample in workspace.samples()
        )
        with harness.running_app(Path(folder, "app.db")) as app, harness.chromium() as browser:
            photograph(harness.new_page(browser), app.url, road, shop)


if __name__ == "__main__":
    main()
