from playwright.sync_api import expect

from tests.browser.panel_page import PanelPage

ADDRESSES = [
    {"url": "http://192.0.2.7:8501/", "adapter": "Wi-Fi"},
    {"url": "http://198.51.100.1:8501/", "adapter": "VMware Network Adapter VMnet8"},
]


def test_the_host_picks_another_network(new_tab, server):
    app = new_tab(PanelPage)
    page = app.page
    page.route("**/_tokviz/room", lambda route: route.fulfill(json={"join": ADDRESSES}))
    app.follow(f"{server.url}/chunks")
    dialog = page.get_by_role("dialog", name="Join this page")
    app.click("QR code")
    expect(dialog.locator("strong")).to_contain_text("192.0.2.7:8501")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowDown")
    expect(dialog.locator("strong")).to_contain_text("198.51.100.1:8501")
    assert "http://198.51.100.1:8501/chunks" in dialog.get_by_role("img").get_attribute("alt")

    page.mouse.click(5, 400)
    expect(dialog).to_be_hidden()
    page.reload()
    app.click("QR code")
    expect(dialog.locator("strong")).to_contain_text("198.51.100.1:8501")
    # A label passes its click on only if no handler cancels it.
    dialog.locator("label").click(position={"x": 5, "y": 10})
    expect(dialog.get_by_label("Network")).to_be_focused()
