"""The planner's jobs in a real browser. With WELLWORN_PROGRAMS=required, a missing one fails."""

import math
import os
import re

import pytest

import wellworn as ww
from benchmarks.browser import chromium, chromium_path, drag
from tests.web.conftest import ORDERS, SITES, VANS, Planner
from wellworn.plans import colours

if not chromium_path():
    if os.environ.get("WELLWORN_PROGRAMS") == "required":
        pytest.fail("there is no Chromium on the PATH, or no Playwright", pytrace=False)
    pytest.skip("there is no Chromium on the PATH, or no Playwright", allow_module_level=True)

from playwright.sync_api import expect

expect.set_options(timeout=20_000)

DROP = """([selector, name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    const event = new DragEvent("drop", { dataTransfer, bubbles: true });
    document.querySelector(selector).dispatchEvent(event);
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def server(serve):
    return serve("--tiles", "http://tiles.invalid/{z}/{x}/{y}.png")


@pytest.fixture
def outside():
    """What the page asked of any other server. None of it leaves the browser."""
    return []


@pytest.fixture
def page(browser, server, outside):
    context, errors = browser.new_context(viewport={"width": 1366, "height": 768}), []
    foreign = re.compile(f"^(?!{re.escape(server.url)})http")
    context.route(foreign, lambda route: (outside.append(route.request.url), route.abort()))
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
    page = context.new_page()
    page.goto(server.url)
    yield page
    context.close()
    assert not errors


@pytest.fixture
def planned(page, server):
    """Ann has the Farm, the Mill and the Inn in that order, and Bo the School and the Cafe."""
    planner = Planner(server.client()).load()
    planner.plan()
    for lane, route in {"Ann": ["Farm", "Mill", "Inn"], "Bo": ["School", "Cafe"]}.items():
        for place, stop in enumerate(route):
            planner.act("move", stop=stop, lane=lane, place=place)
            planner.act("pin", stop=stop, on=False)
    page.reload()
    expect_route(page, "Bo", "School", "Cafe")
    return page


def drop(page, selector, name, text):
    page.wait_for_selector(selector)
    page.evaluate(DROP, [selector, name, text])
    expect(page.locator("#sheets")).to_contain_text(name)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def lane(page, name):
    return page.locator(f'.lane[data-lane="{name}"]')


def block(page, stop):
    return page.locator(f'.stop[data-stop="{stop}"]')


def mark(page, stop):
    return page.locator(f'.mark[data-stop="{stop}"]')


def expect_route(page, name, *stops):
    blocks = lane(page, name).locator(".stop")
    expect(blocks).to_have_count(len(stops))
    for place, stop in enumerate(stops):
        expect(blocks.nth(place)).to_have_attribute("data-stop", stop)


def plan_again(page):
    press(page, "Plan the rest again")
    expect(page.locator("#toast")).to_contain_text("Planned again")


def test_sheets_are_dropped_in_corrected_once_and_planned(page):
    orders = "Customer,Crates,Rendezvous\nMill,3,9:00-10:00\nInn,11,\nCafe,2,\n"
    drop(page, "[data-role=sites]", "customers.csv", SITES)
    drop(page, "[data-role=vehicles]", "vans.csv", VANS)
    drop(page, "#welcome", "monday.csv", orders)
    expect(page.locator("#verdict")).to_contain_text("'Rendezvous' looks like a time")
    page.get_by_label("Use of Rendezvous").select_option(label="Time window")
    press(page, "Plan the day")
    expect(page.locator("#left-out")).to_contain_text("InnToo heavy: no vehicle holds 11")
    expect(block(page, "Mill")).to_have_attribute("title", re.compile("Window 09:00–10:00"))

    drop(page, "#map", "tuesday.csv", orders.replace("11", "1"))
    expect(page.locator("#verdict")).to_contain_text("3 orders from Depot, with 2 vehicles")


def test_the_example_loads_with_one_click_and_the_slider_prices_its_habits(page, outside):
    press(page, "Try an example")
    expect(page.locator(".mark")).to_have_count(40)
    expect(page.locator(".lane .break")).to_have_count(4)
    expect(page.locator("#changes")).to_contain_text("Not with the usual vehicle")
    page.get_by_label("Keep to habits").first.fill("0")
    expect(page.locator("#habits-cost")).to_contain_text("Habits cost nothing")
    page.get_by_label("Keep to habits").first.fill("10")
    expect(page.locator("#habits-cost")).to_contain_text(re.compile(r"cost [\d.]+% \([\d.]+\skm\)"))
    assert not outside


def test_a_long_search_shows_its_progress_and_is_stopped(page):
    press(page, "Try an example")
    expect(page.locator("#cost")).to_contain_text("km")
    press(page, "Sheets")
    page.get_by_label("Time to search").select_option("60")
    press(page, "Plan again")
    expect(page.locator("#progress")).to_contain_text("Best so far")
    press(page, "Stop, and keep the best so far")
    expect(page.locator("#progress")).to_be_hidden()
    expect(page.locator(".mark")).to_have_count(40)


def test_a_drag_shows_its_cost_and_broken_rule_and_is_undone(planned):
    page, cost = planned, planned.inner_text("#cost")
    drag(page, mark(page, "Farm"), mark(page, "School"))
    expect_route(page, "Bo", "School", "Farm", "Cafe")
    expect(page.locator("#toast")).to_have_text(re.compile(r"Moved Farm to Bo\+[\d.]+ km"))
    drag(page, block(page, "Mill"), lane(page, "Bo").locator(".head"))
    expect_route(page, "Bo", "School", "Mill", "Farm", "Cafe")
    expect(page.locator("#broken")).to_contain_text("Bo carries 12 of Crates and holds 10")
    drag(page, block(page, "Mill"), page.locator("#left-out"))
    expect(page.locator("#broken")).to_be_hidden()
    drag(page, page.locator("#left-out button"), lane(page, "Ann").locator(".home").first)
    expect_route(page, "Ann", "Mill", "Inn")
    for _ in range(4):
        press(page, "Undo")
    expect(page.locator("#cost")).to_have_text(cost)


def test_the_keyboard_moves_pins_and_locks_and_a_late_order_is_planned_round_that(planned):
    page = planned
    for key in "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "p", "l":
        page.keyboard.press(key)
    expect(block(page, "Farm")).to_have_class(re.compile("pinned"))
    expect(page.get_by_label("Unlock Ann")).to_be_visible()
    press(page, "Add an order")
    page.locator("#order").get_by_label("Customer").fill("Nowhere")
    page.keyboard.press("Enter")
    expect(page.locator("#order")).to_contain_text("it is not in sites.csv")
    page.locator("#order").get_by_label("Customer").fill("Lodge")
    page.locator("#order").get_by_label("Crates").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator("#left-out")).to_contain_text("Lodge")
    plan_again(page)
    expect_route(page, "Ann", "Mill", "Inn", "Farm")
    expect(lane(page, "Bo").locator("[data-stop=Lodge]")).to_be_visible()


def test_an_accepted_edit_survives_a_kill_and_is_in_tomorrows_plan(page, server):
    planner = Planner(server.client()).load()
    planner.plan()
    other = planner.other_lane("Inn")
    page.reload()
    block(page, "Inn").click()
    page.get_by_label("Vehicle", exact=True).select_option(other)
    expect(page.locator("#toast")).to_contain_text(f"Moved Inn to {other}")
    server.kill()
    press(page, "Accept the plan")
    press(page, "Accept")
    expect(page.locator("#offline")).to_be_visible()
    server.start()
    page.reload()
    press(page, "Accept the plan")
    press(page, "Accept")
    expect(page.locator("#accept")).to_contain_text("Accepted")
    press(page, "Download")
    with page.expect_download() as download:
        press(page, "Workbook")
    assert download.value.suggested_filename == "Plan for orders.xlsx"

    page.get_by_label("Keep to habits").first.fill("10")
    expect(page.locator("#toast")).to_contain_text("Planned again")
    drop(page, "#map", "tomorrow.csv", ORDERS + "Lodge,1\n")
    press(page, "Plan the day")
    expect(lane(page, other).locator("[data-stop=Inn]")).to_be_visible()
    page.get_by_text("Habits learned").click()
    expect(page.locator("#habits-today")).to_contain_text(f"A correction gave Inn to {other}")


def test_moves_are_accepted_one_by_one_then_found_and_dropped_under_learned(page, server):
    name = "<i>Inn"
    sheets = {"sites": SITES.replace("Inn", name), "orders": ORDERS.replace("Inn", name)}
    planner = Planner(server.client()).load(**sheets, vehicles=VANS.replace("10,", "20,"))
    planner.plan()
    other = planner.other_lane(name)
    for stop in name, "Mill":
        planner.act("move", stop=stop, lane=other)
    page.reload()
    press(page, "Accept the plan")
    expect(page.get_by_label(f"How long for {name}")).to_have_value("")
    page.get_by_label("How long for Mill").select_option(label="Today only")
    press(page, "Accept")
    expect(page.locator("#toast")).to_contain_text("now corrections")
    press(page, "Accepted ✓")
    expect(page.get_by_label("How long for Mill")).to_have_value("Mill")
    press(page, "Not yet")

    press(page, "Learned")
    listed, lasting = page.locator("#corrections b"), f"{name} goes with {other}"
    once = f"Mill goes with {other}, for one day only"
    expect(listed).to_have_count(2)
    page.get_by_label("Search the corrections").fill("mill")
    expect(listed).to_have_text([once])
    press(page, f"Drop: {once}")
    expect(listed).to_have_count(0)
    page.get_by_label("Search the corrections").fill("")
    expect(listed).to_have_text([lasting])
    expect(page.locator("#habits")).to_contain_text("Days like orders")

    drop(page, "#learned", "tomorrow.csv", sheets["orders"])
    drop(page, "[data-role=vehicles]", "others.csv", VANS.replace(other, "Cy"))
    press(page, "Plan the day")
    expect(page.locator("#unkept")).to_contain_text(f"1 correction not kept today{lasting}")
    page.locator("#unkept button").click()
    expect(page.locator("#chosen h2")).to_have_text(name)


def test_a_correction_that_the_command_dropped_is_offered_for_today_only(page, server, tmp_path):
    planner = Planner(server.client()).load()
    planner.plan()
    planner.act("move", stop="Inn", lane=planner.other_lane("Inn"))
    planner.act("accept")
    (path,) = tmp_path.rglob("*.db")
    with ww.Memory(path) as memory:
        memory.forget(correction=memory.corrections()[0].id)
    page.reload()
    press(page, "Accepted ✓")
    expect(page.get_by_label("How long for Inn")).to_have_value("Inn")
    expect(page.locator("#offers")).to_contain_text("You have dropped or replaced this correction")


def test_the_price_of_planning_again_tells_of_the_orders_that_it_adds(page, server):
    planner = Planner(server.client()).load()
    planner.plan()
    count = len(planner.routes["Bo"])
    planner.upload("vehicles", VANS.replace("Bo", "Cy"))
    page.reload()
    plan_again(page)
    expect(page.locator("#toast")).to_contain_text(f"km, to serve {count} more order")


def test_a_tab_that_is_out_of_date_says_so_and_catches_up(planned, server):
    planned.route(
        "**/status?", lambda route: route.fulfill(json={"revision": seen, "search": None})
    )
    other = Planner(server.client())
    seen = other.view["revision"]
    other.act("take out", stop="Inn")
    press(planned, "Lock Ann")
    expect(planned.locator("#toast")).to_contain_text("changed in another tab")
    expect_route(planned, "Ann", "Farm", "Mill")


def test_street_tiles_are_asked_for_only_after_consent(planned, outside):
    press(planned, "Street map")
    press(planned, "Not now")
    expect(planned.locator("#tiles img")).to_have_count(0)
    assert not outside
    press(planned, "Street map")
    with planned.expect_event("requestfailed"):
        press(planned, "Show streets")
    z, x, y = map(int, re.findall(r"\d+", outside[0]))
    assert (x / 2**z, y / 2**z) == pytest.approx((0.514, 0.33), abs=0.003)


def test_markup_in_any_name_stays_text(page):
    name = "<img src=x onerror=alert(1)>"
    drop(page, "[data-role=vehicles]", "vans.csv", f"Name\n{name}\n__proto__\n")
    drop(
        page,
        "#welcome",
        f"{name}.csv",
        f"Name,Lat,Lon,{name}\nDepot,52,5,\n{name},52.1,5,{name * 2}\n",
    )
    press(page, "Plan the day")
    page.locator(".mark").click()
    expect(page.locator("#chosen h2")).to_have_text(name)
    expect(page.locator(".head b").first).to_have_text(name)
    expect(page.locator("main img")).to_have_count(0)


def test_routes_follow_the_streets(page, server, osrm):
    server.kill()
    server.flags = "--roads", osrm.url
    server.start()
    page.reload()
    drop(page, "#welcome", "day.csv", "Name,Lat,Lon\nDepot,52,5\nInn,52.2,5.1\n")
    press(page, "Plan the day")
    expect(page.locator("#cost")).to_have_text("60 km")
    corners = re.compile(r"^(\S+ ){5}\S+$")
    expect(page.locator(".route").first).to_have_attribute("points", corners)


def test_a_schedule_is_edited_on_its_gantt_chart_and_accepted(page):
    page.get_by_role("link", name="Production").click()
    expect(page.locator("#welcome")).to_contain_text("jobs")
    press(page, "Try an example")
    expect(page.locator(".lane .stop")).to_have_count(27)
    expect(page.locator("#map")).to_be_hidden()
    expect(page.locator("#families")).to_contain_text("black")
    page.get_by_label("Keep to habits").first.fill("10")
    price = page.locator("#habits-cost")
    expect(price).to_contain_text(re.compile(r"Habits cost \d+\smin of changeovers"))
    last = lane(page, "Line 1").locator(".stop").last
    job = last.get_attribute("data-stop")
    drag(page, last, lane(page, "Line 3").locator(".setup").first)
    expect(page.locator("#toast")).to_have_text(re.compile(rf"Moved {job} to Line 3\+\d+ min late"))
    expect(lane(page, "Line 3").locator(".late").first).to_be_visible()
    expect(price).to_contain_text(re.compile(r"Habits and your changes cost \d+\smin late"))
    plan_again(page)
    expect(lane(page, "Line 3")).to_contain_text(job)
    press(page, "Accept the plan")
    page.get_by_label("jobs go to Line 3 too").check()
    press(page, "Accept")
    expect(page.locator("#accept")).to_contain_text("Accepted")
    press(page, "Next day")
    expect(page.locator("#title")).to_have_text("Tuesday")
    page.get_by_text("Habits learned").click()
    expect(page.locator("#habits-today")).to_contain_text(re.compile(r"gave \w+ to Line 3"))


def test_an_interrupted_job_is_drawn_as_what_was_made_and_its_rest(page, server):
    planner = Planner(server.client(), "production")
    planner.upload("lines", "Line,Hours\nNorth,6:00-14:00\n")
    planner.upload("orders", "Job,Duration (min),Due\nA,90,8:00\n")
    planner.plan()
    planner.act("report", event="stopped", subject="North", time="6:30")
    page.get_by_role("link", name="Production").click()
    expect(page.locator(".lane .part")).to_have_attribute(
        "title", "A · 06:00, interrupted at 06:30"
    )
    expect(block(page, "A")).to_have_text("Rest of A")


def test_times_are_shown_by_the_clock_of_the_plans_zone(page):
    day = {"clock": True, "first_day": "2027-03-28"}
    day["zone"] = {"name": "Europe/Berlin", "midnight": "2027-03-28T00:00:00+01:00"}
    script = """async (day) => {
        const main = document.querySelector("script[type=module]").src;
        const { timeText } = await import(new URL("words.js", main));
        return [60, 240, 1380].map((time) => timeText(time, day));
    }"""
    assert page.evaluate(script, day) == ["Sun 28 01:00", "Sun 28 05:00", "Mon 29 00:00"]


def test_the_arrow_keys_pass_through_uses_and_take_none_away(page):
    drop(page, "#welcome", "day.csv", "Acct,N,E,Pref\nDepot,52.4,-1.3,\nAsh,52.5,-1.3,8:00-9:00\n")
    for title, use in {"Acct": "name", "N": "lat", "E": "lon"}.items():
        page.get_by_label(f"Use of {title}", exact=True).select_option(use)
        expect(page.locator(".column.used")).to_contain_text([title])
    choice = page.get_by_label("Use of Pref")
    choice.focus()
    for use in choice.locator("option").evaluate_all("all => all.map((own) => own.value)")[1:]:
        with page.expect_response(lambda response: response.request.method == "POST"):
            page.keyboard.press("ArrowDown")
        expect(choice.locator("option[selected=true]")).to_have_attribute("value", use)
        if use == "window":
            break
    expect(page.get_by_label("Use of Acct")).to_have_value("name")
    expect(page.get_by_role("button", name="Plan the day")).to_be_enabled()


def test_the_row_of_titles_is_chosen_and_an_unknown_customer_is_listed(page):
    drop(page, '[data-role="sites"]', "sites.csv", SITES)
    drop(page, "#welcome", "day.csv", "Customer,Crates\nKunde,Menge\nMill,3\nInn,1\nLodje,1\n")
    page.get_by_label("Row of titles: Orders").select_option("2")
    expect(page.locator('[data-role="orders"] th b')).to_have_text(["Kunde", "Menge"])
    expect(page.locator("#verdict")).to_contain_text("did you mean 'Lodge'?")
    press(page, "Plan the day")
    expect(page.locator("#left-out")).to_contain_text("Lodje")


def test_a_move_from_the_list_of_vehicles_leaves_the_keys_to_the_page(planned):
    block(planned, "Inn").click()
    planned.locator("#chosen select").focus()
    planned.locator("#chosen select").select_option("Bo")
    expect(lane(planned, "Bo").locator(".stop")).to_have_count(3)
    planned.keyboard.press("l")
    expect(lane(planned, "Bo")).to_have_class(re.compile("locked"))


def long_round(page, *more):
    """One van with 14 short stops on a ring, and any more rows."""
    rows = [f"S{n},{52 + math.sin(n / 2.3) / 9},{5 + math.cos(n / 2.3) / 6},2" for n in range(14)]
    orders = "\n".join(["Name,Lat,Lon,Service (min)", "Depot,52,5,0", *rows, *more])
    drop(page, "[data-role=vehicles]", "vans.csv", "Name,Hours\nAnn,6:00-18:00\n")
    drop(page, "#welcome", "orders.csv", orders)
    press(page, "Plan the day")
    expect(lane(page, "Ann").locator(".stop")).to_have_count(14)


def test_a_far_order_that_is_left_out_does_not_shrink_the_map(page):
    long_round(page, "Far,12,40,2")
    expect(page.locator("#left-out")).to_contain_text("Far")
    route, whole = (page.locator(own).bounding_box() for own in (".route", "#map"))
    assert route["height"] > whole["height"] / 2


def test_stop_numbers_of_two_digits_are_shown_whole(page):
    long_round(page)
    is_whole = "(own) => own.scrollWidth <= own.clientWidth && own.scrollHeight <= own.clientHeight"
    assert page.locator(".stop span", has_text="12").evaluate(is_whole)


def test_a_phone_shows_the_timeline(planned):
    planned.set_viewport_size({"width": 390, "height": 800})
    expect(block(planned, "Farm")).to_be_in_viewport()
    assert planned.locator("#timeline").bounding_box()["width"] == 390
    assert planned.evaluate("document.documentElement.scrollWidth") == 390


def test_one_driver_is_printed_alone_in_the_colour_of_the_desk(planned, tmp_path):
    on_desk = lane(planned, "Bo").locator(".head")
    colour = on_desk.evaluate("(own) => getComputedStyle(own).borderLeftColor")
    vans = [ww.Vehicle(name=name) for name in ("Ann", "Bo", "Cy")]
    fleet = ww.Fleet(latlon=[(52, 5), (52.1, 5), (52, 5.1)], vehicles=vans)
    fleet.result_of({"Bo": [1], "Cy": [2]}).write(tmp_path / "plan.html")
    page = planned.context.new_page()
    page.goto((tmp_path / "plan.html").as_uri())
    page.evaluate("() => { window.print = () => {}; }")
    sheet = page.locator('section[data-lane="Bo"]')
    expect(sheet.locator(".swatch")).to_have_css("border-left-color", colour)
    sheet.get_by_role("button", name="Print").click()
    page.emulate_media(media="print")
    expect(sheet).to_be_visible()
    expect(page.locator("section:visible, figure:visible, .summary:visible")).to_have_count(1)


def test_print_has_all_the_colours_of_the_desk(page):
    shown = """async () => {
        const main = document.querySelector("script[src]").src;
        const { colour } = await import(new URL("words.js", main));
        const pen = document.createElement("canvas").getContext("2d");
        return Array.from({ length: 30 }, (_, n) => ((pen.fillStyle = colour(n)), pen.fillStyle));
    }"""
    assert page.evaluate(shown) == list(map(colours.colour, range(30)))


def test_a_day_that_goes_wrong(planned):
    page = planned
    page.fill("#now", "7:15")
    page.press("#now", "Enter")
    page.click('.stop[data-stop="Mill"]')
    expect(page.locator("#state")).to_have_text("On board of Ann")
    page.get_by_role("button", name="Failed…").click()
    page.fill("#report [name=time]", "7:05")
    page.get_by_role("button", name="Record").click()
    expect(page.locator("#report .problem")).to_contain_text("07:05")
    page.fill("#report [name=time]", "7:30")
    page.get_by_role("button", name="Record").click()
    expect(page.locator("#state")).to_have_text("Failed and still on board of Ann")
    expect(page.locator("#happened")).to_contain_text("07:30Ann could not deliver Mill")

    page.click("#report-lane")
    page.select_option("#report [name=event]", label="Broke down")
    page.get_by_role("button", name="Record").click()
    expect(page.locator("#left-out")).to_contain_text("stranded on Ann")
    page.click("#add")
    page.fill("[data-title=Customer]", "Farm")
    page.fill("[data-title=Crates]", "1")
    page.click("#order .primary")
    expect(page.locator("#state")).to_have_text("At the depot")
    page.click('#map [data-stop="Farm #2"]')
    page.locator("#chosen").get_by_role("button", name="Farm", exact=True).click()
    expect(page.locator("#state")).to_have_text("Delivered by Ann")


def test_a_week_has_a_tab_for_each_day_and_takes_a_stop_to_another(page):
    orders = "Customer,Crates,Days\nMill,3,Mon\nInn,1,Mon-Tue\nCafe,3,Tue\nFarm,3,Wed\n"
    drop(page, "[data-role=sites]", "customers.csv", SITES)
    drop(page, "[data-role=vehicles]", "vans.csv", VANS)
    drop(page, "#welcome", "week.csv", orders)
    expect(page.locator("#verdict")).to_contain_text("4 orders from Depot, on 3 days")
    press(page, "Plan the week")
    tabs = page.locator("#days button")
    expect(tabs).to_have_text(["Mon2 orders", "Tue1 order", "Wed1 order"])
    expect(page.locator("#lanes .stop")).to_have_count(2)

    drag(page, block(page, "Inn"), tabs.nth(1))
    expect(tabs).to_have_text(["Mon1 order", "Tue2 orders", "Wed1 order"])
    press(page, "Accept the plan")
    expect(page.locator("#offers")).to_contain_text("InnMon → Tue")
    page.locator("#ask-accept .primary").click()
    expect(page.locator("#accept")).to_have_text("Accepted ✓")

    tabs.nth(1).click()
    expect(mark(page, "Inn")).to_be_visible()
    page.locator("#now").fill("6:00")
    page.locator("#now").press("Enter")
    expect(tabs.first).to_have_text("Mon1 order · over")
    page.reload()
    expect(tabs.nth(1)).to_have_attribute("aria-current", "true")
    expect(page.locator("#now")).to_have_value("Tue 6:00")
    drag(page, block(page, "Inn"), tabs.first)
    plan_again(page)
    expect(tabs).to_have_text(["Mon1 order · over", "Tue2 orders", "Wed1 order"])


def test_the_slider_evens_the_days_out_and_shows_the_price(page, server):
    vans = "Name,Capacity,Required\nAnn,20,yes\nBo,20,yes\n"
    circle = [(52 + math.sin(n / 2) / 10, 5 + math.cos(n / 2) / 6) for n in range(12)]
    sites = "Customer,Lat,Lon\nDepot,52,5\n"
    sites += "".join(f"C{n},{lat},{lon}\n" for n, (lat, lon) in enumerate(circle))
    orders = "Customer,Crates\n" + "".join(f"C{n},1\n" for n in range(12))
    planner = Planner(server.client()).load(sites=sites, vehicles=vans, orders=orders)
    planner.plan()
    page.reload()
    note = page.locator("#balance-cost")
    expect(note).to_have_text(re.compile(r"^Hours per vehicle: [^I]*$"))
    before = note.inner_text().removeprefix("Hours per vehicle: ").removesuffix(".")
    page.locator("#balance").fill("10")
    expect(note).to_contain_text(f"It was {before}, and evening out costs")
    page.reload()
    expect(page.locator("#balance-share")).to_have_text("for up to 10% more")
    expect(note).to_contain_text("evening out costs")
    planner.look()
    planner.act("move", stop="C3", lane=planner.other_lane("C3"), place=0)
    page.reload()
    expect(note).to_contain_text("Plan again to see what equal days cost.")


def test_choosing_an_operation_marks_its_job(page, server):
    planner = Planner(server.client(), "production")
    planner.upload("lines", "Line,Hours,Down\nMixer,6:00-14:00,\nFiller,6:00-14:00,6:00-6:45\n")
    steps = ("A,1,Mixer,30,1", "A,2,Filler,20,1", "B,1,Mixer,30,1", "B,2,Filler,20,")
    planner.act("setting", key="resources", value="crew=1")
    planner.upload("orders", "\n".join(["Job,Step,Line,Duration (min),Crew", *steps]))
    planner.plan()
    page.get_by_role("link", name="Production").click()
    page.locator('.lane [data-stop="A/2"]').click()
    expect(page.locator(".stop.linked")).to_have_count(2)
    expect(page.locator(".lane .down")).to_have_count(1)
    expect(page.locator(".resource")).to_contain_text("crew")


def test_the_axis_of_a_long_plan_counts_whole_days(page, server):
    planner = Planner(server.client(), "production")
    planner.upload("orders", "Job,Duration (h),Due\nA,230,2027-03-20\n")
    planner.act("setting", key="now", value="2027-03-01 6:00")
    planner.plan()
    page.get_by_role("link", name="Production").click()
    expect(page.locator("#axis span")).to_have_text([re.compile("00:00$")] * 5)


def test_a_factory_counts_jobs_and_hours_and_pauses_overnight(page, server):
    planner = Planner(server.client(), "production")
    planner.upload("lines", "Line,Hours,First\nMixer,6:00-14:00,white\nFiller,6:00-14:00,red\n")
    planner.upload("matrix", "min,red,white\nred,0,60\nwhite,60,0\n")
    steps = "Product,Step,Line,Duration (min)\nred,mix,Mixer,480\nred,fill,Filler,20\n"
    planner.upload("routings", steps)
    planner.act("setting", key="now", value="2027-03-01 13:30")
    planner.act("setting", key="pausable", value="yes")
    planner.upload("orders", "Job,Product,Due\nA,red,2027-03-01\n")
    planner.plan()
    page.get_by_role("link", name="Production").click()
    expect(page.locator("#cost")).to_have_text("30 h 50 min late")
    expect(page.locator("#figures")).to_contain_text("1 job in 2 operations")
    for selector, count in {".lane .setup": 2, ".lane .paused": 1, "#links g": 1}.items():
        expect(page.locator(selector)).to_have_count(count)
    page.locator('.lane [data-stop="A/fill"]').click()
    expect(page.locator("#links .linked")).to_have_count(1)
    page.get_by_role("button", name="Leave out").click()
    expect(page.locator("#toast")).to_contain_text("−30 h 50 min late")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#toast")).to_contain_text("min late, to serve 1 more operation")


def test_no_stop_lies_under_the_maps_buttons(page, server):
    """The day fills the map's height, and the Lodge is at its top right."""
    page.set_viewport_size({"width": 1440, "height": 950})
    sites = "Customer,X,Y\nDepot,0,0\nLodge,120,100\n"
    Planner(server.client()).load(sites=sites, orders="Customer,Crates\nLodge,1\n").plan()
    page.reload()
    stop = page.locator('#map .mark[data-stop="Lodge"]').bounding_box()
    buttons = page.locator("#map .tools").bounding_box()
    assert stop["x"] > buttons["x"] and stop["y"] > buttons["y"] + buttons["height"]
