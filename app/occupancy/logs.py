"""Log to standard error, an event a line. No line may hold a reading or a key.

Fields passed as `extra` become keys of the JSON object, or `name=value` pairs on a terminal.
"""

import json
import logging
import sys
import threading
import traceback
from datetime import UTC, datetime

from occupancy.settings import Settings

_NOT_FIELDS = frozenset(vars(logging.makeLogRecord({}))) | {"message", "color_message"}


class EventFormatter(logging.Formatter):
    """An exception's message may quote the value that caused it, so only `fault_messages` lets it through."""

    def __init__(self, *, as_json: bool, fault_messages: bool) -> None:
        super().__init__()
        self._as_json = as_json
        self._fault_messages = fault_messages

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC)
        message = record.getMessage().strip()
        fields = {name: value for name, value in vars(record).items() if name not in _NOT_FIELDS}
        fault = self._describe(record.exc_info[1]) if record.exc_info and record.exc_info[1] else None
        if self._as_json:
            head = {
                "time": time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
                "level": record.levelname.lower(),
                "message": message,
            }
            tail = {"logger": record.name, "pid": record.process} | ({"fault": fault} if fault else {})
            return json.dumps(head | fields | tail, default=str)
        pairs = (f"{name}={json.dumps(value, default=str, ensure_ascii=False)}" for name, value in fields.items())
        line = " ".join((f"{time.astimezone():%Y-%m-%d %H:%M:%S}", f"{record.levelname:7}", message, *pairs))
        line = "".join(character if character.isprintable() else repr(character)[1:-1] for character in line)
        return f"{line}\n{fault}" if fault else line

    def _describe(self, error: BaseException) -> str:
        if self._fault_messages:
            return "".join(traceback.format_exception(error)).rstrip()
        cause = f" (from {type(error.__cause__).__name__})" if error.__cause__ else ""
        return "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__ + cause


def start_logging(settings: Settings) -> None:
    as_json = settings.log_format == "json" or (settings.log_format == "auto" and not sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(EventFormatter(as_json=as_json, fault_messages=settings.log_level == "DEBUG"))
    # Libraries stay at WARNING: below it, they log URLs and statements.
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("occupancy").setLevel(settings.log_level)
    logging.captureWarnings(True)
    threading.excepthook = _log_thread_fault


def _log_thread_fault(fault: threading.ExceptHookArgs) -> None:
    logging.getLogger(__name__).error("A thread ended on a fault", exc_info=fault.exc_value)
