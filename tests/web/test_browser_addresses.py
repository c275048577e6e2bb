"""From an empty folder, a sheet of addresses and a map file to the drivers' sheets."""

import pytest

from tests.addresses import valley
from tests.web.conftest import VANS
from tests.web.test_browser import (  # noqa: F401
    block,
    browser,
    drop,
    expect,
    outside,
    page,
    plan_again,
    press,
)


@pytest.fixture
def server(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("WELLWORN_CACHE", str(tmp_path / "cache"))
    return serve("--addresses", valley.write(tmp_path / "valley.osm.pbf"))


def test_a_suggestion_is_picked_and_a_pin_dropped_once(page, outside):  # noqa: F811
    drop(page, "#welcome", "monday.csv", valley.MONDAY)
    drop(page, '[data-role="vehicles"]', "vans.csv", VANS)
    expect(page.locator("#addresses")).to_contain_text("5 of 7 have a place")
    press(page, "Place: Kiosk")
    page.get_by_role("radio", name="High Street 3, Birkdale").check()
    press(page, "Use this place")
    expect(page.locator("#addresses")).to_contain_text("You chose High Street 3, Birkdale")

    press(page, "Plan the day")
    page.locator("#left-out button", has_text="Farm").click()
    expect(page.locator("#keep-place")).to_be_disabled()
    page.get_by_label("Address to look up").fill("9 Station Road")
    press(page, "Look up")
    expect(page.locator("#place .ground")).to_contain_text("Station Road")
    page.locator("#place-map svg").click(position={"x": 100, "y": 200})
    press(page, "Use this place")
    expect(page.locator("#toast")).to_contain_text("Placed Farm")
    plan_again(page)
    expect(block(page, "Farm")).to_be_visible()
    press(page, "Download")
    with page.expect_download() as download:
        press(page, "Pages to print")
    assert "Windy Ridge, Ashby (placed by hand)" in download.value.path().read_text("utf-8")

    press(page, "Sheets")
    drop(page, '[data-role="orders"]', "tuesday.csv", valley.MONDAY.replace(",4", ",5"))
    page.reload()
    expect(page.locator("#addresses")).to_contain_text("7 of 7 have a place")
    assert not outside


def test_each_order_of_a_week_is_placed_by_itself(page):  # noqa: F811
    week = """Order,Customer,Address,Crates,Day
,Depot,1 Station Road,,
11,Bakery,3 High St Ashby,1,Mon
12,Bakery,Top Field,2,Mon
13,Bakery,Low Field,2,Tue
"""
    drop(page, "#welcome", "week.csv", week)
    drop(page, '[data-role="vehicles"]', "vans.csv", VANS)
    press(page, "Plan the week")
    page.locator("#left-out button", has_text="Bakery · 13").click()
    expect(page.get_by_label("Address to look up")).to_have_value("Low Field")
    page.locator("#place-map svg").click(position={"x": 100, "y": 200})
    press(page, "Use this place")
    expect(page.locator("#left-out")).to_contain_text("Bakery (Low Field) · 13")
    expect(page.locator("#left-out")).to_contain_text("Top Field")
