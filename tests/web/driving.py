from playwright.sync_api import expect

MARKUP = '<img src=x onerror="alert(1)">'


def press(page, name):
    """Clicks a button, and waits for its work to end."""
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("[aria-busy]")).to_have_count(0)


def control(page, name):
    return page.get_by_label(name, exact=True)


def framed(page):
    return page.frame_locator("iframe")


def region(page, name):
    return page.get_by_role("region", name=name)
