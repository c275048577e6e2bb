cimport cython
from libc.stdint cimport int64_t

from wellworn.scheduling.engine.kernels.shop_data cimport Line, Node, ShopData

cdef int CLEAN


cdef struct Costs:
    double tardiness, changeovers, makespan, habit_penalty, faults


@cython.final
cdef class Solution:
    cdef readonly ShopData data
    cdef readonly Node[::1] nodes
    cdef readonly Line[::1] lines
    cdef readonly int[:, ::1] order
    cdef int[::1] spare
    cdef readonly Costs costs, prices
    cdef readonly double energy
    cdef double horizon, overtime_unit
    cdef bint is_timed, has_surcharges, has_end_costs
    cdef public int64_t work

    @cython.locals(line=int, place=int, at=int)
    cpdef void load(self, int[::1] jobs, int[::1] counts) noexcept
    @cython.locals(line=int)
    cpdef void set_prices(self, Costs prices, double horizon) noexcept
    cdef double surcharge(self, Node* before, Node* node, double changeover) noexcept nogil
    cdef inline double end_cost(self, int line, double end) noexcept nogil
    cdef inline Node* last(self, int line) noexcept nogil
    @cython.locals(length=int, other_length=int, between=int)
    cdef void exchange(
        self, int line, int first, int stop, int other, int other_first, int other_stop
    ) noexcept nogil
    cdef void _copy(self, int* target, int* source, int count) noexcept nogil
    @cython.locals(place=int, job=int, link=int)
    cdef void _relink(self, int line, int first, int moved) noexcept nogil
    @cython.locals(link=int, ready=double)
    cdef void _update_ready(self, int job) noexcept nogil
    @cython.locals(line=int, earliest=int, time=double, soonest=double, then=double,
                   visits=int64_t)
    cdef bint settle(self, bint may_deadlock) noexcept nogil
    @cython.locals(place=int, first=int, spell=int, link=int, job=int, end=double,
                   has_moved=bint)
    cdef int _retime(self, int line, double until) noexcept nogil
    @cython.locals(line=int, faults=int, place=int)
    cdef void _add_up(self) noexcept nogil
    @cython.locals(line=int)
    cdef void update_slopes(self) noexcept nogil
    @cython.locals(place=int, link=int, slope=double, end_slope=double)
    cdef void _update_slopes(self, int line) noexcept nogil
