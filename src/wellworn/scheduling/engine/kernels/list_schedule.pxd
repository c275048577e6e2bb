cimport cython
from libc.stdint cimport int64_t

from wellworn.scheduling.engine.kernels.factory_data cimport FactoryData, Slot, Step, Totals, Upkeep
from wellworn.scheduling.engine.kernels.retiming cimport Retiming
from wellworn.scheduling.engine.kernels.shop_data cimport Node

cdef double SLACK
cdef int ANY_LINE


@cython.final
cdef class ListSchedule:
    cdef readonly FactoryData data
    cdef readonly Retiming retiming
    cdef readonly int[::1] order, lines, place
    cdef int[::1] last
    cdef readonly Slot[::1] slots
    cdef readonly Totals totals
    cdef Totals trial, begun
    cdef public Totals prices
    cdef public bint is_greedy
    cdef double moved_penalty, same_time
    cdef readonly int count
    cdef int first
    cdef public int64_t work

    @cython.locals(line=int)
    cdef void _set_heads(self) noexcept
    @cython.locals(at=int)
    cpdef void load(self, int[::1] order, int[::1] lines) noexcept
    cdef double energy(self, Totals* totals) noexcept nogil
    @cython.locals(at=int, added=double)
    cdef double time(self, int first, int verdict, double limit) noexcept nogil
    @cython.locals(at=int)
    cdef void accept(self) noexcept nogil
    cdef inline Slot* _slot(self, int at) noexcept nogil
    @cython.locals(missing=int, at=int, line=int)
    cdef void _find_last(self) noexcept nogil
    @cython.locals(link=int, ready=double, is_free=bint, line=int)
    cdef inline bint _append(self, int at) noexcept nogil
    @cython.locals(changeover=double, since=double, start=double, is_in_time=bint)
    cdef inline bint _fits(self, Slot* slot, int line, double ready) noexcept nogil
    @cython.locals(option=int, best=int, lowest=double, score=double)
    cdef bint _fits_best(self, Slot* slot, double ready) noexcept nogil
    cdef inline void _count(self, Slot* slot, Totals* totals) noexcept nogil
    @cython.locals(penalty=double)
    cdef double _habit_penalty(self, Slot* slot) noexcept nogil
    cdef double _shift_penalty(self, Slot* slot) noexcept nogil
    @cython.locals(at=int, faults=double, penalty=double)
    cdef void _retime(self) noexcept nogil
