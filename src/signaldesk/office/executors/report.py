"""report.schedule"""

from typing import Literal

from sqlalchemy import Connection

from signaldesk.office import weekly
from signaldesk.office.case import Case
from signaldesk.office.executors.plan import Done, Effect, Plan
from signaldesk.office.language import commands

_FRIDAY, _FIVE_PM = 4, 17 * 60


class ReportPlan(Plan):
    intent: Literal["report.schedule"] = "report.schedule"
    chat: str
    order: commands.Weekly
    project_ids: list[int]

    async def prepare(self, case: Case) -> Effect:
        def effect(conn: Connection, item_id: int) -> Done:
            """What the order leaves out stays as it was."""
            if self.order.action == "stop":
                return Done(case.say("weekly_stopped" if weekly.unsubscribe(conn, self.chat) else "weekly_was_off"))
            weekday, minute, project_ids = _FRIDAY, _FIVE_PM, self.project_ids
            if old := weekly.subscription(conn, self.chat):
                weekday, minute, project_ids = old.weekday, old.minute, project_ids or old.project_ids
            weekday = weekday if self.order.weekday is None else self.order.weekday
            minute = minute if self.order.minute is None else self.order.minute
            due = weekly.subscribe(conn, self.chat, project_ids, weekday, minute, case.settings.timezone)
            names = case.say.listing(project.name for project in case.world.projects if project.id in project_ids)
            day = case.say("weekdays").split()[weekday]
            return Done(case.say("weekly_started", names=names or case.say("its_projects"), day=day, due=due))

        return effect


def draft(case: Case, order: commands.Weekly, project_ids: list[int]) -> ReportPlan:
    title = case.say(f"plan_weekly_{order.action}")
    return ReportPlan(title=title, chat=case.message.chat, order=order, project_ids=project_ids)
