cimport cython

from wellworn.core.kernels.rng cimport Rng
from wellworn.papers.kernels.sections cimport Sections

cdef int TRIES_PER_CITY, SUCCESSES_PER_CITY
cdef double COOLING, HOPELESS


@cython.final
cdef class Annealing:
    cdef Sections sections
    cdef Rng rng
    cdef double temperature
    cdef int tries, successes
    cdef bint frozen

    cpdef bint advance(self, int steps)
    cdef bint _try_reversal(self) noexcept nogil
