from playwright.sync_api import expect

from tests.ui import harness


def test_a_pixel_can_be_clicked_and_an_object_boxed(app, app_run, page):
    harness.visit(page, f"{app.url}/why?run={app_run.id}&subject=One pixel")
    harness.click_picture(page, (20, 20))
    expect(page.get_by_text("is background in this frame")).to_be_visible()

    page.get_by_label("Seconds", exact=True).fill("2")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Moment: 0:02")).to_be_visible()

    page.get_by_text("One object").click()
    expect(page.get_by_text("Drag a box around an object")).to_be_visible()
    harness.settle(page)
    harness.drag_on_picture(page, (20, 20), (80, 70))
    harness.settle(page)
    expect(page.get_by_text("object features in orange")).to_be_visible()
    expect(page.get_by_text("The 49 likelihood images")).to_be_visible()
