cimport cython
from libc.stdint cimport int64_t

from wellworn.core.kernels.rng cimport Rng
from wellworn.routing.travel.kernels.costs cimport Costs
from wellworn.routing.tsp.kernels.population cimport Population


@cython.final
cdef class ABCycles:
    cdef Costs costs
    cdef Population population
    cdef Rng rng
    cdef int count, differing
    cdef int[::1] nodes, starts, seeds, trail
    cdef int[:, ::1] unused, seen_at
    cdef int64_t[::1] gains

    cdef void find(self, int a, int b) noexcept nogil
    cdef double removed_cost(self, int cycle) noexcept nogil
    @cython.locals(a0=int, a1=int, b0=int, b1=int, differing=int, straight=int, crosswise=int)
    cdef void _collect(self, int a, int b) noexcept nogil
    @cython.locals(a0=int, a1=int, b0=int, b1=int, leaving=int, entering=int)
    cdef inline void _note_unused(self, int a, int b) noexcept nogil
    @cython.locals(length=int)
    cdef void _trace(self, int seed) noexcept nogil
    cdef inline int _take(self, int parent, int node) noexcept nogil
    cdef void _record(self, int first, int stop) noexcept nogil
