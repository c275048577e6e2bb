cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.travel.kernels.costs cimport Costs

cdef double SLACK


@cython.final
cdef class NeighbourLists:
    cdef readonly int size, width
    cdef int[:, ::1] nodes
    cdef int64_t[:, ::1] scores

    cdef int64_t bar(self, int a) noexcept nogil
    cdef void offer(self, int a, int b, int64_t score) noexcept nogil
    cpdef void offer_legs(
        self, const int[::1] origins, const int[::1] targets, const int64_t[::1] scores
    )
    @cython.locals(origin=int, target=int)
    cpdef void price(
        self, NeighbourLists ranked, Costs costs, bint incoming, int count, int64_t long_leg
    )
    cpdef void scan(self, Costs costs, bint incoming, int first, int stop) noexcept nogil
