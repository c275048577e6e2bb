cimport cython

from wellworn.tours.kernels.chance cimport Chance
from wellworn.tours.kernels.sections cimport Sections

cdef int TRIES_PER_CITY, SUCCESSES_PER_CITY
cdef double COOLING, HOPELESS


@cython.final
cdef class Annealing:
    cdef Sections sections
    cdef Chance chance
    cdef double temperature
    cdef int tries, successes
    cdef bint frozen

    cpdef bint advance(self, int steps)
    cdef bint _try_reversal(self) noexcept nogil
