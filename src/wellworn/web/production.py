"""Production: the days of a schedule."""

from typing import Any

from wellworn.scheduling.fields import SCHEDULE
from wellworn.scheduling.formats.header import TITLES
from wellworn.scheduling.formats.job_columns import name_title
from wellworn.scheduling.formats.reader import ScheduleReader
from wellworn.scheduling.formats.steps import step_title
from wellworn.scheduling.schedule import Schedule
from wellworn.tables.field import titles_of
from wellworn.tables.grid import Grid
from wellworn.tables.reader import Reader
from wellworn.tables.sheets import SheetFile, Sheets
from wellworn.tables.table import Table
from wellworn.web.kind import Json, Kind
from wellworn.web.order_lines import OrderLine
from wellworn.web.schedule_day import ScheduleDay
from wellworn.web.schedule_record import ScheduleRecord


class Production(Kind):
    name, form, remembered_as = "production", SCHEDULE, "schedule"

    def grid(self, sheets: Sheets, role: str, file: SheetFile) -> Grid:
        own = self.roles[role]
        return sheets.grid(own, file, titles_of(own.fields.values()) or TITLES)

    def reader(self, options: Json) -> ScheduleReader:
        return ScheduleReader(**options)

    def lines(self, reader: Reader[Any], table: Table) -> list[OrderLine]:
        step_title(table)  # With steps, a job's name stands in several rows.
        title = name_title(table)
        return [
            OrderLine(name, name) for name in (table.columns[title] if title else [""] * len(table))
        ]

    def day(self, reader: Reader[Any], orders: SheetFile) -> ScheduleDay:
        schedule = Schedule.from_data(reader.read(orders))
        return ScheduleDay(ScheduleRecord(schedule, {}, ""))
