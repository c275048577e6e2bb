cimport cython
from libc.stdint cimport uint64_t


@cython.final
cdef class Rng:
    cdef uint64_t state, multiplier, increment

    cdef uint64_t bits(self) noexcept nogil
    cdef int below(self, int limit) noexcept nogil
    cdef double uniform(self) noexcept nogil
    cpdef void shuffle(self, int[::1] items) noexcept nogil
