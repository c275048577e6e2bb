cimport cython

from wellworn.routing.travel.kernels.costs cimport Costs


@cython.final
cdef class Myopic:
    cdef Costs costs
    cdef int[::1] order
    cdef int placed

    cpdef bint advance(self, int steps)
    cdef int _nearest_from(self, int start) noexcept nogil
