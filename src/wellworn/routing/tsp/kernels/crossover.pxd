cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.tsp.kernels.child cimport Child
from wellworn.routing.tsp.kernels.differences cimport Differences
from wellworn.routing.tsp.kernels.population cimport Population

cdef int COMPARISONS_PER_WORK


@cython.final
cdef class Crossover:
    cdef Population population
    cdef Differences differences
    cdef Child child
    cdef double most_work

    cpdef tuple breed(self, const int[::1] members, int generations, double margin)
    @cython.locals(trades=int)
    cpdef int64_t gather(self, int member, double most_work)
    cdef int _cross(self, int a, int b, double margin) noexcept nogil
