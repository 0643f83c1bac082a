from datetime import date

from signaldesk.core.paging import Paging
from signaldesk.office.world import timeline
from signaldesk.office.world.models import Member, Project, Task
from signaldesk.office.world.snapshot import World

FRIDAY = date(2027, 1, 1)


def bars(*tasks, **sieve):
    world = World(
        members=[Member(name="王"), Member(name="李", weekly_hours=20), Member(name="赵", weekly_hours=0)],
        projects=[Project(name="停", status="paused")],
        tasks=[Task(id=n, title=str(n), **task) for n, task in enumerate(tasks, 1)],
    )
    found = timeline.Timeline(world, FRIDAY).page(Paging(), timeline.Sieve(**sieve)).items
    return {bar.task.id: bar.start and (bar.start.day, bar.end.day) for bar in found}


def test_tasks_without_dates_take_turns_by_member_and_dependency():
    assert bars(
        {"assignee": "王", "estimate_hours": 16},
        {"assignee": "王", "estimate_hours": 8, "status": "doing"},
        {"assignee": "李", "estimate_hours": 16, "depends_on": [1, 4]},
        {"status": "done"},
        {"project": "停"},
        {"assignee": "赵", "estimate_hours": 0},
        status="all",
    ) == {2: (4, 4), 1: (5, 6), 3: (7, 12), 4: None, 5: None, 6: (4, 4)}


def test_a_dated_task_ends_on_its_date_and_holds_back_what_waits_for_it():
    tasks = [{"estimate_hours": 24, "due_date": date(2027, 1, 12)}, {"depends_on": [1]}, {"due_date": date(1, 1, 1)}]
    assert bars(*tasks) == {3: (1, 1), 1: (8, 12), 2: (13, 13)}
    assert bars(*tasks, status="overdue").keys() == {3}
