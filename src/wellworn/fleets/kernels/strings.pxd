cimport cython
from libc.stdint cimport int64_t

from wellworn.fleets.kernels.rings cimport Rings
from wellworn.core.kernels.rng cimport Rng

cdef int MEAN_REMOVED, LONGEST_STRING, LONGEST_TRADED
cdef double SPLIT_RATE, SPLIT_END, BLINK_RATE


@cython.final
cdef class Strings:
    cdef Rings rings
    cdef Rng rng
    cdef const int[:, ::1] nearest
    cdef const int64_t[:, ::1] inward
    cdef const double[::1] prices
    cdef int stops, count
    cdef double trade_rate
    cdef int[::1] removed, origins, waiting
    cdef double[::1] ranks
    cdef int64_t[::1] ruined_at, held
    cdef readonly int[::1] best
    cdef readonly double best_cost
    cdef int64_t steps, weighed

    cpdef anneal(self, int steps, double heat, const double[::1] prices)
    @cython.locals(trading=bint, place=int)
    cdef void _step(self, double heat) noexcept nogil
    @cython.locals(used=int, longest=int, strings=int, length=int, most_strings=double)
    cdef void _ruin(self, bint whole_routes) noexcept nogil
    @cython.locals(spared=int, others=int, i=int, gap=int)
    cdef void _remove_string(self, int stop, int length) noexcept nogil
    @cython.locals(at_start=bint, at_end=bint, grown=int)
    cdef int _first_of_string(self, int stop, int length) noexcept nogil
    @cython.locals(j=int, rank=double)
    cdef void _line_up(self) noexcept nogil
    @cython.locals(depot=int, idle=int)
    cdef int _idle_depot(self) noexcept nogil
    @cython.locals(place=int, node=int, here=int, least=double)
    cdef int _cheapest_place(self, int stop) noexcept nogil
    @cython.locals(over=int64_t, surcharge=double)
    cdef double _surcharge(self, int stop, int vehicle) noexcept nogil
    @cython.locals(penalty=double)
    cdef double _penalty(self) noexcept nogil
    cdef void _keep_if_best(self) noexcept nogil
    cdef void _undo(self) noexcept nogil
