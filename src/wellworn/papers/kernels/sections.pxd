cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.travel.kernels.costs cimport Costs
from wellworn.routing.tsp.kernels.array_tour cimport ArrayTour


@cython.final
cdef class Sections:
    cdef Costs costs
    cdef ArrayTour array
    cdef int size, fixed
    cdef int64_t[::1] turning

    cdef int64_t change(self, int first, int last) noexcept nogil
    cdef void reverse(self, int first, int last) noexcept nogil
    cdef void _sum_turning(self, int start) noexcept nogil
