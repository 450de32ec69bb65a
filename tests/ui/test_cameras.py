from playwright.sync_api import expect
from pypdf import PdfReader

from tests.cameras.sources import fill_shop
from tests.measures.studies import GATE, SIZE_PX, shop
from tests.ui import harness


def test_from_the_cameras_page_to_a_week(page, workspace, tmp_path):
    fill_shop(workspace, tmp_path)
    workspace.save_scene("kept", shop([GATE]), SIZE_PX)
    (tmp_path / "sales.csv").write_text("time\n2025-03-31 09:10\n")
    with harness.running_app(workspace.database.file) as app:
        harness.visit(page, f"{app.url}/cameras?view=Add+a+camera")
        page.get_by_label("Folder", exact=True).fill(str(tmp_path))
        page.get_by_label("Name", exact=True).fill("back")
        page.get_by_role("combobox", name="Time zone").fill("Europe/London")
        page.get_by_role("option", name="Europe/London").click()
        harness.select(page, "Scene", "kept")
        harness.press(page, "Add the camera")
        expect(page.get_by_text("back is added")).to_be_visible()

        harness.visit(page, f"{app.url}/cameras?view=Sites")
        page.locator("input[type=file]").set_input_files(tmp_path / "sales.csv")
        expect(page.get_by_text("sales.csv")).to_be_visible()
        page.wait_for_load_state("networkidle")
        harness.press(page, "Add the receipts")
        expect(page.get_by_text("of which 1 new")).to_be_visible()
        harness.press(page, "Open")
        expect(harness.headline(page, "Entries")).to_have_text("24")
        expect(page.get_by_text("door is silent")).to_be_visible()

        harness.visit(page, f"{app.url}/period?site=High+St&days=2025-03-24&days=2025-04-06")
        expect(harness.headline(page, "Entries")).to_have_text("42")
        page.get_by_role("tab", name="Occupancy").click()
        expect(page.get_by_role("combobox", name="Week")).to_be_visible()

        harness.visit(page, f"{app.url}/period?camera=door&topic=Export")
        with page.expect_download() as download:
            harness.press(page, "PDF")
        expect(page.get_by_role("button", name="MOT")).to_be_visible()
        assert "24 entries" in PdfReader(download.value.path()).pages[0].extract_text()

        harness.visit(page, f"{app.url}/cameras?view=Sites")
        harness.press(page, "Remove")
        harness.press(page, "Remove the site")
        expect(page.get_by_text("High St is removed")).to_be_visible()
    assert "Traceback" not in app.log.read_text()
