cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.travel.kernels.costs cimport Costs

cdef int UNKNOWN


@cython.final
cdef class CheapestInsertion:
    cdef Costs costs
    cdef int[::1] nodes, following, after
    cdef int64_t[::1] price
    cdef int placed, fixed

    cpdef bint advance(self, int steps)
    cdef void _step(self) noexcept nogil
    cdef void _insert(self, int node, int before) noexcept nogil
    cdef void _offer(self, int node, int a) noexcept nogil
