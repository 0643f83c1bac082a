"""Projects, their tasks on a timeline, risks and budgets."""

from fastapi import APIRouter, Response

from signaldesk.core.errors import NotFound, validated
from signaldesk.office.world import standing, timeline
from signaldesk.office.world.models import Project
from signaldesk.web.common import RowId
from signaldesk.web.console.office import AtOffice, Office
from signaldesk.web.console.pages.projects.axis import Axis
from signaldesk.web.console.visit import PageNumber, paging

routes = APIRouter(prefix="/ui/projects")


@routes.get("")
def projects(office: AtOffice, page: PageNumber = 1) -> Response:
    listed = standing.projects(office.world, office.today, paging(page))
    return office.render("list.html", listed=listed, page=page)


@routes.get("/tasks")
def tasks(office: AtOffice, page: PageNumber = 1) -> Response:
    return office.render("tasks.html", **_timeline(office, page))


@routes.get("/risks")
def risks(office: AtOffice, page: PageNumber = 1) -> Response:
    return office.render("risks.html", listed=standing.risks(office.world, paging(page)), page=page)


@routes.get("/budgets")
def budgets(office: AtOffice, page: PageNumber = 1) -> Response:
    money = standing.money(office.world, office.today)
    return office.render("budgets.html", money=money, shown=money.budgets[paging(page).span], page=page)


@routes.get("/{project_id:int}")
def project(office: AtOffice, project_id: RowId, page: PageNumber = 1) -> Response:
    if (found := next((each for each in office.world.projects if each.id == project_id), None)) is None:
        raise NotFound(office.visit.t("no_such_project"))
    return office.render(
        "project.html",
        progress=standing.progress(office.world, found, office.today),
        risks=standing.risks(office.world, paging(1), found.name),
        **_timeline(office, page, found),
    )


def _timeline(office: Office, page: int, project: Project | None = None) -> dict[str, object]:
    sieve = validated(timeline.Sieve, dict(office.visit.request.query_params))
    sieve.project = project.name if project else sieve.project
    bars = office.timeline.page(paging(page), sieve)
    axis = Axis(bars.items, office.today, project.deadline if project else None)
    return {"bars": bars, "sieve": sieve, "axis": axis, "page": page}
