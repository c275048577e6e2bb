cimport cython
from libc.stdint cimport int64_t

from wellworn.tours.kernels.chance cimport Chance
from wellworn.tours.kernels.child cimport Child
from wellworn.tours.kernels.differences cimport Differences
from wellworn.tours.kernels.population cimport Population

cdef int SLOTS


@cython.final
cdef class Crossover:
    cdef Population population
    cdef Differences differences
    cdef Child child
    cdef Chance chance
    cdef bint directed
    cdef public int brood, mode, takes
    cdef readonly int64_t work
    cdef short[::1] uses
    cdef double[::1] entropy, merits
    cdef int[::1] cycles

    cpdef int breed(self, const int[::1] members, int generations)
    cdef void _count_legs(self, const int[::1] members) noexcept nogil
    cdef bint _cross(self, int a, int b) noexcept nogil
    cdef double _merit(self) noexcept nogil
    cdef double _count_child(self, int sign) noexcept nogil
    cdef inline int _slot(self, int a, int b) noexcept nogil
