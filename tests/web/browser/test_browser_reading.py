from pathlib import Path

import pytest
from playwright.sync_api import expect

import showcase

AXE = Path(__file__).parent / "node_modules/axe-core/axe.min.js"
IS_DRAWN = "() => [420, 500].some(y => document.elementFromPoint(800, y).closest('.row'))"
ELEMENTS = "document.querySelectorAll('*').length"


def file(page, path):
    return page.locator(f'.file[data-path="{path}"]')


@pytest.fixture
def ada(tmp_path):
    return showcase.build(tmp_path)[0]


def test_the_ways_of_looking_at_a_change(ada, serve, page):
    page.goto(serve(ada).address)
    page.get_by_label("Filter files").fill("ship")
    expect(page.locator(".file:visible")).to_have_count(1)
    shipping = file(page, "lib/shipping.py")
    expect(shipping.locator("mark")).to_have_text(["9", "12"])
    shipping.get_by_role("button", name="Show the previous 20 lines").click()
    expect(shipping).to_contain_text("to_norway")
    expect(shipping).not_to_contain_text("to_spain")
    page.get_by_label("Filter files").fill("")

    page.get_by_role("navigation", name="Files").get_by_text("poetry.lock").click()
    expect(file(page, "poetry.lock")).to_contain_text("Generated")
    expect(file(page, "poetry.lock").locator(".row")).to_have_count(0)
    page.get_by_role("navigation", name="Files").get_by_text("cart.py", exact=True).click()
    expect(file(page, "lib/cart.py")).to_be_in_viewport()
    page.go_back()
    expect(file(page, "poetry.lock")).to_be_in_viewport()

    page.keyboard.press("w")
    page.keyboard.press("t")
    expect(page.get_by_role("dialog", name="Then and now").locator("ins")).to_contain_text("else 0")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Copy the thread's link").first.click()
    page.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(page.get_by_text("returns 0 now")).to_be_in_viewport()

    for choice, count in (("Since your last look", 1), ("Replace coupons", 4), ("Compare", 1)):
        page.locator("#compare summary").click()
        page.locator("#compare .menu-list").get_by_text(choice).click()
        expect(page.get_by_role("link", name=f"Changes {count}")).to_be_visible()
    expect(page.locator("#compare summary")).to_have_text("Version 1 to 2")


def test_whitespace_can_be_ignored(change, serve, page):
    page.goto(serve(change.write("README.md", "#   Shop\n")).address)
    expect(file(page, "README.md").locator("ins")).to_have_count(1)
    page.get_by_label("Options").click()
    page.get_by_role("link", name="Ignore whitespace").click()
    expect(file(page, "README.md")).to_contain_text("Only whitespace has changed.")


def test_a_large_change_is_loaded_as_it_is_read(change, serve, page):
    for n in range(500):
        change.write(
            f"src/p{n // 20:02}/m{n:03}.py", "".join(f"a{i} = f({n}, '{i}')\n" for i in range(100))
        )
    change.write("src/zz.py", "".join(f"b{i} = g({i}, 'x')\n" for i in range(30_000)))
    page.goto(serve(change).address)
    for part in (0, 0.2, 0.21, 0.5, 0.7, 0.9, 0.7, 0.1):
        page.evaluate(f"scrollTo(0, document.body.scrollHeight * {part})")
        page.wait_for_function(IS_DRAWN)
        assert page.evaluate(ELEMENTS) < 20_000
    page.keyboard.press("g")
    for _ in range(6):
        page.keyboard.press("]")
    expect(file(page, "src/p00/m004.py").locator(".row:focus")).to_be_in_viewport()
    page.keyboard.press("k")
    page.keyboard.press("k")
    expect(page.locator(".row:focus")).to_contain_text("a99 = f(3, ")
    page.keyboard.press("/")
    page.keyboard.type("b29000 \n")
    expect(page.locator(".row:focus")).to_contain_text("b29000 =")
    expect(page.locator(".row:focus")).to_be_in_viewport()
    page.keyboard.press("Escape")
    page.reload()
    expect(page.locator(".row").filter(has_text="b29000 =")).to_be_in_viewport()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 1400), ("light", 390)])
def test_every_screen_is_accessible_and_fits(ada, serve, page, scheme, width):
    def check():
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [
            (v["id"], n["html"], n["failureSummary"]) for v in serious for n in v["nodes"]
        ] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    server = serve(ada)
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 3000})
    page.goto(server.origin)
    check()
    page.goto(server.address)
    page.get_by_role("button", name="Rendered").click()
    expect(page.locator(".document")).to_be_visible()
    file(page, "lib/cart.py").get_by_label("Comment on line 16").click()
    expect(page.locator(".composer")).to_be_visible()
    check()
    page.keyboard.press("Escape")
    for key in "?STo":
        page.keyboard.press(key)
        expect(page.get_by_role("dialog")).to_be_visible()
        check()
        page.keyboard.press("Escape")
    for name in ("Overview", "Inbox"):
        page.get_by_role("link", name=name).click()
        page.wait_for_load_state()
        check()
