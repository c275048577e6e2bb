cimport cython
from libc.stdint cimport uint64_t

from wellworn.routing.travel.kernels.costs cimport Costs
from wellworn.routing.travel.kernels.neighbour_lists cimport NeighbourLists

cdef int SLOTS, SAMPLED_EDGES
cdef double SHORTCUT_WEIGHT, MIN_SHORT_SHARE


@cython.final
cdef class EdgeFrequencies:
    cdef Costs costs
    cdef NeighbourLists nearest
    cdef readonly int cases
    cdef uint64_t[::1] present
    cdef int[:, ::1] others
    cdef float[:, ::1] uses

    cpdef bint add(self, const int[::1] recalled) noexcept nogil
    @cython.locals(a=int, b=int, together=uint64_t, shares=double[::1])
    cpdef shares(self, const int[::1] origins, const int[::1] targets)
    cdef bint _fits(self, const int[::1] recalled) noexcept nogil
    @cython.locals(a=int, b=int)
    cdef inline void _count(self, int origin, int target, double weight) noexcept nogil
    cdef inline (int, int) _ends(self, int a, int b) noexcept nogil
