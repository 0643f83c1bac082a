"""Inputs that are too large, too deep or unfit to store."""

import io
import zipfile
import zlib
from functools import cache

import xlsxwriter
from aiohttp import web

MIB, DEEP = 2**20, 100_000
NESTED = "[" * DEEP + "]" * DEEP
UNSTORABLE = "a\x00b\ud800c"


async def endless(request):
    response = web.StreamResponse(headers={"Content-Type": "text/html"})
    await response.prepare(request)
    while True:
        await response.write(b" " * MIB)


@cache
def _bomb():
    packer = zlib.compressobj(wbits=31)
    first, block = (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + block * 4095


def bomb(*_):
    """4 GiB, in 4 MiB of gzip."""
    return web.Response(body=_bomb(), headers={"Content-Encoding": "gzip", "Content-Type": "text/html"})


def workbook(cells=("甲",), *, rows="", after=""):
    """A sheet of tasks. `rows` and `after` are XML, for the end of its data and for what follows that."""
    plain, packed = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(plain, {"in_memory": True}) as book:
        book.add_worksheet("任务").write_column(0, 0, ["任务", *cells])
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as to:
        for name in source.namelist():
            to.writestr(name, source.read(name).replace(b"</sheetData>", f"{rows}</sheetData>{after}".encode()))
    return packed.getvalue()
