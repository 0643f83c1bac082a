"""One database, SQLite or PostgreSQL, behind one set of calls."""

import asyncio
import secrets
import sqlite3
import threading
import time
import zlib
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

import pydantic_core
import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.dialects import sqlite
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_exponential

from signaldesk.core.errors import InputError, ServiceError
from signaldesk.core.home import Home
from signaldesk.core.text import one_line
from signaldesk.core.turns import BUSY_SECONDS, Turns

T = TypeVar("T")

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)
Json = sa.JSON(none_as_null=True)

OUTAGE_SECONDS = 60
# Without these, a call to a server that has lost power waits for hours.
_KEEP_ALIVE = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3, "tcp_user_timeout": 30_000}


class DatabaseAway(ServiceError):
    """It is locked, restarting or out of reach, so the same call may well succeed later."""


class LockHeld(DatabaseAway):
    """See `wait_briefly`."""


class Database:
    """Stores are plain functions of a connection; this class gives each call a transaction."""

    def __init__(self, home: Home, url: str | None = None) -> None:
        address = _address(home, url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.name = address.database if self.is_sqlite else f"{address.host}/{address.database}"
        # PostgreSQL knows this process's connections by it.
        self.session = secrets.token_hex(6)
        remote = {"connect_timeout": 10, "application_name": _application(self.session), **_KEEP_ALIVE}
        self.engine = sa.create_engine(
            address,
            json_serializer=lambda value: pydantic_core.to_json(value).decode(),
            json_deserializer=pydantic_core.from_json,
            hide_parameters=True,
            pool_pre_ping=not self.is_sqlite,
            connect_args={"timeout": BUSY_SECONDS} if self.is_sqlite else remote,
        )
        sa.event.listen(self.engine, "connect", _prepare_sqlite if self.is_sqlite else _prepare_postgresql)
        self._turns = Turns(home.locks / "turns") if self.is_sqlite else None
        # SQLite's lock has to be polled for; threads queue faster on one of ours.
        self._one_writer = threading.Lock() if self.is_sqlite else nullcontext()
        # Its own, so that no commit waits behind slow DNS look-ups.
        self._threads = ThreadPoolExecutor(4, thread_name_prefix="db")
        self._urgent_thread = ThreadPoolExecutor(1, thread_name_prefix="db-urgent")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A consistent snapshot."""
        with self._connection() as conn:
            if self.is_sqlite:
                conn.exec_driver_sql("BEGIN")
            else:
                conn.execution_options(isolation_level="REPEATABLE READ")
            yield conn
            if not self.is_sqlite:
                conn.commit()  # a rollback would make the driver forget its prepared statements

    @contextmanager
    def writing(
        self, *, durable: bool = False, urgent: bool = False, asked_at: float | None = None
    ) -> Iterator[Connection]:
        """A transaction. Every commit survives a crash; a `durable` one, a power cut too.

        An `urgent` one waits only for the transaction that is under way, so keep all of them short.
        """
        asked_at = asked_at or time.monotonic()
        with nullcontext() if urgent else self._one_writer, self._connection() as conn:
            if self._turns:
                driver: Any = conn.connection.driver_connection
                driver.execute(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
                conn.begin()
                self._turns.begin(driver, asked_at, urgent=urgent)
            yield conn
            conn.commit()

    async def read(self, fn: Callable[[Connection], T]) -> T:
        def call() -> T:
            with self.reading() as conn:
                return fn(conn)

        return await asyncio.get_running_loop().run_in_executor(self._threads, call)

    async def write(self, fn: Callable[[Connection], T], *, durable: bool = False, urgent: bool = False) -> T:
        asked_at = time.monotonic()

        def call() -> T:
            with self.writing(durable=durable, urgent=urgent, asked_at=asked_at) as conn:
                return fn(conn)

        return await asyncio.get_running_loop().run_in_executor(self._urgent_thread if urgent else self._threads, call)

    def disconnect(self, sessions: Collection[str]) -> None:
        """End other processes' transactions. SQLite has no way to."""
        names = [_application(session) for session in sessions if session != self.session]
        if names and not self.is_sqlite:
            theirs = "FROM pg_stat_activity WHERE application_name = ANY(:names) AND usename = current_user"
            with self.reading() as conn:
                conn.execute(sa.text(f"SELECT pg_terminate_backend(pid) {theirs}"), {"names": names})

    def use_write_ahead_log(self) -> None:
        """Lets SQLite be read while it is written. The file remembers it."""
        if self.is_sqlite:
            with self._connection() as conn:
                conn.exec_driver_sql("PRAGMA journal_mode=WAL")

    def close(self) -> None:
        self._threads.shutdown()
        self._urgent_thread.shutdown()
        self.engine.dispose()
        if self._turns:
            self._turns.close()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as conn:
                yield conn
        except (sa.exc.IntegrityError, sa.exc.ProgrammingError):
            raise  # our own mistakes, which no operator can mend
        except (sa.exc.DBAPIError, sqlite3.OperationalError) as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> ServiceError:
        cause = getattr(error, "orig", error)
        code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
        failed = f"The database {self.name} failed: {one_line(str(cause), 200).rstrip('.')}."
        if code in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"):
            return ServiceError(f"The database {self.name} failed: its disk is full. Free some space, and try again.")
        if code.startswith("SQLITE_BUSY"):
            return DatabaseAway(f"{failed} Close the program that holds it, such as a database browser, and try again.")
        if code == "55P03":
            return LockHeld(f"{failed} Another process holds a lock, and may be frozen.")
        if self.is_sqlite:
            return ServiceError(f"{failed} Check the disk and the file's permissions.")
        may_pass = isinstance(error, sa.exc.OperationalError) or getattr(error, "connection_invalidated", False)
        return (DatabaseAway if may_pass else ServiceError)(f"{failed} Check SIGNALDESK_DATABASE_URL and the server.")


async def patiently(
    call: Callable[[], Awaitable[T]], seconds: float = OUTAGE_SECONDS, passing: type[Exception] = DatabaseAway
) -> T:
    """For a call that is harmless to repeat: a commit may have succeeded unseen."""
    wait, stop = wait_exponential(0.1, max=1), stop_after_delay(seconds)
    async for attempt in AsyncRetrying(retry=retry_if_exception_type(passing), wait=wait, stop=stop, reraise=True):
        with attempt:
            result = await call()
    return result


def _application(session: str) -> str:
    return f"signaldesk {session}"


def _address(home: Home, url: str | None) -> sa.URL:
    if not url:
        return sa.URL.create("sqlite", database=str(home.database))
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        address = None
    if address is None or address.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError("SIGNALDESK_DATABASE_URL must look like postgresql://user:password@host/database.")
    return address.set(drivername="postgresql+psycopg")


def _prepare_sqlite(driver: sqlite3.Connection, _: object) -> None:
    driver.isolation_level = None  # we say BEGIN ourselves
    driver.execute("PRAGMA foreign_keys=ON")


def _prepare_postgresql(driver: Any, _: object) -> None:
    # A frozen process that has no lease to lose must not keep its locks either.
    driver.execute("SET idle_in_transaction_session_timeout = '20s'")
    # A plan that was kept from when a table was small would read all of a large run's rows for each one.
    driver.execute("SET plan_cache_mode = force_custom_plan")
    # The default takes longer over an article than all the rest of storing it.
    driver.execute(
        "SELECT set_config(name, 'lz4', false) FROM pg_settings "
        "WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"
    )
    driver.commit()


def lock(conn: Connection, name: str) -> None:
    """Exclude other writers that ask for `name` until this transaction ends. SQLite has one writer anyway."""
    if conn.dialect.name == "postgresql":
        conn.execute(sa.select(sa.func.pg_advisory_xact_lock(zlib.crc32(name.encode()))))


def wait_briefly(conn: Connection) -> None:
    """For a transaction of whoever would free a frozen process's locks, which it cannot do while waiting for one."""
    if conn.dialect.name == "postgresql":
        conn.exec_driver_sql("SET LOCAL lock_timeout = '1s'")


def now(conn: Connection) -> float:
    """The one clock that all nodes share, in seconds since 1970."""
    if conn.dialect.name == "postgresql":
        return float(conn.execute(sa.text("SELECT extract(epoch FROM clock_timestamp())")).scalar_one())
    return time.time()


def started_at(conn: Connection) -> float:
    """When the database's server last started. SQLite has none."""
    if conn.dialect.name == "postgresql":
        return float(conn.execute(sa.text("SELECT extract(epoch FROM pg_postmaster_start_time())")).scalar_one())
    return 0


def upsert(conn: Connection, table: sa.Table) -> sqlite.Insert:
    """An insert with `on_conflict_do_…`, which both databases spell alike."""
    if conn.dialect.name == "postgresql":
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)  # type: ignore[return-value]
    return sqlite.insert(table)


def batches(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    for start in range(0, len(values), size):
        yield values[start : start + size]
