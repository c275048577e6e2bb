"""One desk: a kind of day, the planner's work on it, and the memory that learns from it."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import RLock, Thread

from wellworn.core.errors import InputError, StoreError
from wellworn.core.options import Options
from wellworn.learning.lessons import Lessons as TimeLessons
from wellworn.memory import Memory
from wellworn.web import edits, placing
from wellworn.web.accepting import accept, hand_out, offers, teach_times
from wellworn.web.folder import Folder, Head, as_json, digest
from wellworn.web.forgetting import Conditions, Erasure
from wellworn.web.kind import DONE, ORDERS, Day, Json, Kind
from wellworn.web.learned import Lessons, learned
from wellworn.web.loading import being_loaded, not_begun, of_open_day, with_sheet
from wellworn.web.places import Places
from wellworn.web.reading import Reading
from wellworn.web.replanning import replanned, with_goods_returned
from wellworn.web.search import Search
from wellworn.web.upgrading import upgraded
from wellworn.web.work import Inputs, Plan, Work

READINGS_KEPT = 6
CHOICES = "today_only", "with_family"
FAILED = "Something went wrong in wellworn. Your work is as it was before."


class OutdatedError(Exception):
    """The page asked for a change to work that it has not seen."""


class Desk:
    def __init__(self, kind: Kind, folder: Path, memory: Memory) -> None:
        self.kind, self.folder, self.memory = kind, Folder(folder), memory
        self._lock = RLock()
        self._readings: dict[bytes, Reading] = {}
        self._places = Places({})
        self._search: Search | None = None
        self._thread: Thread | None = None
        self._lessons: Lessons | None = None
        self._times: TimeLessons | None = None
        """The learned times that the readings have."""
        self._failure = ""
        """Why the last search gave no plan."""

    def status(self) -> Json:
        """It takes no lock and opens no file, so it is quick whatever else is under way."""
        search = self._search  # First: a search saves its plan, and only then is it gone.
        return {"revision": self.folder.head.revision, "search": search and search.progress()}

    def view(self, known: str = "") -> Json:
        """All that the page shows. The outline is left out if its key is `known`."""
        with self._lock:
            self._recall_times()
            self._recall_places()
            work, head = self.work(), self.folder.head
            reading, loading = self.reading(work.inputs), self.reading(being_loaded(work.inputs))
            key = reading.key if loading.key == reading.key else reading.key + loading.key
            return {
                **self.status(),
                "outline": None if key == known else _outline(reading, loading, key),
                "plan": reading.day and work.plan and self._shown(work, reading),
                "has_plan": work.plan is not None,
                "accepted": head.accepted == self._mark(),
                "steady": work.steady,
                "balance": work.balance,
                "deed": work.deed,
                "can_undo": head.at > head.floor,
                "can_redo": head.at < len(head.steps),
                "failure": self._failure,
                "loss": self.folder.loss,
            }

    def act(self, revision: object, request: Json) -> None:
        if request.get("action") == "stop":
            self.stop()
            return
        with self._changing(revision) as (head, work):
            match request:
                case {"action": "undo"}:
                    self.folder.save(replace(head, at=max(head.at - 1, head.floor)))
                    placing.undo(self.memory, work, self.work())
                case {"action": "redo"}:
                    self.folder.save(replace(head, at=min(head.at + 1, len(head.steps))))
                    placing.redo(self.memory, work, self.work())
                case {"action": "place"}:
                    self._place(work, request)
                case {"action": "plan", "steady": int(steady) | float(steady)} if 0 <= steady < 1:
                    self._start(work, steady, request.get("balance", work.balance))
                case {"action": "accept"}:
                    self._accept(head, work, request)
                case {"action": "drop", "correction": int(correction)}:
                    self._drop(head, correction)
                case _:
                    self._push(work, edits.edited(work, request, self.reading, self.memory.answers))
            self._keep_answers(work.inputs)

    def upload(
        self, revision: object, role: str, name: str, content: bytes, same_day: bool = False
    ) -> None:
        with self._changing(revision) as (_, work):
            suffix = edits.checked_suffix(self.kind, role, name)
            sheet = {"name": name, "file": self.folder.keep(content, suffix)}
            answers = self.memory.answers
            self._push(work, with_sheet(work, role, sheet, same_day, self.reading, answers))

    def download(self, form: str) -> bytes:
        if form not in self.kind.downloads:
            raise InputError("A plan cannot be saved in that form.")
        day, plan = self._planned()
        with self.folder.scratch() as scratch:
            day.result(plan).write(path := Path(scratch, f"plan.{form}"))
            return path.read_bytes()

    def streets(self, path: object) -> list[list[float]]:
        day, _ = self._planned()
        if not isinstance(path, list) or not 1 < len(path) <= 2 * len(day.names):
            raise InputError(edits.NOT_UNDERSTOOD)
        return day.streets(path)

    def learned(self) -> Json:
        return learned(self.memory, self.kind)

    def habits(self) -> Sequence[str]:
        """The habits in words, each with how the plan on the screen stands to it."""
        with self._lock:
            day, plan = self._planned()
            lessons = self._lessons_of(day)
        return lessons.habits(plan)

    def stop(self) -> None:
        """End any search, and wait until its best plan is saved."""
        if search := self._search:
            search.stop.set()
        if self._thread:
            self._thread.join()

    def forget(self, conditions: Conditions) -> int:
        """Erase the steps that meet the conditions, and count them. Any search ends first."""
        self.stop()
        with self._lock:
            self._begin_change()
            self._readings, self._lessons = {}, None
            return Erasure(self.folder, conditions).run()

    def work(self) -> Work:
        with self._lock:
            return upgraded(self.folder.work(), self.reading)

    def reading(self, inputs: Inputs) -> Reading:
        key = as_json(inputs := of_open_day(inputs))
        with self._lock:
            reading = self._readings.pop(key, None) or self._read(inputs)
            if not reading.error:  # A server of roads that failed may be back next time.
                self._readings = dict([*self._readings.items(), (key, reading)][-READINGS_KEPT:])
            return reading

    def _read(self, inputs: Inputs) -> Reading:
        """A new fact reads no sheet again."""
        if inputs.now and DONE not in inputs.sheets:
            return self.reading(not_begun(inputs)).under_way(inputs)
        return Reading(self.kind, inputs, self.folder.path, self._places, self._times)

    @contextmanager
    def _changing(self, revision: object) -> Iterator[tuple[Head, Work]]:
        with self._lock:
            self._recall_places()
            work, head = self.work(), self.folder.head
            if revision != head.revision:
                raise OutdatedError
            self._begin_change()
            yield head, work

    def _recall_times(self) -> None:
        """Another program may have taught the memory. A fault of it is shown with the plan."""
        with suppress(StoreError):
            if (times := self.memory.times(self.kind.remembered_as)) is not self._times:
                self._times, self._readings = times, {}

    def _begin_change(self) -> None:
        if self._search:
            raise InputError("A plan is being made. Wait for it, or stop it.")
        if self.folder.loss:
            self.folder.mark_search(False)
        self._failure = self.folder.loss = ""
        self._recall_times()

    def _keep_answers(self, before: Inputs) -> None:
        """Hand the memory whatever was said, or taken back, about a sheet that is still loaded."""
        before, after = being_loaded(before), being_loaded(self.work().inputs)
        for role in before.sheets.keys() & after.sheets.keys() & self.kind.roles.keys():
            old, new = (
                (own.sheets[role], own.columns.get(role), role == ORDERS and own.settings)
                for own in (before, after)
            )
            if old != new and old[0]["file"] == new[0]["file"]:
                self.reading(after).keep_answers(role, self.memory.answers)

    def _recall_places(self) -> None:
        """They are the memory's, where another program may change them too."""
        with suppress(StoreError):  # Planning reports the cause.
            if (places := Places(self.memory.answers.all())).mark != self._places.mark:
                self._places, self._readings = places, {}

    def _place(self, work: Work, request: Json) -> None:
        """A place that would leave no day to plan, as one far from any road, is taken back."""
        reading = self.reading(work.inputs)
        known = [*reading.placements, *self.reading(being_loaded(work.inputs)).placements]
        placed = placing.placed(work, request, known, self._places)
        placing.redo(self.memory, work, placed)
        try:
            self._recall_places()
            if reading.day and placed.placing and placed.placing[-1]:
                edits.day_of(self.reading(work.inputs))
            self._push(work, placed)
        except Exception:
            placing.undo(self.memory, placed, work)
            raise

    def _planned(self) -> tuple[Day, Plan]:
        with self._lock:
            self._recall_places()
            work = self.work()
            return edits.planned(work, self.reading(work.inputs))

    def _lessons_of(self, day: Day) -> Lessons:
        if not (self._lessons and self._lessons.is_current(day)):
            self._lessons = Lessons(self.memory, day)
        return self._lessons

    def _shown(self, work: Work, reading: Reading) -> Json:
        assert work.plan
        day, plan = edits.planned(work, reading)
        try:
            figures = self._lessons_of(day).shown(plan, self.folder.head.accepted_moves)
        except StoreError as error:  # The plan can be edited and downloaded all the same.
            figures = {"usual": None, "unkept": [], "offers": [], "memory_error": str(error)}
        figures["balance"] = day.on_balance(plan)
        figures["times"] = day.on_times(plan.routes, reading.confidence)
        return _board(day, plan) | figures | {"losses": work.plan.losses(day.names, day.lanes)}

    def _push(self, before: Work, work: Work) -> None:
        """Add a step. If it begins a new day, the plan on the screen counts for the last."""
        is_over = work.day != before.day and before.plan
        if is_over and (reading := self.reading(before.inputs)).day:
            day, plan = edits.planned(before, reading)
            if self.folder.head.accepted != self._mark():
                hand_out(self.memory, day, plan)
            teach_times(self.memory, day)
        self.folder.push(work)

    def _start(self, work: Work, steady: float, balance: float) -> None:
        balance = Options(balance=balance).balance or 0
        reading = self.reading(work.inputs)
        day, old = edits.planned(replace(work, plan=work.plan or Plan({})), reading)
        old, returned = with_goods_returned(day, old)
        lessons = self._lessons_of(day)
        has_other_times = getattr(day.problem, "same_time", None) != old.same_time
        afresh = (steady != work.steady or has_other_times) and lessons.usual is not None
        afresh |= balance != work.balance or day.has_other_measure(old)
        may_pay = steady > work.steady or has_other_times or bool(balance)
        try:
            problem = day.to_solve(old, afresh=afresh)
        except InputError as error:
            raise InputError(
                f"Your pins and locks leave no plan: {reading.worded(error)}."
            ) from None
        seconds = reading.settings.get("seconds")
        search = Search(float(seconds) if seconds else None, reading.confidence)

        def run() -> None:
            try:
                found = search.run(self.memory, problem, steady, balance)
                plan = replanned(day, old, found, lessons.corrections, search.stop, may_pay)
                deed = ". ".join(["Planned again" if work.plan else "Planned", *returned])
                with self._lock:
                    self.folder.push(
                        replace(work, plan=plan, steady=steady, balance=balance, deed=deed)
                    )
            except InputError as error:
                self._failure = reading.worded(error)
            except StoreError as error:
                self._failure = str(error)
            except Exception:
                logging.getLogger(__name__).exception("The search failed")
                self._failure = FAILED
            finally:
                self.folder.mark_search(False)
                self._search = None

        self.folder.mark_search(True)
        self._search, self._thread = search, Thread(target=run)
        self._thread.start()

    def _accept(self, head: Head, work: Work, request: Json) -> None:
        day, plan = edits.planned(work, self.reading(work.inputs))
        stored = self._lessons_of(day).corrections
        chosen = offers(day, plan, stored, head.accepted_moves)
        if request.keys() & {*CHOICES}:
            choices = [edits.names_in(request, key) for key in CHOICES]
            chosen = [own.chosen(*choices) for own in chosen]
        if head.accepted != (mark := self._mark()) or not all(own.is_stored for own in chosen):
            self._lessons = None
            accept(self.memory, day, plan, chosen, stored)
            if day.done >= plan.lanes.keys() & day.stops:
                teach_times(self.memory, day)
            moves = [own.mark for own in chosen]
            self.folder.save(replace(head, accepted=mark, accepted_moves=moves))

    def _drop(self, head: Head, correction: int) -> None:
        known = {own.id for own in self.memory.corrections() if own.kind == self.kind.remembered_as}
        if correction not in known:
            raise InputError("That correction is gone already.")
        self.memory.forget(correction=correction)
        self.folder.save(head)  # Other tabs see by the revision that they are out of date.

    def _mark(self) -> str:
        """The digest of the saved day and its routes, as version 0.2 made it for its own days."""
        work = self.folder.work()
        inputs = vars(of_open_day(work.inputs)).items()
        stated = {key: own for key, own in inputs if own or key not in ("facts", "known")}
        return digest(
            as_json([digest(as_json([stated, work.day or ""])), work.plan and work.plan.routes])
        )


def _outline(reading: Reading, loading: Reading, key: str) -> Json:
    """The open day, beside the sheets that are being loaded. Mostly, the two are one."""
    outline = loading.outline()
    loaded = outline["day"] and {
        "summary": outline["day"]["summary"],
        "set_aside": outline["set_aside"],
        "is_week": "days" in outline["day"],
    }
    if is_waiting := loading.key != reading.key:
        outline["waiting_addresses"], of_day = outline["addresses"], reading.outline()
        outline |= {name: of_day[name] for name in ("day", "now", "set_aside", "addresses")}
    return outline | {"key": key, "is_waiting": is_waiting, "loaded": loaded}


def _board(day: Day, plan: Plan) -> Json:
    return {
        **day.board(plan.routes),
        "routes": plan.routes,
        "left_out": [{"name": stop, "reason": why} for stop, why in day.reasons(plan).items()],
        "done": sorted(day.done),
        "pinned": plan.pinned,
        "placed": plan.placed,
        "taken_out": plan.taken_out,
        "locked": plan.locked,
        "moves": plan.moves,
    }
