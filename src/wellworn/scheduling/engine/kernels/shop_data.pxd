cimport cython
from libc.stdint cimport uint8_t

cdef double ROUNDING


cdef struct Node:
    double duration, due, weight, release, ready
    double changeover, arc_cost, arrival, start, end, slope, pull, push
    double waited, tardiness, changeovers, habit_penalty
    int setup, family, line, place, spell, forbidden, first_before, first_after, last_after
    int may_pause


cdef struct Line:
    double pace, close
    int size, dirty, is_stale


@cython.final
cdef class ShopData:
    cdef readonly int jobs, line_count
    cdef readonly Node[::1] nodes
    cdef readonly Line[::1] lines
    cdef const double[:, ::1] changeovers
    cdef double[:, ::1] lengths
    cdef double[::1] opens, closes
    cdef const uint8_t[:, ::1] can_make
    cdef int[::1] linked
    cdef float[:, ::1] line_penalties, order_penalties
    cdef readonly double forbidden_time
    cdef bint has_precedences, has_cross_links, has_habit

    @cython.locals(time=double, length=double, is_split=bint)
    cdef double earliest_end(
        self, int job, int line, double changeover, double ready, double* start, int* spell
    ) noexcept nogil
    cdef inline double _after_work(self, double time, double work, int* spell) noexcept nogil
