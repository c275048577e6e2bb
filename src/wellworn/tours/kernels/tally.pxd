cimport cython
from libc.stdint cimport int64_t, uint64_t

from wellworn.tours.kernels.costs cimport Costs
from wellworn.tours.kernels.shortlist cimport Shortlist

cdef int SLOTS
cdef double SHORTCUT, PRIOR


@cython.final
cdef class Tally:
    cdef Costs costs
    cdef Shortlist nearest
    cdef readonly int cases
    cdef uint64_t[::1] present
    cdef int[:, :, ::1] others
    cdef float[:, :, ::1] uses

    cpdef bint add(self, const int[::1] remembered) noexcept nogil
    @cython.locals(together=uint64_t, count=int, share=double)
    cpdef void rank(self, Shortlist ranking, Shortlist nearest, int side) noexcept nogil
    cdef bint _fits(self, const int[::1] remembered) noexcept nogil
    cdef inline void _count(self, int side, int a, int b, double weight) noexcept nogil
