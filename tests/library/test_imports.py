"""What importing and using the library loads."""

import subprocess
import sys

WEB = {"aiomqtt", "fastapi", "httpcore", "httpx", "paho", "starlette", "uvicorn", "websockets", "zeroconf"}
DATABASE = {"alembic", "psycopg", "sqlalchemy", "sqlite3"}


def packages_after(code):
    modules = subprocess.check_output([sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"], text=True)
    return {name.partition(".")[0] for name in modules.split()}


def test_the_library_loads_no_web_or_database_package():
    loaded = packages_after(
        "from occupancy import Client, fit, load, mixture\n"
        "fit(b'time,motion\\n2026-02-01T10:00:00Z,on\\n2026-02-02T10:00:00Z,off\\n').forecast()"
    )
    assert "numpy" in loaded
    assert not loaded & (WEB | DATABASE | {"click", "sklearn"})


def test_the_package_and_the_command_line_load_nothing_heavy():
    loaded = packages_after("import occupancy.cli.main; from occupancy import Client")
    assert "click" in loaded
    assert not loaded & (WEB | DATABASE | {"numpy", "pyarrow", "pydantic"})
