cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.tsp.kernels.one_tree cimport OneTree

cdef double GROWTH, SHRINKAGE


@cython.final
cdef class Ascent:
    cdef OneTree tree
    cdef bint directed
    cdef int top
    cdef int64_t best_bound, limit
    cdef int64_t[:, ::1] best_penalties
    cdef int[::1] parents, surplus
    cdef int[:, ::1] signs
    cdef double[::1] shifts
    cdef double[:, ::1] step_sizes

    cpdef void run(self, int steps)
    @cython.locals(sign=int, factor=double, shift=double, penalty=int64_t)
    cdef void _step(self, int side) noexcept nogil
