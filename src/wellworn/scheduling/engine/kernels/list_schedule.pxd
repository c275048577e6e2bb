cimport cython
from libc.stdint cimport int64_t

from wellworn.scheduling.engine.kernels.factory_data cimport FactoryData, Slot, Step, Totals, Upkeep
from wellworn.scheduling.engine.kernels.resource_profile cimport ResourceProfile
from wellworn.scheduling.engine.kernels.shop_data cimport Node

cdef double SLACK
cdef int ANY_LINE, NONE, LEAST_RETIMED


@cython.final
cdef class ListSchedule:
    cdef readonly FactoryData data
    cdef ResourceProfile profile
    cdef readonly int[::1] order, lines, place
    cdef int[::1] last, unseen, put_off
    cdef double[::1] floors
    cdef readonly Slot[::1] slots
    cdef readonly Totals totals
    cdef Totals trial, begun
    cdef public Totals prices
    cdef public bint is_greedy, is_patient
    cdef double moved_penalty, same_time, seen_from, latest
    cdef readonly int count
    cdef int first, reached, most_put_off, most_retimed, patience
    cdef public int64_t work

    @cython.locals(line=int)
    cdef void _set_heads(self) noexcept
    @cython.locals(at=int)
    cpdef void load(self, int[::1] order, int[::1] lines, double[::1] floors) noexcept
    cdef double energy(self, Totals* totals) noexcept nogil
    cdef double time(self, int first, int verdict, double limit) noexcept nogil
    @cython.locals(at=int, added=double)
    cdef double _time(self, int first, int verdict, double limit, bint keeps_floors) noexcept nogil
    @cython.locals(at=int)
    cdef void accept(self) noexcept nogil
    cdef inline Slot* _slot(self, int at) noexcept nogil
    @cython.locals(earlier=int, operation=int, missing=int, line=int)
    cdef void _go_back(self, int at) noexcept nogil
    @cython.locals(line=int, end=double)
    cdef void _see_from(self, double time) noexcept nogil
    @cython.locals(link=int, ready=double, is_free=bint, line=int)
    cdef inline bint _append(self, int at) noexcept nogil
    cdef inline double _end_of_wait(self, Step* step) noexcept nogil
    @cython.locals(operation=int, floor=double)
    cdef inline bint _puts_off(self, Slot* slot) noexcept nogil
    cdef inline void _record(self, int at) noexcept nogil
    @cython.locals(changeover=double, since=double, start=double, spell=int)
    cdef inline bint _fits(self, Slot* slot, int line, double ready) noexcept nogil
    cdef inline void _run(self, Slot* slot, double start) noexcept nogil
    @cython.locals(free=double)
    cdef void _wait_for_resources(self, Slot* slot, int spell) noexcept nogil
    @cython.locals(option=int, best=int, lowest=double, score=double)
    cdef bint _fits_best(self, Slot* slot, double ready) noexcept nogil
    @cython.locals(penalty=double, usual=double, is_moved=bint)
    cdef double _habit_penalty(self, Slot* slot) noexcept nogil
