from tests.web.conftest import Planner


def test_the_page_says_why_a_required_van_stays_at_home(app):
    planner = Planner(app()).load(vehicles="Name,Capacity,Required\nAnn,20,\nBo,0.5,yes\n")
    (fault,) = planner.plan()["broken"]
    assert fault["message"] == "Bo is required, and stays at home: each stop is too heavy for it"
    assert len(planner.routes["Ann"]) == 5


def test_equal_days_follow_the_measure_and_survive_planning_again(app):
    planner = Planner(app()).load(vehicles="Name,Capacity,Required\nAnn,20,yes\nBo,20,yes\n")
    assert planner.plan()["balance"]["price"] is None
    planner.act("plan", steady=0.02, balance=0.9)
    planner.wait()
    first = planner.view["plan"]
    assert "evening out costs" in first["balance"]["price"]
    assert first["balance"]["price"] in planner.client.get(f"{planner.path}/plan.html").text
    assert (planner.plan()["balance"], planner.routes) == (first["balance"], first["routes"])
    planner.act("setting", key="balance_by", value="load")
    assert planner.view["plan"]["balance"]["price"] is None
    assert planner.plan()["balance"]["spread"].startswith("Load per vehicle: 6 to 7")
    assert planner.ask("plan", steady=0, balance="much").status_code == 400
