from playwright.sync_api import expect


def test_under_the_norm_the_effect_follows_the_list_and_the_scan_does_not(visit):
    app = visit("glitch", rank="norm", view="effect")
    page, ranking = app.page, app.page.get_by_label("Rank by")
    expect(app.finding).to_contain_text("its top 50 by norm")
    for table in (app.figures, page.get_by_test_id("candidates")):
        expect(table.locator("[data-token]").first).to_have_attribute("data-token", "379")

    page.get_by_role("button", name="Scan a prompt").click()
    page.get_by_label("Text", exact=True).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Sit on it in RandomRedditor")
    expect(app.figures.locator(".tv-suspect")).to_have_text([" RandomRedditor"])
    expect(ranking).to_have_value("indicator")
    expect(ranking).to_be_disabled()

    page.get_by_role("button", name="Effect").click()
    expect(ranking).to_have_value("norm")
