import math
from datetime import date
from statistics import NormalDist

import pytest

from signaldesk.office.deciding import strategy
from signaldesk.office.deciding.simulation import Spread, simulate
from signaldesk.office.deciding.tactics import Step, staff
from signaldesk.office.language.dates import add_workdays
from signaldesk.office.work import states
from signaldesk.office.world.models import Charter, Member, Project, Task
from signaldesk.office.world.snapshot import World

FRIDAY = date(2026, 3, 6)
EXACT = Spread(0, 0)
A, B = (
    Member(name="a", skills=["React"], hourly_cost=100),
    Member(name="b", skills=["后端"], weekly_hours=20, hourly_cost=200),
)


def step(hours, assignee="a", after=(), skill=None):
    return Step(title="t", skill=skill, hours=hours, assignee=assignee, after=list(after))


def forecast(*steps, tasks=(), days=None, spread=EXACT):
    return simulate(World(members=[A, B], tasks=tasks), steps, FRIDAY, days and add_workdays(FRIDAY, days), spread)


@pytest.mark.parametrize(
    ("steps", "days"),
    [
        ([step(40)], 5),
        ([step(40, "b")], 10),  # half time
        ([step(16), step(16)], 4),  # one person, one task at a time
        ([step(16), step(16, "b")], 4),  # side by side
        ([step(16), step(16, "b", after=[0])], 6),
        ([step(8), step(24, "b"), step(8, after=[0, 1])], 7),  # the longer branch decides
    ],
)
def test_exact_estimates_give_the_critical_path(steps, days):
    found = forecast(*steps)
    assert (found.p50_days, found.p80_days, found.p50_date) == (days, days, add_workdays(FRIDAY, days))
    assert [forecast(*steps, days=allowed).on_time for allowed in (days, days - 1)] == [1, 0]


def test_what_a_member_already_has_comes_first_and_overloads():
    def task(hours, **more):
        return Task(title="t", assignee="a", estimate_hours=hours, **more)

    tasks = [task(24), task(99, status="done"), task(32, due_date=add_workdays(FRIDAY, 20))]
    found = forecast(step(16), step(8, "b"), tasks=tasks, days=5)
    assert (found.p50_days, found.cost) == (6, 3200)
    assert [(o.member, o.hours, o.capacity) for o in found.overloaded] == [("a", 48, 40)]


def test_one_task_follows_its_log_normal():
    sigma, found = math.hypot(0.3, 0.2), forecast(step(800), days=120, spread=Spread())
    assert found.p50_days == pytest.approx(100, rel=0.02)
    assert found.p80_days == pytest.approx(100 * math.exp(sigma * NormalDist().inv_cdf(0.8)), rel=0.02)
    assert found.on_time == pytest.approx(NormalDist().cdf(math.log(1.2) / sigma), abs=0.02)
    assert found == forecast(step(800), days=120, spread=Spread())


def test_two_even_chances_side_by_side_make_a_quarter():
    assert forecast(step(80), step(40, "b"), days=10, spread=Spread(0.3, 0)).on_time == pytest.approx(0.25, abs=0.02)


def test_staffing_is_by_skill_and_then_by_who_is_free():
    c = Member(name="c", skills=["前端"])
    steps = [step(8, None, skill=skill) for skill in ("frontend", "frontend", "Java", "法务")]

    def names(*tasks, **options):
        return [s.assignee for s in staff(World(members=[A, B, c], tasks=tasks), steps, FRIDAY, None, **options)]

    assert names() == ["c", "a", "b", None]
    assert names(Task(title="t", assignee="c", estimate_hours=40)) == names(avoid=["c"]) == ["a", "a", "b", None]


def test_strategy():
    charter = Charter(goals=["提升会员留存", "降低客服成本"], exclusions=["不做区块链和游戏相关项目"])
    world = World(charter=charter, projects=[Project(name="客服工单系统"), Project(name="官网改版", status="done")])

    def assess(name):
        return strategy.assess(world, name, "", FRIDAY, None, None)

    assert (assess("会员留存计划").fit, assess("会员商城").fit, assess("机房搬迁").fit) == (1, 0.5, 0)
    assert assess("小游戏平台").exclusion and not assess("相关推荐").exclusion
    assert (assess("客服工单改版").overlap, assess("排班系统").overlap, assess("官网改版").overlap) == (1, 0, 0)


def test_nothing_is_executed_unplanned_or_twice():
    for path in (
        ["received", "executing"],
        ["understood", "executing"],
        ["completed", "executing"],
        ["expired", "executing"],
    ):
        with pytest.raises(RuntimeError):
            states.check(path)
