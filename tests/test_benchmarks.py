import asyncio

import pytest
import typer
from starlette.routing import compile_path

from benchmarks import __main__ as runner
from benchmarks import commands, routes, tools
from benchmarks.bench import Bench
from benchmarks.table import Row
from signaldesk.cli.commands import signaldesk
from signaldesk.mcp_server.server import build_server
from signaldesk.web.api import build_api


def leaves(command, *words):
    if not hasattr(command, "commands"):
        return [" ".join(words)]
    return [leaf for name, child in command.commands.items() for leaf in leaves(child, *words, name)]


def test_every_command_has_a_case():
    names = [*leaves(typer.main.get_command(signaldesk)), "validate-llm-result"]
    assert [name for name in names if not any(f"{case.call} ".startswith(f"{name} ") for case in commands.CASES)] == []


def test_every_tool_has_a_case(desk):
    listed = asyncio.run(build_server(desk.app, None).list_tools())
    assert {tool.name for tool in listed} == {case.call for case in tools.CASES}


def test_every_route_has_a_case(desk):
    paths = build_api(desk.app, None, None, lambda request: None, "token").openapi()["paths"]
    declared = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]

    def first_match(case):
        call = case.call.partition("?")[0]
        return next((route for route in declared if compile_path(f"/{route}")[0].match(f"/{call}")), None)

    assert set(declared) - set(map(first_match, routes.CASES)) == set()


def test_a_row_gives_its_ratio_and_says_that_its_target_was_missed():
    row = Row("`a|b`", "large", 0.0061, 0.002, "bare call", target="5 ms", met=False)
    assert str(row) == r"| `a\|b` | large | 6.10 ms | 2.00 ms, bare call | 3.05 | 5 ms: **missed** |  |"


@pytest.mark.parametrize("group", runner.groups())
def test_every_group_loads(group):
    assert callable(runner.load(group).rows)


def test_a_group_without_its_data_says_so(capsys):
    assert runner.run("search", Bench())
    assert "give --data a folder that holds cmrc2018/" in capsys.readouterr().out
