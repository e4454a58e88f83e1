"""The helpers of `sqlmesh.utils.date` that projects use. Every time is in UTC."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta

TimeLike = date | datetime | str | int | float
DatetimeRange = tuple[datetime, datetime]
DatetimeRanges = list[DatetimeRange]


def to_datetime(value: TimeLike) -> datetime:
    if isinstance(value, str) and (relative := _relative(value.lower())):
        return relative
    if isinstance(value, str):
        value = int(value) if value.isdigit() else datetime.fromisoformat(value)
    if isinstance(value, int | float):
        if len(str(value)) == len("YYYYMMDD"):
            return datetime.strptime(str(value), "%Y%m%d").replace(tzinfo=UTC)
        return datetime.fromtimestamp(value / 1000, UTC)
    if not isinstance(value, datetime):
        return datetime(value.year, value.month, value.day, tzinfo=UTC)
    return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def _relative(text: str) -> datetime | None:
    text = {"today": "0 days ago", "yesterday": "1 day ago", "now": "0 minutes ago"}.get(text, text)
    if not (found := re.fullmatch(r"(\d+) (minute|hour|day|week)s? ago", text)):
        return None
    start = now() if found[2] in ("minute", "hour") else to_datetime(now().date())
    return start - timedelta(**{f"{found[2]}s": int(found[1])})


def to_date(value: TimeLike) -> date:
    return to_datetime(value).date()


def to_ds(value: TimeLike) -> str:
    return to_date(value).isoformat()


def to_ts(value: TimeLike) -> str:
    return to_datetime(value).replace(tzinfo=None).isoformat(" ")


def to_tstz(value: TimeLike) -> str:
    return to_datetime(value).isoformat(" ")


def to_timestamp(value: TimeLike) -> int:
    return int(to_datetime(value).timestamp() * 1000)


def now(minute_floor: bool = True) -> datetime:
    moment = datetime.now(UTC)
    return moment.replace(second=0, microsecond=0) if minute_floor else moment


def yesterday() -> datetime:
    return to_datetime("yesterday")


def yesterday_ds() -> str:
    return to_ds(yesterday())


FORMS: dict[str, Callable[[TimeLike], object]] = {
    "ds": to_ds,
    "date": to_date,
    "ts": to_ts,
    "tstz": to_tstz,
    "dt": to_datetime,
    "dtntz": lambda moment: to_datetime(moment).replace(tzinfo=None),
    "epoch": lambda moment: to_timestamp(moment) / 1000,
    "millis": to_timestamp,
    "hour": lambda moment: to_datetime(moment).hour,
}
