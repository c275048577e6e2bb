cimport cython

from wellworn.tours.kernels.child cimport Child
from wellworn.tours.kernels.differences cimport Differences
from wellworn.tours.kernels.population cimport Population


@cython.final
cdef class Crossover:
    cdef Population population
    cdef Differences differences
    cdef Child child

    cpdef tuple breed(self, const int[::1] members, int generations, double margin)
    @cython.locals(trades=int)
    cpdef long gather(self, int member)
    cdef int _cross(self, int a, int b, double margin) noexcept nogil
