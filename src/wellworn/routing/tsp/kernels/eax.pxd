cimport cython
from libc.stdint cimport int64_t

from wellworn.routing.tsp.kernels.offspring cimport EaxOffspring
from wellworn.routing.tsp.kernels.ab_cycles cimport ABCycles
from wellworn.routing.tsp.kernels.population cimport Population

cdef int COMPARISONS_PER_WORK


@cython.final
cdef class Eax:
    cdef Population population
    cdef ABCycles cycles
    cdef EaxOffspring offspring
    cdef double max_work

    cpdef tuple breed(self, const int[::1] members, int generations, double threshold)
    @cython.locals(accepted=int)
    cpdef int64_t absorb(self, int member, double max_work)
    cdef int _cross(self, int a, int b, double threshold) noexcept nogil
